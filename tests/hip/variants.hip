// Prints which variant the runtime loaded. No kernel has to execute for that.
#include <hip/hip_runtime.h>

#include <cstdio>

#if defined(__gfx1100__) || defined(__gfx1101__)
#define VARIANT 1100
#elif defined(__gfx1151__) || defined(__gfx1153__)
#define VARIANT 1150
#elif defined(__gfx906__) || defined(__gfx900__)
#define VARIANT 906
#else
#define VARIANT 1
#endif

__device__ int variant = VARIANT;
static __global__ __launch_bounds__(VARIANT > 1000 ? 512 : 256) void kernel(int* p) { *p = variant; }

int main() {
  hipFuncAttributes attributes;
  int* address;
  if (hipFuncGetAttributes(&attributes, (const void*)kernel)) return 1;
  if (hipGetSymbolAddress((void**)&address, HIP_SYMBOL(variant))) return 1;
  std::printf("variant %d, bounds %d\n", *address, attributes.maxThreadsPerBlock);
}
