// hip_fp8.h uses the hardware only on GPUs that it knows by name.
#include <hip/hip_runtime.h>
#include <hip/hip_fp8.h>
extern "C" __global__ void to8(const float* in, __hip_fp8_e4m3* out) { out[threadIdx.x] = __hip_fp8_e4m3(in[threadIdx.x]); }
