#include <hip/hip_runtime.h>

#include "lab/scale.h"

__global__ void scale(float* p) { *p *= 2; }
int factor() { return 2; }
