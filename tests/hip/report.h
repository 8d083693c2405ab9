// Prints what the runtime has loaded for a name. Simulated device memory is the host's.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>

inline void report_kernel(const char* name, const void* kernel) {
  hipFuncAttributes attributes{};
  hipError_t error = hipFuncGetAttributes(&attributes, kernel);
  std::printf("%s %d\n", name, error ? -1 : attributes.maxThreadsPerBlock);
}

inline int* address_of(const void* symbol) {
  void* address = nullptr;
  return hipGetSymbolAddress(&address, symbol) ? nullptr : static_cast<int*>(address);
}

inline void report_variable(const char* name, const void* symbol) {
  int* address = address_of(symbol);
  std::printf("%s %d\n", name, address ? *address : -1);
}
