#include <hip/hip_runtime.h>
__global__ void sum(float* v) { v[threadIdx.x] += __shfl_down(v[threadIdx.x], warpSize / 2); }
void launch(float* v) { sum<<<1, warpSize>>>(v); }
