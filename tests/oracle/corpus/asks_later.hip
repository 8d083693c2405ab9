// The same text for all, in which the assembler tells GPUs apart.
extern "C" __attribute__((global)) void stepping(int* out) {
#ifdef __HIP_DEVICE_COMPILE__
  asm("v_mov_b32 %0, .amdgcn.gfx_generation_stepping" : "=v"(*out));
#endif
}
