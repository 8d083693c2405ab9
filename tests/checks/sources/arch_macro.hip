// Its launch bounds depend on a GPU's name.
#include <hip/hip_runtime.h>
#if defined(__gfx942__)
constexpr int kThreads = 512;
#else
constexpr int kThreads = 256;
#endif
extern "C" __global__ __launch_bounds__(kThreads) void k(int* p) { p[blockIdx.x * kThreads + threadIdx.x] = 1; }
