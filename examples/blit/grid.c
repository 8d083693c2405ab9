#include "grid.h"

/* From clang 23 on, __builtin_amdgcn_workgroup_size_x() is smaller in a last, partial workgroup.
   An index needs the size of a full one, which is among the kernel's hidden arguments. */
static uint16_t full_workgroup_size(void) {
#if __clang_major__ >= 23
  enum { HIDDEN_GROUP_SIZE_X = 12 / sizeof(uint16_t) };
  return ((const uint16_t*)__builtin_amdgcn_implicitarg_ptr())[HIDDEN_GROUP_SIZE_X];
#else
  return __builtin_amdgcn_workgroup_size_x();
#endif
}

/* Link-time optimization inlines these into the kernels. */

uint64_t grid_index(void) {
  return (uint64_t)__builtin_amdgcn_workgroup_id_x() * full_workgroup_size() +
         __builtin_amdgcn_workitem_id_x();
}

uint64_t grid_stride(void) { return __builtin_amdgcn_grid_size_x(); }
