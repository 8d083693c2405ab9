// The functions that half and bfloat16 share, written once. HIP lacks some, and others differ from
// CUDA's: in how they round, for a NaN, or in one half of a pair. `One` is the type, and `Two` its pair.
#if defined(__HIP__) && !defined(AMDGPU_CUDA_SIXTEEN_H)
#define AMDGPU_CUDA_SIXTEEN_H

#define AMDGPU_CUDA_REALS_OF_A_B const float x = amdgpu_cuda::real(a), y = amdgpu_cuda::real(b)
#define AMDGPU_CUDA_OURS AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_BOTH

extern "C++" {
namespace amdgpu_cuda {
// Casts are not used, because a program may turn them off with __HIP_NO_HALF_CONVERSIONS__.
template <class One> AMDGPU_CUDA_BOTH One nearest(float x);
// -0 comes before +0.
AMDGPU_CUDA_BOTH bool is_before(float x, float y) { return x < y || (x == y && __builtin_signbit(x)); }
}  // namespace amdgpu_cuda
}

#define AMDGPU_CUDA_NARROW(name, From, One, exponent_bits, mode)                                                                \
  AMDGPU_CUDA_OURS One name(From x) {                                                                                           \
    return __builtin_bit_cast(One, amdgpu_cuda::narrowed<exponent_bits>(amdgpu_cuda::widened(x), amdgpu_cuda::Rounding::mode)); \
  }
#define AMDGPU_CUDA_DIRECTED(name, From, One, exponent_bits)  \
  AMDGPU_CUDA_NARROW(name##_rz, From, One, exponent_bits, rz) \
  AMDGPU_CUDA_NARROW(name##_rd, From, One, exponent_bits, rd) \
  AMDGPU_CUDA_NARROW(name##_ru, From, One, exponent_bits, ru)
#define AMDGPU_CUDA_FROM_INTEGER(name, From, One, exponent_bits) \
  AMDGPU_CUDA_DIRECTED(name, From, One, exponent_bits)           \
  AMDGPU_CUDA_NARROW(name##_rn, From, One, exponent_bits, rn)
#define AMDGPU_CUDA_CONVERSIONS(word, One, exponent_bits)                        \
  AMDGPU_CUDA_NARROW(__double2##word, double, One, exponent_bits, rn)            \
  AMDGPU_CUDA_DIRECTED(__float2##word, float, One, exponent_bits)                \
  AMDGPU_CUDA_FROM_INTEGER(__short2##word, short, One, exponent_bits)            \
  AMDGPU_CUDA_FROM_INTEGER(__ushort2##word, unsigned short, One, exponent_bits)  \
  AMDGPU_CUDA_FROM_INTEGER(__int2##word, int, One, exponent_bits)                \
  AMDGPU_CUDA_FROM_INTEGER(__uint2##word, unsigned, One, exponent_bits)          \
  AMDGPU_CUDA_FROM_INTEGER(__ll2##word, long long, One, exponent_bits)           \
  AMDGPU_CUDA_FROM_INTEGER(__ull2##word, unsigned long long, One, exponent_bits) \
  AMDGPU_CUDA_TO_INTEGERS(__##word, One)                                         \
  AMDGPU_CUDA_TO_INTEGER(__##word##2short, short, One)                           \
  AMDGPU_CUDA_TO_INTEGER(__##word##2ushort, unsigned short, One)                 \
  AMDGPU_CUDA_ROUNDED(__##word##2char_rz, signed char, One, trunc)               \
  AMDGPU_CUDA_ROUNDED(__##word##2uchar_rz, unsigned char, One, trunc)

// `test` compares the floats x and y.
#define AMDGPU_CUDA_COMPARISON(word, One, Two, test)                                                            \
  AMDGPU_CUDA_OURS bool __h##word(One a, One b) { AMDGPU_CUDA_REALS_OF_A_B; return test; }                      \
  AMDGPU_CUDA_OURS bool __hb##word##2(Two a, Two b) { return __h##word(a.x, b.x) && __h##word(a.y, b.y); }      \
  AMDGPU_CUDA_OURS Two __h##word##2(Two a, Two b) {                                                             \
    return Two(amdgpu_cuda::nearest<One>(__h##word(a.x, b.x)), amdgpu_cuda::nearest<One>(__h##word(a.y, b.y))); \
  }                                                                                                             \
  AMDGPU_CUDA_OURS unsigned __h##word##2_mask(Two a, Two b) {                                                   \
    return __h##word(a.x, b.x) * 0xffffu + __h##word(a.y, b.y) * 0xffff0000u;                                   \
  }
#define AMDGPU_CUDA_COMPARISONS(word, One, Two, test) \
  AMDGPU_CUDA_COMPARISON(word, One, Two, test)        \
  AMDGPU_CUDA_COMPARISON(word##u, One, Two, (test) || x != x || y != y)

// `result` is computed from the floats x and y, and never fused.
#define AMDGPU_CUDA_BINARY(word, end, One, Two, result)                                                   \
  AMDGPU_CUDA_OURS One __h##word##end(One a, One b) {                                                     \
    _Pragma("clang fp contract(off)") AMDGPU_CUDA_REALS_OF_A_B; return amdgpu_cuda::nearest<One>(result); \
  }                                                                                                       \
  AMDGPU_CUDA_OURS Two __h##word##2##end(Two a, Two b) {                                                  \
    return Two(__h##word##end(a.x, b.x), __h##word##end(a.y, b.y));                                       \
  }
#define AMDGPU_CUDA_SIGN(word, One, Two, sign)      \
  AMDGPU_CUDA_BINARY(word, _rn, One, Two, x sign y) \
  AMDGPU_CUDA_BINARY(word, _sat, One, Two, hipified___saturatef(x sign y))

#define AMDGPU_CUDA_FUNCTIONS(One, Two)                                                         \
  AMDGPU_CUDA_COMPARISONS(eq, One, Two, x == y)                                                 \
  AMDGPU_CUDA_COMPARISONS(ne, One, Two, x < y || x > y)                                         \
  AMDGPU_CUDA_COMPARISONS(lt, One, Two, x < y)                                                  \
  AMDGPU_CUDA_COMPARISONS(le, One, Two, x <= y)                                                 \
  AMDGPU_CUDA_COMPARISONS(gt, One, Two, x > y)                                                  \
  AMDGPU_CUDA_COMPARISONS(ge, One, Two, x >= y)                                                 \
  AMDGPU_CUDA_SIGN(add, One, Two, +)                                                            \
  AMDGPU_CUDA_SIGN(sub, One, Two, -)                                                            \
  AMDGPU_CUDA_SIGN(mul, One, Two, *)                                                            \
  AMDGPU_CUDA_BINARY(min, , One, Two, amdgpu_cuda::is_before(x, y) || y != y ? x : y)           \
  AMDGPU_CUDA_BINARY(max, , One, Two, amdgpu_cuda::is_before(y, x) || y != y ? x : y)           \
  AMDGPU_CUDA_BINARY(min, _nan, One, Two, amdgpu_cuda::is_before(x, y) || x != x ? x : y)       \
  AMDGPU_CUDA_BINARY(max, _nan, One, Two, amdgpu_cuda::is_before(y, x) || x != x ? x : y)       \
  AMDGPU_CUDA_OURS bool operator!=(const Two& a, const Two& b) { return __hbneu2(a, b); }       \
  AMDGPU_CUDA_OURS int __hisinf(One a) { return __builtin_isinf_sign(amdgpu_cuda::real(a)); }   \
  AMDGPU_CUDA_OURS Two __hisnan2(Two a) { return __hneu2(a, a); }                               \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_DEVICE One __hfma_sat(One a, One b, One c) {                \
    return amdgpu_cuda::nearest<One>(hipified___saturatef(amdgpu_cuda::real(__hfma(a, b, c)))); \
  }                                                                                             \
  AMDGPU_CUDA_PREFERRED AMDGPU_CUDA_DEVICE Two __hfma2_sat(Two a, Two b, Two c) {               \
    return Two(__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y));                           \
  }                                                                                             \
  template <class = void> AMDGPU_CUDA_DEVICE One atomicAdd(One* address, One more) {            \
    return amdgpu_cuda::update(address, [=](One seen) { return __hadd(seen, more); });          \
  }                                                                                             \
  template <class = void> AMDGPU_CUDA_DEVICE Two atomicAdd(Two* address, Two more) {            \
    return amdgpu_cuda::update(address, [=](Two seen) { return __hadd2(seen, more); });         \
  }

#endif
