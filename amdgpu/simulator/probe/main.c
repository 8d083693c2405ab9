/* Asks the real ROCr or HIP to load files on the simulated GPU, and to look up names in them.
 *
 *   load_probe rocr|hip LIBRARY < requests
 *
 * It prints "gpu ISA", or "unknown-gpu ERROR" and stops. Each request ends with a NUL, and gets one line:
 *
 *   file PATH       loaded | refused ERROR
 *   kernel NAME     found | missing ERROR
 *   variable NAME   found | missing ERROR
 *
 * It exits with 0 if it could ask, whatever the answers were. */
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

static void* library;
static FILE* answers;

void* runtime_function(const char* name) {
  void* function = dlsym(library, name);
  if (!function) errx(2, "%s", dlerror());
  return function;
}

static void answer(const char* word, const char* detail) {
  fprintf(answers, "%s %.*s\n", word, (int)strcspn(detail, "\n"), detail);
  fflush(answers); /* The next request may crash the runtime. */
}

static void report(const char* error, const char* yes, const char* no) { answer(error ? no : yes, error ? error : ""); }

static const char* after(const char* prefix, const char* text) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void serve(const struct runtime* runtime) {
  char* request = NULL;
  size_t capacity = 0;
  bool loaded = false;
  while (getdelim(&request, &capacity, '\0', stdin) > 0) {
    const char* rest;
    if ((rest = after("file ", request))) {
      const char* error = runtime->load(rest);
      loaded = !error;
      report(error, "loaded", "refused");
    } else if ((rest = after("kernel ", request))) {
      report(loaded ? runtime->find_kernel(rest) : "nothing is loaded", "found", "missing");
    } else if ((rest = after("variable ", request))) {
      report(loaded ? runtime->find_variable(rest) : "nothing is loaded", "found", "missing");
    } else {
      errx(2, "not a request: %s", request);
    }
  }
  free(request);
}

int main(int argc, char** argv) {
  if (argc != 3 || (strcmp(argv[1], "rocr") && strcmp(argv[1], "hip"))) errx(2, "usage: rocr|hip LIBRARY < requests");
  const struct runtime* runtime = strcmp(argv[1], "hip") ? &rocr_runtime : &hip_runtime;
  /* The loader only warns if it cannot preload, and the runtime would then open a real GPU. */
  if (!dlsym(RTLD_DEFAULT, "amdgpu_simulator_is_loaded")) errx(2, "the simulated driver is not preloaded");

  /* Whatever the runtime prints goes to stderr. */
  answers = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  library = dlopen(argv[2], RTLD_LAZY);
  if (!library) errx(2, "%s", dlerror());

  const char* isa = "";
  const char* error = runtime->start(&isa);
  answer(error ? "unknown-gpu" : "gpu", error ? error : isa);
  if (!error) serve(runtime);
  _exit(0); /* The runtimes' destructors have nothing to say about the files. */
}
