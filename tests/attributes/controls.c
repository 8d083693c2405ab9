#define CONSTANT __attribute__((address_space(4)))
#define NAME(name) c_##name
#include "controls.inc"

__attribute__((amdgpu_kernel)) void in_c(void) {}
