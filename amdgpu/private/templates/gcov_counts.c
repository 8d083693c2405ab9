/* Writes the counts of code that clang compiled with --coverage, for the gcov of the GCC that compiles
 * this file. Clang's own runtime writes GCC 11's format, which GCC 12 changed. _build/compiling/gcov_notes.py
 * does the same for the notes.
 *
 * Each program and shared library has its own hidden copy.
 */
#ifndef __clang__
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* gcov_notes.py looks for this text. The version follows it, as GCC spells it. */
#define VERSION 'A' + __GNUC__ / 10, '0' + __GNUC__ % 10, '0' + __GNUC_MINOR__, '*'
const struct {
  char mark[16];
  unsigned char version[4];
} amdgpu_gcov = {"gcov's version:", {VERSION}};

enum { MAGIC = 0x67636461, FUNCTION = 0x01000000, ARCS = 0x01a10000 };
#define SUMMARY 0xa1000000u
#define LENGTH(words) (__GNUC__ >= 12 ? 4 * (words) : (words))

static struct source {
  void (*write)(void);
  void (*reset)(void);
  struct source *next;
} *sources;

/* The file is read and written in step, since an earlier run of the same code gave it the same layout. */
static FILE *old_file, *new_file;
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static uint64_t read_old(size_t size) {
  uint32_t words[2] = {0, 0};
  if (!old_file || fread(words, size, 1, old_file) != 1) return 0;
  return (uint64_t)words[1] << 32 | words[0];
}

static void write_new(uint64_t value, size_t size) {
  uint32_t words[2] = {(uint32_t)value, (uint32_t)(value >> 32)};
  if (new_file) fwrite(words, size, 1, new_file);
}

/* Once the old file differs, it is from another build, and its counts are not added. */
static void put(uint32_t word) {
  if (read_old(4) != word && old_file) {
    fclose(old_file);
    old_file = NULL;
  }
  write_new(word, 4);
}

static void add(uint64_t count, size_t size) { write_new(count + read_old(size), size); }

/* Follows GCOV_PREFIX and GCOV_PREFIX_STRIP, as GCC's runtime does, and makes the folders. */
static void locate(const char *name, char *path, size_t size) {
  const char *prefix = getenv("GCOV_PREFIX"), *strip = getenv("GCOV_PREFIX_STRIP");
  int levels = strip ? atoi(strip) : 0;
  if (!prefix || !*prefix) prefix = levels > 0 ? "." : "";
  for (; levels > 0 && strchr(name + 1, '/'); levels--) name = strchr(name + 1, '/');
  snprintf(path, size, "%s%s%s", prefix, *prefix && *name != '/' ? "/" : "", name);
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
}

void llvm_gcda_start_file(const char *name, uint32_t clangs_version, uint32_t stamp) {
  const unsigned char *version = amdgpu_gcov.version;
  char path[PATH_MAX];
  locate(name, path, sizeof path);
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    fprintf(stderr, "coverage: cannot write %s: %s\n", path, strerror(errno));
    return;
  }
  while (flock(file, LOCK_EX) && errno == EINTR) continue;
  new_file = fdopen(file, "w");
  old_file = fopen(path, "re");
  put(MAGIC);
  put((uint32_t)version[0] << 24 | version[1] << 16 | version[2] << 8 | version[3]);
  put(stamp);
  if (__GNUC__ >= 12) put(0); /* a checksum, which gcov does not compare */
}

void llvm_gcda_emit_function(uint32_t number, uint32_t line_checksum, uint32_t graph_checksum) {
  put(FUNCTION);
  put(LENGTH(3));
  put(number);
  put(line_checksum);
  put(graph_checksum);
}

void llvm_gcda_emit_arcs(uint32_t count, const uint64_t *counters) {
  put(ARCS);
  put(LENGTH(2 * count));
  for (uint32_t i = 0; i < count; i++) add(counters[i], 8);
}

void llvm_gcda_summary_info(void) {
  put(SUMMARY);
  put(LENGTH(2));
  add(1, 4); /* the runs */
  add(0, 4); /* the largest count, which only optimizers read */
}

void llvm_gcda_end_file(void) {
  put(0);
  if (new_file && (fflush(new_file) || ftruncate(fileno(new_file), ftell(new_file))))
    fprintf(stderr, "coverage: cannot write the counts: %s\n", strerror(errno));
  if (old_file) fclose(old_file);
  if (new_file) fclose(new_file);
  old_file = new_file = NULL;
}

/* Clang calls these two around exec. The priority puts this one after the program's own destructors. */
__attribute__((destructor(101))) void llvm_writeout_files(void) {
  pthread_mutex_lock(&writing);
  for (struct source *each = sources; each; each = each->next) each->write();
  pthread_mutex_unlock(&writing);
}

void llvm_reset_counters(void) {
  for (struct source *each = sources; each; each = each->next) each->reset();
}

static void before_fork(void) { pthread_mutex_lock(&writing); }
static void in_parent(void) { pthread_mutex_unlock(&writing); }

/* The parent reports what ran before the fork. */
static void in_child(void) {
  llvm_reset_counters();
  pthread_mutex_unlock(&writing);
}

void llvm_gcov_init(void (*write)(void), void (*reset)(void)) {
  struct source *added = malloc(sizeof *added);
  if (!added) abort();
  if (!sources) pthread_atfork(before_fork, in_parent, in_child);
  *added = (struct source){write, reset, sources};
  sources = added;
}
#endif
