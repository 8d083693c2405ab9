"""The names that clang's host code registers, against the code objects of the same source."""

import functools
import os
import subprocess

import pytest

from amdgpu_targets import TargetError
from amdgpu_targets._formats.elf import Elf
from amdgpu_targets._formats.region import Region
from amdgpu_targets._formats.registered import missing_names, registered_names
from tests.support import run, tool

SOURCE = "tests/formats/registered.hip"
HIP = ["--no-default-config", "-xhip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx942", "-cuid=a"]
KERNELS = {"plain", "_ZL7größev", "_Z5applyIZ6launchvEUlvE_EvT_", "_Z4tileILi16EEvv"}
MANAGED = {"managed", "forgotten_managed"}
VARIABLES = MANAGED | {"variable", "constants", "_ZL16private_variable", "image", "forgotten"}


def compiled(release, *options, source=SOURCE):
    command = [tool(f"clang-{release}"), *HIP, *options, "-c", source, "-o", "-"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def host_names(release, *options, **source):
    data = compiled(release, "--offload-host-only", "-fdata-sections", *options, **source)
    return registered_names(Elf(Region.of(data)))


def by_kind(names):
    return [{n.name.split(".")[0] for n in names if n.is_kernel == k} for k in (True, False)]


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
        return Elf(Region.of((folder / "a.hsaco").read_bytes()))

    return link


@pytest.mark.parametrize("release", [22, 23])
@pytest.mark.parametrize(
    "options",
    [
        "-O0 -g",
        "-O0 -fno-pic",
        "-O1 -fPIC -ffunction-sections -fno-unique-section-names",
        "-O3 -fPIC -fno-plt -g",
        "-Oz -fno-pic",
        "-O2 -fPIC -mcmodel=large",
        "-O2 -fPIC -fsanitize=address,undefined",
        "-O0 -fsanitize=address -fno-sanitize-address-globals-dead-stripping",
        "-O1 -fsanitize=thread",
        "-O1 -fsanitize=memory -fsanitize-memory-track-origins",
        "-O1 -fsanitize=fuzzer-no-link -fstack-protector-all -finstrument-functions",
        "-O0 -fprofile-instr-generate -fcoverage-mapping",
        "-O2 -fprofile-arcs",
        "-O2 -flto -ffat-lto-objects",
        "-O2 -fPIC -fgpu-rdc --no-offload-new-driver",
        "-O0 -fPIC -fgpu-rdc --offload-new-driver",
        "-O2 -fgpu-rdc --offload-new-driver -fsanitize=address",
    ],
)
def test_options_do_not_change_the_names(release, options):
    assert by_kind(host_names(release, *options.split())) == [KERNELS, VARIABLES]


@pytest.mark.parametrize("release", [22, 23])
@pytest.mark.parametrize("rdc", [(), ("-fgpu-rdc",)])
def test_only_what_the_device_half_leaves_out_is_missing(code_object, release, rdc):
    names = host_names(release, "-O2", *rdc)
    assert missing_names(names, code_object(release, *rdc)) == []
    missing = missing_names(names, code_object(release, "-DBROKEN", *rdc))
    assert by_kind(missing) == [{"_Z4tileILi16EEvv"}, {"forgotten", "forgotten_managed"}]


def test_variables_that_share_a_section_are_left_out():
    assert by_kind(host_names(22, "-O2", "-fno-data-sections")) == [KERNELS, MANAGED]


def test_an_object_with_more_sections_than_a_symbol_can_number(tmp_path):
    fill = r'asm(".rept 66000\n.section .filler\\+, \"a\"\n.endr\n.text");'
    (tmp_path / "a.hip").write_text(f'{fill}\n#include "{os.path.abspath(SOURCE)}"\n')
    names = host_names(22, "-ffunction-sections", source=tmp_path / "a.hip")
    assert by_kind(names) == [KERNELS, VARIABLES]


def test_a_source_with_no_device_code_registers_nothing(tmp_path):
    (tmp_path / "a.hip").write_text('const char *f() { return "text"; }')
    assert host_names(22, source=tmp_path / "a.hip") == []


def test_another_host_is_refused():
    with pytest.raises(TargetError, match="only from an x86-64 object"):
        host_names(22, "--target=aarch64-linux-gnu")
