#define REPORT(what) extern "C" __global__ void hip_saw_##what() {}
#include "options.inc"
