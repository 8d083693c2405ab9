#include <type_traits>

// After release 17, clang mangles this as GCC does not.
template <class T, std::enable_if_t<std::is_floating_point<T>::value, int> = 0>
T half_of(T length);

float rounded(float value);
int in_cc_threads(int (*work)());
int count_once();
