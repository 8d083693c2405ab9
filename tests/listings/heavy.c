// Kernels that each take much of one thing.

int helper(int value);

__attribute__((amdgpu_kernel)) void light(int* p) { *p = helper(*p); }

__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 256))) void tiled(int* p) {
  static __attribute__((address_space(3), loader_uninitialized)) volatile int tile[8192];
  tile[*p] = 1;
}

#ifdef SPILL
__attribute__((amdgpu_kernel, amdgpu_num_vgpr(24))) void spills(volatile int* p) {
  int kept[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) kept[i] = p[i + __builtin_amdgcn_workitem_id_x()];
#pragma unroll
  for (int i = 0; i < 64; ++i) p[i] = kept[i];
}

static int walk(volatile int* p, int depth) { return depth ? walk(p, *p) ^ walk(p, depth - 1) : *p; }

__attribute__((amdgpu_kernel)) void recursive(int* p) { *p = walk(p, *p); }
#endif
