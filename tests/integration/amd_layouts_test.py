"""ROCm as AMD lays it out: /opt/rocm, TheRock's tarball and the rocm-sdk-core wheel."""

import shutil

import pytest

from tests.integration import amd_layouts
from tests.integration.workspace import families, installed
from tests.support import run

GPU = families("gfx1100")
TARGETS = ("//app", "//app:app_loads", GPU)
BFD = ("--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib")
SHA256 = "0" * 64
RUNTIME_USER = """
load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "c", deps = ["@amdgpu_targets//amdgpu/hip:runtime"])
"""


@pytest.fixture(scope="module")
def trees(tmp_path_factory, llvm):
    folder = tmp_path_factory.mktemp("amd")
    amd_layouts.make_tree(llvm, folder / "rocm-7.12.0")
    amd_layouts.make_wheel_tree(folder / "rocm-7.12.0", folder / "site-packages/_rocm_sdk_core")
    (folder / "rocm").symlink_to("rocm-7.12.0")
    yield folder
    shutil.rmtree(folder)


def copy_of_runfiles(ws, target, folder):
    """Real files in place of links, as a remote worker or a package has them."""
    run("cp", "-rLl", ws.path / f"bazel-bin/app/{target}.runfiles", folder / target)
    return folder / target / "_main"


@pytest.mark.parametrize("kind", ["tarball", "wheel"])
def test_a_pinned_rocm_starts_from_runfiles(ws, trees, tmp_path, kind):
    if kind == "tarball":
        pin = amd_layouts.tarball(trees / "rocm-7.12.0", tmp_path / "rocm.tar")
        ws.module(f'amdgpu.rocm(version = "7.99.0", {pin})')
    else:
        pin = amd_layouts.wheel(trees / "site-packages/_rocm_sdk_core", tmp_path / "core.whl")
        ws.module(f"amdgpu.archive({pin})")
    amd_layouts.write_programs(ws)
    hidden = trees.rename(trees.with_name("hidden"))
    try:
        # Neither the linker nor an installed ROCm on the library path makes a difference.
        flags = (*BFD, f"--repo_env=LD_LIBRARY_PATH={hidden}/rocm/lib")
        ws.bazel("build", *TARGETS, *(flags if kind == "wheel" else ()))
        assert run(ws.path / "bazel-bin/app/app") == ""
        home = copy_of_runfiles(ws, "app", tmp_path)
        run(home / "app/app")
        loaded = run("ldd", home / "app/app")
        for name in ("libamdhip64", "librocm_kpack", "libhipblaslt", "libdrm_amdgpu"):
            assert f"=> {home}/" in next(line for line in loaded.splitlines() if name in line)
        assert "libLLVM" not in loaded

        home = copy_of_runfiles(ws, "app_loads.sh", tmp_path)
        assert "loads on 1 of 1" in run("app/app_loads.sh", cwd=home)
        tools = ws.bazel("aquery", "mnemonic('Amdgpu(Compile|Link)', deps(//:kernels))", GPU)
        assert all(f"lib/llvm/{name}" in tools for name in ("bin/clang-22", "lib/libclang-cpp"))
        assert kind == "tarball" or "lib/llvm/bin/lld" in tools
    finally:
        hidden.rename(trees)
        shutil.rmtree(tmp_path)


@pytest.mark.parametrize("prefix", ["rocm", "site-packages/_rocm_sdk_core"])
def test_an_installed_rocm(ws, trees, prefix):
    amd_layouts.write_programs(ws)
    search = ("--repo_env=AMDGPU_LLVM_PATH=", f"--repo_env=ROCM_PATH={trees / prefix}")
    assert "1 test passes" in ws.bazel("test", *TARGETS, *search)
    run(ws.path / "bazel-bin/app/app")
    assert f"=> {(trees / prefix).resolve()}/lib/libamdhip64" in run(
        "ldd", ws.path / "bazel-bin/app/app"
    )
    key = ws.bazel("aquery", "mnemonic('Amdgpu(Compile|Link)', deps(//:kernels))", GPU, *search)
    assert all(name in key for name in ("clang-22", "identity/libclang-cpp", "identity/libLLVM"))
    assert prefix == "rocm" or "-lld," in key


def test_the_newest_core_folder_is_found_without_links(ws, trees, tmp_path):
    (tmp_path / "core-7.9").symlink_to(trees / "site-packages/_rocm_sdk_core")
    (tmp_path / "core-7.14").symlink_to(trees / "rocm")
    (tmp_path / "core-8.0").mkdir()  # what removing a package leaves
    ws.write("c/BUILD.bazel", RUNTIME_USER)

    def linked(*flags):
        return ws.bazel("aquery", "mnemonic(CppLink, //c)", GPU, *flags)

    search = ("--repo_env=AMDGPU_LLVM_PATH=", f"--repo_env=ROCM_PATH={tmp_path}")
    assert "rocm-7.12.0/lib/libamdhip64" in linked(*search)
    (tmp_path / "core").symlink_to("core-7.9")
    assert "_rocm_sdk_core/lib/libamdhip64" in linked(*search)
    without = installed("llvm-without-rocm")
    assert f"{tmp_path}/core/lib/libamdhip64" in linked(
        f"--repo_env=AMDGPU_LLVM_PATH={without}", search[1]
    )
    ws.module(f'amdgpu.local(rocm_path = "{tmp_path}")')
    assert f"{tmp_path}/core/lib/libamdhip64" in linked()


def test_a_release_has_amds_address(ws):
    ws.write(
        "pin/BUILD.bazel",
        """
load(":tag.bzl", "address")
genrule(name = "pin", outs = ["out"], cmd = "echo %s %s > $@" % (
    address(version = "10.0.0", variant = "multiarch", sha256 = ""),
    address(version = "7.12.0", variant = "gfx1151", sha256 = "own"),
))""",
    )
    ws.write(
        "pin/tag.bzl",
        """
load("@amdgpu_targets//amdgpu/private/toolchain:rocm_downloads.bzl", "rocm_download")
def address(**tag):
    return rocm_download(struct(urls = [], **tag))["urls"][0]""",
    )
    ws.bazel("build", "//pin", "--nocheck_bzl_visibility")
    first, second = (ws.path / "bazel-bin/pin/out").read_text().split()
    assert first.endswith("/rocm/core/tarball/therock-dist-linux-multiarch-10.0.0.tar.gz")
    assert second.endswith("/rocm/tarball/therock-dist-linux-gfx1151-7.12.0.tar.gz")


def test_a_mirror_is_read_only_for_device_code_and_held_to_the_checksum(ws, tmp_path):
    (tmp_path / "other.tar.gz").write_text("not AMD's")
    ws.module(f'amdgpu.rocm(version = "10.0.0", urls = ["{tmp_path.as_uri()}/other.tar.gz"])')
    ws.bazel("build", "@amdgpu_targets//amdgpu/runtime")
    assert "but wanted 1c5e8078" in ws.error("//:kernels")


@pytest.mark.parametrize(
    ("tag", "cause"),
    [
        ('version = "7.12"', "Give its sha256 and urls, or take one of these"),
        ('version = "7.14.0"', 'version = "7.14.0", variant = "gfx110X-all"'),
        ('version = "7.12.0"', 'version = "7.12.0", variant = "gfx94X-dcgpu"'),
        (f'version = "11.0.0", sha256 = "{SHA256}"', "Give its urls, or"),
        ('version = "10.0.0", sha256 = "sha256-HF6AeHXS="', "64 hexadecimal digits"),
    ],
)
def test_a_release_that_is_not_pinned_is_refused(ws, tag, cause):
    ws.module(f"amdgpu.rocm({tag})")
    offline = "--experimental_repository_disable_download"
    assert cause in ws.bazel("build", "//:kernels", offline, status=48)
