/* What the probe asks of a runtime. It declares the runtimes' few functions itself and finds them
 * with dlsym, so it builds without ROCm and works with any release. */
#ifndef AMDGPU_SIMULATOR_PROBE_H_
#define AMDGPU_SIMULATOR_PROBE_H_

/* Each function returns NULL, or the runtime's words for what went wrong. */
struct runtime {
  /* Finds the GPU. Sets `isa` to its name, if this runtime has a plain way to ask. */
  const char* (*start)(const char** isa);
  /* Loads a file in place of the last one. */
  const char* (*load)(const char* path);
  const char* (*find_kernel)(const char* name);
  const char* (*find_variable)(const char* name);
};

extern const struct runtime hip_runtime, rocr_runtime;

/* Returns a function of the runtime's library, or exits. */
void* runtime_function(const char* name);

/* Calls a function that is declared with the runtime's name for it, and is not linked. */
#define CALL(name, ...) ((__typeof__(&name))runtime_function(#name))(__VA_ARGS__)

#endif
