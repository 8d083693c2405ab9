"""A rocBLAS or hipBLASLt among the files needs its kernel files. These have only their names.

tests/integration/rocm_kernels_test.py compares the answers with the real rocBLAS.
"""

import pytest

from tests.cli.shipped.make import code_object, folder, library, linked_with, wheel

PLAIN = linked_with("libc.so.6", gpus=())
APP = {"app/a.so": library("gfx1100", "gfx1030"), "app/lib/librocblas.so.5": PLAIN}
GPUS = ("--gpus", "gfx1030,gfx1100")


def tensile(home, gpu, index="TensileLibrary_lazy_{}.dat"):
    return {
        f"{home}/{index.format(gpu)}": b"index",
        f"{home}/Kernels.so-000-{gpu}.hsaco": code_object(gpu),
    }


def answers(done):
    return [line.split()[1] for line in done.lines if line.startswith("gfx")]


@pytest.mark.parametrize(
    ("home", "index"),
    [
        ("app/lib/rocblas/library", "TensileLibrary_lazy_{}.dat"),
        ("app/lib/rocblas/5/library", "TensileLibrary_{}.yaml"),
        ("app/lib/rocblas/library/gfx1100", "TensileLibrary_lazy_{}.dat.zlib"),
        ("app/lib/library", "TensileLibrary.dat"),
    ],
)
def test_a_gpu_without_files_is_a_no(on, cli, tmp_path, home, index):
    files = APP | tensile(home, "gfx1100", index)
    for done in (
        on("check", wheel(files), *GPUS),
        cli("check", folder(tmp_path / "dist", files), *GPUS),
    ):
        assert (done.status, done.lines[1]) == (1, "gfx1100  yes  gfx1100")
        assert "so.5: rocBLAS has no kernel files for gfx1030, only for gfx1100; " in done.lines[0]
        assert "fix:" not in done.out


@pytest.mark.parametrize("name", ["librocblas-0a1b2c3d.so.5.2", "librocblas.so", "rocblas.dll"])
def test_the_library_without_any_of_its_files(on, name):
    done = on("check", wheel({"app/a.so": APP["app/a.so"], f"app.libs/{name}": PLAIN}), *GPUS)
    assert answers(done) == ["no", "no"]
    assert f"{name}: rocBLAS has no kernel files for gfx1100; ship those of rocblas/" in done.out


def test_kernels_without_their_index_do_not_count(on):
    home = "app/lib/rocblas/library"
    files = APP | tensile(home, "gfx1100") | tensile(home, "gfx1030")
    assert answers(on("check", wheel(files), *GPUS)) == ["yes", "yes"]
    del files[f"{home}/TensileLibrary_lazy_gfx1030.dat"]
    assert answers(on("check", wheel(files), *GPUS)) == ["no", "yes"]


def test_another_wheel_may_bring_the_files(cli, tmp_path):
    device = tensile("app/lib/rocblas/library", "gfx1100")
    folder(tmp_path, {"host.whl": wheel(APP), "device.whl": wheel(device)})
    done = cli("check", tmp_path / "host.whl", tmp_path / "device.whl", *GPUS)
    assert (answers(done), done.lines[1]) == (["no", "yes"], "gfx1100  yes  gfx1100")


def test_files_where_it_does_not_look_need_a_variable(on):
    done = on("check", wheel(APP | tensile("data/rocblas/library", "gfx1100")), *GPUS)
    assert answers(done) == ["no", "yes"]
    assert "(rocBLAS finds its kernel files only by ROCBLAS_TENSILE_LIBPATH)" in done.lines[1]


def test_the_files_of_one_copy_do_not_serve_another(on):
    files = APP | tensile("app/lib/rocblas/library", "gfx1100") | {"old/librocblas.so.4": PLAIN}
    assert "old/librocblas.so.4: rocBLAS has no" in on("check", wheel(files), *GPUS).lines[1]


def test_a_library_that_is_named_alone_has_the_files_beside_it(cli, tmp_path):
    files = {"librocblas.so.5": APP["app/a.so"]} | tensile("rocblas/library", "gfx1100")
    done = cli("check", folder(tmp_path, files) / "librocblas.so.5", *GPUS)
    assert answers(done) == ["no", "yes"]


def test_hipblaslt_may_lack_a_gpu_if_only_rocblas_links_it(on):
    user = linked_with("libhipblaslt.so.1", gpus=())
    files = APP | {"app/lib/librocblas.so.5": user, "app/lib/libhipblaslt.so.1": PLAIN}
    files |= tensile("app/lib/hipblaslt/library", "gfx1100")
    for gpu in ("gfx1100", "gfx1030"):
        files |= tensile("app/lib/rocblas/library", gpu)
    done = on("check", wheel(files), *GPUS)
    assert done.lines[0] == "gfx1030  yes  gfx1030 (hipBLASLt has no kernel files for gfx1030)"
    assert answers(on("check", wheel(files | {"app/b.so": user}), *GPUS)) == ["no", "yes"]


def test_a_python_module_of_that_name_is_not_the_library(on):
    assert on("check", wheel({"app/rocblas.so": APP["app/a.so"]}), *GPUS).status == 0


def test_the_fix_is_only_for_what_the_user_builds(on):
    files = {"app/lib/librocblas.so.5": library("gfx900"), "app/a.so": library("gfx1100")}
    files |= tensile("app/lib/rocblas/library", "gfx900")
    assert "fix:" not in on("check", wheel(files), "--gpus", "gfx1100").out
    assert on("check", wheel(files), "--gpus", "gfx900").out.endswith("families=gfx1100,gfx900\n")
