#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>

// Starts y = a * x + y on the current GPU, for arrays in its memory. T is float or double.
template <typename T>
hipError_t saxpy(T a, const T* x, T* y, std::size_t count);
