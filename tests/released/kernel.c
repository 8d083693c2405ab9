#include <shared.h>

__attribute__((amdgpu_kernel)) void store(int* out) { *out = VALUE; }
