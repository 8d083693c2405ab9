// The text differs between twins, as rocPRIM's does, and the IR does not.
#ifdef __gfx1031__
template <class T> constexpr int tuning = 31;
#else
template <class T> constexpr int tuning = 30;
#endif
__attribute__((global)) void scale(float* v) { *v *= 3; }
