__attribute__((amdgpu_kernel)) void k(int* out) { *out = UNITS; }
