.section .note.GNU-stack, "", %progbits
.data
.globl from_assembly
.hidden from_assembly
from_assembly: .long LOCAL
