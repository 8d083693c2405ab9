extern "C" __attribute__((global)) void sum(float* out, const float* in) {
#pragma unroll UNROLL
  for (int i = 0; i < 64; i++) *out += in[i * 64];
}
