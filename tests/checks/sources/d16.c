// Two 16-bit loads fill one register.
typedef short two __attribute__((ext_vector_type(2)));
__attribute__((amdgpu_kernel)) void pair(two* out, const short* low, const short* high) {
  int i = __builtin_amdgcn_workitem_id_x();
  out[i] += (two){low[i], high[i]};
}
