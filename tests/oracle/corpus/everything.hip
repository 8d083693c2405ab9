// One of each thing that a front end treats in a way of its own. It names no GPU.
#include <hip/hip_runtime.h>

#include <cassert>

__device__ int counter = 3;
__constant__ float weights[4] = {1, 2, 3, 4};
__managed__ int total;
static __device__ int used_by_the_host = 5;
static __constant__ int unused = 6;
namespace {
__device__ double hidden = 0.1;
}
template <class T>
__device__ T per_type = T(7);
constexpr int kTile = 64;

#pragma pack(push, 1)
struct Packed {
  char tag;
  int value;
};
#pragma pack(pop)

struct Shape {
  __device__ virtual float area() const { return 0; }
};
struct Square : Shape {
  float side = 2;
  __device__ float area() const override { return side * side; }
};

__device__ __noinline__ int recurse(int n) { return n < 2 ? n : recurse(n - 1) + recurse(n - 2); }

template <class T, class F>
__global__ __launch_bounds__(kTile) void apply(T* data, F function) {
  __shared__ T tile[kTile];
  tile[threadIdx.x] = function(data[threadIdx.x]) + per_type<T>;
  __syncthreads();
  T sum = 0;
#pragma unroll 4
  for (int i = 0; i < kTile; i++) sum += tile[i] * weights[i % 4];
  data[blockIdx.x] = sum + __shfl_down(sum, 1);
}

extern "C" __global__ void mathematics(float* f, double* d, _Float16* h) {
  f[0] = f[1] * f[2] + f[3];
  f[4] = sinf(f[5]) / sqrtf(f[6]) + fminf(f[7], f[8]) + (f[9] + 1.f) - 1.f;
  d[0] = exp(d[1]) / d[2] + hidden;
  h[0] = h[1] * h[2] + h[3];
  atomicAdd(f + 10, f[11]);
  {
#pragma clang fp contract(off)
    f[12] = f[13] * f[14] + f[15];
  }
}

static __global__ void rest(Packed* packed, Shape* shape) {
  extern __shared__ int dynamic[];
  Square square;
  int moved = 0;
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("v_mov_b32 %0, %1" : "=v"(moved) : "v"(packed->value));
#endif
  assert(moved != 9);
  printf("%d %f %s\n", recurse(moved) + dynamic[0], (shape ? shape : &square)->area(), __FILE__);
  atomicAdd(&total, counter++ + used_by_the_host + warpSize);
}

void launch(float* f, double* d, int* i) {
  apply<<<1, kTile>>>(f, [] __device__(float x) { return x * x; });
  apply<<<1, kTile>>>(d, [=] __device__(double x) { return x + *i; });
  rest<<<1, 1, 4>>>(nullptr, nullptr);
  (void)hipMemcpyFromSymbol(i, used_by_the_host, sizeof *i);
}
