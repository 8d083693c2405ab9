// No line has a GPU's whole macro.
#define JOIN(a, b) a##b
#if JOIN(__gfx, 1031__)
#define VALUE 1
#else
#define VALUE 2
#endif
extern "C" __attribute__((global)) void pasted(int* out) { *out = VALUE; }
