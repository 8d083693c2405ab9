extern "C" int twice(int n);
int clip(int n);

template <class T>
T larger(T a, T b) {
  return a > b ? a : b;  // runs 4
}
