#include "tests/oracle/tuned.h"

extern "C" __attribute__((global)) void tuned(int* out) { *out = TILE; }
