// Each kind of name that clang registers. It includes nothing, so that it compiles quickly.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))

struct dim3 {
  unsigned x, y = 1, z = 1;
  dim3(unsigned x) : x(x) {}
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
extern "C" int hipSetupArgument(const void *, unsigned long, unsigned long);
extern "C" int hipLaunchByPtr(const void *);
extern "C" int hipConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
template <class T, int, int>
struct __attribute__((device_builtin_texture_type)) texture {
  int mode;
  texture();
};
void use(const void *);

// Device code may lack these, and the program still runs.
__device__ int unused;
template <class T> __device__ T never_used;
template __device__ char never_used<char>;
static const __device__ int table[4] = {1, 2, 3, 4};
static const char *const __device__ words[2] = {"yes", "no"};
texture<float, 1, 0> unused_texture;
extern __device__ int elsewhere;
extern __managed__ int managed_elsewhere;
__host__ __device__ int look_up(int i) { return table[i] + *words[i]; }

static int host_count;
__device__ int variable;
__constant__ int constants[4];
static __device__ int private_variable;
__managed__ int managed;
texture<float, 1, 0> image;
extern "C" __global__ void plain(int *p) { *p = look_up(*p); }
static __global__ void größe() {}
template <class F> __global__ void apply(F f) { f(); }
template <int N> __global__ void tile() {}

struct Empty {};
struct Padded { char c; alignas(16) int i; };
struct __attribute__((packed)) Packed { char c; double d; short s[3]; };
typedef float Three __attribute__((ext_vector_type(3)));
struct Nested { Padded padded[2]; Packed packed; Three three; };
#if defined(__HIP_DEVICE_COMPILE__) && defined(BROKEN)
struct Lanes { int lane[32]; };
#else
struct Lanes { int lane[64]; };
#endif
extern "C" __global__ void takes(bool, Empty, Padded, Packed, Nested, const Padded &, Lanes) {}
#ifdef COPIED
struct Copied { int i[3]; __host__ __device__ Copied(const Copied &) {} };
extern "C" __global__ void copies(Copied, char) {}
#endif

#if !defined(__HIP_DEVICE_COMPILE__) || !defined(BROKEN)
__constant__ int in_data;
const void *pointers[] = {&in_data};
__device__ int forgotten;
__managed__ int forgotten_managed;
void launch_more() {
  use(&forgotten);
  tile<16><<<1, 1>>>();
}
#endif

void launch() {
  host_count = 5;
  use(&host_count), use("not_a_name"), use("plain");
  use(&variable), use(constants), use(&private_variable), use(&image);
  größe<<<1, 1>>>();
  apply<<<1, 1>>>([] __device__() {});
#ifndef __HIP_DEVICE_COMPILE__
  use(&elsewhere), use(&managed_elsewhere);
#endif
}
