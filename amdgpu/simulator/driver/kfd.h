/* The part of the kernel's KFD interface that the simulator answers.
 *
 * Later kernels append fields to these structures, so a request is known by its number alone, and
 * each structure ends at the last field that is used here. */
#ifndef AMDGPU_SIMULATOR_KFD_H_
#define AMDGPU_SIMULATOR_KFD_H_

#include <stdint.h>

enum { KFD_IOCTL_TYPE = 'K' };

enum kfd_request {
  KFD_GET_VERSION = 0x01,
  KFD_CREATE_QUEUE = 0x02,
  KFD_DESTROY_QUEUE = 0x03,
  KFD_SET_MEMORY_POLICY = 0x04,
  KFD_GET_CLOCK_COUNTERS = 0x05,
  KFD_UPDATE_QUEUE = 0x07,
  KFD_CREATE_EVENT = 0x08,
  KFD_DESTROY_EVENT = 0x09,
  KFD_SET_EVENT = 0x0a,
  KFD_RESET_EVENT = 0x0b,
  KFD_WAIT_EVENTS = 0x0c,
  KFD_SET_SCRATCH_BACKING_VA = 0x11,
  KFD_GET_TILE_CONFIG = 0x12,
  KFD_SET_TRAP_HANDLER = 0x13,
  KFD_GET_PROCESS_APERTURES_NEW = 0x14,
  KFD_ACQUIRE_VM = 0x15,
  KFD_ALLOC_MEMORY_OF_GPU = 0x16,
  KFD_FREE_MEMORY_OF_GPU = 0x17,
  KFD_MAP_MEMORY_TO_GPU = 0x18,
  KFD_UNMAP_MEMORY_FROM_GPU = 0x19,
  KFD_SET_CU_MASK = 0x1a,
  KFD_SET_XNACK_MODE = 0x21,
  KFD_AVAILABLE_MEMORY = 0x23,
};

struct kfd_version {
  uint32_t major, minor;
};

struct kfd_clock_counters {
  uint64_t gpu, cpu, system, system_frequency;
};

struct kfd_range {
  uint64_t first, last;
};

struct kfd_device_apertures {
  struct kfd_range lds, scratch, memory;
  uint32_t gpu_id;
};

struct kfd_process_apertures {
  struct kfd_device_apertures* devices;
  uint32_t device_count;
};

struct kfd_alloc_memory {
  uint64_t address, size, handle, mmap_offset;
};

struct kfd_map_memory {
  uint64_t handle, devices;
  uint32_t device_count, done_count;
};

struct kfd_create_queue {
  void* ring;
  uint64_t *write_index, *read_index;
  uint64_t doorbell_offset;
  uint32_t ring_bytes, gpu_id, type, percentage, priority, id;
};

struct kfd_create_event {
  uint64_t page_offset;
  uint32_t trigger_data, type, auto_reset, node, id, slot;
};

struct kfd_event_data {
  uint64_t exception[4], extension;
  uint32_t id, padding;
};

struct kfd_wait_events {
  struct kfd_event_data* events;
  uint32_t event_count, wait_for_all, timeout_ms, timed_out;
};

#endif
