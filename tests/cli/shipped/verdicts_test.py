"""`check` says yes only where the runtime would load the code."""

import json
import struct

import pytest

from tests.cli.shipped.make import bundle, code_object, compress, folder, host_file, with_undefined
from tests.support import DATA

SPIRV = b"\x03\x02\x23\x07" + bytes(16)
ROCMINFO = DATA / "machines/rocminfo"
FORMS = {
    "loose": lambda code: code,
    "bundle": lambda code: bundle({"gfx1100": code}),
    "compressed": lambda code: compress(bundle({"gfx1100": code}), 3, 1),
    "host file": lambda code: host_file(bundle({"gfx1100": code})),
}


def machine(tmp_path, name, old, new):
    text = (ROCMINFO / name).read_text()
    assert old in text
    (tmp_path / "rocminfo").write_text(text.replace(old, new))
    return tmp_path / "rocminfo"


@pytest.mark.parametrize("form", FORMS)
def test_stripped_code(on, form):
    assert on("check", FORMS[form](code_object("gfx1100")), "--gpus", "gfx1100").status == 0
    done = on("check", FORMS[form](code_object("gfx1100", "-Wl,--strip-all")), "--gpus", "gfx1100")
    assert (done.status, len(done.lines)) == (1, 1)
    assert "the gfx1100 code has no .symtab" in done.out


@pytest.mark.parametrize("form", FORMS)
def test_no_kernels_is_fine_only_in_a_host_file(on, form):
    done = on("check", FORMS[form](code_object("gfx1100", source="int x;")), "--gpus", "gfx1100")
    assert done.status == (0 if form == "host file" else 1)
    assert ("has no kernels" in done.out) == (form != "host file")


@pytest.mark.parametrize("form", FORMS)
def test_a_kernel_that_lost_its_descriptor(on, form):
    source = (
        "__attribute__((amdgpu_kernel)) void one() {} __attribute__((amdgpu_kernel)) void two() {}"
    )
    code = code_object("gfx1100", source=source).replace(b"two.kd\0", b"two.xx\0")
    done = on("check", FORMS[form](code), "--gpus", "gfx1100")
    assert "lost the symbols of 1 of its 2 kernels" in done.out


@pytest.mark.parametrize("form", FORMS)
def test_code_that_uses_what_it_does_not_define(on, form):
    code = with_undefined("int helper(int)", "helper(*p)")
    done = on("check", FORMS[form](code), "--gpus", "gfx1100")
    assert (done.status, "uses 'helper', which it does not define" in done.out) == (1, True)


@pytest.mark.parametrize("kind", ["openmp-amdgcn", "hipv4-amdgpu11.00"])
@pytest.mark.parametrize("pack", [bytes, host_file])
def test_a_label_that_hip_does_not_look_for(on, kind, pack):
    entries = {f"{kind}-amd-amdhsa--gfx1100": code_object("gfx1100")}
    done = on("check", pack(bundle(entries)), "--gpus", "gfx1100", "--rocm", "6.4")
    assert (done.status, f"has the label '{kind}-" in done.out) == (1, True)
    assert "which HIP does not look for" in on("inspect", pack(bundle(entries))).err
    entries["gfx11-generic"] = code_object("gfx11-generic")
    done = on("check", pack(bundle(entries)), "--gpus", "gfx1100")
    assert done.lines == ["gfx1100  yes  gfx11-generic"]


@pytest.mark.parametrize("form", FORMS)
def test_code_that_only_rocr_loads(on, form):
    code = code_object("gfx1100").replace(b"AMDGPU\0", b"OTHER.\0")
    done = on("check", FORMS[form](code), "--gpus", "gfx1100")
    assert (done.status, "has no metadata" in done.out) == (form != "loose", True)


def test_a_broken_best_match_is_not_passed_over(on):
    generic = {"gfx11-generic": code_object("gfx11-generic")}
    for broken in (code_object("gfx1100", "-Wl,--strip-all"), code_object("gfx1030"), b""):
        done = on("check", bundle({"gfx1100": broken, **generic}), "--gpus", "gfx1100,gfx1101")
        assert [line.split()[1] for line in done.lines] == ["no", "yes"]


def test_version_6_on_a_runtime_that_is_too_old(on):
    done = on("check", code_object("gfx1030"), "--machine", ROCMINFO / "rocm61.txt")
    assert done.status == 1
    assert "runtime, 1.13, is too old for code object version 6" in done.lines[0]
    assert "--@amdgpu_targets//:rocm=" in done.lines[1]
    version_5 = code_object("gfx1030", "-mcode-object-version=5")
    assert on("check", version_5, "--machine", ROCMINFO / "rocm61.txt").status == 0


def test_a_runtime_that_lists_a_generic_is_new_whatever_it_states(on, tmp_path):
    saved = machine(tmp_path, "dgpu_plus_igpu.txt", "1.15", "1.1")
    assert "gfx1100  yes" in on("check", code_object("gfx1100"), "--machine", saved).out


def test_a_version_from_the_future(on):
    code = code_object("gfx1100")
    done = on("check", code[:8] + b"\x09" + code[9:], "--gpus", "gfx1100")
    assert done.lines == ["gfx1100  no  no known ROCm loads code object version 11"]


def test_a_generic_that_the_machine_does_not_list(on, tmp_path):
    saved = machine(tmp_path, "dgpu_plus_igpu.txt", "gfx11-generic", "gfx12-generic")
    done = on("check", code_object("gfx11-generic"), "--machine", saved)
    assert "no  only gfx11-generic fits, and this ROCm lists only gfx12-generic" in done.lines[0]
    assert "policy=exact" in done.lines[-1]


@pytest.mark.parametrize(
    ("target", "version", "rocm", "cause"),
    [
        ("gfx1100", 5, "6.1", None),
        ("gfx1100", 6, "6.2", "ROCm 6.2 is too old for code object version 6"),
        ("gfx1100", 6, "6.3", None),
        ("gfx11-generic", 6, "rocm-6.3.3", "only gfx11-generic fits, which needs ROCm 6.4"),
        ("gfx11-generic", 6, "6.4", None),
    ],
)
def test_the_oldest_rocm(on, target, version, rocm, cause):
    code = code_object(target, f"-mcode-object-version={version}")
    done = on("check", code, "--gpus", "gfx1100", "--rocm", rocm)
    assert done.status == bool(cause)
    assert not cause or (cause in done.lines[0] and "//:rocm=6." in done.lines[1])


def test_a_rocm_that_is_no_version(on):
    assert on("check", code_object("gfx1100"), "--gpus", "gfx1100", "--rocm", "new").status == 2


@pytest.mark.parametrize(
    ("generic", "gpu", "release", "status_since_7"),
    [("gfx9-generic", "gfx906", "7.2", 1), ("gfx11-generic", "gfx1152", "6.4", 0)],
)
def test_a_generic_that_hip_misses(on, generic, gpu, release, status_since_7):
    code = code_object(generic)
    done = on("check", bundle({generic: code}), "--gpus", gpu)
    assert done.status == 0
    assert f"HIP {release} will not find {generic} for {gpu}" in done.out
    assert on("check", bundle({generic: code}), "--gpus", gpu, "--rocm", "6.4").status == 1
    assert (
        on("check", bundle({generic: code}), "--gpus", gpu, "--rocm", "7").status == status_since_7
    )
    loose = on("check", code, "--gpus", gpu, "--rocm", "6.4")
    assert loose.out.startswith(f"{gpu}  yes  {generic}")
    assert "HIP" not in loose.out


@pytest.mark.parametrize(
    ("generic", "folds", "does_not"),
    [("gfx9-generic", "gfx900", "gfx906"), ("gfx9-4-generic", "gfx942", "gfx950")],
)
def test_a_gpu_that_does_not_fold_gets_a_note_on_its_generic(on, generic, folds, does_not):
    done = on("check", code_object(generic), "--gpus", f"{folds},{does_not}")
    assert (done.status, done.lines[0]) == (0, f"{folds}  yes  {generic}")
    assert done.lines[1].startswith(f"{does_not}  yes  {generic} (it may compute wrong results: ")
    assert done.lines[1].endswith(f"build for {does_not} too)")
    both = bundle({name: code_object(name) for name in (does_not, generic)})
    assert on("check", both, "--gpus", does_not).lines == [f"{does_not}  yes  {does_not}"]


def test_hip_finds_a_generic_under_a_whole_name(on):
    code = code_object("gfx9-generic")
    whole = {f"gfx906:sramecc{a}:xnack{b}": code for a in "+-" for b in "+-"}
    done = on("check", bundle(whole), "--gpus", "gfx906", "--rocm", "6.4")
    assert done.out.startswith("gfx906  yes  gfx9-generic")
    assert "HIP" not in done.out
    assert "HIP 6.4 will not" in on("check", bundle({"gfx906": code}), "--gpus", "gfx906").out


def test_spirv(on):
    data = bundle({"amdgcnspirv": SPIRV, "gfx1030": code_object("gfx1030")})
    done = on("check", data, "--gpus", "gfx1030,gfx1201")
    assert (done.status, done.lines[0]) == (0, "gfx1030  yes  gfx1030")
    assert "yes  amdgcnspirv (SPIR-V, compiled at load time by a HIP that has" in done.lines[1]
    assert done.lines[1].endswith("; Debian's HIP cannot load it)")
    assert on("check", data, "--gpus", "gfx1201", "--rocm", "6.3").status == 1
    assert (
        on("check", bundle({"amdgcnspirv": SPIRV}), "--machine", ROCMINFO / "rocm61.txt").status
        == 1
    )


@pytest.mark.parametrize("payload", [b"", b"text", SPIRV[:8], b"BC\xc0\xde" + bytes(20)])
def test_a_spirv_label_on_something_else(on, payload):
    assert on("check", bundle({"amdgcnspirv": payload}), "--gpus", "gfx1201").status == 1


def test_bundles_that_lack_the_gpu_are_counted_and_named(on):
    some = bundle({"gfx1100": code_object("gfx1100")})
    both = bundle({gpu: code_object(gpu) for gpu in ("gfx1100", "gfx90a")})
    data = host_file(both + some + both + some + bundle({}))
    assert on("check", data, "--gpus", "gfx1100").status == 0
    done = on("check", data, "--gpus", "gfx90a")
    assert done.status == 1
    assert "2 of 5 bundles, whose kernels alone fail (bundles 2, 4)" in done.out
    (verdict,) = json.loads(on("check", data, "--gpus", "gfx90a", "--json").out)["gpus"]
    assert verdict["failures"][0]["bundles"] == [1, 3]


@pytest.mark.parametrize("mark", [1, 2, 3])
def test_a_setting_that_cannot_be_chosen_is_no_part_of_the_id(on, mark):
    code = bytearray(code_object("gfx1250"))
    (flags,) = struct.unpack_from("<I", code, 48)
    struct.pack_into("<I", code, 48, flags & ~0x300 | mark << 8)
    data = bundle({"gfx1250": bytes(code)})
    assert on("inspect", data) == (0, "gfx1250\n", "")
    assert on("check", data, "--gpus", "gfx1250").status == 0


@pytest.mark.parametrize(
    ("bits", "target_id"), [(0x100, "gfx906:sramecc-:xnack+"), (0x200, "gfx906:sramecc+:xnack-")]
)
def test_version_3_has_one_bit_for_each_setting(on, bits, target_id):
    code = bytearray(code_object("gfx906"))
    code[8] = 1
    struct.pack_into("<I", code, 48, code[48] | bits)
    assert on("inspect", bundle({"gfx906": bytes(code)})) == (0, f"{target_id}\n", "")


def test_gpus_may_be_a_family(cli, tmp_path):
    folder(tmp_path, {"a": code_object("gfx1200")})
    done = cli("check", tmp_path / "a", "--gpus", "gfx120X-all")
    assert [line.split()[:2] for line in done.lines[:2]] == [["gfx1200", "yes"], ["gfx1201", "no"]]
