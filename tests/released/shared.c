#include <shared.h>
#include <value.inc>

int value(void) { return VALUE; }
