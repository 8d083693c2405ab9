// One of each thing that host code registers. It has no header, so that it compiles at once.
#define __global__ __attribute__((global))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
extern "C" int puts(const char*);

// With LOST, gfx1101's half lacks two kernels (1), the variable (2) or the managed variable (3).
#if !defined(__gfx1101__) || !defined(LOST)
#undef LOST
#define LOST 0
#endif

extern "C" __global__ void everywhere() {}
#if LOST != 1
extern "C" __global__ void first() {}
template <int N>
__global__ void tiled() {}
template __global__ void tiled<32>();
#endif
#if LOST != 2
__attribute__((device)) int counter;
int* used_by_the_host() { return &counter; }
#endif
#if LOST != 3 && !defined(NO_MANAGED)
__attribute__((managed)) int shared_counter;
#endif

// Clang registers this too, and rightly leaves it out of the code objects.
[[maybe_unused]] static __attribute__((device)) int unused;

int main() { return puts("main ran"); }
