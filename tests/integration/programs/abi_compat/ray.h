#pragma once
typedef float Vec4 __attribute__((vector_size(16)));  // as __m128
struct HasOrigin { Vec4 origin; };
struct HasDirection { Vec4 direction; };
struct Ray : HasOrigin, HasDirection {};
float reach(Ray ray);

// After release 17, clang mangles these as GCC does not.
template <class T> struct OnlyFloat;
template <> struct OnlyFloat<float> { typedef int type; };
template <class T, typename OnlyFloat<T>::type = 0> T from_cc(T);
template <class T, typename OnlyFloat<T>::type = 0> T from_main(T);
template <class T, typename OnlyFloat<T>::type = 0> int& count() { static int calls; return calls; }
