#include <hip/hip_runtime.h>

extern "C" __global__ void wave(float* p) { p[threadIdx.x] = sinf(p[threadIdx.x]) + powf(p[0], p[1]); }
