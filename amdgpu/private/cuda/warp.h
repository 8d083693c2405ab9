// CUDA's warp functions, for warps of 32 lanes on every GPU. HIP's own act on the whole wave, and
// keep their names and their meaning.
#ifndef AMDGPU_CUDA_WARP_H
#define AMDGPU_CUDA_WARP_H

#include "lanes.h"

// Programs shuffle variables that only some lanes have set.
#define AMDGPU_CUDA_ANY __attribute__((maybe_undef))
#define AMDGPU_CUDA_WIDTH \
  __attribute__((diagnose_if(lanes > 32, "a converted source has warps of 32 lanes. List one that knows HIP's waves in `verbatim`", "error")))

constexpr int hipified_warpSize = 32;

namespace amdgpu_cuda {

AMDGPU_CUDA_DEVICE unsigned votes(bool predicate) { return half_of(::__ballot(predicate), ::__lane_id()); }

template <class Value> AMDGPU_CUDA_DEVICE Value read_lane(AMDGPU_CUDA_ANY Value own, unsigned source) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &own, sizeof(Value));
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(source * 4, word);
  __builtin_memcpy(&own, words, sizeof(Value));
  return own;
}

// CUDA has no shuffle for a type smaller than int, so such an argument is promoted.
template <class Value, bool = std::is_scalar<Value>::value> struct Promoted { typedef Value type; };
template <class Value> struct Promoted<Value, true> { typedef decltype(+Value()) type; };

// The lanes among `members` whose value has the same bits as the caller's.
template <class Value> AMDGPU_CUDA_DEVICE unsigned matching(unsigned members, Value own) {
  static_assert(sizeof(Value) <= 8, "a value to match has at most 64 bits");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &own, sizeof(Value));
  unsigned found = 0;
  for (unsigned rest = members & votes(true); rest; rest &= rest - 1) {
    if (read_lane(bits, source_ranked(::__lane_id(), rest, 0)) == bits) found |= rest & -rest;
  }
  return found;
}

// Gives each of `members` the combination of all their values.
template <class Value, class Combine> AMDGPU_CUDA_DEVICE Value combined(unsigned members, Value own, Combine combine) {
  const unsigned lane = ::__lane_id();
  unsigned rest = members & votes(true);
  if (rest == ~0u) {
    for (unsigned bits = 16; bits; bits /= 2) own = combine(own, read_lane(own, lane ^ bits));
    return own;
  }
  Value result = read_lane(own, source_ranked(lane, rest, 0));
  while (rest &= rest - 1) result = combine(result, read_lane(own, source_ranked(lane, rest, 0)));
  return result;
}

}  // namespace amdgpu_cuda

// The lanes of a wave run in step, so only the order of memory accesses needs keeping.
AMDGPU_CUDA_DEVICE void hipified___syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

AMDGPU_CUDA_DEVICE unsigned hipified___activemask() { return amdgpu_cuda::votes(true); }
AMDGPU_CUDA_DEVICE unsigned hipified___ballot(int predicate) { return amdgpu_cuda::votes(predicate); }
AMDGPU_CUDA_DEVICE int hipified___any(int predicate) { return amdgpu_cuda::votes(predicate) != 0; }
AMDGPU_CUDA_DEVICE int hipified___all(int predicate) { return amdgpu_cuda::votes(!predicate) == 0; }
AMDGPU_CUDA_DEVICE unsigned hipified___ballot_sync(unsigned members, int predicate) { return amdgpu_cuda::votes(predicate) & members; }
AMDGPU_CUDA_DEVICE int hipified___any_sync(unsigned members, int predicate) { return hipified___ballot_sync(members, predicate) != 0; }
AMDGPU_CUDA_DEVICE int hipified___all_sync(unsigned members, int predicate) { return hipified___ballot_sync(members, !predicate) == 0; }
AMDGPU_CUDA_DEVICE int hipified___uni_sync(unsigned members, int predicate) {
  return hipified___all_sync(members, predicate) | hipified___all_sync(members, !predicate);
}

template <class Value> AMDGPU_CUDA_DEVICE unsigned hipified___match_any_sync(unsigned members, Value own) {
  return amdgpu_cuda::matching(members, own);
}
template <class Value> AMDGPU_CUDA_DEVICE unsigned hipified___match_all_sync(unsigned members, Value own, int* are_equal) {
  *are_equal = amdgpu_cuda::matching(members, own) == (members & amdgpu_cuda::votes(true));
  return *are_equal ? members : 0;
}

#define AMDGPU_CUDA_SHUFFLE(name, sync_name, source)                                                                             \
  template <class Value, class Result = typename amdgpu_cuda::Promoted<Value>::type>                                             \
  AMDGPU_CUDA_DEVICE Result name(AMDGPU_CUDA_ANY Value own, unsigned operand, int lanes = 32) AMDGPU_CUDA_WIDTH {                \
    return amdgpu_cuda::read_lane<Result>(own, amdgpu_cuda::source(::__lane_id(), operand, lanes));                              \
  }                                                                                                                              \
  template <class Value, class Result = typename amdgpu_cuda::Promoted<Value>::type>                                             \
  AMDGPU_CUDA_DEVICE Result sync_name(unsigned, AMDGPU_CUDA_ANY Value own, unsigned operand, int lanes = 32) AMDGPU_CUDA_WIDTH { \
    return name(own, operand, lanes);                                                                                            \
  }
AMDGPU_CUDA_SHUFFLE(hipified___shfl, hipified___shfl_sync, source_at)
AMDGPU_CUDA_SHUFFLE(hipified___shfl_up, hipified___shfl_up_sync, source_up)
AMDGPU_CUDA_SHUFFLE(hipified___shfl_down, hipified___shfl_down_sync, source_down)
AMDGPU_CUDA_SHUFFLE(hipified___shfl_xor, hipified___shfl_xor_sync, source_xor)

#define AMDGPU_CUDA_REDUCE(name, Value, result)                                                 \
  AMDGPU_CUDA_DEVICE Value name(unsigned members, Value own) {                                  \
    return amdgpu_cuda::combined(members, own, [](Value a, Value b) { return Value(result); }); \
  }
AMDGPU_CUDA_REDUCE(hipified___reduce_add_sync, int, unsigned(a) + unsigned(b))
AMDGPU_CUDA_REDUCE(hipified___reduce_min_sync, int, a < b ? a : b)
AMDGPU_CUDA_REDUCE(hipified___reduce_max_sync, int, a < b ? b : a)
AMDGPU_CUDA_REDUCE(hipified___reduce_add_sync, unsigned, a + b)
AMDGPU_CUDA_REDUCE(hipified___reduce_min_sync, unsigned, a < b ? a : b)
AMDGPU_CUDA_REDUCE(hipified___reduce_max_sync, unsigned, a < b ? b : a)
AMDGPU_CUDA_REDUCE(hipified___reduce_and_sync, unsigned, a & b)
AMDGPU_CUDA_REDUCE(hipified___reduce_or_sync, unsigned, a | b)
AMDGPU_CUDA_REDUCE(hipified___reduce_xor_sync, unsigned, a ^ b)

#endif
