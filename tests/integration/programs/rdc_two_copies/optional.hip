#include <hip/hip_runtime.h>
#ifndef __HIP_DEVICE_COMPILE__
__global__ void only_on_the_host() {}
#endif
