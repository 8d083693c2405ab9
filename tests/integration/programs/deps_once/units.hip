#include "deps_once/made.h"
__attribute__((device, used)) int units = UNITS;
