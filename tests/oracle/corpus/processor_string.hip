#ifdef __HIP_DEVICE_COMPILE__
__attribute__((device, used)) char processor[] = __amdgcn_processor__;
#endif
