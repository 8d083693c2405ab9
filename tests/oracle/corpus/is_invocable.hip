#include "is_invocable.h"
__attribute__((global)) void place(int* out) { out[lane()] = lanes(); }
