// Built as C++ and as HIP. It prints what the options made of it, and then does what its argument names.
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

#define TEXT(x) #x
#define SHOW(name) printf("%s=%s\n", #name, strcmp(#name, TEXT(name)) ? TEXT(name) : "unset")
#define APART __attribute__((noinline))

enum Small { kOne };
struct Padded {
  char first;
  long second;
};

static volatile int one = 1;
static char shared[64];

APART static bool grows(int n) { return n + 1 > n; }
APART static float residue(float a, float c) { return a * a + c; }
APART static int sum(int a, int b) { return a + b; }
static int (*volatile add)(int, int) = sum;

static void *fill(void *done) {
  memset(shared, 1, 32 * one);
  __atomic_store_n(static_cast<int *>(done), 1, __ATOMIC_RELAXED);
  return nullptr;
}

static void race() {
  pthread_t thread;
  int done = 0;
  pthread_create(&thread, nullptr, fill, &done);
  while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) continue;
  memmove(shared, shared + 1, 32 * one);
  pthread_join(thread, nullptr);
}

APART static void smash() {
  char small[8];
  memcpy(small, shared, 40 * one);
  puts(small);
}

static void act(const char *name) {
  auto is = [name](const char *each) { return !strcmp(name, each); };
  volatile float a = 1.f + 1.f / 4096, c = -(1.f + 1.f / 2048);
  int four[4] = {}, workers = 0;
  if (is("wrap")) printf("grows=%d\n", grows(INT_MAX * one));
  if (is("fuse")) printf("residue=%g\n", residue(a, c));
  if (is("overflow")) printf("sum=%d\n", add(INT_MAX, one));
  if (is("index")) printf("%d\n", four[3 + one]);
  if (is("heap")) printf("%d\n", (new int[4]())[3 + one]);
  if (is("race")) race();
  if (is("smash")) smash();
  if (is("threads")) {
#ifdef _OPENMP
#pragma omp parallel num_threads(3) reduction(+ : workers)
#endif
    workers += 1;
    printf("workers=%d\n", workers);
  }
}

int main(int, char **argv) {
  setvbuf(stdout, nullptr, _IONBF, 0);
  SHOW(LEVEL);
  SHOW(TRACE);
  SHOW(NDEBUG);
  SHOW(__OPTIMIZE__);
  SHOW(__FAST_MATH__);
  SHOW(__EXCEPTIONS);
  SHOW(__GXX_RTTI);
  SHOW(__AVX__);
  SHOW(__code_model_medium__);
  SHOW(__cplusplus);
  SHOW(_REENTRANT);
  printf("enum=%zu struct=%zu char=%d\n", sizeof(Small), sizeof(Padded), CHAR_MIN);
#ifdef WARN
  int unused;
#endif
  act(argv[1]);
}
