/* The embedded examples, as a shared library for the programs of snippets_test.py. */
#include <string.h>

#include "tests/loading/blit_embed.h"
#include "tests/loading/fp8_embed.h"
#include "tests/loading/languages_embed.h"
#include "tests/loading/settings_embed.h"

const amdgpu_code_object_t* find_embedded(const char* library, const char* isa) {
  if (strcmp(library, "blit") == 0) return blit_embed_find(isa);
  if (strcmp(library, "fp8") == 0) return fp8_embed_find(isa);
  if (strcmp(library, "languages") == 0) return languages_embed_find(isa);
  return settings_embed_find(isa);
}
