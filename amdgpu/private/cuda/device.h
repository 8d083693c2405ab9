// What nvcc gives every source without an #include.
#ifndef AMDGPU_CUDA_DEVICE_H
#define AMDGPU_CUDA_DEVICE_H

#include "runtime.h"

// A converted header may be included under extern "C".
extern "C++" {
// With <math.h>, host code has abs(float) and isfinite outside of std.
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>

#define AMDGPU_CUDA_DEVICE __device__ inline __attribute__((always_inline))
#define AMDGPU_CUDA_BOTH __host__ AMDGPU_CUDA_DEVICE
#define hipified___grid_constant__

#include "arithmetic.h"
#include "memory.h"
#include "vectors.h"
#include "warp.h"
}

#endif
