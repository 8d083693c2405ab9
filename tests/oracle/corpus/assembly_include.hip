// Only the assembler reads the file, which asks for the GPU.
extern "C" __attribute__((global)) void tuned(int* out) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile(".include \"tuned.inc\"\n v_mov_b32 %0, TILE" : "=v"(*out));
#endif
}
