/* Loads a code object through ROCr, which implements HSA. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

/* HSA's agents, ISAs, readers, executables and symbols are all such a structure. */
typedef struct {
  uint64_t value;
} handle;

enum { AGENT_INFO_DEVICE = 17, DEVICE_TYPE_GPU = 1, ISA_INFO_NAME = 1, STATUS_INFO_BREAK = 1 };
enum { PROFILE_FULL = 1, ROUNDING_MODE_DEFAULT = 0 };

int hsa_init(void);
int hsa_status_string(int status, const char** text);
int hsa_iterate_agents(int (*visit)(handle, void*), void* data);
int hsa_agent_get_info(handle agent, int attribute, void* value);
int hsa_agent_iterate_isas(handle agent, int (*visit)(handle, void*), void* data);
int hsa_isa_get_info_alt(handle isa, int attribute, void* value);
int hsa_code_object_reader_create_from_file(int fd, handle* reader);
int hsa_code_object_reader_destroy(handle reader);
int hsa_executable_create_alt(int profile, int rounding, const char* options, handle* executable);
int hsa_executable_load_agent_code_object(handle executable, handle agent, handle reader, const char* options, handle* loaded);
int hsa_executable_freeze(handle executable, const char* options);
int hsa_executable_get_symbol_by_name(handle executable, const char* name, const handle* agent, handle* symbol);
int hsa_executable_destroy(handle executable);

static handle gpu, reader, executable;

static const char* error_of(int status) {
  const char* text = "an error that ROCr has no words for";
  if (status) CALL(hsa_status_string, status, &text);
  return status ? text : NULL;
}

static int keep_gpu(handle agent, void* unused) {
  int type;
  if (CALL(hsa_agent_get_info, agent, AGENT_INFO_DEVICE, &type) == 0 && type == DEVICE_TYPE_GPU) gpu = agent;
  return 0;
}

/* The first ISA is the GPU's own, and a generic may follow. */
static int name_first_isa(handle isa, void* name) {
  CALL(hsa_isa_get_info_alt, isa, ISA_INFO_NAME, name);
  return STATUS_INFO_BREAK;
}

static const char* start(const char** isa) {
  static char name[256];
  int status = CALL(hsa_init);
  if (!status) status = CALL(hsa_iterate_agents, keep_gpu, NULL);
  if (status) return error_of(status);
  if (!gpu.value) return "no GPU agent";
  CALL(hsa_agent_iterate_isas, gpu, name_first_isa, name);
  *isa = name;
  return NULL;
}

static const char* load(const char* path) {
  if (executable.value) CALL(hsa_executable_destroy, executable);
  if (reader.value) CALL(hsa_code_object_reader_destroy, reader);
  executable.value = reader.value = 0;

  int fd = open(path, O_RDONLY);
  if (fd < 0) return strerror(errno);
  int status = CALL(hsa_code_object_reader_create_from_file, fd, &reader);
  if (!status) status = CALL(hsa_executable_create_alt, PROFILE_FULL, ROUNDING_MODE_DEFAULT, NULL, &executable);
  if (!status) status = CALL(hsa_executable_load_agent_code_object, executable, gpu, reader, NULL, NULL);
  if (!status) status = CALL(hsa_executable_freeze, executable, NULL);
  close(fd);
  return error_of(status);
}

static const char* find_symbol(const char* name) {
  handle symbol;
  return error_of(CALL(hsa_executable_get_symbol_by_name, executable, name, &gpu, &symbol));
}

/* ROCr knows a kernel by the symbol of its descriptor. */
static const char* find_kernel(const char* name) {
  char* descriptor;
  if (asprintf(&descriptor, "%s.kd", name) < 0) return strerror(ENOMEM);
  const char* error = find_symbol(descriptor);
  free(descriptor);
  return error;
}

const struct runtime rocr_runtime = {start, load, find_kernel, find_symbol};
