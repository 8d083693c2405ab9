#include <hip/hip_runtime.h>
__device__ int level2();
__global__ void k(int* out) { *out = level2(); }
int main() {}
