/* Answers the runtime's requests to /dev/kfd. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

#include "driver.h"

/* As tools/amdgpu_targets/_simulator/topology.py has it. There too, the GPUs' IDs count from 1. */
#define MEMORY_BYTES (8ull << 30)

static int get_apertures(struct kfd_process_apertures* args) {
  const char* setting = getenv("AMDGPU_SIMULATOR_GPUS");
  uint32_t count = setting ? atoi(setting) : 1;
  /* Without `devices`, it asked only for the count. */
  if (!args->devices || count < args->device_count) args->device_count = count;
  for (uint32_t i = 0; args->devices && i < args->device_count; ++i) {
    args->devices[i] = (struct kfd_device_apertures){
        .lds = {1ull << 48, (1ull << 48) + UINT32_MAX},
        .scratch = {2ull << 48, (2ull << 48) + UINT32_MAX},
        .memory = {1ull << 24, (1ull << 47) - 1}, /* The process's own address space. */
        .gpu_id = i + 1,
    };
  }
  return 0;
}

static int get_clock_counters(struct kfd_clock_counters* args) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  args->system_frequency = 1000000000;
  args->gpu = args->cpu = args->system = now.tv_sec * args->system_frequency + now.tv_nsec;
  return 0;
}

/* The runtime has reserved the addresses, and maps them next: see mmap in device.c. */
static int alloc_memory(struct kfd_alloc_memory* args) {
  static uint64_t handles;
  args->handle = __atomic_add_fetch(&handles, 1, __ATOMIC_RELAXED);
  args->mmap_offset = 4096; /* Zero would mean that it cannot be mapped. */
  return 0;
}

static int map_memory(struct kfd_map_memory* args) {
  args->done_count = args->device_count;
  return 0;
}

/* A negative mode asks for the current one. As on a real GPU, a mode that it lacks is refused. */
static int set_xnack_mode(int32_t* mode) {
  const char* setting = getenv("AMDGPU_SIMULATOR_XNACK");
  int32_t current = setting && strcmp(setting, "1") == 0;
  if (*mode >= 0 && *mode != current) return EPERM;
  *mode = current;
  return 0;
}

/* Returns 0 or an errno. */
static int answer(enum kfd_request request, void* args) {
  switch (request) {
    case KFD_GET_VERSION:
      /* From 1.12 on, the runtime would ask for features that are not simulated. */
      *(struct kfd_version*)args = (struct kfd_version){1, 11};
      return 0;
    case KFD_AVAILABLE_MEMORY:
      *(uint64_t*)args = MEMORY_BYTES;
      return 0;
    case KFD_GET_PROCESS_APERTURES_NEW: return get_apertures(args);
    case KFD_GET_CLOCK_COUNTERS: return get_clock_counters(args);
    case KFD_SET_XNACK_MODE: return set_xnack_mode(args);
    case KFD_ALLOC_MEMORY_OF_GPU: return alloc_memory(args);
    case KFD_MAP_MEMORY_TO_GPU: return map_memory(args);
    case KFD_UNMAP_MEMORY_FROM_GPU: return map_memory(args);
    case KFD_CREATE_EVENT: return event_create(args);
    case KFD_DESTROY_EVENT: return event_destroy(*(uint32_t*)args);
    case KFD_SET_EVENT: return event_set(*(uint32_t*)args, true);
    case KFD_RESET_EVENT: return event_set(*(uint32_t*)args, false);
    case KFD_WAIT_EVENTS: return events_wait(args);
    case KFD_CREATE_QUEUE: return queue_create(args);
    case KFD_DESTROY_QUEUE: return queue_destroy(*(uint32_t*)args);

    /* These matter only to code that executes. */
    case KFD_ACQUIRE_VM:
    case KFD_FREE_MEMORY_OF_GPU:
    case KFD_GET_TILE_CONFIG:
    case KFD_SET_CU_MASK:
    case KFD_SET_MEMORY_POLICY:
    case KFD_SET_SCRATCH_BACKING_VA:
    case KFD_SET_TRAP_HANDLER:
    case KFD_UPDATE_QUEUE:
      return 0;
  }
  return EINVAL; /* What an older kernel says, so the runtime is ready for it. */
}

int ioctl(int fd, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void* args = va_arg(rest, void*);
  va_end(rest);
  if (!is_device(fd)) return ((__typeof__(&ioctl))dlsym(RTLD_NEXT, "ioctl"))(fd, request, args);

  int error = _IOC_TYPE(request) == KFD_IOCTL_TYPE ? answer(_IOC_NR(request), args) : EINVAL;
  if (!error) return 0;
  errno = error;
  return -1;
}
