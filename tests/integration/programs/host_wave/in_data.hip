#include <hip/hip_runtime.h>
union Padded { int lanes; double more; };
extern const Padded block = {warpSize};
