// Loads, stores, atomics and other operations that HIP lacks.
#ifndef AMDGPU_CUDA_MEMORY_H
#define AMDGPU_CUDA_MEMORY_H

namespace amdgpu_cuda {

// Keeps an argument from taking part in the deduction of a type.
template <class Value> struct Given { typedef Value type; };

// A value as words that one instruction can move.
template <class Value, unsigned = alignof(Value)> struct WordOf { typedef unsigned long long type; };
template <class Value> struct WordOf<Value, 1> { typedef unsigned char type; };
template <class Value> struct WordOf<Value, 2> { typedef unsigned short type; };
template <class Value> struct WordOf<Value, 4> { typedef unsigned type; };

template <int Scope, class Value> AMDGPU_CUDA_DEVICE Value load_within(const Value* address) {
  typedef typename WordOf<Value>::type __attribute__((may_alias)) Word;
  Value result;
  for (unsigned at = 0; at < sizeof(Value) / sizeof(Word); ++at) {
    ((Word*)&result)[at] = __hip_atomic_load((const Word*)address + at, __ATOMIC_RELAXED, Scope);
  }
  return result;
}

template <int Scope, class Value> AMDGPU_CUDA_DEVICE void store_within(Value* address, Value given) {
  typedef typename WordOf<Value>::type __attribute__((may_alias)) Word;
  for (unsigned at = 0; at < sizeof(Value) / sizeof(Word); ++at) {
    __hip_atomic_store((Word*)address + at, ((Word*)&given)[at], __ATOMIC_RELAXED, Scope);
  }
}

// Changes a value atomically, and returns the old one.
template <class Value, class Change> AMDGPU_CUDA_DEVICE Value update(Value* address, Change change) {
  typedef typename WordOf<Value>::type __attribute__((may_alias)) Word;
  static_assert(sizeof(Word) == sizeof(Value), "one swap covers the value");
  Value seen = load_within<__HIP_MEMORY_SCOPE_AGENT>(address), changed;
  do changed = change(seen);
  while (!__hip_atomic_compare_exchange_strong((Word*)address, (Word*)&seen, *(Word*)&changed, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                               __HIP_MEMORY_SCOPE_AGENT));
  return seen;
}

}  // namespace amdgpu_cuda

// These only advise NVIDIA's caches.
#define AMDGPU_CUDA_LOAD(name, load) \
  template <class Value> AMDGPU_CUDA_DEVICE Value name(const Value* address) { return load; }
#define AMDGPU_CUDA_STORE(name, store) \
  template <class Value> AMDGPU_CUDA_DEVICE void name(Value* address, typename amdgpu_cuda::Given<Value>::type given) { store; }
AMDGPU_CUDA_LOAD(hipified___ldg, *address)
AMDGPU_CUDA_LOAD(hipified___ldca, *address)
AMDGPU_CUDA_LOAD(hipified___ldcs, *address)
AMDGPU_CUDA_LOAD(hipified___ldlu, *address)
AMDGPU_CUDA_STORE(hipified___stwb, *address = given)
AMDGPU_CUDA_STORE(hipified___stcs, *address = given)

// Programs rely on these to pass the nearest cache, and so to see what other blocks wrote.
AMDGPU_CUDA_LOAD(hipified___ldcg, amdgpu_cuda::load_within<__HIP_MEMORY_SCOPE_AGENT>(address))
AMDGPU_CUDA_LOAD(hipified___ldcv, amdgpu_cuda::load_within<__HIP_MEMORY_SCOPE_SYSTEM>(address))
AMDGPU_CUDA_STORE(hipified___stcg, amdgpu_cuda::store_within<__HIP_MEMORY_SCOPE_AGENT>(address, given))
AMDGPU_CUDA_STORE(hipified___stwt, amdgpu_cuda::store_within<__HIP_MEMORY_SCOPE_SYSTEM>(address, given))

// As templates, these give way to a program's or a later HIP's own.
template <class = void> AMDGPU_CUDA_DEVICE unsigned short atomicCAS(unsigned short* address, unsigned short seen, unsigned short given) {
  __hip_atomic_compare_exchange_strong(address, &seen, given, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  return seen;
}
template <class = void> AMDGPU_CUDA_DEVICE unsigned atomicInc_system(unsigned* address, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "");
}
template <class = void> AMDGPU_CUDA_DEVICE unsigned atomicDec_system(unsigned* address, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "");
}
template <class = void> [[noreturn]] AMDGPU_CUDA_DEVICE void __trap() { __builtin_trap(); }
// CUDA promises any time from 0 to twice the argument.
template <class = void> AMDGPU_CUDA_DEVICE void __nanosleep(unsigned nanoseconds) {
  for (; nanoseconds >= 64; nanoseconds -= 64) __builtin_amdgcn_s_sleep(1);
}

#endif
