#include <hip/hip_runtime.h>

#include <rocprim/device/device_reduce.hpp>

hipError_t sum(void* scratch, size_t size, float* in, float* out) { return rocprim::reduce(scratch, size, in, out, 4096); }
