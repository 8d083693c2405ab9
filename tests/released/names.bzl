"""The names in the table, and of ROCm's libraries. Python reads this file too."""

# As labels spell them.
CODE_OBJECTS = """
gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx801-xnack+ gfx801-xnack- gfx802
gfx803 gfx805 gfx810 gfx810-xnack+ gfx810-xnack- gfx9-generic gfx9-generic-xnack+ gfx9-generic-xnack- gfx900
gfx900-xnack+ gfx900-xnack- gfx902 gfx902-xnack+ gfx902-xnack- gfx904 gfx904-xnack+ gfx904-xnack- gfx906
gfx906-xnack+ gfx906-xnack- gfx906-sramecc+ gfx906-sramecc+-xnack+ gfx906-sramecc+-xnack- gfx906-sramecc-
gfx906-sramecc--xnack+ gfx906-sramecc--xnack- gfx908 gfx908-xnack+ gfx908-xnack- gfx908-sramecc+
gfx908-sramecc+-xnack+ gfx908-sramecc+-xnack- gfx908-sramecc- gfx908-sramecc--xnack+ gfx908-sramecc--xnack-
gfx909 gfx909-xnack+ gfx909-xnack- gfx90a gfx90a-xnack+ gfx90a-xnack- gfx90a-sramecc+ gfx90a-sramecc+-xnack+
gfx90a-sramecc+-xnack- gfx90a-sramecc- gfx90a-sramecc--xnack+ gfx90a-sramecc--xnack- gfx90c gfx90c-xnack+
gfx90c-xnack- gfx9-4-generic gfx9-4-generic-xnack+ gfx9-4-generic-xnack- gfx9-4-generic-sramecc+
gfx9-4-generic-sramecc+-xnack+ gfx9-4-generic-sramecc+-xnack- gfx9-4-generic-sramecc-
gfx9-4-generic-sramecc--xnack+ gfx9-4-generic-sramecc--xnack- gfx942 gfx942-xnack+ gfx942-xnack-
gfx942-sramecc+ gfx942-sramecc+-xnack+ gfx942-sramecc+-xnack- gfx942-sramecc- gfx942-sramecc--xnack+
gfx942-sramecc--xnack- gfx950 gfx950-xnack+ gfx950-xnack- gfx950-sramecc+ gfx950-sramecc+-xnack+
gfx950-sramecc+-xnack- gfx950-sramecc- gfx950-sramecc--xnack+ gfx950-sramecc--xnack- gfx10-1-generic
gfx10-1-generic-xnack+ gfx10-1-generic-xnack- gfx1010 gfx1010-xnack+ gfx1010-xnack- gfx1011 gfx1011-xnack+
gfx1011-xnack- gfx1012 gfx1012-xnack+ gfx1012-xnack- gfx1013 gfx1013-xnack+ gfx1013-xnack- gfx10-3-generic
gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150
gfx1151 gfx1152 gfx1153 gfx1154 gfx11-7-generic gfx1170 gfx1171 gfx1172 gfx12-generic gfx1200 gfx1201
gfx12-5-generic gfx1250 gfx1250-sramecc+ gfx1250-sramecc- gfx1251 gfx1251-sramecc+ gfx1251-sramecc-
gfx13-generic gfx1310 gfx1250-strict gfx1250-strict-sramecc+ gfx1250-strict-sramecc-
""".replace("\n", " ").strip().split(" ")

# As selectors.
FAMILIES = """
all dcgpu-all dgpu-all igpu-all gfx900-dgpu gfx906-dgpu gfx908-dcgpu gfx90a-dcgpu gfx90c-igpu gfx94X-all
gfx94X-dcgpu gfx950-all gfx950-dcgpu gfx101X-all gfx101X-dgpu gfx103X-all gfx103X-dgpu gfx103X-igpu
gfx110X-all gfx110X-dgpu gfx110X-igpu gfx115X-all gfx115X-igpu gfx117X-all gfx120X-all gfx125X-all
gfx125X-dcgpu
""".replace("\n", " ").strip().split(" ")

# Each has a condition, `compiling:has_<feature>`.
FEATURES = """
1536-physical-vgprs 16-bit-insts add-min-max-insts architected-flat-scratch ashr-pk-insts asynccnt
atomic-buffer-global-pk-add-f16-insts atomic-buffer-pk-add-bf16-inst atomic-ds-pk-add-16-insts
atomic-fadd-no-rtn-insts atomic-fadd-rtn-insts atomic-flat-pk-add-16-insts atomic-fmin-fmax-flat-f32
atomic-fmin-fmax-flat-f64 atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64
atomic-global-pk-add-bf16-inst bf16-cvt-insts bf16-pk-insts bf16-trans-insts bf8-cvt-scale-insts bitop3-insts
bvh-dual-bvh-8-insts ci-insts clusters cube-insts cvt-norm-insts cvt-pknorm-vop2-insts dl-insts dot1-insts
dot10-insts dot11-insts dot12-insts dot13-insts dot2-insts dot3-insts dot4-insts dot5-insts dot6-insts
dot7-insts dot8-insts dot9-insts dpp dpp-64bit dpp-src1-sgpr dpp8 f16bf16-to-fp6bf6-cvt-scale-insts
f32-to-f16bf16-cvt-sr-insts flat-address-space flat-atomic-fadd-f32-inst flat-buffer-global-fadd-f64-inst
flat-global-insts flat-scratch-insts fma-mix-insts fp4-cvt-scale-insts fp64 fp6bf6-cvt-scale-insts
fp8-conversion-insts fp8-cvt-scale-insts fp8-insts fp8e5m3-insts gds gfx10-3-insts gfx10-insts
gfx10_a-encoding gfx10_b-encoding gfx11-7-insts gfx11-insts gfx12-insts gfx1250-insts gfx1251-gemm-insts
gfx13-insts gfx8-insts gfx9-insts gfx90a-insts gfx940-insts gfx950-insts gws image-insts kernarg-preload
lerp-inst mad-mix-insts mai-insts mcast-load-insts mqsad-insts mqsad-pk-insts msad-insts packed-fp32-ops
packed-fp64-ops packed-u64-ops permlane16-swap permlane32-swap pk-add-min-max-insts prng-inst qsad-insts
s-memrealtime s-memtime-inst s-wakeup-barrier-inst sad-insts salu-float scalar-atomics sdwa
setprio-inc-wg-inst swmmac-gfx1200-insts swmmac-gfx1250-insts tanh-insts tensor-cvt-lut-insts
transpose-load-f4f6-insts true16 vmem-pref-insts vmem-to-lds-load-insts vop3p vopd wavefrontsize32
wavefrontsize64 wmma-128b-insts wmma-256b-insts xf32-insts
""".replace("\n", " ").strip().split(" ")

# With the retired ones.
PROCESSORS = """
gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 gfx805 gfx810 gfx9-generic
gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx9-4-generic gfx940 gfx941 gfx942 gfx950
gfx10-1-generic gfx1010 gfx1011 gfx1012 gfx1013 gfx10-3-generic gfx1030 gfx1031 gfx1032 gfx1033 gfx1034
gfx1035 gfx1036 gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154
gfx11-7-generic gfx1170 gfx1171 gfx1172 gfx12-generic gfx1200 gfx1201 gfx12-5-generic gfx1250 gfx1251
gfx13-generic gfx1310 gfx1250-strict
""".replace("\n", " ").strip().split(" ")

# In //amdgpu/hip.
ROCM_LIBRARIES = """
headers runtime hipblas hipblaslt hipcub hipfft hiprand hiprtc hipsolver hipsparse hsa miopen rccl rocblas
rocfft rocprim rocrand rocsolver rocsparse rocthrust rocwmma
""".replace("\n", " ").strip().split(" ")
