// Picks its instructions as the headers of a current ROCm do. Before clang 23, a function stands in for the builtin.
#if !__has_builtin(__builtin_amdgcn_is_invocable)
template <class T> constexpr bool stand_in_for__builtin_amdgcn_is_invocable = true;
#define __builtin_amdgcn_is_invocable(builtin) stand_in_for__builtin_amdgcn_is_invocable<void>
#endif

__attribute__((device)) inline int lane() {
  if (__builtin_amdgcn_is_invocable(__builtin_amdgcn_mbcnt_lo)) return __builtin_amdgcn_mbcnt_lo(-1, 0);
  __builtin_trap();
}

__attribute__((device)) inline int lanes() {
  return __builtin_amdgcn_is_invocable(__builtin_amdgcn_wavefrontsize) ? __builtin_amdgcn_wavefrontsize() : 0;
}
