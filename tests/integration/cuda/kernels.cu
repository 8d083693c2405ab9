// What real programs use. nvcc builds this, and so must we, without a warning.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <device_launch_parameters.h>

namespace cg = cooperative_groups;

struct Pair { float sum; short count; };

extern "C" __global__ void architecture(int* out) {
#if __CUDA_ARCH__ >= 700 && CUDART_VERSION >= 11000
  *out = __CUDA_ARCH__ + warpSize;
#endif
}

extern "C" __global__ void unfused(float* v) { v[0] = __fadd_rn(__fmul_rn(v[1], v[2]), v[3]); }

extern "C" __global__ void votes(unsigned* v) { v[threadIdx.x] = __ballot_sync(~0u, v[threadIdx.x]); }

__global__ void warps(float* v, __half2* halves, nv_bfloat16* brains) {
  float x = v[threadIdx.x];
  for (int step = 16; step; step >>= 1) x += __shfl_xor_sync(0xffffffff, x, step);
  __syncwarp();
  if (__any_sync(__activemask(), x > 0)) x = __shfl_down_sync(~0u, double(x), 1, 16);
  v[threadIdx.x] = x + __reduce_add_sync(~0u, int(x)) + __match_any_sync(~0u, x);
  atomicAdd(halves, __shfl_sync(~0u, halves[1], 0));
  atomicAdd(brains, __shfl_up_sync(~0u, brains[1], 1));
  atomicAdd_block(v, float(__nv_fp8_e4m3(x)));
}

__global__ void groups(Pair* pairs, float* v) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  pairs[warp.meta_group_rank()] = warp.shfl_xor(pairs[block.thread_rank()], 1);
  v[0] = cg::reduce(warp, v[warp.thread_rank()], cg::greater<float>());
  v[1] = cg::exclusive_scan(cg::coalesced_threads(), v[1]);
  cg::tiled_partition(block, 4).sync();
  cg::sync(block);
  cg::this_grid().sync();
}

__global__ void caches(int4* wide, nv_bfloat16* brains, float* v) {
  __stcs(wide, __ldcs(wide + 1));
  __stcg(wide + 2, __ldcg(wide + 3));
  __stcs(brains, __ldg(brains + 1));
  __stwt(v, __ldcv(v + 1));
}

// Nothing calls it, so its PTX does no harm.
inline __device__ unsigned lane() {
  unsigned found;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(found));
  return found;
}

template <class T, int N> __global__ void tile(T* p) { p[N] = 0; }

bool launch(float* v, size_t count) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, tile<float, 8>);
  cudaFuncSetAttribute(tile<float, 8>, cudaFuncAttributeMaxDynamicSharedMemorySize, 49152);
  tile<float, 8> << <dim3{count}, properties.warpSize >> > (v);
  asm volatile("" ::: "memory");
  cudaFree(v);
  return isfinite(*v);
}
