// Rounding to a floating-point format of 8 or 16 bits.
#if defined(__HIP__) && !defined(AMDGPU_CUDA_NARROW_H)
#define AMDGPU_CUDA_NARROW_H

extern "C++" {
namespace amdgpu_cuda {

enum class Rounding { rn, rz, rd, ru };

// A double that rounds as the integer would: bits that do not fit are kept as one last bit.
template <class Integer> __host__ __device__ inline double widened(Integer x) {
  if (sizeof(Integer) < 8 || double(x) * double(x) < 8e31) return double(x);
  return double(Integer((x & ~Integer(2047)) | (x & 2047 ? 2048 : 0)));
}
__host__ __device__ inline double widened(double x) { return x; }
__host__ __device__ inline double widened(float x) { return x; }

// The exponent and the fraction of |x|, which is not a NaN. Past the format's range they keep counting.
template <int ExponentBits, int FractionBits> __host__ __device__ inline unsigned magnitude(double x, Rounding mode) {
  const int least = 2 - (1 << (ExponentBits - 1));
  const double size = __builtin_fmin(__builtin_fabs(x), 1e300);
  int exponent = int(__builtin_bit_cast(unsigned long long, size) >> 52) - 1023;
  if (exponent < least) exponent = least;
  const double steps = __builtin_ldexp(size, FractionBits - exponent);
  const bool is_away = mode == (x < 0 ? Rounding::rd : Rounding::ru);
  const double whole = mode == Rounding::rn ? __builtin_rint(steps) : is_away ? __builtin_ceil(steps) : __builtin_floor(steps);
  return ((exponent - least) << FractionBits) + unsigned(whole);
}

// The bits of a half or a bfloat16.
template <int ExponentBits> __host__ __device__ inline unsigned short narrowed(double x, Rounding mode) {
  if (x != x) return 0x7fff;
  const unsigned infinity = ((1 << ExponentBits) - 1) << (15 - ExponentBits);
  const bool may_overflow = __builtin_isinf(x) || mode == Rounding::rn || mode == (x < 0 ? Rounding::rd : Rounding::ru);
  const unsigned bits = magnitude<ExponentBits, 15 - ExponentBits>(x, mode);
  return (__builtin_signbit(x) ? 0x8000 : 0) | (bits < infinity ? bits : infinity - !may_overflow);
}

}  // namespace amdgpu_cuda
}

#endif
