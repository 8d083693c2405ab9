// The preprocessed text is the same for all GPUs, because only pragmas use these macros.
#ifdef __gfx1031__
#define PACK 1
#define THREADS 1024
#else
#define PACK 4
#define THREADS 64
#endif

#pragma pack(push, PACK)
struct Record {
  char tag;
  int value;
};
#pragma pack(pop)

#pragma clang attribute push(__attribute__((amdgpu_flat_work_group_size(1, THREADS))), apply_to = function)
extern "C" __attribute__((global)) void size(int* out) { *out = sizeof(Record); }
#pragma clang attribute pop
