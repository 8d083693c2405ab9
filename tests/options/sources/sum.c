__attribute__((amdgpu_kernel)) void sum(int* to, int a, int b) { *to = a + b; }
