/* Events, on which the runtime sleeps until a signal changes. */
#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "driver.h"

/* The kernel's own limit. ID 0 means no event. */
enum { MAX_EVENTS = 4096 };

static struct {
  bool exists, signalled, auto_reset;
} events[MAX_EVENTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

int event_create(struct kfd_create_event* args) {
  pthread_mutex_lock(&lock);
  uint32_t id = 1;
  while (id < MAX_EVENTS && events[id].exists) ++id;
  if (id < MAX_EVENTS) {
    events[id].exists = true;
    events[id].signalled = false;
    events[id].auto_reset = args->auto_reset;
    args->id = args->slot = args->trigger_data = id;
    args->page_offset = 4096; /* Zero would mean that it cannot be mapped. */
  }
  pthread_mutex_unlock(&lock);
  return id < MAX_EVENTS ? 0 : ENOMEM;
}

int event_destroy(uint32_t id) {
  if (id >= MAX_EVENTS) return EINVAL;
  pthread_mutex_lock(&lock);
  events[id].exists = false;
  pthread_mutex_unlock(&lock);
  return 0;
}

int event_set(uint32_t id, bool signalled) {
  if (id >= MAX_EVENTS) return EINVAL;
  pthread_mutex_lock(&lock);
  events[id].signalled = signalled;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  return 0;
}

/* Whether the wait is over. If it is, the events that ended it are used up. */
static bool take(const struct kfd_wait_events* args) {
  uint32_t signalled = 0;
  for (uint32_t i = 0; i < args->event_count; ++i) signalled += events[args->events[i].id].signalled;
  if (signalled < (args->wait_for_all ? args->event_count : 1)) return false;
  for (uint32_t i = 0; i < args->event_count; ++i) {
    uint32_t id = args->events[i].id;
    if (events[id].auto_reset) events[id].signalled = false;
  }
  return true;
}

int events_wait(struct kfd_wait_events* args) {
  for (uint32_t i = 0; i < args->event_count; ++i) {
    if (args->events[i].id >= MAX_EVENTS) return EINVAL;
  }
  struct timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  uint64_t nanoseconds = end.tv_nsec + args->timeout_ms * 1000000ull;
  end.tv_sec += nanoseconds / 1000000000;
  end.tv_nsec = nanoseconds % 1000000000;

  args->timed_out = false;
  pthread_mutex_lock(&lock);
  while (!args->timed_out && !take(args)) args->timed_out = pthread_cond_timedwait(&changed, &lock, &end) != 0;
  pthread_mutex_unlock(&lock);
  return 0;
}
