// Host code names the variable, so with -fgpu-rdc clang leaves it undefined.
#include <hip/hip_runtime.h>
static __constant__ int table[4];
__global__ void k(int* p) { *p = table[threadIdx.x]; }
void upload(const int* v) { (void)hipMemcpyToSymbol(HIP_SYMBOL(table), v, sizeof table); }
