#include "plugins/embed.h"

/* Returns the table that this plugin uses, or NULL if a search of it goes wrong. */
const void* PLUGIN(void) {
  size_t count;
  const amdgpu_code_object_t* table = embed_all(&count);
  return embed_find(count ? table->target_id : "gfx90a") == (count ? table : NULL) ? table : NULL;
}
