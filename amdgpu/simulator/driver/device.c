/* The device file, and the memory that is mapped from it. */
#undef _FILE_OFFSET_BITS /* which would rename mmap */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver.h"

/* A program looks this up to be sure that it will not reach a real GPU. */
const bool amdgpu_simulator_is_loaded = true;

static int device = -1;
static struct stat identity;

static void create_device(void) {
  int fd = memfd_create("amdgpu_simulator", MFD_CLOEXEC);
  if (fd >= 0 && fstat(fd, &identity) == 0) __atomic_store_n(&device, fd, __ATOMIC_RELEASE);
}

int device_open(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_device);
  return fcntl(device, F_DUPFD_CLOEXEC, 0);
}

/* By the file and not by its number, because the runtime duplicates and closes descriptors. */
bool is_device(int fd) {
  struct stat file;
  return fd >= 0 && __atomic_load_n(&device, __ATOMIC_ACQUIRE) >= 0 && fstat(fd, &file) == 0 &&
         file.st_dev == identity.st_dev && file.st_ino == identity.st_ino;
}

void* mmap(void* address, size_t size, int protection, int flags, int fd, off_t offset) {
  if (is_device(fd)) {
    /* The runtime maps memory that only the GPU may touch without access. Here the CPU is the GPU. */
    protection = PROT_READ | PROT_WRITE;
    flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    fd = -1;
    offset = 0;
  }
  /* Not through dlsym, which may allocate, and so come back here. */
  return (void*)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
}

void* mmap64(void*, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
