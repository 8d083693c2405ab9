// Code that differs between members of one generic, which only their own back ends know.
typedef double Doubles __attribute__((ext_vector_type(4)));
typedef _Float16 Halves __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void matrix(double* out, double a, double b) {
#if __has_builtin(__builtin_amdgcn_mfma_f64_16x16x4f64) && defined(__HIP_DEVICE_COMPILE__)
  *out = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, Doubles{}, 0, 0, 0)[3] + 1;
#endif
}

extern "C" __attribute__((global)) void half_loads(Halves* out, const _Float16* a, const _Float16* b) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  out[lane] += Halves{a[lane], b[lane]};
}
