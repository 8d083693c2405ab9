// Turns the value of an expression into two numbers: its type, and its bits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <stdio.h>

#include <type_traits>

#define BOTH __host__ __device__ __forceinline__
typedef unsigned long long u64;
enum Small { kSeven = 7 };
struct Padded { char first; double4 rest; };

template <class T> BOTH u64 type_of(T) {
  if (std::is_same<T, __half>::value) return 1;
  if (std::is_same<T, __nv_bfloat16>::value) return 2;
  if (std::is_same<T, bool>::value) return 3;
  return (std::is_floating_point<T>::value ? 100 : std::is_signed<T>::value ? 200 : 300) + sizeof(T);
}

template <class T> BOTH u64 raw(T x) {
  u64 bits = 0;
  memcpy(&bits, &x, sizeof x);
  return bits;
}

// Every NaN counts as the same.
template <class T> BOTH u64 bits_of(T x) { return u64(x); }
BOTH u64 bits_of(float x) { return x != x ? 0xbad : raw(x); }
BOTH u64 bits_of(double x) { return x != x ? 0xbad : raw(x); }
BOTH u64 bits_of(__half x) { return (raw(x) & 0x7fff) > 0x7c00 ? 0xbad : raw(x); }
BOTH u64 bits_of(__nv_bfloat16 x) { return (raw(x) & 0x7fff) > 0x7f80 ? 0xbad : raw(x); }
BOTH u64 bits_of(__half2 v) { return bits_of(__low2half(v)) | bits_of(__high2half(v)) << 16; }
BOTH u64 bits_of(__nv_bfloat162 v) { return bits_of(v.x) | bits_of(v.y) << 16; }
BOTH u64 bits_of(float2 v) { return bits_of(v.x) | bits_of(v.y) << 32; }

// Values of 16 bits, made without the conversions under test.
template <class T> BOTH T from_bits(unsigned bits) {
  T x;
  memcpy(&x, &bits, sizeof x);
  return x;
}
#define H from_bits<__half>
#define H2 from_bits<__half2>
#define B from_bits<__nv_bfloat16>
#define B2 from_bits<__nv_bfloat162>

template <class T> __device__ __forceinline__ void store(volatile u64* out, T x) {
  out[0] = type_of(x);
  out[1] = bits_of(x);
}
template <class T> void print(T x) { printf("%llu %llu\n", type_of(x), bits_of(x)); }
