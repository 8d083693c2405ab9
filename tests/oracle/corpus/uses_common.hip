// It includes nothing, so it compiles only after common.h.
__device__ int own = __COUNTER__;

extern "C" __global__ void after(float* f, __half* h, std::array<int, 2> pair) {
  f[0] = clamp(twice(f[1])) + kTable[pair[0]] + own + __half2float(h[0]) + expf(f[2]);
  printf("%s %d\n", __FILE__, __INCLUDE_LEVEL__);
}
