#define N 128
#include "tests/hip/names.inc"

__device__ int device = 1;
__constant__ int constant = 2;
__managed__ int managed = 3;

void report_b();

int main() {
  report_own();
  report_b();
  report_variable("device", &device);
  report_variable("constant", &constant);
  std::printf("managed %d\n", managed);
}
