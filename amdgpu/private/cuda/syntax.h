/* The macros that the converter writes. Any compiler may read a converted header, also as C. */
#ifndef AMDGPU_CUDA_SYNTAX_H
#define AMDGPU_CUDA_SYNTAX_H

/* Such a function overloads one with the same parameters, and wins over it. */
#if defined(__clang__) && defined(__cplusplus)
#define AMDGPU_CUDA_PREFERRED __attribute__((enable_if(true, "")))
#else
#define AMDGPU_CUDA_PREFERRED
#endif

/* Replaces the keyword of an asm statement. The build fails only if the statement is compiled. */
#define AMDGPU_CUDA_NOTHING(...)
#define AMDGPU_CUDA_REFUSE(name, message)                                      \
  __extension__({                                                              \
    __host__ __device__ __attribute__((error(message), noreturn)) void name(); \
    name();                                                                    \
  }) AMDGPU_CUDA_NOTHING

/* What stands between the braces that give a vector one value. */
#ifdef __cplusplus
#define AMDGPU_CUDA_FIRST_OF(Vector, ...) ::amdgpu_cuda::FirstOf<Vector>::of(__VA_ARGS__)
extern "C++" {
namespace amdgpu_cuda {
template <class Vector> struct FirstOf {
  typedef typename Vector::value_type Element;
  template <int> struct Rank {};
  static constexpr Vector of(const Vector& whole) { return whole; }
  static constexpr Vector of(Element x) { return of(x, Rank<sizeof(Vector) / sizeof(Element)>()); }
  static constexpr Vector of(Element x, Rank<1>) { return Vector(x); }
  static constexpr Vector of(Element x, Rank<2>) { return Vector(x, Element()); }
  static constexpr Vector of(Element x, Rank<3>) { return Vector(x, Element(), Element()); }
  static constexpr Vector of(Element x, Rank<4>) { return Vector(x, Element(), Element(), Element()); }
};
}  /* namespace amdgpu_cuda */
}
#else
#define AMDGPU_CUDA_FIRST_OF(Vector, ...) __VA_ARGS__
#endif

#endif
