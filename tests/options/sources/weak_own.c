// The dep has a weak answer() too. Each refers to a variable that stays only if that answer() does.
static volatile int from_the_library;

__attribute__((weak)) int answer(void) { return from_the_library; }

__attribute__((amdgpu_kernel)) void k(int* p) { *p = answer(); }
