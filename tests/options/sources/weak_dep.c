static volatile int from_the_dep;

__attribute__((weak)) int answer(void) { return from_the_dep; }
