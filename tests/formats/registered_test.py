"""The names that clang's host code registers, against the code objects of the same source."""

import functools
import os
import subprocess
import tempfile

import pytest

from amdgpu_targets._build.checks.names import missing_names, other_sizes
from amdgpu_targets._build.clang import depfile_options, for_cc1
from amdgpu_targets._build.compiling import host_half
from amdgpu_targets._build.requests import HostHalf
from amdgpu_targets._formats.code_object import CodeObject
from amdgpu_targets._formats.region import Region
from amdgpu_targets._formats.registered import HostNames
from tests.support import run, tool

SOURCE = "tests/formats/registered.hip"
HIP = ["--no-default-config", "-xhip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx942", "-cuid=a"]
HIP += ["-fhip-new-launch-api"]
KERNELS = {"plain", "takes", "_ZL7größev", "_Z5applyIZ6launchvEUlvE_EvT_", "_Z4tileILi16EEvv"}
VARIABLES = {"managed", "forgotten_managed", "variable", "constants", "_ZL16private_variable"}
VARIABLES |= {"image", "forgotten", "in_data"}
SIZES = [1, 1, 32, 15, 96, 8, 256]


def compiled(release, *options):
    command = [tool(f"clang-{release}"), *HIP, *options, "-c", SOURCE, "-o", "-"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def host_names(release, *options, source=SOURCE):
    command = [tool(f"clang-{release}"), *HIP, "--offload-host-only", *options, str(source)]
    with tempfile.TemporaryDirectory() as folder:
        files = {name: f"{folder}/{name}" for name in ("output", "names", "log")}
        listing = for_cc1(depfile_options(depfile := f"{folder}/depfile"))
        more = {
            "hip_folder": "",
            "wave": 64,
            "other_wave": [],
            "has_gcc_mangling": True,
            "lld": None,
        }
        host_half.run(HostHalf("//k", command, listing, str(source), depfile, **files, **more))
        return HostNames.read(files["names"])


def without_suffixes(names):
    return {name.split(".")[0] for name in names}


@pytest.fixture(scope="module")
def code_object(tmp_path_factory):
    @functools.cache
    def link(release, *options):
        folder = tmp_path_factory.mktemp("device")
        device = ["--offload-device-only", "--no-gpu-bundle-output", "-emit-llvm", "-O2"]
        (folder / "a.bc").write_bytes(compiled(release, *device, *options))
        # A device link drops what nothing uses.
        internalize = ["-mllvm", "-amdgpu-internalize-symbols"] * ("-fgpu-rdc" in options)
        target = ["--no-default-config", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib"]
        run(tool(f"clang-{release}"), *target, *internalize, "-O2", "-c", "a.bc", cwd=folder)
        linker = os.path.join(os.path.dirname(tool("clang-22")), "ld.lld")
        run(linker, "-shared", "a.o", "-o", "a.hsaco", cwd=folder)
        return CodeObject(Region.of((folder / "a.hsaco").read_bytes()))

    return link


@pytest.mark.parametrize("release", [22, 23])
@pytest.mark.parametrize(
    "options",
    [
        "-O0 -g",
        "-O3 -fPIC -fno-discard-value-names -fvisibility=hidden",
        "-O2 --target=aarch64-linux-gnu",
        "-O2 -fPIC -fsanitize=address,undefined",
        "-O1 -fsanitize=thread",
        "-O1 -fsanitize=memory -fsanitize-memory-track-origins",
        "-O1 -fsanitize=fuzzer-no-link -fstack-protector-all -finstrument-functions",
        "-O0 -fprofile-instr-generate -fcoverage-mapping",
        "-O2 -fprofile-arcs",
        "-O2 -fPIC -fgpu-rdc --no-offload-new-driver",
        "-O0 -fPIC -fgpu-rdc --offload-new-driver",
        "-O2 -fgpu-rdc --offload-new-driver -fsanitize=address",
    ],
)
def test_options_do_not_change_the_names(release, options):
    names = host_names(release, *options.split())
    assert (without_suffixes(names.kernels), without_suffixes(names.variables)) == (
        KERNELS,
        VARIABLES,
    )
    assert names.kernels["takes"] == SIZES
    assert "_Z4tileILi16EEvv" in names.shared_kernels
    assert "plain" not in names.shared_kernels


@pytest.mark.parametrize("release", [22, 23])
@pytest.mark.parametrize("rdc", [(), ("-fgpu-rdc",)])
def test_only_what_the_device_half_gets_wrong_is_found(code_object, release, rdc):
    names, right = host_names(release, "-O2", *rdc), code_object(release, *rdc)
    assert (missing_names(names, right), list(other_sizes(names, right))) == ([], [])
    wrong = code_object(release, "-DBROKEN", *rdc)
    missing = {"_Z4tileILi16EEvv", "forgotten", "forgotten_managed", "in_data"}
    assert without_suffixes(missing_names(names, wrong)) == missing
    (message,) = other_sizes(names, wrong)
    assert message.startswith("argument 7 of the kernel takes has 256 bytes in host code and 128 ")


@pytest.mark.parametrize("release", [22, 23])
def test_clang_states_the_sizes_where_the_ir_lacks_a_type(release):
    kernels = host_names(release, "-DCOPIED").kernels
    assert (kernels["copies"], kernels["takes"]) == ([12, 1], SIZES)


def test_a_source_with_no_device_code_registers_nothing(tmp_path):
    (tmp_path / "a.hip").write_text('const char *text = "text";')
    assert host_names(22, source=tmp_path / "a.hip") == HostNames({}, [], [], [], [])
