// What a project would name as its `pch`.
#pragma once

#include <hip/hip_runtime.h>

#include <array>

// Clang 23 no longer declares the functions that HIP 7.2's hip_fp16.h calls.
#if __clang_major__ < 23
#include <hip/hip_fp16.h>
#else
using __half = _Float16;
#define __half2float float
#endif

template <class T>
__device__ T twice(T value) {
  static T calls;
  return value + value + calls++;
}
static __device__ __forceinline__ float clamp(float value) { return fminf(fmaxf(value, 0), __COUNTER__ + 1); }
static const __device__ int kTable[] = {1, 2, 3, 5, 8};
