#include <hip/hip_runtime.h>
extern "C" __global__ void k(float* p) { float x = p[threadIdx.x]; p[threadIdx.x] = sinf(x) + expf(x) + powf(x, p[0]); }
