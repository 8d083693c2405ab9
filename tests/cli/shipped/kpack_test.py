"""Libraries whose device code is in kpack files."""

import pytest

from tests.cli.shipped.make import code_object, folder, kpack, split_library, wheel

ONE = "lib/libone.so"


def pack(gpu, bundles=1, name=ONE, **options):
    return kpack({f"{name}#{n}": {gpu: code_object(gpu)} for n in range(bundles)}, **options)


def answers(done):
    return [line.split()[1] for line in done.lines]


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("named", [ONE, "."])
def test_a_library_is_read_with_the_files_that_it_names(cli, tmp_path, named, is_compressed):
    packs = {
        f".kpack/one_{g}.kpack": pack(g, 2, is_compressed=is_compressed)
        for g in ("gfx1100", "gfx90a")
    }
    root = folder(tmp_path / "[rocm]", {ONE: split_library(2), **packs})
    assert cli("inspect", root / named) == (0, "gfx1100\ngfx90a\n", "")
    done = cli("check", root / named, "--gpus", "gfx1100,gfx90a,gfx942")
    assert answers(done) == ["yes", "yes", "no"]
    assert "../.kpack/one_gfx942.kpack, which is missing" in done.lines[2]


def test_with_no_kpack_file(on):
    done = on("inspect", split_library())
    assert (done.status, done.out) == (1, "")
    assert "../.kpack/one_@GFXARCH@.kpack, which is missing" in done.err
    for library in (split_library(), split_library(0)):
        assert (
            "one_gfx1100.kpack, which is missing" in on("check", library, "--gpus", "gfx1100").out
        )


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("one_gfx1100", lambda: pack("gfx1100"), "1 of 2 bundles"),
        ("one_gfx1100", lambda: pack("gfx1100", 2, "lib/other.so"), "has none for this GPU"),
        ("one_gfx110X", lambda: pack("gfx1100", 2), "one_gfx1100.kpack, which is missing"),
        ("one_gfx1100", lambda: pack("gfx1100", 2)[:-9], "cannot be read"),
    ],
)
def test_a_file_that_the_loader_would_not_use(cli, tmp_path, name, data, cause):
    folder(tmp_path, {ONE: split_library(2), f".kpack/{name}.kpack": data()})
    done = cli("check", tmp_path / ONE, "--gpus", "gfx1100")
    assert done.status == 1
    assert cause in done.out


def test_a_path_with_no_gpu_in_it(cli, tmp_path):
    folder(tmp_path, {ONE: split_library(path="all.kpack"), "lib/all.kpack": pack("gfx1100")})
    assert cli("check", tmp_path / ONE, "--gpus", "gfx1100").status == 0


def test_one_wheel_has_the_library_and_another_its_device_code(cli, tmp_path):
    host = wheel({f"torch/{ONE}": split_library()})
    device = wheel({"torch/.kpack/one_gfx1100.kpack": pack("gfx1100")})
    folder(tmp_path, {"torch.whl": host, "device.whl": device})
    assert cli("check", tmp_path / "torch.whl", "--gpus", "gfx1100").status == 1
    assert cli("check", *tmp_path.iterdir(), "--gpus", "gfx1100") == (
        0,
        "gfx1100  yes  gfx1100\n",
        "",
    )


def test_kpack_files_alone(cli, on, tmp_path):
    assert on("inspect", pack("gfx90a")) == (0, "gfx90a\n", "")
    root = folder(tmp_path / "packs", {"a.kpack": pack("gfx90a", 2), "b.kpack": pack("gfx1100")})
    done = cli("check", root, "--gpus", "gfx90a,gfx1100")
    assert answers(done)[:2] == ["yes", "no"]
    assert f"the kpack code of {ONE}, 1 of 2 bundles" in done.out


def with_partial_files(tmp_path, *settings):
    """The plain file has three bundles, and the file of each setting only the last."""
    files = {ONE: split_library(3), ".kpack/one_gfx90a.kpack": pack("gfx90a", 3)}
    for target in (f"gfx90a:{setting}" for setting in settings):
        files[f".kpack/one_{target}.kpack"] = kpack({f"{ONE}#2": {target: code_object(target)}})
    return folder(tmp_path, files)


@pytest.mark.parametrize(
    ("rocm", "status", "is_said"),
    [("7.13", 1, True), ("7.14", 1, True), ("10.0", 0, True), (None, 0, True), ("10.1", 0, False)],
)
def test_a_partial_file_hides_the_whole_one_from_an_old_loader(
    cli, tmp_path, rocm, status, is_said
):
    root = with_partial_files(tmp_path, "xnack-", "xnack+")
    done = cli("check", root, "--gpus", "gfx90a:xnack-", *(["--rocm", rocm] if rocm else []))
    assert (done.status, "ROCm 7.14 opens no other file" in done.out) == (status, is_said)
    assert ("2 of 3 bundles" in done.out) == bool(status)


def test_a_partial_file_harms_only_the_mode_that_opens_it(cli, tmp_path):
    root = with_partial_files(tmp_path, "xnack+")
    for gpu, status in {"gfx90a:xnack-": 0, "gfx90a:xnack+": 1, "gfx90a": 1}.items():
        assert cli("check", root, "--gpus", gpu, "--rocm", "7.14").status == status


def test_a_file_with_only_another_librarys_code_hides_the_whole_one_too(cli, tmp_path):
    other = {".kpack/one_gfx90a:xnack-.kpack": pack("gfx90a:xnack-", name="lib/other.so")}
    root = folder(with_partial_files(tmp_path), other)
    assert cli("check", root / ONE, "--gpus", "gfx90a:xnack-", "--rocm", "7.14").status == 1


def test_a_release_with_no_loader_for_kpack_files(cli, tmp_path):
    done = cli("check", with_partial_files(tmp_path), "--gpus", "gfx90a", "--rocm", "7.2")
    assert (done.status, "which ROCm 7.2 cannot load" in done.out) == (1, True)
