#include <cstdio>
#include "abi_compat/ray.h"
template <class T, typename OnlyFloat<T>::type> T from_main(T x) { return count<T>()++, x; }
template float from_main(float);
int main() {
  float got = from_cc(reach(Ray{{{40}}, {{2}}}));
  std::printf("%g %d\n", got, count<float>());
}
