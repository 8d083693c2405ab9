/* Describes the GPU as HIP sees it, then launches the kernel of count.c and waits for it. */
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  printf("%s\n", hipGetErrorName(status));
  exit(1);
}

int main(int argc, char** argv) {
  int version, count;
  hipDeviceProp_t device;
  check(hipGetDeviceCount(&count));
  check(hipRuntimeGetVersion(&version));
  check(hipGetDeviceProperties(&device, 0));
  printf("HIP %d: %d %s, wave %d, LDS %zu\n", version / 10000000, count, device.gcnArchName, device.warpSize,
         device.sharedMemPerBlock);
  if (argc < 2) return 0;

  hipModule_t module;
  hipFunction_t kernel;
  void* calls;
  size_t size;
  check(hipModuleLoad(&module, argv[1]));
  check(hipModuleGetFunction(&kernel, module, "count"));
  check(hipModuleGetGlobal(&calls, &size, module, "calls"));
  /* More packets than a queue holds. */
  for (int i = 0; i < 20000; ++i) check(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
  check(hipDeviceSynchronize());
  printf("calls %d\n", *(int*)calls);
  /* A thread of HIP 7.2 may still be freeing those launches, and crashes if HIP's destructors run meanwhile. */
  fflush(stdout);
  _Exit(0);
}
