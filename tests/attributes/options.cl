#define REPORT(what) kernel void opencl_saw_##what(void) {}
#include "options.inc"
