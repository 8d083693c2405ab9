"""Steps of the build tool, on inputs that would be slow to make in a build."""

import subprocess

import pytest

from amdgpu_targets import TargetError
from amdgpu_targets._build.compiling.diagnostics import merged
from amdgpu_targets._build.compiling.known_options import against_twins, against_two_stages
from amdgpu_targets._build.compiling.relocatable import with_static_names
from amdgpu_targets._build.linking import stub
from amdgpu_targets._build.requests import HostObject, Listing, Stub, decode
from amdgpu_targets._formats.registered import HostNames
from tests.support import run, tool


@pytest.fixture
def request_for(tmp_path):
    def make(size):
        host, bundle = tmp_path / "host.o", tmp_path / "bundle"
        main = "extern char __hip_fatbin_1; char* p = &__hip_fatbin_1; int main() { return *p; }"
        run("gcc", "-xc", "-c", "-", "-o", host, input=main)
        with open(bundle, "wb") as file:
            file.truncate(size)
        assembler, output = [tool("clang-22"), "--no-default-config"], str(tmp_path / "stub.o")
        HostNames({}, [], [], []).write(names := str(tmp_path / "names"))
        hosts = [HostObject("k", str(host), names)]
        return Stub("//k", assembler, str(bundle), hosts, [], [], None, [], {}, [], output)

    return make


def test_a_bundle_over_2_gib_is_refused(request_for):
    with pytest.raises(TargetError, match="2,147,483,648 bytes; set `compress`"):
        stub.run(request_for(2**31))


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_the_linker_names_the_cause_when_many_bundles_pass_2_gib(request_for, tmp_path, linker):
    request = request_for(1)
    stub.run(request)
    link = ["gcc", f"-fuse-ld={linker}", "-Wl,--gc-sections", "-o", tmp_path / "program"]
    link += [request.host_objects[0].file, request.output]
    run(*link)
    # This moves the data as far away as those bundles would.
    done = subprocess.run([*link, "-Wl,-Tbss=0x90000000"], capture_output=True, text=True)
    assert "over 2 GiB of device code: set `compress`" in done.stderr


@pytest.mark.parametrize("value", [{"label": ""}, {"label": "", "commands": [], "other": 1}])
def test_a_request_must_have_exactly_its_keys(value):
    with pytest.raises((TypeError, KeyError)):
        decode(Listing, value)


def test_many_remarks_are_kept_in_their_order():
    """This many took seconds while the cost grew with their square."""
    log = b"".join(b"k.hip:%d:1: remark: inlined\n" % line for line in range(100_000))
    assert merged([log, log]) == log


def test_many_static_variables_get_their_suffixes_and_no_string_does():
    def module(suffix, declares):
        lines = [b""]
        for n in range(20_000):
            lines += [b"@v%d.static.ab = global i32 0" % n]
            lines += [b"@v%d = external global i32" % n] * declares
            lines += [b'  call void @f(ptr %s, metadata !"@v%d")' % (suffix % n, n)]
        return b"\n".join(lines)

    assert with_static_names(module(b"@v%d", True)) == module(b'@"v%d.static.ab"', False)


def test_the_debug_option_of_amds_clang_leaves_twins_one_stage_to_share():
    """Only AMD's clang has it, and that cannot be run here."""
    unknown = against_two_stages(["clang", "-cc1", "-gheterogeneous-dwarf=diexpression"], [])
    assert (unknown, against_twins(unknown)) == (["-gheterogeneous-dwarf=diexpression"], [])
