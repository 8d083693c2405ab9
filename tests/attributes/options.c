#define REPORT(what) __attribute__((amdgpu_kernel)) void c_saw_##what(void) {}
#include "options.inc"
