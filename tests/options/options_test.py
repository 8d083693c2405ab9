"""Options and sources do what they do with plain clang, and with cc_library."""

from pathlib import Path

import pytest

from tests.support import CodeObject, code_objects, run, tool

HERE = Path("tests/options")
PRELOAD = "-amdgpu-kernarg-preload-count=16"


def built(library):
    (found,) = code_objects(HERE, library).values()
    return found


def plain_clang(tmp_path, *options):
    clang = Path(tool("clang-22"))
    run(clang, "-O3", f"-B{clang.parent}", *options, "-o", tmp_path / "plain.hsaco")
    return CodeObject(tmp_path / "plain.hsaco")


@pytest.mark.parametrize("library", ["weak", "weak_over_assembly"])
def test_a_librarys_weak_function_wins_over_its_deps(library):
    assert {"from_the_library", "from_the_dep"} & built(library).symbols == {"from_the_library"}


def test_the_linkers_x_is_no_language():
    assert "from_the_library" not in built("no_locals").symbols
    assert built("no_locals").kernels == {"k"}


def test_hip_under_other_extensions():
    assert built("hip_by_other_names").kernels == {"by_cu_cc", "by_hip_cpp", "by_hip_srcs"}


def test_both_spellings_of_the_wave_size_macro():
    """The source asserts it."""
    assert built("lanes").kernels == {"lanes"}


@pytest.mark.parametrize("spelling", ["plain", "joined", "xclang", "not_for_us"])
def test_mllvm_reaches_code_generation(tmp_path, spelling):
    is_ours = spelling != "not_for_us"
    options = ["-mllvm", PRELOAD] if is_ours else ["-Xarch_device", f"-mllvm={PRELOAD}"]
    target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "--no-default-config"]
    plain = plain_clang(tmp_path, *target, *options, HERE / "sources/sum.c")
    ours = built(f"mllvm_{spelling}")
    assert ours.code["sum"] == plain.code["sum"]
    preloaded_sgprs = ours.descriptors["sum"][58]
    assert preloaded_sgprs == plain.descriptors["sum"][58] == (4 if is_ours else 0)


@pytest.mark.parametrize(
    ("library", "options"),
    [
        ("fast", ["-ffast-math"]),
        ("flush", ["-Xarch_device", "-fgpu-flush-denormals-to-zero"]),
        ("host", ["-Xarch_host", "-ffast-math"]),
    ],
)
def test_math_options_choose_the_device_libraries(tmp_path, library, options):
    prefix = Path(tool("clang-22")).parents[1]
    hip = ["--offload-arch=gfx90a", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc"]
    hip += ["-include", "__clang_hip_runtime_wrapper.h", "-idirafter", prefix / "include"]
    hip += [f"--rocm-device-lib-path={prefix}/lib/amdgcn/bitcode", "-D__AMDGCN_WAVEFRONT_SIZE=64"]
    (cxx,) = prefix.glob("lib/gcc/*/*/include/c++")
    hip += [f"-stdlib++-isystem{folder}" for folder in (cxx, cxx / cxx.parents[2].name)]
    plain = plain_clang(tmp_path, *hip, *options, "-c", HERE / "sources/fast.hip")
    # Each variant has another length. LTO may number the registers differently.
    assert len(built(f"math_{library}").code["k"]) == len(plain.code["k"])
