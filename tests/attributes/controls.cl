#define CONSTANT constant
#define NAME(name) opencl_##name
#include "controls.inc"

kernel void in_opencl(void) {}
