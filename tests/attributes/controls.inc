/* ROCm's device libraries branch on these constants. Each gets an exported pointer, such as
 * c_ISA_version, which keeps the copy that this source was linked with. */
#define KEEP(type, name)                                                            \
  extern const CONSTANT type __oclc_##name;                                         \
  __attribute__((visibility("protected"))) const CONSTANT type* CONSTANT const NAME(name) = \
      &__oclc_##name;

KEEP(int, ISA_version)
KEEP(char, wavefrontsize64)
KEEP(char, unsafe_math_opt)
KEEP(char, finite_only_opt)
KEEP(char, correctly_rounded_sqrt32)
