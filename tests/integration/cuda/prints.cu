// Host code whose output must not change. It has no kernel, and so needs no GPU.
#include <cuda.h>
#include <cuda_fp8.h>
#include "cuda_runtime.h"  // a comment that names cudaFree
#include <stdio.h>

#include <algorithm>

#if CUDART_VERSION >= 11000 && defined(__NVCC__) && defined(__CUDACC__) && __has_include(<cuda_fp16.h>)
#include <cuda_fp16.h>
const char* kBranch = "taken";
#else
#include <cuda_bf16.h>
const char* kBranch = "not taken";
#endif

#if defined(__CUDA_RUNTIME_H__) && defined(__cuda_cuda_h__) && defined(__CUDA_FP16_H__)
const char* whose(cudaError_t) { return "the runtime's"; }
const char* whose(CUresult) { return "the driver's"; }
#endif

// A product of complex numbers, where HIP's own multiplies each member.
float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
void operator+=(float2& a, float2 b) { a.x += 2 * b.x; }
void operator+=(float2& a, float b) { a.y += b; }

struct Point {
  float x;
  Point operator+(float2 step) const;
};
Point Point::operator+(float2 step) const { return {x + step.x}; }

template <class Fp8> void print_every_value(__nv_fp8_interpretation_t format) {
  for (unsigned bits = 0; bits < 256; ++bits) {
    Fp8 stored;
    stored.__x = bits;
    const double x = float(stored);
    if (x != x) continue;
    // The value, and those at and around each point that may lie halfway to the next.
    printf("%a:", x);
    for (double factor : {1.0, 17 / 16.0, 9 / 8.0, 19 / 18.0, 1.5, 0.5}) {
      for (double nudge : {1 - 1e-12, 1.0, 1 + 1e-12}) {
        const double y = x * factor * nudge;
        printf(" %x/%x", Fp8(y).__x, __nv_cvt_double_to_fp8(y, __NV_NOSAT, format));
      }
    }
    puts("");
  }
}

int main(int argc, char**) {
  const int cuda_h = 1'000, quote = '"';
  printf("cudaMalloc \"cudaFree\" %s %d %d\n", R"x(cudaMemcpy " )" <cuda.h>)x", cuda_h, quote);
  printf("%s, at line %d\n", kBranch, __LINE__);
  printf("%d %d %d.%d\n", CUDA_VERSION, CUDART_VERSION, __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
#ifdef __CUDA_ARCH__
  puts("host code has an architecture");
#endif
  const CUresult result = CUDA_SUCCESS;
  printf("%s %s\n", whose(cudaSuccess), whose(result));

  printf("%g %zu\n", max(0.25f * argc, 0.75f * argc), min(size_t(5000000000) * argc, size_t(6000000000)));
  {
    using namespace std;
    printf("%zu %g\n", sizeof max('a', 'b'), max<double>(1, 2.5));
  }
  float2 product = make_float2(1, 2) * make_float2(3, 4);
  product += product;
  product += 3;
  float4 first = {1};
  printf("%g %g %g %g\n", product.x, product.y, first.x, first.w);

  print_every_value<__nv_fp8_e4m3>(__NV_E4M3);
  print_every_value<__nv_fp8_e5m2>(__NV_E5M2);
}
