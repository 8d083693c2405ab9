// Each value comes from an attribute, and the C++ library's types cross to code that GCC built.
#include "chosen/chosen.h"
#include "tests/hip/report.h"

extern "C" int from_c(void);

__device__ int by_gpu = BY_GPU;
__device__ int by_wave = BY_WAVE;

std::string chosen() {
  report_variable("by_gpu", &by_gpu);
  report_variable("by_wave", &by_wave);
  return "host " + std::to_string(BY_GPU + from_c());
}
