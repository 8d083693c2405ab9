// cuda_fp8.h. These are the OCP formats, in software. HIP's types of those formats cannot be used in a
// kernel for a GPU whose own FP8 is the other one, FNUZ.
#if defined(__HIP__) && !defined(AMDGPU_CUDA_FP8_H)
#define AMDGPU_CUDA_FP8_H

#include "bf16.h"

extern "C++" {
typedef unsigned char hipified___nv_fp8_storage_t;
typedef unsigned short hipified___nv_fp8x2_storage_t;
typedef unsigned hipified___nv_fp8x4_storage_t;
enum hipified___nv_saturation_t { hipified___NV_NOSAT, hipified___NV_SATFINITE };
enum hipified___nv_fp8_interpretation_t { hipified___NV_E4M3, hipified___NV_E5M2 };

namespace amdgpu_cuda {

typedef hipified___nv_saturation_t Saturation;
typedef hipified___nv_fp8_interpretation_t Fp8Format;

__host__ __device__ inline unsigned char to_fp8(double x, Saturation saturation, Fp8Format format) {
  if (x != x) return 0x7f;
  const bool is_e4m3 = format == hipified___NV_E4M3;
  const unsigned bits = is_e4m3 ? magnitude<4, 3>(x, Rounding::rn) : magnitude<5, 2>(x, Rounding::rn);
  // After the largest number comes e4m3's NaN, and e5m2's infinity.
  const unsigned limit = (is_e4m3 ? 0x7e : 0x7b) + (saturation == hipified___NV_NOSAT);
  return (__builtin_signbit(x) ? 0x80 : 0) | (bits < limit ? bits : limit);
}

__host__ __device__ inline float from_fp8(unsigned char stored, Fp8Format format) {
  const bool is_e4m3 = format == hipified___NV_E4M3;
  const unsigned bits = stored & 0x7f, fraction_bits = is_e4m3 ? 3 : 2, exponent = bits >> fraction_bits;
  if (bits > (is_e4m3 ? 0x7e : 0x7c)) return __builtin_nanf("");
  const unsigned steps = exponent ? bits - ((exponent - 1) << fraction_bits) : bits;
  const float size = !is_e4m3 && bits == 0x7c ? __builtin_inff() : __builtin_ldexpf(steps, int(exponent ? exponent : 1) - (is_e4m3 ? 10 : 17));
  return stored & 0x80 ? -size : size;
}

template <class Real> __host__ __device__ inline unsigned short to_fp8x2(Real x, Real y, Saturation saturation, Fp8Format format) {
  return to_fp8(x, saturation, format) | to_fp8(y, saturation, format) << 8;
}

template <Fp8Format Format> struct Fp8 {
  unsigned char __x;
  Fp8() = default;
  template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
  explicit __host__ __device__ Fp8(Number x) : __x(to_fp8(double(x), hipified___NV_SATFINITE, Format)) {}
  explicit __host__ __device__ Fp8(__half x) : Fp8(__half2float(x)) {}
  explicit __host__ __device__ Fp8(__hip_bfloat16 x) : Fp8(float(x)) {}
  explicit __host__ __device__ operator float() const { return from_fp8(__x, Format); }
  explicit __host__ __device__ operator double() const { return float(*this); }
  explicit __host__ __device__ operator __half() const { return __float2half(float(*this)); }
  explicit __host__ __device__ operator __hip_bfloat16() const { return __hip_bfloat16(float(*this)); }
  explicit __host__ __device__ operator bool() const { return __x & 0x7f; }
  template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value>::type>
  explicit __host__ __device__ operator Integer() const { return saturated<Integer>(float(*this)); }
};

template <Fp8Format Format> struct Fp8x2 {
  unsigned short __x;
  Fp8x2() = default;
  explicit __host__ __device__ Fp8x2(double2 v) : __x(to_fp8x2<double>(v.x, v.y, hipified___NV_SATFINITE, Format)) {}
  explicit __host__ __device__ Fp8x2(float2 v) : Fp8x2(double2(v.x, v.y)) {}
  explicit __host__ __device__ Fp8x2(__half2 v) : Fp8x2(double2(__low2float(v), __high2float(v))) {}
  explicit __host__ __device__ Fp8x2(__hip_bfloat162 v) : Fp8x2(double2(float(v.x), float(v.y))) {}
  explicit __host__ __device__ operator float2() const { return float2(from_fp8(__x, Format), from_fp8(__x >> 8, Format)); }
  explicit __host__ __device__ operator __half2() const { return __floats2half2_rn(from_fp8(__x, Format), from_fp8(__x >> 8, Format)); }
};

template <Fp8Format Format> struct Fp8x4 {
  unsigned __x;
  Fp8x4() = default;
  explicit __host__ __device__ Fp8x4(double4 v) : Fp8x4(Fp8x2<Format>(double2(v.x, v.y)), Fp8x2<Format>(double2(v.z, v.w))) {}
  explicit __host__ __device__ Fp8x4(float4 v) : Fp8x4(double4(v.x, v.y, v.z, v.w)) {}
  explicit __host__ __device__ Fp8x4(__half2 low, __half2 high) : Fp8x4(Fp8x2<Format>(low), Fp8x2<Format>(high)) {}
  explicit __host__ __device__ Fp8x4(__hip_bfloat162 low, __hip_bfloat162 high) : Fp8x4(Fp8x2<Format>(low), Fp8x2<Format>(high)) {}
  explicit __host__ __device__ operator float4() const {
    return float4(from_fp8(__x, Format), from_fp8(__x >> 8, Format), from_fp8(__x >> 16, Format), from_fp8(__x >> 24, Format));
  }

 private:
  __host__ __device__ Fp8x4(Fp8x2<Format> low, Fp8x2<Format> high) : __x(low.__x | unsigned(high.__x) << 16) {}
};

}  // namespace amdgpu_cuda

typedef amdgpu_cuda::Fp8<hipified___NV_E4M3> hipified___nv_fp8_e4m3;
typedef amdgpu_cuda::Fp8<hipified___NV_E5M2> hipified___nv_fp8_e5m2;
typedef amdgpu_cuda::Fp8x2<hipified___NV_E4M3> hipified___nv_fp8x2_e4m3;
typedef amdgpu_cuda::Fp8x2<hipified___NV_E5M2> hipified___nv_fp8x2_e5m2;
typedef amdgpu_cuda::Fp8x4<hipified___NV_E4M3> hipified___nv_fp8x4_e4m3;
typedef amdgpu_cuda::Fp8x4<hipified___NV_E5M2> hipified___nv_fp8x4_e5m2;

#define AMDGPU_CUDA_TO_FP8(name, From, value)                                                                                \
  __host__ __device__ inline unsigned char name(From v, amdgpu_cuda::Saturation saturation, amdgpu_cuda::Fp8Format format) { \
    return amdgpu_cuda::to_fp8(value, saturation, format);                                                                   \
  }
#define AMDGPU_CUDA_TO_FP8X2(name, From, low, high)                                                                           \
  __host__ __device__ inline unsigned short name(From v, amdgpu_cuda::Saturation saturation, amdgpu_cuda::Fp8Format format) { \
    return amdgpu_cuda::to_fp8x2<double>(low, high, saturation, format);                                                      \
  }
AMDGPU_CUDA_TO_FP8(hipified___nv_cvt_double_to_fp8, double, v)
AMDGPU_CUDA_TO_FP8(hipified___nv_cvt_float_to_fp8, float, v)
AMDGPU_CUDA_TO_FP8(hipified___nv_cvt_halfraw_to_fp8, __half_raw, __half2float(v))
AMDGPU_CUDA_TO_FP8(hipified___nv_cvt_bfloat16raw_to_fp8, __hip_bfloat16_raw, __bfloat162float(v))
AMDGPU_CUDA_TO_FP8X2(hipified___nv_cvt_double2_to_fp8x2, double2, v.x, v.y)
AMDGPU_CUDA_TO_FP8X2(hipified___nv_cvt_float2_to_fp8x2, float2, v.x, v.y)
AMDGPU_CUDA_TO_FP8X2(hipified___nv_cvt_halfraw2_to_fp8x2, __half2_raw, __low2float(v), __high2float(v))
AMDGPU_CUDA_TO_FP8X2(hipified___nv_cvt_bfloat16raw2_to_fp8x2, __hip_bfloat162_raw, __low2float(v), __high2float(v))

__host__ __device__ inline __half_raw hipified___nv_cvt_fp8_to_halfraw(unsigned char stored, amdgpu_cuda::Fp8Format format) {
  return __float2half(amdgpu_cuda::from_fp8(stored, format));
}
__host__ __device__ inline __half2_raw hipified___nv_cvt_fp8x2_to_halfraw2(unsigned short stored, amdgpu_cuda::Fp8Format format) {
  return __floats2half2_rn(amdgpu_cuda::from_fp8(stored, format), amdgpu_cuda::from_fp8(stored >> 8, format));
}
}

#endif
