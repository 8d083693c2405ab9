// Each kernel reads an MFMA's result at once, so the compiler has to wait.
#include <hip/hip_runtime.h>
template <class T> using four = T __attribute__((ext_vector_type(4)));
extern "C" __global__ void f64(double* out, double a, double b) {
  out[threadIdx.x] = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, four<double>{}, 0, 0, 0)[3] + 1.0;
}
extern "C" __global__ void f16(float* out, four<_Float16> a, four<_Float16> b) {
  out[threadIdx.x] = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, four<float>{}, 0, 0, 0)[3] + 1.0f;
}
