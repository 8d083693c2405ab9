/* The GPU's command processor: it marks each packet as done, and executes none.
 *
 * The packets are those of the HSA System Architecture Specification, section 2.9. */
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "driver.h"

enum { MAX_QUEUES = 1024, POLL_MICROSECONDS = 200 };
enum packet_type { INVALID = 1, BARRIER_AND = 3 };

/* ROCr's amd_signal_t. */
struct signal {
  int64_t kind, value;
  uint64_t mailbox; /* Not zero if a thread may sleep on the event. */
  uint32_t event;
};

struct packet {
  uint16_t header; /* The type is its low byte. */
  uint16_t padding[3];
  struct signal* dependencies[5]; /* Only in a barrier. */
  uint64_t reserved;
  struct signal* completion;
};

static struct queue {
  struct packet* ring; /* NULL if the queue does not exist. */
  uint64_t size, *read_index, *write_index;
} queues[MAX_QUEUES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_ready(const struct packet* packet) {
  uint8_t type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);
  for (int i = 0; type == BARRIER_AND && i < 5; ++i) {
    struct signal* signal = packet->dependencies[i];
    if (signal && __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) != 0) return false;
  }
  return type != INVALID; /* which it is until it has been written */
}

static void complete(struct signal* signal) {
  /* Read first: once its value drops, the signal may be freed. */
  uint32_t event = signal->mailbox ? signal->event : 0;
  __atomic_sub_fetch(&signal->value, 1, __ATOMIC_RELEASE);
  if (event) event_set(event, true);
}

static void drain(const struct queue* queue) {
  while (*queue->read_index < __atomic_load_n(queue->write_index, __ATOMIC_ACQUIRE)) {
    struct packet* packet = &queue->ring[*queue->read_index % queue->size];
    if (!is_ready(packet)) return;
    struct signal* completion = packet->completion;
    packet->header = INVALID;
    __atomic_add_fetch(queue->read_index, 1, __ATOMIC_RELEASE);
    if (completion) complete(completion);
  }
}

/* A doorbell is only memory here, so nothing says when a packet arrives. */
static void* poll_queues(void* unused) {
  for (;;) {
    pthread_mutex_lock(&lock);
    for (int id = 0; id < MAX_QUEUES; ++id) {
      if (queues[id].ring) drain(&queues[id]);
    }
    pthread_mutex_unlock(&lock);
    usleep(POLL_MICROSECONDS);
  }
  return unused;
}

int queue_create(struct kfd_create_queue* args) {
  static bool polling;
  pthread_t thread;
  pthread_mutex_lock(&lock);
  if (!polling) polling = pthread_create(&thread, NULL, poll_queues, NULL) == 0;
  uint32_t id = 0;
  while (id < MAX_QUEUES && queues[id].ring) ++id;
  bool created = polling && id < MAX_QUEUES;
  if (created) {
    queues[id] = (struct queue){args->ring, args->ring_bytes / sizeof(struct packet), args->read_index, args->write_index};
    args->id = id;
    args->doorbell_offset = id * sizeof(uint64_t);
  }
  pthread_mutex_unlock(&lock);
  return created ? 0 : ENOMEM;
}

int queue_destroy(uint32_t id) {
  if (id >= MAX_QUEUES) return EINVAL;
  pthread_mutex_lock(&lock);
  queues[id].ring = NULL;
  pthread_mutex_unlock(&lock);
  return 0;
}
