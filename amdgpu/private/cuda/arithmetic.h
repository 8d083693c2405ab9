// Functions of numbers that HIP lacks, or that have another type or value there.
#ifndef AMDGPU_CUDA_ARITHMETIC_H
#define AMDGPU_CUDA_ARITHMETIC_H

// Clang gives host code only min(int, int), and makes a double of mixed types.
#define AMDGPU_CUDA_INTEGERS(Result, Left, Right)                                                        \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH constexpr Result min(Left a, Right b) { return a < b ? a : b; } \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH constexpr Result max(Left a, Right b) { return a > b ? a : b; }
#define AMDGPU_CUDA_BOTH_SIGNS(Signed)                           \
  AMDGPU_CUDA_INTEGERS(Signed, Signed, Signed)                   \
  AMDGPU_CUDA_INTEGERS(unsigned Signed, unsigned Signed, Signed) \
  AMDGPU_CUDA_INTEGERS(unsigned Signed, Signed, unsigned Signed) \
  AMDGPU_CUDA_INTEGERS(unsigned Signed, unsigned Signed, unsigned Signed)
#define AMDGPU_CUDA_REALS(Result, Left, Right, suffix)                                                        \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH Result min(Left a, Right b) { return __builtin_fmin##suffix(a, b); } \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH Result max(Left a, Right b) { return __builtin_fmax##suffix(a, b); }

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
AMDGPU_CUDA_BOTH_SIGNS(int)
AMDGPU_CUDA_BOTH_SIGNS(long)
AMDGPU_CUDA_BOTH_SIGNS(long long)
AMDGPU_CUDA_REALS(float, float, float, f)
AMDGPU_CUDA_REALS(double, float, double, )
AMDGPU_CUDA_REALS(double, double, float, )
AMDGPU_CUDA_REALS(double, double, double, )

// nvcc promotes a short or an enumerator, where clang's templates would take it as it is.
namespace amdgpu_cuda {
template <class Value>
using IsWhole = std::integral_constant<bool, std::is_integral<Value>::value || std::is_enum<Value>::value>;
template <class Left, class Right>
using Whole = typename std::enable_if<IsWhole<Left>::value && IsWhole<Right>::value, decltype(+Left() + +Right())>::type;
}  // namespace amdgpu_cuda
#define AMDGPU_CUDA_PROMOTING(name)                                                                          \
  template <class Left, class Right, class Result = amdgpu_cuda::Whole<Left, Right>>                         \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH Result name(Left a, Right b) { return name(Result(a), Result(b)); } \
  template <class Both, class Result = amdgpu_cuda::Whole<Both, Both>>                                       \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_DEVICE Result name(Both a, Both b) { return name(Result(a), Result(b)); }
AMDGPU_CUDA_PROMOTING(min)
AMDGPU_CUDA_PROMOTING(max)
#pragma pop_macro("min")
#pragma pop_macro("max")

// As templates, these give way to a program's own, or to a later C library's.
#define AMDGPU_CUDA_EXTREMES(least, most, Value)                                                   \
  template <class = void> AMDGPU_CUDA_BOTH Value least(Value a, Value b) { return a < b ? a : b; } \
  template <class = void> AMDGPU_CUDA_BOTH Value most(Value a, Value b) { return a > b ? a : b; }
AMDGPU_CUDA_EXTREMES(umin, umax, unsigned)
AMDGPU_CUDA_EXTREMES(llmin, llmax, long long)
AMDGPU_CUDA_EXTREMES(ullmin, ullmax, unsigned long long)

#define AMDGPU_CUDA_ON_HOST(name, result)                                   \
  template <class = void> __host__ double name(double x) { return result; } \
  template <class = void> __host__ float name##f(float x) { return name(double(x)); }
AMDGPU_CUDA_ON_HOST(rsqrt, 1 / sqrt(x))
AMDGPU_CUDA_ON_HOST(rcbrt, 1 / cbrt(x))
AMDGPU_CUDA_ON_HOST(normcdf, erfc(-x * M_SQRT1_2) / 2)

// Outside of the C++ standard, HIP computes a float as a double.
#define AMDGPU_CUDA_IF_FLOAT template <class Real, class = typename std::enable_if<std::is_same<Real, float>::value>::type>
#define AMDGPU_CUDA_FOR_FLOAT(side, name) AMDGPU_CUDA_IF_FLOAT AMDGPU_CUDA_##side float name(Real x) { return name##f(x); }
AMDGPU_CUDA_FOR_FLOAT(BOTH, exp10)
AMDGPU_CUDA_FOR_FLOAT(BOTH, j0)
AMDGPU_CUDA_FOR_FLOAT(BOTH, j1)
AMDGPU_CUDA_FOR_FLOAT(BOTH, normcdf)
AMDGPU_CUDA_FOR_FLOAT(BOTH, rcbrt)
AMDGPU_CUDA_FOR_FLOAT(BOTH, rsqrt)
AMDGPU_CUDA_FOR_FLOAT(BOTH, y0)
AMDGPU_CUDA_FOR_FLOAT(BOTH, y1)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, cospi)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, cyl_bessel_i0)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, cyl_bessel_i1)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, erfcinv)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, erfcx)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, erfinv)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, normcdfinv)
AMDGPU_CUDA_FOR_FLOAT(DEVICE, sinpi)
AMDGPU_CUDA_IF_FLOAT AMDGPU_CUDA_BOTH float jn(int order, Real x) { return jnf(order, x); }
AMDGPU_CUDA_IF_FLOAT AMDGPU_CUDA_BOTH float yn(int order, Real x) { return ynf(order, x); }
AMDGPU_CUDA_IF_FLOAT AMDGPU_CUDA_BOTH void sincos(float x, Real* sine, Real* cosine) { sincosf(x, sine, cosine); }
AMDGPU_CUDA_IF_FLOAT AMDGPU_CUDA_DEVICE void sincospi(float x, Real* sine, Real* cosine) { sincospif(x, sine, cosine); }

// And here it is the other way round.
AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_DEVICE double pow(float base, int exponent) { return pow(double(base), exponent); }
namespace std { using ::pow; }

// HIP's have the other sign.
AMDGPU_CUDA_DEVICE int hipified___popc(unsigned bits) { return __builtin_popcount(bits); }
AMDGPU_CUDA_DEVICE int hipified___popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
AMDGPU_CUDA_DEVICE int hipified___ffs(int bits) { return __builtin_ffs(bits); }
AMDGPU_CUDA_DEVICE int hipified___ffsll(long long bits) { return __builtin_ffsll(bits); }
AMDGPU_CUDA_DEVICE unsigned hipified___umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

// CUDA never fuses these into an FMA, which is why programs call them. HIP's are plain operators.
#define AMDGPU_CUDA_UNFUSED(name, Real, sign)          \
  AMDGPU_CUDA_DEVICE Real name(Real a, Real b) {       \
    _Pragma("clang fp contract(off)") return a sign b; \
  }
AMDGPU_CUDA_UNFUSED(hipified___fadd_rn, float, +)
AMDGPU_CUDA_UNFUSED(hipified___fsub_rn, float, -)
AMDGPU_CUDA_UNFUSED(hipified___fmul_rn, float, *)
AMDGPU_CUDA_UNFUSED(hipified___dadd_rn, double, +)
AMDGPU_CUDA_UNFUSED(hipified___dsub_rn, double, -)
AMDGPU_CUDA_UNFUSED(hipified___dmul_rn, double, *)

// HIP's is an approximation.
AMDGPU_CUDA_DEVICE float hipified___fsqrt_rn(float x) { return __builtin_sqrtf(x); }
// HIP's keeps a NaN.
AMDGPU_CUDA_BOTH float hipified___saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

template <class = void> AMDGPU_CUDA_DEVICE int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8) sum = unsigned(sum) + (signed char)(a >> shift) * (signed char)(b >> shift);
  return sum;
}
template <class = void> AMDGPU_CUDA_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
}

// CUDA's conversions to an integer saturate. HIP's are undefined out of range.
namespace amdgpu_cuda {
AMDGPU_CUDA_BOTH float real(float x) { return x; }
AMDGPU_CUDA_BOTH double real(double x) { return x; }
template <class Integer, class Real> AMDGPU_CUDA_BOTH Integer saturated(Real x) {
  const Integer least = std::is_signed<Integer>::value ? Integer(1ull << (sizeof(Integer) * 8 - 1)) : 0, most = ~least;
  if (x != x) return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (sizeof(Integer) * 8 - 1)) : 0;
  return x <= Real(least) ? least : x >= Real(most) ? most : Integer(x);
}
}  // namespace amdgpu_cuda
#define AMDGPU_CUDA_ROUNDED(name, Integer, From, round) \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH Integer name(From x) { return amdgpu_cuda::saturated<Integer>(__builtin_elementwise_##round(amdgpu_cuda::real(x))); }
#define AMDGPU_CUDA_TO_INTEGER(name, Integer, From)        \
  AMDGPU_CUDA_ROUNDED(name##_rn, Integer, From, roundeven) \
  AMDGPU_CUDA_ROUNDED(name##_rz, Integer, From, trunc)     \
  AMDGPU_CUDA_ROUNDED(name##_rd, Integer, From, floor)     \
  AMDGPU_CUDA_ROUNDED(name##_ru, Integer, From, ceil)
#define AMDGPU_CUDA_TO_INTEGERS(from, From)           \
  AMDGPU_CUDA_TO_INTEGER(from##2int, int, From)       \
  AMDGPU_CUDA_TO_INTEGER(from##2uint, unsigned, From) \
  AMDGPU_CUDA_TO_INTEGER(from##2ll, long long, From)  \
  AMDGPU_CUDA_TO_INTEGER(from##2ull, unsigned long long, From)
AMDGPU_CUDA_TO_INTEGERS(__float, float)
AMDGPU_CUDA_TO_INTEGERS(__double, double)

#endif
