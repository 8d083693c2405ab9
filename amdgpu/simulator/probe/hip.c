/* Loads a code object or a bundle as a HIP module. */
#include <stddef.h>

#include "probe.h"

int hipGetDeviceCount(int* count);
const char* hipGetErrorName(int error);
int hipModuleLoad(void** module, const char* path);
int hipModuleUnload(void* module);
int hipModuleGetFunction(void** function, void* module, const char* name);
int hipModuleGetGlobal(void** address, size_t* size, void* module, const char* name);

static void* module;

static const char* error_of(int status) { return status ? CALL(hipGetErrorName, status) : NULL; }

static const char* start(const char** isa) {
  int count;
  return error_of(CALL(hipGetDeviceCount, &count));
}

static const char* load(const char* path) {
  if (module) CALL(hipModuleUnload, module);
  const char* error = error_of(CALL(hipModuleLoad, &module, path));
  if (error) module = NULL;
  return error;
}

static const char* find_kernel(const char* name) {
  void* function;
  return error_of(CALL(hipModuleGetFunction, &function, module, name));
}

static const char* find_variable(const char* name) {
  void* address;
  size_t size;
  return error_of(CALL(hipModuleGetGlobal, &address, &size, module, name));
}

const struct runtime hip_runtime = {start, load, find_kernel, find_variable};
