#include "abi_compat/ray.h"
float reach(Ray ray) { return ray.origin[0] + ray.direction[0]; }
template <class T, typename OnlyFloat<T>::type> T from_cc(T x) { return count<T>()++, from_main(x); }
template float from_cc(float);
