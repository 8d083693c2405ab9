/* The C functions, types and macros in the docs. A changed signature does not compile. */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "amdgpu/runtime/match.h"
#include "amdgpu_targets/families.h"
#include "tests/released/kernels-embed.h"

typedef const amdgpu_code_object_t* Object;

static Object (*const find)(const char*, Object, size_t) = amdgpu_find_code_object;
static size_t (*const explain)(const char*, Object, size_t, char*, size_t) = amdgpu_explain_match;
static Object (*const embed_find)(const char*) = kernels_embed_find;
static Object (*const embed_all)(size_t*) = kernels_embed_all;

static void test_the_matcher(void) {
  /* Users fill their own lists by position. */
  const char data[] = "data";
  const struct amdgpu_code_object_t own[] = {{"gfx11-generic", data, 4}};
  const char* const* target_id = &own->target_id;
  const void* const* bytes = &own->data;
  const size_t* size = &own->size;
  assert(!strcmp(*target_id, "gfx11-generic") && *bytes == data && *size == 4);
  assert(find("amdgcn-amd-amdhsa--gfx1101", own, 1) == own);
  assert(!find("gfx90a", own, 1));

  char sentence[1024];
  const size_t length = explain("gfx90a", own, 1, sentence, sizeof sentence);
  assert(length == strlen(sentence) && strstr(sentence, "gfx90a"));
}

static void test_the_embed_header(void) {
  size_t count = 0;
  Object all = embed_all(&count);
  assert(count == 1 && !strcmp(all->target_id, "gfx11-generic"));
  assert(embed_find("gfx1101") == all && !memcmp(all->data, "\177ELF", 4));
  assert(!embed_find("gfx900"));
}

#define SPACED(name) " " name
#define COUNTED(name) +1

static void test_the_families_header(void) {
  assert(!strcmp(AMDGPU_FOR_EACH_GPU(SPACED), " " AMDGPU_GPUS));
  assert(!strcmp(AMDGPU_FOR_EACH_CODE_OBJECT(SPACED), " " AMDGPU_CODE_OBJECTS));
  assert(AMDGPU_FOR_EACH_GPU(COUNTED) == AMDGPU_GPU_COUNT);
  assert(AMDGPU_FOR_EACH_CODE_OBJECT(COUNTED) == AMDGPU_CODE_OBJECT_COUNT);
}

int main(void) {
  test_the_matcher();
  test_the_embed_header();
  test_the_families_header();
  return 0;
}
