// From a precompiled header, this variable would no longer be visible to the host.
#pragma once

#include "tests/oracle/corpus/common.h"

static __device__ int setting = 4;
inline hipError_t set(int value) { return hipMemcpyToSymbol(setting, &value, sizeof value); }
static __global__ void read_setting(int* out) { *out = setting; }
