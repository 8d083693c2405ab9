"""Which of ROCm's libraries a file needs, and whether the ROCm that was named has it."""

import json

import pytest

from tests.cli.shipped.make import clang, folder, library, linked_with, wheel, windows_linked_with

GPU = ("--gpus", "gfx1100")


@pytest.mark.parametrize(
    ("name", "releases", "runs_on", "fails_on"),
    [
        ("libamdhip64.so.6", " (ROCm 6)", ["6.3", "6.4"], ["7.0", "7.2", "10.0"]),
        ("libamdhip64.so.7", " (ROCm 7.0 or newer)", ["7.2", "10.0"], ["6.4"]),
        ("libamdhip64.so.8", "", [], ["7.2"]),
        ("libamdhip64.so", "", ["6.4", "7.2"], []),
        ("librocblas.so.3", " (ROCm 5)", [], ["6.4", "7.2", "10.0"]),
        ("librocblas.so.4", " (ROCm 6)", ["6.4"], ["7.2"]),
        ("librocblas.so.6", "", ["10.0"], ["7.2"]),
        ("libhipsparse.so.4", " (ROCm 7.0 or newer)", ["7.2"], ["6.4"]),
        ("libamd_comgr.so.2", " (before ROCm 6.4)", ["6.3"], ["6.4"]),
        ("libMIOpen.so.1", "", ["6.4", "7.2"], []),
        ("librocm_smi64.so.7", "", ["6.4", "7.2"], []),
        ("rocblas.dll", "", ["6.4"], []),
        ("amdhip64_6.dll", " (ROCm 6)", ["6.4"], ["7.2"]),
    ],
)
def test_each_release_has_one_library(on, name, releases, runs_on, fails_on):
    data = windows_linked_with(name) if name.endswith(".dll") else linked_with(name)
    assert on("check", data, *GPU) == (0, f"gfx1100  yes  gfx1100\nneeds: {name}{releases}\n", "")
    for rocm in runs_on:
        assert on("check", data, *GPU, "--rocm", rocm).status == 0
    for rocm in fails_on:
        done = on("check", data, *GPU, "--rocm", rocm)
        assert done.status == 1
        assert done.lines[0].startswith(f"gfx1100  no  it needs {name}, and ROCm {rocm} has")


def test_a_function_from_a_later_release(on):
    data = linked_with("libamdhip64.so.7", "hip_7.1")
    assert "has only since HIP 7.1" in on("check", data, *GPU, "--rocm", "7.0").out
    assert on("check", data, *GPU, "--rocm", "7.1").status == 0


def test_a_file_with_no_device_code_counts_too(cli, tmp_path):
    files = {"a.so": library("gfx1100"), "host.so": linked_with("libamdhip64.so.6", gpus=())}
    done = cli("check", folder(tmp_path, files), *GPU, "--rocm", "7.2", "--json")
    data = json.loads(done.out)
    assert data["gpus"][0]["cause"].startswith(f"1 of 2 files: {tmp_path}/host.so: it needs")
    assert data["hip_libraries"] == [
        {"name": "libamdhip64.so.6", "is_shipped": False, "files": [f"{tmp_path}/host.so"]}
    ]


@pytest.mark.parametrize("name", ["libamdhip64.so.6", "libamdhip64-0a1b2c3d.so.6.4.60401"])
def test_a_wheel_that_ships_the_library(on, name):
    files = {"app/a.so": linked_with(name), f"app.libs/{name}": linked_with("libc.so.6", gpus=())}
    done = on("check", wheel(files), *GPU, "--rocm", "7.2")
    assert done == (0, f"gfx1100  yes  gfx1100\nneeds: {name} (among these files)\n", "")


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_an_absolute_run_path_gets_a_note(on, tags):
    def checked(run_path):
        link = ("-shared", "-nostdlib", "-fuse-ld=lld", f"-Wl,{tags},-rpath,{run_path}")
        data = clang("", *link, "code.o", "-xc", files={"code.o": library("gfx1100")})
        return on("check", data, *GPU)

    relative = ":".join(f"$ORIGIN/../lib{number}" for number in range(40))
    assert checked(relative) == (0, "gfx1100  yes  gfx1100\n", "")
    done = checked(f"{relative}:/build/rocm/lib")
    assert (done.status, "(it has the absolute run path /build/rocm/lib, " in done.out) == (0, True)
