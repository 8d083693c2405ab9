/* A stand-in for the amdgpu kernel driver, which is preloaded into one process.
 *
 * The real ROCr and HIP run above it and see GPUs whose memory is ordinary memory. Their queues
 * retire packets and execute nothing. It opens no real device. The environment describes them:
 *
 *   AMDGPU_SIMULATOR_TOPOLOGY  a folder that stands for the driver's topology in /sys
 *   AMDGPU_SIMULATOR_GPUS      how many GPUs that folder has
 *   AMDGPU_SIMULATOR_XNACK     1 if xnack is on
 */
#ifndef AMDGPU_SIMULATOR_DRIVER_H_
#define AMDGPU_SIMULATOR_DRIVER_H_

#include <stdbool.h>
#include <stdint.h>

#include "kfd.h"

/* Only the functions that replace those of libc and libdrm are exported. */
#pragma GCC visibility push(hidden)

/* device.c: one anonymous file stands for /dev/kfd and for the GPU's render node. */
int device_open(void);
bool is_device(int fd);

/* events.c and queues.c. Those that return an int return 0 or an errno. */
int event_create(struct kfd_create_event* args);
int event_destroy(uint32_t id);
int event_set(uint32_t id, bool signalled);
int events_wait(struct kfd_wait_events* args);
int queue_create(struct kfd_create_queue* args);
int queue_destroy(uint32_t id);

#pragma GCC visibility pop

#endif
