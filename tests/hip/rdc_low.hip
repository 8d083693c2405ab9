#include "tests/hip/report.h"

// The program defines this, so this library's own device link is not complete.
__device__ int callback(int);

__device__ int counter = 7;
__device__ int twice(int x) { return 2 * callback(x); }
__global__ __launch_bounds__(192) void low_kernel(int* p) { *p = twice(counter); }

int* counter_in_low() {
  report_kernel("low_kernel", (const void*)low_kernel);
  return address_of(&counter);
}
