// Stands in for a GPU on the host: prints grid_index() for each work-item of 100, in groups of 64.
#include <stdint.h>
#include <stdio.h>

enum { GRID = 100, GROUP = 64 };

static int item;

// The start of the hidden kernel arguments, as LLVM's guide for the AMDGPU back end lays them out.
static const struct {
  _Alignas(8) uint32_t full_groups[3];
  uint16_t group_size[3], remainder[3];
  char rest[232];
} hidden = {{GRID / GROUP, 1, 1}, {GROUP, 1, 1}, {GRID % GROUP}};

const void* host_implicitarg_ptr(void) { return &hidden; }
const void* host_dispatch_ptr(void) { return NULL; }
int host_workgroup_id_x(void) { return item / GROUP; }
int host_workitem_id_x(void) { return item % GROUP; }

uint64_t grid_index(void);

int main(void) {
  for (item = 0; item < GRID; ++item) printf("%d\n", (int)grid_index());
}
