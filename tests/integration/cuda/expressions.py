"""Expressions whose type and value must be the same after conversion. seen.cuh has H and B."""

from itertools import product

_MODES = ["rn", "rz", "rd", "ru"]
_FLOATS = ["2.5f", "-1.00391f", "3e9f", "1e-7f", "-0.0f", "NAN"]
_INTEGERS = {
    "short": "short(-2049)",
    "ushort": "(unsigned short)65535",
    "int": "16842753",
    "uint": "0xffffffffu",
    "ll": "-0x4040000000000001ll",
    "ull": "0x8080000000000001ull",
}
# 2.5, a negative fraction, a large number, NaN, -0 and 0.
_SIXTEEN = {
    "half": ("H", [0x4100, 0xBE01, 0x7BFF, 0x7E00, 0x8000, 0]),
    "bfloat16": ("B", [0x4020, 0xBFC1, 0x7F00, 0x7FC0, 0x8000, 0]),
}
_PAIRS = [(0, 1), (1, 0), (0, 0), (0, 3), (3, 1), (4, 5)]
_ELEMENTS = "char uchar short ushort int uint long ulong longlong ulonglong float double"


def _min_and_max():
    pairs = ["0.25f, 0.75f", "0.25f, 0.75", "0.25, 0.75f", "NAN, 1.0f", "-0.5, 0.5"]
    pairs += ["5000000000ull, 6000000000ull", "sizeof(int), size_t(1) << 40"]
    for end in ("", "l", "ll"):
        pairs += [f"-7{end}, 64u{end}", f"64u{end}, -7{end}", f"-7{end}, 64{end}"]
    pairs += ["short(3), 4", "short(3), short(4)", "kSeven, 3u", "'a', (unsigned char)200"]
    calls = [f"{name}({pair})" for name, pair in product(("min", "max"), pairs)]
    return [*calls, "min(7, 64u) / 2 * 2", "umin(-1, 2)", "llmax(1, 2)", "ullmin(-1, 2)"]


def _math():
    calls = ["abs(-2.5f)", "abs(-2.5)", "abs(-5000000000l)", "sqrt(4.0f)", "round(2.5f)"]
    calls += ["pow(2.0f, 2)", "std::pow(2.0f, 2)", "pow(2.0f, 2.0f)", "ldexp(1.0f, 2)"]
    calls += ["isfinite(1.0f)", "isnan(1.0)", "isinf(1.0f)", "signbit(-1.0f)", "rsqrtf(4)"]
    calls += ["rsqrt(4.0f)", "rsqrt(4.0)", "rcbrt(8.0f)", "exp10(2.0f)", "normcdf(0.0f)"]
    return [*calls, "j0(0.0f)", "j1(0.0f)", "jn(0, 0.0f)"]


def _layouts():
    types = [f"{element}{count}" for element, count in product(_ELEMENTS.split(), "1234")]
    types += ["__half", "__half2", "nv_bfloat16", "nv_bfloat162", "dim3", "Padded"]
    types += ["__nv_fp8_e4m3", "__nv_fp8x2_e4m3", "__nv_fp8x4_e5m2"]
    braced = ["float4{1}.x", "float4{1}.y", "int3{3}.z", "int2{make_int2(1, 2)}.y", "int2{1, 2}.y"]
    return [f"sizeof({name}) * 100 + alignof({name})" for name in types] + braced


def _conversions(word, values):
    calls = [f"__float2{word}_{mode}({x})" for mode, x in product(_MODES, _FLOATS)]
    calls += [f"__double2{word}({x})" for x in ("1.00048828126", "1.00390625001", "1e300")]
    for (kind, integer), mode in product(_INTEGERS.items(), _MODES):
        # nvcc does not give host code the others.
        if mode == "rn" or word == "half":
            calls.append(f"__{kind}2{word}_{mode}({integer})")
        if mode == "rz":
            calls += [f"__{word}2{kind}_rz({x})" for x in values[:4]]
    return calls + [f"__{word}2{kind}char_rz({x})" for kind, x in product(("", "u"), values[:3])]


def _sixteen_bits(word):
    make, bits = _SIXTEEN[word]
    ones = [f"{make}({x:#x})" for x in bits]
    twos = [f"{make}2({x << 16 | bits[0]:#x})" for x in bits]
    calls = _conversions(word, ones)
    for left, right in _PAIRS:
        one, two = f"({ones[left]}, {ones[right]})", f"({twos[left]}, {twos[right]})"
        for test, end in product(("eq", "ne", "lt", "le", "gt", "ge"), ("", "u")):
            calls += [f"__h{test}{end}{one}", f"__h{test}{end}2{two}"]
        # For two zeros, the host's form of __hmax_nan gives the first, unlike CUDA's instruction.
        for name, end in product(("min", "max"), ("",) if left == 4 else ("", "_nan")):
            calls += [f"__h{name}{end}{one}", f"__h{name}2{end}{two}"]
        for name, end in product(("add", "sub", "mul"), ("", "_rn", "_sat")):
            calls.append(f"__h{name}2{end}{two}")
        calls += [f"__hbne2{two}", f"__hbgeu2{two}", f"__hlt2_mask{two}"]
        calls += [f"{twos[left]} != {twos[right]}", f"__hisnan2({twos[left]})"]
    return [*calls, f"__hisinf(__float2{word}(-INFINITY))"]


def _fp8():
    calls = []
    for name in ("e4m3", "e5m2"):
        calls += [f"float(from_bits<__nv_fp8_{name}>(0x38))", f"float(__nv_fp8_{name}(448.0f))"]
        calls += [f"char(__nv_fp8_{name}(1e9))", f"__half(__nv_fp8_{name}(B(0xbfc1)))"]
        calls += [f"float2(__nv_fp8x2_{name}(make_float2(1.1f, -3)))"]
        calls += [f"__nv_fp8x4_{name}(make_float4(1, 2, 3, 1e6f)).__x"]
        calls += [f"__nv_cvt_float_to_fp8(-1e6f, __NV_NOSAT, __NV_{name.upper()})"]
    return calls


def _for_kernels():
    calls = ["__popc(7) - 5", "__popcll(7) - 5", "__ffsll(0) - 5", "__clz(0)"]
    calls += ["__umul24(0xffffff, 0x1000ff)", "__mul24(-3, 5)", "__brev(1)", "__mulhi(-7, 9)"]
    calls += ["__byte_perm(0x11223344, 0x55667788, 0x7140)", "__sad(-3, 4, 1)", "__hadd(-7, 2)"]
    calls += ["__fsqrt_rn(2.0f)", "__fadd_rn(1, 1e-8f)"]
    calls += ["sinpi(0.5f)", "cospi(1.0f)", "erfinv(0.0f)", "erfcx(0.0f)", "normcdfinv(0.75f) * 0"]
    return calls


# nvcc leaves these to the GPU, so it gives only their types. The values are model-labelled.
LABELLED = {
    "__ffs(8) - 5": 2**64 - 1,
    "__saturatef(NAN)": 0,
    "__saturatef(2.5f)": 0x3F800000,
    "__float2int_rn(2.5f)": 2,
    "__float2int_ru(2.25f)": 3,
    "__float2int_rz(1e30f)": 2**31 - 1,
    "__float2int_rz(NAN)": 0,
    "__float2uint_rd(-1.5f)": 0,
    "__float2ull_rn(1e30f)": 2**64 - 1,
    "__double2ll_rd(-2.5)": 2**64 - 3,
    "__double2ll_rz(-1e30)": 2**63,
    "__dp4a(0x01ff0203, 0x01020304, 1)": 18,
}

ON_BOTH = _min_and_max() + _math() + _layouts() + _fp8()
ON_BOTH += _sixteen_bits("half") + _sixteen_bits("bfloat16")
ON_DEVICE = ON_BOTH + _for_kernels() + list(LABELLED)
