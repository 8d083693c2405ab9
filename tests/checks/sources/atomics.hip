// HIP's own headers ask for gfx942 by name in each of these.
#include <hip/hip_runtime.h>
extern "C" __global__ void add32(float* p, float v) { unsafeAtomicAdd(p, v); }
extern "C" __global__ void max64(double* p, double v) { unsafeAtomicMax(p, v); }
extern "C" __global__ void smid(unsigned* p) { *p = __smid(); }
