/* The embed holds what the user's rule made. */
#include <string.h>

#include "own_rules/embed.h"

int main(void) {
  const char signature[] = "signed for gfx11-generic";
  const size_t length = strlen(signature);
  const amdgpu_code_object_t* object = embed_find("gfx1100");
  return !object || memcmp((const char*)object->data + object->size - length, signature, length);
}
