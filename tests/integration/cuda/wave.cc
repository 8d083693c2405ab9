// Runs the layer's warp functions on a simulated wave of 64 lanes, in which each lane is a thread.
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <type_traits>
#include <vector>

#define __HIP__
#define __device__
#define AMDGPU_CUDA_DEVICE inline
#define __builtin_amdgcn_ds_bpermute(address, word) exchange(address / 4, word)
#define __builtin_amdgcn_fence(...)
#define __builtin_amdgcn_wave_barrier()

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 0, unsigned y = 0, unsigned z = 0) : x(x), y(y), z(z) {}
};
thread_local dim3 threadIdx;
dim3 blockDim(64, 1, 1), blockIdx, gridDim(1, 1, 1);
void __syncthreads();
void __ockl_grid_sync();
int __ockl_grid_is_valid();

pthread_barrier_t in_step;
int offered[2][64];
thread_local int turn;

unsigned __lane_id() { return threadIdx.x; }

const int* gather(int word) {
  int* words = offered[turn ^= 1];
  words[__lane_id()] = word;
  pthread_barrier_wait(&in_step);
  return words;
}
int exchange(unsigned source, int word) { return gather(word)[source]; }
unsigned long long __ballot(int predicate) {
  const int* words = gather(predicate != 0);
  unsigned long long votes = 0;
  for (int lane = 0; lane < 64; ++lane) votes |= 1ull * words[lane] << lane;
  return votes;
}

#include "warp.h"
// It needs warp.h.
#include "groups.h"

namespace cg = hipified_cooperative_groups;

#define CHECK(found, wanted) \
  if ((found) != (wanted)) std::printf("lane %d: %s is not %s\n", lane, #found, #wanted), std::fflush(stdout), std::_Exit(1)

// shfl.sync as the PTX manual defines it, for a warp of 32. CUDA's functions pass it these operands.
enum Mode { kIndex, kUp, kDown, kButterfly };
int ptx_source(Mode mode, int lane, int operand, int width) {
  const int b = operand & 31, segment = 32 - width, clamp = mode == kUp ? 0 : 31;
  const int first = lane & segment, bound = first | (clamp & ~segment);
  const int source = mode == kUp ? lane - b : mode == kDown ? lane + b : mode == kButterfly ? lane ^ b : first | (b & ~segment);
  return (mode == kUp ? source >= bound : source <= bound) ? source : lane;
}

void check_arithmetic(int lane) {
  const int base = lane & 32, own = lane & 31;
  for (int width = 1; width <= 32; width *= 2) {
    for (int operand = -2; operand < 70; ++operand) {
      CHECK(amdgpu_cuda::source_at(lane, operand, width), base + ptx_source(kIndex, own, operand, width));
      CHECK(amdgpu_cuda::source_up(lane, operand, width), base + ptx_source(kUp, own, operand, width));
      CHECK(amdgpu_cuda::source_down(lane, operand, width), base + ptx_source(kDown, own, operand, width));
      CHECK(amdgpu_cuda::source_xor(lane, operand, width), base + ptx_source(kButterfly, own, operand, width));
    }
    for (int other = 0; other < 32; ++other) CHECK(amdgpu_cuda::section_of(lane, width) >> other & 1, other / width == own / width);
  }
}

void check_warp(int lane) {
  const int base = lane & 32, own = lane & 31;
  const unsigned all = ~0u, alike = lane % 2 ? 0xaaaaaaaa : 0x55555555;
  CHECK(hipified___activemask(), all);
  CHECK(hipified___ballot(lane == 3 || lane == 63), base ? 1u << 31 : 1u << 3);
  CHECK(hipified___ballot_sync(alike, lane < 36), alike & (base ? 15 : all));
  CHECK(hipified___any(lane == 40), base != 0);
  CHECK(hipified___all(lane != 40), base == 0);
  CHECK(hipified___any_sync(alike, lane == 41), base && lane % 2);
  CHECK(hipified___all_sync(alike, lane != 41), !(base && lane % 2));
  CHECK(hipified___uni_sync(all, lane > 40), base == 0);
  CHECK(hipified___shfl_sync(all, lane + 0.5, 0), base + 0.5);
  CHECK(hipified___shfl_up_sync(all, short(lane), 1), own ? lane - 1 : lane);
  CHECK(hipified___shfl_down_sync(all, 1ll << lane, 16), 1ll << (lane | 16));
  CHECK(hipified___shfl_xor_sync(all, lane, 1, 8), lane ^ 1);
  CHECK(hipified___match_any_sync(all, lane % 2), alike);
  int are_equal;
  CHECK(hipified___match_all_sync(all, lane > 40, &are_equal), base ? 0 : all);
  CHECK(are_equal, base == 0);
  CHECK(hipified___reduce_add_sync(all, lane), base * 32 + 496);
  CHECK(hipified___reduce_max_sync(alike, lane), base + 30 + lane % 2);
  CHECK(hipified___reduce_min_sync(all, -lane), -base - 31);
  CHECK(hipified___reduce_or_sync(alike, 1u << own), alike);
}

void check_groups(int lane) {
  const int base = lane & 32, own = lane & 31;
  struct Three { short a, b, c; };
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto tile = cg::tiled_partition<8>(warp);
  CHECK(warp.meta_group_rank() * 32 + warp.thread_rank(), lane);
  CHECK(tile.meta_group_rank() * 8 + tile.thread_rank(), own);
  CHECK(warp.meta_group_size() * 10 + tile.meta_group_size(), 24);
  CHECK(warp.shfl(Three{1, 2, short(lane)}, 5).c, base + 5);
  CHECK(tile.ballot(lane == 42), lane / 8 == 5 ? 4 : 0);
  CHECK(cg::reduce(tile, lane, cg::less<int>()), lane & ~7);
  CHECK(cg::inclusive_scan(warp, 1), own + 1);
  CHECK(cg::exclusive_scan(tile, 2), lane % 8 * 2);
  CHECK(cg::coalesced_threads().size(), 32);
  CHECK(cg::tiled_partition(cg::this_thread_block(), 4).thread_rank(), lane % 4);

  const auto alike = cg::binary_partition(warp, lane % 2);
  CHECK(alike.thread_rank(), own / 2);
  CHECK(alike.shfl(lane, 1), base + 2 + lane % 2);
  CHECK(alike.shfl_down(lane, 1), own < 30 ? lane + 2 : lane);
  CHECK(alike.ballot(lane == 37), base && lane % 2 ? 4 : 0);
  CHECK(cg::reduce(alike, lane, cg::greater<int>()), base + 30 + lane % 2);
  CHECK(cg::labeled_partition(warp, lane % 4).shfl(lane, 0), base + lane % 4);
  CHECK(cg::tiled_partition(alike, 4).shfl(lane, 0), (lane & ~7) + lane % 2);
}

int main() {
  pthread_barrier_init(&in_step, nullptr, 64);
  std::vector<std::thread> lanes;
  for (int lane = 0; lane < 64; ++lane) {
    lanes.emplace_back([lane] {
      threadIdx.x = lane;
      check_arithmetic(lane);
      check_warp(lane);
      check_groups(lane);
    });
  }
  for (std::thread& lane : lanes) lane.join();
  std::printf("%zu lanes agree\n", lanes.size());
}
