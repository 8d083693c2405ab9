/* Replaces libc's functions that take a path, so that none of them reaches a real GPU. */
#undef _FORTIFY_SOURCE /* whose inline functions have the names that are defined here */
#undef _FILE_OFFSET_BITS /* which would rename them */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char* const topologies[] = {"/sys/devices/virtual/kfd/kfd/topology", "/sys/class/kfd/kfd/topology", NULL};
static const char* const simulated_devices[] = {"/dev/kfd", "/dev/dri/renderD", NULL};
/* The other ways in which ROCr looks for hardware: WSL's GPU, NPUs and shared buffers. */
static const char* const hidden[] = {"/dev/dri", "/dev/dxg", "/dev/accel", "/sys/class/accel", "/dev/udmabuf", NULL};

/* Returns the rest of a path that starts with one of the prefixes, or NULL. */
static const char* after(const char* const* prefixes, const char* path) {
  for (; *prefixes; ++prefixes) {
    if (strncmp(path, *prefixes, strlen(*prefixes)) == 0) return path + strlen(*prefixes);
  }
  return NULL;
}

/* Returns the path to use in place of one. The empty path names no file. */
static const char* redirect(const char* path, char buffer[PATH_MAX]) {
  if (after(simulated_devices, path) || after(hidden, path)) return "";
  const char* rest = after(topologies, path);
  if (!rest) return path;
  const char* folder = getenv("AMDGPU_SIMULATOR_TOPOLOGY");
  return folder && snprintf(buffer, PATH_MAX, "%s%s", folder, rest) < PATH_MAX ? buffer : "";
}

static int open_in(int folder, const char* path, int flags, va_list rest) {
  if (after(simulated_devices, path)) return device_open();
  bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  char buffer[PATH_MAX];
  return REAL(openat)(folder, redirect(path, buffer), flags, creates ? va_arg(rest, mode_t) : 0);
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int fd = open_in(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return fd;
}

int openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int fd = open_in(folder, path, flags, rest);
  va_end(rest);
  return fd;
}

/* What a program that was built with _FORTIFY_SOURCE calls. */
int __open_2(const char* path, int flags) { return open(path, flags); }
int __openat_2(int folder, const char* path, int flags) { return openat(folder, path, flags); }

FILE* fopen(const char* path, const char* mode) {
  char buffer[PATH_MAX];
  return REAL(fopen)(redirect(path, buffer), mode);
}

DIR* opendir(const char* path) {
  char buffer[PATH_MAX];
  return REAL(opendir)(redirect(path, buffer));
}

int access(const char* path, int mode) {
  char buffer[PATH_MAX];
  return after(simulated_devices, path) ? 0 : REAL(access)(redirect(path, buffer), mode);
}

/* On a 64-bit machine, these are other names for the same functions. */
int open64(const char*, int, ...) __attribute__((alias("open")));
int openat64(int, const char*, int, ...) __attribute__((alias("openat")));
int __open64_2(const char*, int) __attribute__((alias("__open_2")));
int __openat64_2(int, const char*, int) __attribute__((alias("__openat_2")));
FILE* fopen64(const char*, const char*) __attribute__((alias("fopen")));
