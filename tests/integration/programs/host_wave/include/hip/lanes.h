inline int lanes() { return __AMDGCN_WAVEFRONT_SIZE; }
