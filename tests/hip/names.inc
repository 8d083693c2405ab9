// Two sources include this with their own N, so each has names that the other has too.
#include "tests/hip/report.h"

static __device__ int static_device = N + 1;
static __constant__ int static_constant = N + 2;
static __managed__ int static_managed = N + 3;

static __global__ __launch_bounds__(N) void static_kernel(int* p) {
  *p = static_device + static_constant + static_managed;
}

namespace {
__device__ int anonymous_device = N + 4;
__global__ __launch_bounds__(N + 64) void anonymous_kernel(int* p) { *p = anonymous_device; }
}  // namespace

template <int Bounds>
__global__ __launch_bounds__(Bounds) void template_kernel(int* p) {
  *p = Bounds;
}

static void report_own() {
  report_kernel("static_kernel", (const void*)static_kernel);
  report_kernel("anonymous_kernel", (const void*)anonymous_kernel);
  report_kernel("template_kernel", (const void*)template_kernel<N>);
  report_kernel("common_template_kernel", (const void*)template_kernel<64>);
  report_variable("static_device", &static_device);
  report_variable("static_constant", &static_constant);
  report_variable("anonymous_device", &anonymous_device);
  std::printf("static_managed %d\n", static_managed);
}
