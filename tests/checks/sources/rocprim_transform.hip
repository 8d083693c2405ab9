// rocPRIM picks its block size by __amdgcn_processor__.
#include <hip/hip_runtime.h>
#include <rocprim/device/device_transform.hpp>
hipError_t run(int* in, int* out, size_t n) { return rocprim::transform(in, out, n, rocprim::identity<int>()); }
