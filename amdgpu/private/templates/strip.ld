/* Sections that no loader reads. INSERT keeps the linker's own layout. */
SECTIONS { /DISCARD/ : { *(.comment) *(.AMDGPU.gpr_maximums) } } INSERT AFTER .dynsym;
