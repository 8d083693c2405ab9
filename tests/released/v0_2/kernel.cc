#if !defined(FROM_COPT) || !defined(FROM_CXXOPT) || !defined(ON_DEVICE)
#error "a flag or a condition did not reach this source"
#endif

extern "C" const char target[];
extern "C" __attribute__((amdgpu_kernel)) void store(const char** out) { *out = target; }
