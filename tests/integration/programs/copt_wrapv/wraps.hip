// -fwrapv, -fno-strict-aliasing and -ffp-contract=off each change one of these.
extern "C" __attribute__((global)) void wraps(int* v) { v[0] = v[1] + 1 < v[1]; }
extern "C" __attribute__((global)) void aliases(int* i, float* f, int* out) { *i = 1, *f = 2, *out = *i; }
extern "C" __attribute__((global)) void fuses(float* v) { v[0] = v[1] * v[2] + v[3]; }
