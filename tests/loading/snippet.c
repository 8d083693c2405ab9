/* Runs a snippet of docs/loading.md for each argument, which is LIBRARY,KERNEL,KERNEL...
 * It prints the code object that was chosen, and the kernels that the runtime then finds. */
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>
#include <stdio.h>
#include <string.h>

#include "amdgpu/runtime/match.h"

const amdgpu_code_object_t* find_embedded(const char* library, const char* isa);

/* The snippets leave out their error checks, and this is the one that they cannot do without. */
#define blit_embed_find(isa)   \
  find_embedded(library, isa); \
  if (!object) return;         \
  printf("%s", object->target_id)

#ifdef WITH_HSA
static hsa_agent_t agent;
static hsa_isa_t isa;

static hsa_status_t keep_agent(hsa_agent_t found, void* unused) {
  agent = found; /* The GPU comes last. */
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t keep_isa(hsa_isa_t found, void* unused) {
  isa = found;
  return HSA_STATUS_INFO_BREAK;
}

static void load(const char* library, char* kernels) {
  hsa_init();
  hsa_iterate_agents(keep_agent, NULL);
  hsa_agent_iterate_isas(agent, keep_isa, NULL);
#include "snippet.inc"
  if (strcmp(library, "blit") == 0 && !kernel.handle) return;
  for (const char* each; (each = strsep(&kernels, ","));) {
    snprintf(name, sizeof name, "%s.kd", each);
    if (hsa_executable_get_symbol_by_name(executable, name, &agent, &kernel) == HSA_STATUS_SUCCESS) printf(" %s", each);
  }
}
#else
static void load(const char* library, char* kernels) {
#include "snippet.inc"
  if (strcmp(library, "blit") == 0 && !kernel) return;
  for (const char* each; (each = strsep(&kernels, ","));) {
    if (hipModuleGetFunction(&kernel, module, each) == hipSuccess) printf(" %s", each);
  }
}
#endif

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const char* library = strsep(&argv[i], ",");
    load(library, argv[i]);
    printf("\n");
  }
}
