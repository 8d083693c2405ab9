// Launches a kernel and prints the GPUs that HIP sees. It then waits for the end of its input.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void idle() {}

int main() {
  hipDeviceProp_t gpu;
  int count = 0;
  if (hipGetDeviceCount(&count)) return 1;
  for (int i = 0; i < count; ++i) {
    if (hipGetDeviceProperties(&gpu, i)) return 1;
    std::printf("%s%s on bus %d", i ? ", " : "", gpu.gcnArchName, gpu.pciBusID);
  }
  idle<<<1, 1>>>();
  std::printf(": %s\n", hipGetErrorName(hipGetLastError()));
  std::fflush(stdout);
  while (std::getchar() != EOF) continue;
}
