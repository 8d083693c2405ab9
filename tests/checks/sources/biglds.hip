// Only gfx950 has this much LDS.
#include <hip/hip_runtime.h>
extern "C" __global__ void big(float* v) { __shared__ float s[24576]; s[threadIdx.x * 7] = v[0]; __syncthreads(); v[1] = s[(int)v[2]]; }
