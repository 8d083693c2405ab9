/* Is preloaded into a program, and takes the place of its `main`. It sees the kernels and variables that
 * the constructors register with HIP, and has HIP look them up, as their first use would.
 *
 *   AMDGPU_PROBE_HIP       the libamdhip64 that the program loads
 *   AMDGPU_PROBE_PARENT    the ID of the process that starts the program
 *   AMDGPU_PROBE_LIBRARY   a shared library to open first, if that is what is tested
 *   AMDGPU_PROBE_REQUESTS  a file with the numbers of the registrations to look up, from 0
 *   AMDGPU_PROBE_ANSWERS   the file to write, since the program may use its standard output
 *
 * The answers are lines:
 *
 *   kernel|variable|managed NAME FILE    for each registration, in order
 *   started
 *   gpu | unknown-gpu ERROR              if there are requests
 *   found | missing ERROR                for each request. HIP aborts on some names that it misses. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe/probe.h"

int hipGetDeviceCount(int* count);
const char* hipGetErrorName(int error);
int hipFuncGetAttributes(void* attributes, const void* kernel);
int hipGetSymbolAddress(void** address, const void* variable);
int hipModuleLoadData(void** module, const void* image);
int hipModuleGetGlobal(void** address, size_t* size, void* module, const char* name);

/* What clang hands to __hipRegisterFatBinary. */
struct wrapper {
  int magic, version;
  const void* bundle;
};

static struct binary {
  struct binary* next;
  void* handle;
  const void* bundle;
  void* module;
} * binaries;

static struct registration {
  enum kind { KERNEL, VARIABLE, MANAGED } kind;
  void* key; /* Its address on the host. For a managed variable, the handle of its binary. */
  const char* name;
} * registrations;
static size_t count, capacity;
static const char* const kinds[] = {"kernel", "variable", "managed"};

static const char* setting(const char* name) {
  const char* value = getenv(name);
  if (!value) errx(2, "%s is not set", name);
  return value;
}

void* runtime_function(const char* name) {
  static void* hip;
  if (!hip) hip = dlopen(setting("AMDGPU_PROBE_HIP"), RTLD_LAZY);
  void* function = hip ? dlsym(hip, name) : NULL;
  if (!function) errx(2, "%s", dlerror());
  return function;
}

static void record(enum kind kind, void* key, const char* name) {
  if (count == capacity) registrations = realloc(registrations, (capacity = 2 * capacity + 64) * sizeof *registrations);
  if (!registrations) err(2, "realloc");
  registrations[count++] = (struct registration){kind, key, name};
}

void* __hipRegisterFatBinary(const struct wrapper* wrapper) {
  struct binary* binary = malloc(sizeof *binary);
  if (!binary) err(2, "malloc");
  *binary = (struct binary){binaries, CALL(__hipRegisterFatBinary, wrapper), wrapper->bundle, NULL};
  binaries = binary;
  return binary->handle;
}

void __hipRegisterFunction(void* binary, void* kernel, char* device, char* name, unsigned limit, void* thread, void* block,
                           void* block_size, void* grid_size, int* wave_size) {
  record(KERNEL, kernel, name);
  CALL(__hipRegisterFunction, binary, kernel, device, name, limit, thread, block, block_size, grid_size, wave_size);
}

void __hipRegisterVar(void* binary, void* variable, char* host, char* name, int is_extern, size_t size, int is_constant, int is_global) {
  record(VARIABLE, variable, name);
  CALL(__hipRegisterVar, binary, variable, host, name, is_extern, size, is_constant, is_global);
}

void __hipRegisterSurface(void* binary, void* variable, char* host, char* name, int type, int is_extern) {
  record(VARIABLE, variable, name);
  CALL(__hipRegisterSurface, binary, variable, host, name, type, is_extern);
}

void __hipRegisterTexture(void* binary, void* variable, char* host, char* name, int type, int is_normalized, int is_extern) {
  record(VARIABLE, variable, name);
  CALL(__hipRegisterTexture, binary, variable, host, name, type, is_normalized, is_extern);
}

void __hipRegisterManagedVar(void* binary, void** pointer, void* value, char* name, size_t size, unsigned alignment) {
  record(MANAGED, binary, name);
  CALL(__hipRegisterManagedVar, binary, pointer, value, name, size, alignment);
}

/* HIP has no call that takes a managed variable by its address, so its bundle is loaded as a module. */
static int find_managed(const struct registration* variable) {
  struct binary* binary = binaries;
  while (binary->handle != variable->key) binary = binary->next;
  void *address, *module = binary->module;
  size_t size;
  int status = module ? 0 : CALL(hipModuleLoadData, &module, binary->bundle);
  return status ? status : CALL(hipModuleGetGlobal, &address, &size, binary->module = module, variable->name);
}

static int find(const struct registration* item) {
  void* result[64]; /* more than a hipFuncAttributes */
  if (item->kind == MANAGED) return find_managed(item);
  return item->kind == KERNEL ? CALL(hipFuncGetAttributes, result, item->key) : CALL(hipGetSymbolAddress, result, item->key);
}

static int report(FILE* answers, int status, const char* yes, const char* no) {
  fprintf(answers, "%s %s\n", status ? no : yes, status ? CALL(hipGetErrorName, status) : "");
  return status;
}

static int probe(int argc, char** argv, char** environment) {
  const char* library = getenv("AMDGPU_PROBE_LIBRARY");
  if (library && !dlopen(library, RTLD_NOW)) errx(2, "%s", dlerror());
  FILE* requests = fopen(setting("AMDGPU_PROBE_REQUESTS"), "r");
  FILE* answers = fopen(setting("AMDGPU_PROBE_ANSWERS"), "w");
  if (!requests || !answers) err(2, "the probe's files");
  setlinebuf(answers); /* The next request may crash the runtime. */

  for (size_t i = 0; i < count; ++i) {
    Dl_info owner = {.dli_fname = ""};
    dladdr(registrations[i].name, &owner);
    fprintf(answers, "%s %s %s\n", kinds[registrations[i].kind], registrations[i].name, owner.dli_fname);
  }
  fputs("started\n", answers);

  size_t index;
  int gpus;
  if (fscanf(requests, "%zu", &index) == 1 && !report(answers, CALL(hipGetDeviceCount, &gpus), "gpu", "unknown-gpu")) {
    do {
      if (index >= count) errx(2, "the program registered other names when it first started");
      report(answers, find(&registrations[index]), "found", "missing");
    } while (fscanf(requests, "%zu", &index) == 1);
  }
  _exit(0); /* The program's destructors may count on what its `main` does. */
}

int __libc_start_main(__typeof__(&probe) main, int argc, char** argv, void* init, void* fini, void* loader_fini, void* stack) {
  /* The loader only warns if it cannot preload, and the runtime would then open a real GPU. */
  if (!dlsym(RTLD_DEFAULT, "amdgpu_simulator_is_loaded")) errx(2, "the simulated driver is not preloaded");
  /* A program that a constructor starts keeps its own `main`. */
  if (atoi(setting("AMDGPU_PROBE_PARENT")) == getppid()) main = probe;
  __typeof__(&__libc_start_main) start = dlsym(RTLD_NEXT, "__libc_start_main");
  return start(main, argc, argv, init, fini, loader_fini, stack);
}
