// Gives a HIP source a kernel, without the time that hip_runtime.h takes to parse.
#ifdef __HIP__
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, struct ihipStream_t *);
template <int>
static __attribute__((global)) void store(int *to) { *to = 1; }
__attribute__((used)) static void *const kernel = reinterpret_cast<void *>(store<0>);
#endif
