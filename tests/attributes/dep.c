#define REPORT(what) __attribute__((amdgpu_kernel)) void dep_c_saw_##what(void) {}
#include "options.inc"
