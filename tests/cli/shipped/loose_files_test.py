"""Which code objects and bundles are alternatives, so that a GPU needs only one of them."""

import json
import os

import pytest

from tests.cli.shipped.make import bundle, code_object, folder, with_kernels

BOTH = ("--gpus", "gfx942,gfx1100")


def failures(cli, *args):
    return [v["failures"] for v in json.loads(cli("check", *args, "--json").out)["gpus"]]


def lacking(cli, *paths):
    """The kernels that gfx942 lacks, and those that gfx1100 does."""
    return [[k for f in of_gpu for k in f["kernels"]] for of_gpu in failures(cli, *paths, *BOTH)]


def test_names_and_folders_keep_libraries_apart(cli, tmp_path):
    old, new = code_object("gfx90a:xnack+"), code_object("gfx11-generic")
    files = {
        "lib/a.gfx90a-xnack+.hsaco": old,
        "lib/a.gfx11-generic.hsaco": new,
        "lib/b.gfx90a-xnack+.hsaco": old,
        "lib/c.hipfb": bundle({"gfx90a:xnack+": old}),
        "blas/Type_F8_gfx90a.co": bundle({"gfx90a:xnack+": old}),
        "blas/Type_HH_gfx1100.co": new,
        "asm/gfx90a/x.co": old,
        "asm/gfx1100/y.co": new,
    }
    served, unserved = failures(cli, folder(tmp_path, files), "--gpus", "gfx90a:xnack+,gfx1100")
    assert served == []
    assert [os.path.relpath(failure["file"], tmp_path) for failure in unserved] == [
        "lib/b.gfx90a-xnack+.hsaco",
        "lib/c.hipfb",
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("add.hsaco", "mul.hsaco"),
        ("add_gfx942.co", "mul_gfx1100.co"),
        ("gfx942/k.co", "gfx1100/k.co"),
        ("k.gfx942.hsaco", "k.gfx1100.hsaco"),
    ],
)
def test_unrelated_code_objects_do_not_stand_in_for_each_other(cli, tmp_path, names):
    codes = with_kernels("gfx942", "add"), with_kernels("gfx1100", "mul")
    root = folder(tmp_path, dict(zip(names, codes, strict=True)))
    assert (
        lacking(cli, root) == lacking(cli, *(root / name for name in names)) == [["mul"], ["add"]]
    )
    assert "the kernel 'mul': no code object is for gfx942" in cli("check", root, *BOTH).lines[0]


def test_kernels_may_be_spread_over_files_and_named_for_their_gpu(cli, tmp_path):
    files = {
        "all.co": with_kernels("gfx942", "add", "mul_gfx942"),
        "add.co": with_kernels("gfx11-generic", "add"),
        "mul.co": with_kernels("gfx1100", "mul_gfx1100"),
    }
    assert cli("check", folder(tmp_path, files), *BOTH).status == 0
    (tmp_path / "mul.co").unlink()
    assert lacking(cli, tmp_path) == [[], ["mul_*"]]


def test_one_library_may_have_a_kernel_for_only_some_gpus(cli, tmp_path):
    files = {
        "k.gfx942.hsaco": with_kernels("gfx942", "add", "matrix"),
        "k.gfx1100.hsaco": with_kernels("gfx1100", "add"),
    }
    assert cli("check", folder(tmp_path, files), *BOTH).lines == [
        "gfx942   yes  gfx942",
        "gfx1100  yes  gfx1100 (without the kernel 'matrix', which others have)",
    ]
    assert cli("check", tmp_path, "--gpus", "gfx90a").status == 1


def test_tensile_tunes_other_kernels_for_each_gpu(cli, tmp_path):
    files = {
        "TensileLibrary_Type_F8_gfx942.co": with_kernels("gfx942", "Cijk_ISA942"),
        "TensileLibrary_Type_HH_gfx1100.co": with_kernels("gfx1100", "Cijk_ISA1100"),
        "extop_gfx942.co": with_kernels("gfx942", "softmax"),
        "extop_gfx1100.co": with_kernels("gfx1100", "norm"),
    }
    assert cli("check", folder(tmp_path, files), *BOTH).status == 0
    assert cli("check", tmp_path, "--gpus", "gfx90a").status == 1


def test_each_of_a_row_of_bundles_has_to_serve_the_gpu(on):
    row = b"".join(bundle({gpu: code_object(gpu)}) for gpu in ("gfx942", "gfx1100"))
    assert on("check", row, *BOTH).out.count("1 of 2 bundles") == 2
