// Only HIP knows this attribute.
extern "C" __attribute__((global)) void NAME() {}
