// rocPRIM picks its launch bounds by the GPU's name, on the host and on the device alike.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <rocprim/device/device_transform.hpp>

int main() {
  int* values;
  if (hipMalloc(&values, 4096)) return 1;
  return rocprim::transform(values, values, 1024, rocprim::identity<int>(), 0, /*debug_synchronous=*/true);
}
