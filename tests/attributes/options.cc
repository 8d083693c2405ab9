#define REPORT(what) extern "C" __attribute__((amdgpu_kernel)) void cxx_saw_##what() {}
#include "options.inc"
