__attribute__((visibility("protected"))) int calls = 7;

__attribute__((amdgpu_kernel)) void count(void) { ++calls; }
