// Which lanes of a wave make up a warp. A wave of 64 is two warps, and a wave of 32 is one.
// `lane` is always the caller's place in its wave, from 0 to 63.
#ifndef AMDGPU_CUDA_LANES_H
#define AMDGPU_CUDA_LANES_H

namespace amdgpu_cuda {

// The caller's half of a wave's votes.
constexpr unsigned half_of(unsigned long long votes, unsigned lane) { return unsigned(votes >> (lane & 32)); }

// The lane that each kind of shuffle reads. `width` is a power of two up to 32. As in PTX, only five
// bits of the operand count, and a lane that would read past its section reads itself.
constexpr unsigned source_at(unsigned lane, unsigned index, unsigned width) {
  return (lane & ~(width - 1)) | (index & (width - 1));
}
constexpr unsigned source_up(unsigned lane, unsigned delta, unsigned width) {
  return (lane & (width - 1)) >= (delta & 31) ? lane - (delta & 31) : lane;
}
constexpr unsigned source_down(unsigned lane, unsigned delta, unsigned width) {
  return (lane & (width - 1)) + (delta & 31) < width ? lane + (delta & 31) : lane;
}
// This one may read from an earlier section.
constexpr unsigned source_xor(unsigned lane, unsigned bits, unsigned width) {
  return (lane ^ (bits & 31)) <= (lane | (width - 1)) ? lane ^ (bits & 31) : lane;
}

// The mask of the caller's section of `width` lanes, within its warp.
constexpr unsigned section_of(unsigned lane, unsigned width) { return ~0u >> (32 - width) << (lane & 31 & ~(width - 1)); }

// How many of a mask's lanes come before the caller.
constexpr unsigned rank_in(unsigned members, unsigned lane) { return __builtin_popcount(members & ((1u << (lane & 31)) - 1)); }

// The lane that has a rank in a mask of the caller's warp.
constexpr unsigned source_ranked(unsigned lane, unsigned members, unsigned rank) {
  return rank ? source_ranked(lane, members & (members - 1), rank - 1) : (lane & 32) | __builtin_ctz(members);
}

}  // namespace amdgpu_cuda

#endif
