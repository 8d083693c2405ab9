#include <hip/hip_runtime.h>
__device__ float partial[warpSize];
__global__ void sum(float* v) { partial[threadIdx.x % warpSize] = v[threadIdx.x]; }
void launch(float* v, const hipDeviceProp_t& gpu) { sum<<<1, gpu.warpSize>>>(v); }
hipError_t get(float* v, int lanes) { return hipMemcpyFromSymbol(v, partial, 4 * lanes); }
