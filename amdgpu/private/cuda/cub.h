// Where hipCUB takes a warp to be the whole wave, a converted source is refused for waves of 64.
#ifndef AMDGPU_CUDA_CUB_H
#define AMDGPU_CUDA_CUB_H

#define hipified_BlockedToWarpStriped AMDGPU_CUDA_STRIPED BlockedToWarpStriped
#define hipified_LoadDirectWarpStriped AMDGPU_CUDA_STRIPED LoadDirectWarpStriped
#define hipified_StoreDirectWarpStriped AMDGPU_CUDA_STRIPED StoreDirectWarpStriped
#define hipified_WarpStripedToBlocked AMDGPU_CUDA_STRIPED WarpStripedToBlocked

#if !defined(__HIP_DEVICE_COMPILE__) || __AMDGCN_WAVEFRONT_SIZE__ == 32
#define AMDGPU_CUDA_STRIPED
#else
#define AMDGPU_CUDA_STRIPED \
  _Pragma("GCC error \"on this GPU, hipCUB stripes over 64 lanes, and CUB over 32. Use a striped or a blocked arrangement\"")

#define AMDGPU_CUDA_NEEDS_WIDTH                                                                                 \
  {                                                                                                             \
    static_assert(sizeof(Value) == 0,                                                                           \
                  "on this GPU, hipCUB's default warp has 64 lanes, and CUB's has 32. Give 32 as the template " \
                  "argument LOGICAL_WARP_THREADS, as in WarpReduce<float, 32>");                                \
  }
#define AMDGPU_CUDA_WHOLE_WAVE                                 \
  AMDGPU_CUDA_PREFERRED __device__ __attribute__((unavailable( \
      "on this GPU, hipCUB counts 64 lanes in a warp, and CUB counts 32. Work it out from threadIdx and warpSize")))

BEGIN_HIPCUB_NAMESPACE

// No CUDA source asks for a width of 64, so it can only be the default.
template <class Value> class WarpReduce<Value, 64> AMDGPU_CUDA_NEEDS_WIDTH;
template <class Value> class WarpScan<Value, 64> AMDGPU_CUDA_NEEDS_WIDTH;
template <class Value, int Items, WarpLoadAlgorithm Way> class WarpLoad<Value, Items, Way, 64> AMDGPU_CUDA_NEEDS_WIDTH;
template <class Value, int Items, WarpStoreAlgorithm Way> class WarpStore<Value, Items, Way, 64> AMDGPU_CUDA_NEEDS_WIDTH;
template <class Value, int Items> class WarpExchange<Value, Items, 64> AMDGPU_CUDA_NEEDS_WIDTH;
template <class Value, int Items, class Other> class WarpMergeSort<Value, Items, 64, Other> AMDGPU_CUDA_NEEDS_WIDTH;

AMDGPU_CUDA_WHOLE_WAVE unsigned LaneId();
AMDGPU_CUDA_WHOLE_WAVE unsigned WarpId();
AMDGPU_CUDA_WHOLE_WAVE unsigned LaneMaskLt();
AMDGPU_CUDA_WHOLE_WAVE unsigned LaneMaskLe();
AMDGPU_CUDA_WHOLE_WAVE unsigned LaneMaskGt();
AMDGPU_CUDA_WHOLE_WAVE unsigned LaneMaskGe();
AMDGPU_CUDA_WHOLE_WAVE int WARP_ANY(int, uint64_t);
AMDGPU_CUDA_WHOLE_WAVE int WARP_ALL(int, uint64_t);
AMDGPU_CUDA_WHOLE_WAVE int WARP_BALLOT(int, uint64_t);
template <int Lanes> AMDGPU_CUDA_WHOLE_WAVE unsigned WarpMask(unsigned);

END_HIPCUB_NAMESPACE

#endif
#endif
