/* Replaces the functions of libdrm that ROCr calls as it starts. */
#include <unistd.h>

#include "driver.h"

/* libdrm's amdgpu_gpu_info. ROCr divides by the one field that is named. */
struct gpu_info {
  uint32_t before[18];
  uint32_t counter_khz;
  uint32_t after[85];
};

int drmOpenRender(int minor) { return device_open(); }

int drmClose(int fd) { return close(fd); }

int amdgpu_device_initialize(int fd, uint32_t* major, uint32_t* minor, void** device) {
  static char handle;
  *major = 3;
  *minor = 0;
  *device = &handle;
  return 0;
}

int amdgpu_device_deinitialize(void* device) { return 0; }

int amdgpu_device_get_fd(void* device) { return device_open(); }

const char* amdgpu_get_marketing_name(void* device) { return "Simulated GPU"; }

int amdgpu_query_gpu_info(void* device, struct gpu_info* info) {
  *info = (struct gpu_info){.counter_khz = 1000000};
  return 0;
}
