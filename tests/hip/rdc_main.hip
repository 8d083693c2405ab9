#include "tests/hip/report.h"

extern __device__ int counter;
__device__ int twice(int);
int* counter_in_low();

__device__ int* counter_in_main = &counter;
__device__ int callback(int x) { return x + 1; }
__global__ __launch_bounds__(320) void main_kernel(int* p) { *p = twice(counter); }

int main() {
  report_kernel("main_kernel", (const void*)main_kernel);
  int* counter = counter_in_low();
  std::printf("counter %d\n", *counter);
  std::printf("same %d\n", counter == *reinterpret_cast<int**>(address_of(&counter_in_main)));
}
