#include "include/hip/lanes.h"
int threads() { return 4 * lanes(); }
