#define N 256
#include "tests/hip/names.inc"

void report_b() { report_own(); }
