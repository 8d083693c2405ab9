// CUDA's cooperative groups, on warps of 32 lanes. HIP's span the whole wave, and lack reduce and scan.
#if defined(__HIP__) && !defined(AMDGPU_CUDA_GROUPS_H)
#define AMDGPU_CUDA_GROUPS_H

extern "C++" {
namespace hipified_cooperative_groups {

class thread_group {
 public:
  enum class Kind { warp, block, grid };
  __device__ thread_group(Kind kind, unsigned long long count, unsigned long long rank) : kind_(kind), count_(count), rank_(rank) {}
  __device__ unsigned long long size() const { return count_; }
  __device__ unsigned long long num_threads() const { return count_; }
  __device__ unsigned long long thread_rank() const { return rank_; }
  __device__ void sync() const {
    if (kind_ == Kind::warp) hipified___syncwarp();
    if (kind_ == Kind::block) __syncthreads();
    if (kind_ == Kind::grid) __ockl_grid_sync();
  }

 private:
  Kind kind_;
  unsigned long long count_, rank_;
};

struct thread_block : thread_group {
  __device__ thread_block() : thread_group(Kind::block, size(), thread_rank()) {}
  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __device__ unsigned num_threads() { return size(); }
  static __device__ unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static __device__ dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static __device__ dim3 dim_threads() { return group_dim(); }
};

struct grid_group : thread_group {
  __device__ grid_group() : thread_group(Kind::grid, size(), thread_rank()) {}
  static __device__ void sync() { __ockl_grid_sync(); }
  static __device__ bool is_valid() { return __ockl_grid_is_valid(); }
  static __device__ unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static __device__ unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static __device__ unsigned long long size() { return num_blocks() * thread_block::size(); }
  static __device__ unsigned long long num_threads() { return size(); }
  static __device__ unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static __device__ dim3 block_index() { return thread_block::group_index(); }
  static __device__ dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static __device__ dim3 dim_blocks() { return group_dim(); }
};

// Any lanes of one warp.
class coalesced_group : public thread_group {
 public:
  __device__ explicit coalesced_group(unsigned members, unsigned place = 0, unsigned groups = 1)
      : coalesced_group(members, __builtin_popcount(members), amdgpu_cuda::rank_in(members, ::__lane_id()), place, groups) {}
  __device__ unsigned members() const { return members_; }
  __device__ void sync() const { hipified___syncwarp(); }
  __device__ unsigned size() const { return thread_group::size(); }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const { return thread_group::thread_rank(); }
  __device__ unsigned meta_group_rank() const { return place_; }
  __device__ unsigned meta_group_size() const { return groups_; }

  template <class Value> __device__ Value shfl(AMDGPU_CUDA_ANY Value own, unsigned rank) const {
    return amdgpu_cuda::read_lane(own, amdgpu_cuda::source_ranked(::__lane_id(), members_, rank % size()));
  }
  template <class Value> __device__ Value shfl_up(AMDGPU_CUDA_ANY Value own, unsigned delta) const {
    return shfl(own, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class Value> __device__ Value shfl_down(AMDGPU_CUDA_ANY Value own, unsigned delta) const {
    return shfl(own, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }
  __device__ int any(int predicate) const { return hipified___any_sync(members_, predicate); }
  __device__ int all(int predicate) const { return hipified___all_sync(members_, predicate); }
  __device__ unsigned ballot(int predicate) const { return by_rank(amdgpu_cuda::votes(predicate)); }
  template <class Value> __device__ unsigned match_any(Value own) const { return by_rank(amdgpu_cuda::matching(members_, own)); }
  template <class Value> __device__ unsigned match_all(Value own, int& are_equal) const {
    return by_rank(hipified___match_all_sync(members_, own, &are_equal));
  }

 protected:
  __device__ coalesced_group(unsigned members, unsigned count, unsigned rank, unsigned place, unsigned groups)
      : thread_group(Kind::warp, count, rank), members_(members), place_(place), groups_(groups) {}

 private:
  // Turns a mask of lanes into a mask of ranks.
  __device__ unsigned by_rank(unsigned lanes) const {
    const unsigned first = __builtin_ctz(members_);
    if (members_ >> first == ~0u >> (32 - size())) return (lanes & members_) >> first;
    unsigned ranks = 0;
    for (lanes &= members_; lanes; lanes &= lanes - 1) ranks |= 1u << amdgpu_cuda::rank_in(members_, __builtin_ctz(lanes));
    return ranks;
  }
  unsigned members_, place_, groups_;
};

template <unsigned Lanes, class Parent = void> class thread_block_tile;

template <unsigned Lanes> class thread_block_tile<Lanes, void> : public coalesced_group {
  static_assert(Lanes && Lanes <= 32 && !(Lanes & (Lanes - 1)), "in a converted source, a tile has 1, 2, 4, 8, 16 or 32 threads");

 public:
  __device__ thread_block_tile(unsigned place, unsigned groups)
      : coalesced_group(amdgpu_cuda::section_of(::__lane_id(), Lanes), Lanes, thread_rank(), place, groups) {}
  static constexpr __device__ unsigned size() { return Lanes; }
  static constexpr __device__ unsigned num_threads() { return Lanes; }
  static __device__ unsigned thread_rank() { return ::__lane_id() % Lanes; }

#define AMDGPU_CUDA_TILE_SHUFFLE(name, source)                                                      \
  template <class Value> __device__ Value name(AMDGPU_CUDA_ANY Value own, unsigned operand) const { \
    return amdgpu_cuda::read_lane(own, amdgpu_cuda::source(::__lane_id(), operand, Lanes));         \
  }
  AMDGPU_CUDA_TILE_SHUFFLE(shfl, source_at)
  AMDGPU_CUDA_TILE_SHUFFLE(shfl_up, source_up)
  AMDGPU_CUDA_TILE_SHUFFLE(shfl_down, source_down)
  AMDGPU_CUDA_TILE_SHUFFLE(shfl_xor, source_xor)
};

template <unsigned Lanes, class Parent> class thread_block_tile : public thread_block_tile<Lanes, void> {
 public:
  __device__ explicit thread_block_tile(const Parent& parent)
      : thread_block_tile<Lanes, void>(parent.thread_rank() / Lanes, (parent.size() + Lanes - 1) / Lanes) {}
};

AMDGPU_CUDA_DEVICE thread_block this_thread_block() { return thread_block(); }
AMDGPU_CUDA_DEVICE grid_group this_grid() { return grid_group(); }
AMDGPU_CUDA_DEVICE thread_block_tile<1> this_thread() { return thread_block_tile<1>(0, 1); }
AMDGPU_CUDA_DEVICE coalesced_group coalesced_threads() { return coalesced_group(amdgpu_cuda::votes(true)); }
template <class Group> AMDGPU_CUDA_DEVICE void sync(const Group& group) { group.sync(); }
template <class Group> AMDGPU_CUDA_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> AMDGPU_CUDA_DEVICE auto group_size(const Group& group) -> decltype(group.size()) { return group.size(); }

template <unsigned Lanes, class Parent> AMDGPU_CUDA_DEVICE thread_block_tile<Lanes, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Lanes, Parent>(parent);
}
AMDGPU_CUDA_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned lanes) AMDGPU_CUDA_WIDTH {
  if (lanes > 32) __builtin_trap();
  const unsigned rest = parent.size() - parent.thread_rank() / lanes * lanes;
  return thread_group(thread_group::Kind::warp, rest < lanes ? rest : lanes, parent.thread_rank() % lanes);
}
AMDGPU_CUDA_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned lanes) {
  const unsigned place = parent.thread_rank() / lanes;
  return coalesced_group(amdgpu_cuda::matching(parent.members(), place), place, (parent.size() + lanes - 1) / lanes);
}
template <class Label> AMDGPU_CUDA_DEVICE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group(amdgpu_cuda::matching(parent.members(), label));
}
AMDGPU_CUDA_DEVICE coalesced_group binary_partition(const coalesced_group& parent, bool predicate) {
  const unsigned ayes = amdgpu_cuda::votes(predicate);
  return coalesced_group(parent.members() & (predicate ? ayes : ~ayes), predicate, 2);
}

#define AMDGPU_CUDA_OPERATION(name, result) \
  template <class Value> struct name { __device__ Value operator()(Value a, Value b) const { return result; } };
AMDGPU_CUDA_OPERATION(plus, a + b)
AMDGPU_CUDA_OPERATION(less, b < a ? b : a)
AMDGPU_CUDA_OPERATION(greater, a < b ? b : a)
AMDGPU_CUDA_OPERATION(bit_and, a & b)
AMDGPU_CUDA_OPERATION(bit_or, a | b)
AMDGPU_CUDA_OPERATION(bit_xor, a ^ b)

template <class Value, class Combine> AMDGPU_CUDA_DEVICE Value reduce(const coalesced_group& group, Value own, Combine combine) {
  return amdgpu_cuda::combined(group.members(), own, combine);
}
template <unsigned Lanes, class Parent, class Value, class Combine>
AMDGPU_CUDA_DEVICE Value reduce(const thread_block_tile<Lanes, Parent>& tile, Value own, Combine combine) {
  for (unsigned bits = Lanes / 2; bits; bits /= 2) own = combine(own, tile.shfl_xor(own, bits));
  return own;
}

template <class Group, class Value, class Combine = plus<Value>>
AMDGPU_CUDA_DEVICE Value inclusive_scan(const Group& group, Value own, Combine combine = Combine()) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const Value earlier = group.shfl_up(own, delta);
    if (delta <= group.thread_rank()) own = combine(own, earlier);
  }
  return own;
}
template <class Group, class Value, class Combine = plus<Value>>
AMDGPU_CUDA_DEVICE Value exclusive_scan(const Group& group, Value own, Combine combine = Combine()) {
  const Value earlier = group.shfl_up(inclusive_scan(group, own, combine), 1);
  return group.thread_rank() ? earlier : Value();
}

}  // namespace hipified_cooperative_groups
}

#endif
