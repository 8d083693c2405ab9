"""Reads what the rules built, because a wrong build exits 0."""

from tests.support import assert_built, code_objects

HERE = "tests/device"
FROM_DEEP = {"from_generated_header", "from_generated_source", "from_host_define"}


def test_the_default_selection_on_clang_22():
    generics = [f"gfx{family}-generic" for family in ("9", "9-4", "10-1", "10-3", "11", "12")]
    kernels = ["copy_bytes", "copy_blocks", "copy_rect", "fill_bytes", "fill_words", "fill_rect"]
    own = ["gfx906", "gfx908", "gfx90a", "gfx950", "gfx1250", "gfx1251"]
    built = assert_built("examples/blit", "blit", [*generics, *own], kernels)
    assert (built["gfx11-generic"].flags, built["gfx90a"].flags) == (0x1000054, 0x53F)


def test_every_language_in_one_library():
    kernels = ["clear", "gain", "idle", "scale", "softplus", "wave"]
    built = assert_built("examples/languages", "languages", ["gfx90a", "gfx11-generic"], kernels)
    assert {built["gfx11-generic"].wave_size(kernel) for kernel in kernels} == {32}
    assert not [name for name in built["gfx90a"].symbols if name.startswith(("__llvm", "__clang"))]


def test_requires():
    ids = ["gfx942", "gfx950", "gfx12-generic", "gfx1250", "gfx1251"]
    assert_built("examples/languages", "fp8", ids, ["widen_fp8"])


def test_a_kernel_declares_the_registers_of_a_function_in_another_file():
    built = assert_built(HERE, "hungry", ["gfx908"], ["calls_hungry"])
    assert built["gfx908"].vgpr_blocks("calls_hungry") * 4 >= 200


def test_conditions_at_depth():
    assert {
        name: found.kernels - FROM_DEEP for name, found in code_objects(HERE, "conditions").items()
    } == {
        "gfx90a:xnack+": {"on_gfx90a_xnack", "with_mai", "in_wave64"},
        "gfx90a:xnack-": {"on_gfx90a", "with_mai", "in_wave64"},
        "gfx11-generic": {"on_gfx11", "without_mai", "in_wave32"},
    }


def test_the_wave_size_reaches_every_language_and_dep():
    kernels = {"clear", "gain", "idle", "wave", "on_gfx11", "without_mai", "in_wave64", *FROM_DEEP}
    built = assert_built(HERE, "wave64", ["gfx11-generic"], kernels)
    assert {built["gfx11-generic"].wave_size(kernel) for kernel in kernels} == {64}


def test_settings_reach_ir_without_attributes():
    assert_built(HERE, "ir_only", ["gfx9-4-generic:sramecc-:xnack+"], ["clear"])


def test_math_for_a_gpu_that_is_newer_than_the_device_libraries():
    assert_built(HERE, "new_gpu_math", ["gfx1250"], ["gain", "softplus", "wave"])


def test_a_version_script_and_stripping_keep_the_kernels():
    built = assert_built(HERE, "minimal", ["gfx90a"], ["gain", "idle"])["gfx90a"]
    assert built.exported == {"gain", "gain.kd", "idle", "idle.kd"}
    assert "gain.num_vgpr" not in built.symbols
    assert ".comment" not in built.sections
