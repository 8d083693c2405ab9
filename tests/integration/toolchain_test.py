"""Finding a compiler, in each layout and by each means."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.integration.amd_layouts import tarball
from tests.integration.workspace import LOAD, Workspace, families, installed
from tests.support import assert_built, code_objects, run, tool

KERNELS = ["number_lanes"]
LANGUAGES = "@amdgpu_targets//examples/languages"


@pytest.fixture(scope="module")
def llvm19():
    return Path(tool("clang-19")).parents[1]


def using(prefix):
    return f"--repo_env=AMDGPU_LLVM_PATH={prefix}"


def link_tools(prefix, folder, version):
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in ((f"clang-{version}",) * 2, (f"ld.lld-{version}", "ld.lld")):
        (folder / name).symlink_to(prefix / "bin" / target)


def linker_of(folder):
    (built,) = code_objects(folder, "kernels").values()
    return int(built.sections[".comment"].partition(b"LLD ")[2][:2])


def compiler_of(folder):
    (built,) = code_objects(folder, "kernels").values()
    return int(built.sections[".comment"].partition(b"clang version ")[2][:2])


def repository(ws):
    """The folder of the first toolchain, as the last command left it."""
    (folder,) = (ws.folder / "out/external").glob("*amdgpu_llvm_100/")
    return folder


def test_clang_19(ws, llvm19):
    built = ws.outputs("//:kernels", using(llvm19), families("gfx94X-all,gfx1153"))
    assert_built(built, "kernels", ["gfx942", "gfx11-generic"], KERNELS)
    ws.bazel("build", "//:plan", using(llvm19), families("gfx1030,gfx1100,gfx1153"))
    flags = (ws.path / "bazel-bin/plan.txt").read_text().replace("--offload-arch=", "")
    assert flags.startswith("gfx1030 gfx11-generic gfx1100 ")
    assert "gfx950: needs LLVM 22" in ws.error("//:kernels", using(llvm19), families("gfx950"))
    out = ws.error(LANGUAGES, using(llvm19))
    assert out.count("softplus.hip needs the HIP headers") == 1
    assert "rocm-device-libs" in out


def test_without_a_compiler_only_device_code_fails(ws, tmp_path):
    ws.bazel("build", "//:plan", using(tmp_path), families("gfx1170"))
    assert (ws.path / "bazel-bin/plan.txt").read_text().startswith("--offload-arch=gfx1170 ")
    out = ws.error("//:kernels", using(tmp_path))
    assert all(
        text in out for text in (f"no clang in {tmp_path}/bin", "apt install", "amdgpu.archive(")
    )


def test_a_clang_without_its_linker_still_shapes_the_plan(ws):
    flags = (using(Path(tool("clang-23")).parents[1]), families("gfx1170"))
    ws.bazel("build", "//:plan", *flags)
    assert ws.json("plan.json")["code_objects"] == ["gfx11-7-generic"]
    assert "no ld.lld of version 23" in ws.error("//:kernels", *flags)


def test_installing_a_compiler_takes_effect_at_once(ws, tmp_path, llvm, llvm19):
    path = f"--repo_env=PATH={tmp_path}/bin"
    search = ("//:kernels.gfx90a", using(""), path, f"--repo_env=ROCM_PATH={tmp_path}/rocm")
    named = ("//:kernels.gfx90a", using(tmp_path))
    ws.error(*named)
    link_tools(llvm19, tmp_path / "bin", 19)
    assert linker_of(ws.outputs(*named)) == 19
    link_tools(llvm, tmp_path / "bin", 22)
    assert linker_of(ws.outputs(*named)) == linker_of(ws.outputs(*search)) == 22
    link_tools(llvm19, tmp_path / "rocm/llvm/bin", 19)
    assert linker_of(ws.outputs(*search)) == 19


def test_ccache_first_on_path_gives_the_real_clang(ws, tmp_path, llvm):
    (tmp_path / "ccache").mkdir()
    (tmp_path / "ccache/clang-22").symlink_to(tool("ccache"))
    path = f"--repo_env=PATH={tmp_path}/ccache:{llvm}/bin:/usr/bin:/bin"
    assert linker_of(ws.outputs("//:kernels.gfx90a", using(""), path)) == 22
    assert (repository(ws) / "bin/clang-22").resolve() == llvm / "bin/clang-22"


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_rocm_path_on_llvm_18_is_passed_over(ws, tmp_path, llvm):
    # ROCm 6.3's clang says 18, and has generics.
    real = f'exec "{llvm}/bin/clang-22" "$@"'
    version = '[ "$1" != --version ] || exec echo AMD clang version 18.0.0git'
    write_script(tmp_path / "llvm/bin/clang", f"{version}\n{real}")
    (tmp_path / "llvm/bin/ld.lld").symlink_to(llvm / "bin/ld.lld")
    search = (using(""), f"--repo_env=ROCM_PATH={tmp_path}", f"--repo_env=PATH={llvm}/bin:/usr/bin")
    assert compiler_of(ws.outputs("//:kernels.gfx90a", *search)) == 22
    assert "is LLVM 18, which is too old" in ws.error("//:kernels.gfx90a", using(tmp_path))


@pytest.mark.parametrize("means", ["edit", "link", "variable", "file"])
def test_a_wrapper_that_is_pointed_elsewhere_rebuilds(ws, tmp_path, llvm, llvm19, means):
    wrapper = tmp_path / "bin/clang"
    programs = {
        "link": '"$(dirname "$0")/../current/clang"',
        "variable": '"${REAL_CLANG}"',
        "file": f'"$(cat {tmp_path}/choice)"',
    }
    for version, clang in ((19, llvm19 / "bin/clang-19"), (22, llvm / "bin/clang-22")):
        flags = [f"--repo_env=REAL_CLANG={clang}"] if means == "variable" else []
        if means == "edit" or not wrapper.exists():
            write_script(wrapper, f'exec {programs.get(means, clang)} "$@"')
        if means == "link":
            (tmp_path / str(version)).mkdir()
            (tmp_path / f"{version}/clang").symlink_to(clang)
            (tmp_path / "current").unlink(missing_ok=True)
            (tmp_path / "current").symlink_to(str(version))
        (tmp_path / "choice").write_text(str(clang))
        assert compiler_of(ws.outputs("//:kernels.gfx90a", using(tmp_path), *flags)) == version


@pytest.mark.parametrize(
    "bitcode",
    [
        "lib/llvm/amdgcn",  # TheRock
        "lib/llvm/lib/clang/20/lib/amdgcn",  # ROCm 7
        "lib64/amdgcn",
        "lib/llvm-21/lib/clang/21/amdgcn",  # Debian
    ],
)
def test_device_libraries_under_rocm_path(ws, tmp_path, llvm, bitcode):
    (tmp_path / bitcode / "bitcode").mkdir(parents=True)
    for file in (llvm / "lib/amdgcn/bitcode").iterdir():
        (tmp_path / bitcode / "bitcode" / file.name).symlink_to(file)
    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{tmp_path}")')
    ws.bazel("build", "//:plan")
    assert (repository(ws) / "bitcode").resolve() == tmp_path / bitcode / "bitcode"


def evaluate(ws, expression):
    """The value of an expression in `t`, the toolchain."""
    rule = f"""
TYPE = "@amdgpu_targets//amdgpu:toolchain_type"
def _impl(ctx):
    t = ctx.toolchains[TYPE].amdgpu
    ctx.actions.write(ctx.outputs.out, json.encode({expression}))
value = rule(_impl, attrs = {{"out": attr.output()}}, toolchains = [TYPE])
"""
    ws.write("hip/value.bzl", rule)
    ws.write("hip/BUILD.bazel", 'load(":value.bzl", "value")\nvalue(name = "v", out = "out")')
    ws.bazel("build", "//hip:v")
    return ws.json("hip/out")


def hip_version(ws):
    return evaluate(ws, "t.hip_version")


HOST_FILES = """[
    [file and file.path for file in [t.host_runtimes.builtins, t.host_runtimes.profile, t.hipify]],
    [file.basename for file in t.host_runtimes.openmp],
    [file.basename for file in t.compiler_files.to_list() if file.extension == "txt"],
]"""


@pytest.mark.parametrize("kind", ["local", "archive"])
@pytest.mark.parametrize(
    ("home", "runtime", "openmp", "hipify"),
    [
        (".", "linux/libclang_rt.{}-x86_64.a", "lib/libomp.so", "bin"),
        ("lib/llvm", "linux/libclang_rt.{}-x86_64.a", "lib/libomp.so", "libexec/hipify"),
        ("lib/llvm", "x86_64-unknown-linux-gnu/libclang_rt.{}.a", "lib/libomp.so.5", "bin"),
    ],
)
def test_host_runtimes_and_hipify(ws, tmp_path, llvm, kind, home, runtime, openmp, hipify):
    top = tmp_path / "rocm"
    resources = top / home / "lib/clang/22"
    files = [resources / "lib" / runtime.format(name) for name in ("builtins", "profile")]
    files.append(top / hipify / "hipify-perl")
    for file in (*files, top / home / openmp, resources / "share/asan_ignorelist.txt"):
        write_script(file, f"# {file}")
    if openmp.endswith(".5"):
        (top / home / "lib/libomp.so").symlink_to("libomp.so.5")
    if kind == "archive":
        for name in ("clang", "ld.lld"):
            write_script(top / home / "bin" / name, "exit 1")
        ws.module(f"amdgpu.archive({tarball(top, tmp_path / 'rocm.tar')}, llvm_version = 22)")
    else:
        (top / home / "bin").mkdir(exist_ok=True)
        shutil.copy(llvm / "bin/clang-22", top / home / "bin")
        for path in (*llvm.glob("lib/lib[!o]*.so*"), llvm / "bin/ld.lld"):
            (top / home / path.relative_to(llvm)).symlink_to(path)
        ws.module(f'amdgpu.local(path = "{top}")')
    found, libomp, lists = evaluate(ws, HOST_FILES)
    for path, file in zip(found, files, strict=True):
        assert (ws.folder / "out" / path).read_text() == file.read_text()
    assert (libomp, lists) == ([Path(openmp).name], ["asan_ignorelist.txt"])


def test_bazelws_llvm_has_the_host_runtimes(ws, llvm, tmp_path):
    found, libomp, lists = evaluate(ws, HOST_FILES)
    assert all(found)
    assert libomp == ["libomp.so"]
    assert "asan_ignorelist.txt" in lists
    source = "#include <omp.h>\nint main(void) { return omp_get_max_threads() != 3; }"
    link = ("-fuse-ld=lld", f"-L{llvm}/lib", f"-Wl,-rpath,{llvm}/lib", "-o", tmp_path / "program")
    run(llvm / "bin/clang-22", "-fopenmp", "--sysroot=/", "-xc", "-", *link, input=source)
    run(tmp_path / "program", env={"OMP_NUM_THREADS": "3"})
    assert "hipMalloc" in run("perl", llvm / "bin/hipify-perl", "/dev/stdin", input="cudaMalloc(")


def test_the_hip_version_follows_the_headers(ws, tmp_path, llvm):
    (tmp_path / "include/hip").mkdir(parents=True)
    (tmp_path / "include/hip/hip_runtime.h").touch()
    ws.module(f'amdgpu.local(path = "{llvm}", rocm_path = "{tmp_path}")')
    for version in ("7.2.26015", "7.14.1"):
        numbers = zip(("MAJOR", "MINOR", "PATCH"), version.split("."), strict=True)
        lines = [f"#define HIP_VERSION_{part}  {number}\n" for part, number in numbers]
        (tmp_path / "include/hip/hip_version.h").write_text("".join(lines))
        assert hip_version(ws) == version


def test_a_toolchain_from_labels_declares_its_hip_version(ws):
    ws.module('register_toolchains("//llvm:t")')
    write_script(ws.path / "llvm/tool", "exit 1")
    build = """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
amdgpu_toolchain(name = "t", clang = "tool", lld = "tool", llvm_version = 22, hip_version = "{}")
"""
    for declared, version in (("", "6.4.0"), ("7.2", "7.2")):
        ws.write("llvm/BUILD.bazel", build.format(declared))
        assert hip_version(ws) == version
    ws.write("llvm/BUILD.bazel", build.format("rocm-7"))
    assert 'hip_version is "rocm-7"; write' in ws.error("//hip:v")


def test_a_wrapper_gets_only_the_variables_that_it_reads(ws, tmp_path, llvm):
    write_script(tmp_path / "inner", 'exec "${REAL_CLANG}" "$@"')
    write_script(tmp_path / "bin/clang", f'# for each USER\nexec {tmp_path}/inner "$@"')
    flags = (using(tmp_path), f"--repo_env=REAL_CLANG={llvm}/bin/clang-22", "--repo_env=USER=a")
    assert compiler_of(ws.outputs("//:kernels.gfx90a", *flags)) == 22
    assert "USER" not in (repository(ws) / "bin/clang").read_text()


def test_a_clang_without_hip_takes_the_installed_rocm(ws, tmp_path, llvm):
    rocm = tmp_path / "rocm"
    # Its own LLVM is newer, so its bitcode is of no use.
    for folder in ("include", "lib/llvm/lib/clang/99", "amdgcn/bitcode"):
        (rocm / folder).mkdir(parents=True)
    (rocm / "include/hip").symlink_to(llvm / "include/hip")
    (rocm / "amdgcn/bitcode/oclc_abi_version_600.bc").touch()
    flags = (f"{LANGUAGES}:languages.gfx90a", using(installed("llvm-without-rocm")))
    assert "needs the HIP headers" in ws.error(*flags, "--repo_env=ROCM_PATH=")
    ws.bazel("build", *flags, f"--repo_env=ROCM_PATH={rocm}")


def test_a_useless_rocm_path_is_an_error(ws, tmp_path):
    (tmp_path / "lib/llvm-99/lib/clang/99/amdgcn/bitcode").mkdir(parents=True)
    (tmp_path / "lib/llvm-99/lib/clang/99/amdgcn/bitcode/oclc_abi_version_600.bc").touch()
    for path, cause in (("/nonexistent", "does not exist"), (tmp_path, "has neither")):
        ws.module(f'amdgpu.local(rocm_path = "{path}")')
        assert f"rocm_path is {path}, which {cause}" in ws.error("//:kernels")


@pytest.mark.parametrize(
    ("prefix", "bitcode"),
    [("lib/llvm", "amdgcn"), ("lib/llvm-22", "lib/llvm-21/lib/clang/21/amdgcn")],
    ids=["rocm", "debian"],
)
def test_layouts(ws, tmp_path, llvm, prefix, bitcode):
    home = tmp_path / prefix
    for folder in (home / "bin", home / "lib/clang/22", tmp_path / "bin", tmp_path / "include"):
        folder.mkdir(parents=True)
    shutil.copy(llvm / "bin/clang-22", home / "bin/clang")
    links = {home / "lib" / library.name: library for library in llvm.glob("lib/*.so*")} | {
        home / "bin/ld.lld": llvm / "bin/ld.lld",
        home / "lib/clang/22/include": llvm / "lib/clang/22/include",
        tmp_path / "bin/clang-22": home / "bin/clang",
        tmp_path / "include/hip": llvm / "include/hip",
        tmp_path / bitcode: llvm / "lib/amdgcn",
    }
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    ws.module(f'amdgpu.local(path = "{tmp_path}")')
    built = code_objects(
        ws.outputs(f"{LANGUAGES}:languages.gfx90a", using("/nowhere")), "languages"
    )
    assert {"softplus", "wave"} < built["gfx90a"].kernels


def test_a_toolchain_from_labels_is_built_once(ws, llvm19):
    ws.module('register_toolchains("//llvm:built")')
    ws.write("llvm/tool.sh", f'#!/bin/sh\nexec "{llvm19}/bin/$(basename "$0")" "$@" # not cached\n')
    ws.write(
        "llvm/BUILD.bazel",
        """
load("@amdgpu_targets//amdgpu:toolchain.bzl", "amdgpu_toolchain")
[
    genrule(name = "make_" + tool, srcs = ["tool.sh"], outs = [tool], cmd = "cp $< $@")
    for tool in ["clang-19", "lld"]
]
amdgpu_toolchain(name = "built", clang = ":clang-19", lld = ":lld", llvm_version = 19)
""",
    )
    flag = families("gfx942,gfx1100")
    assert sum(spawn["mnemonic"] == "Genrule" for spawn in ws.spawns("//:kernels", flag)) == 2
    assert_built(ws.outputs("//:kernels", flag), "kernels", ["gfx942", "gfx11-generic"], KERNELS)


@pytest.fixture(scope="module")
def archive(tmp_path_factory, llvm):
    """The tag for an archive of bazelw's LLVM."""
    path = tmp_path_factory.mktemp("archive") / "llvm.tar"
    libraries = {
        Path(word).name for word in run("ldd", llvm / "bin/clang-22").split() if str(llvm) in word
    }
    patterns = [
        *(f"lib/{name}*" for name in libraries),
        *("bin/clang-22", "bin/ld.lld", "bin/clang-offload-bundler-22", "include/hip"),
        *("lib/clang/22/include", "lib/amdgcn", "lib/gcc/*/*/include", "*/sysroot/usr/include"),
    ]
    files = {str(file.relative_to(llvm)) for pattern in patterns for file in llvm.glob(pattern)}
    run("tar", "-cf", path, "--hard-dereference", "-C", llvm, *files)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    yield f'amdgpu.archive(urls = ["{path.as_uri()}"], sha256 = "{digest}")'
    path.unlink()


def actions(ws, *args):
    out = ws.bazel("aquery", "--output=jsonproto", "--ui_event_filters=-info,-warning", *args)
    return json.loads(out[out.index("{") :])["actions"]


def test_an_archive_needs_nothing_of_this_machine(ws, archive):
    query = f"mnemonic('Amdgpu.*', deps({LANGUAGES} + //:bundle))"
    # The others run no tool of LLVM.
    with_llvm = [each for each in actions(ws, query) if "amdgpu_llvm" in str(each["arguments"])]
    assert {"AmdgpuCompile", "AmdgpuLink"} <= {action["mnemonic"] for action in with_llvm}
    assert all(action["executionInfo"][0]["key"] == "no-remote-exec" for action in with_llvm)
    ws.module(archive)
    found = actions(ws, query)
    assert {"AmdgpuCompile", "AmdgpuLink", "AmdgpuBundle"} <= {
        action["mnemonic"] for action in found
    }
    for action in found:
        words = action["arguments"] + [v["value"] for v in action.get("environmentVariables", [])]
        words = [word for word in words if word != os.devnull]
        assert not [
            word for word in words if word.startswith("/") or "=/" in word or "isystem/" in word
        ]
        assert "executionInfo" not in action


def test_the_libraries_that_an_archives_tools_load_are_inputs(ws, tmp_path):
    """TheRock's clang loads ../../rocm_sysdeps/lib. These programs stand in for it."""
    top = tmp_path / "rocm"
    (tmp_path / "library.c").write_text("int unused;")
    (tmp_path / "main.c").write_text("int main(void) { return 1; }")
    (top / "lib/llvm/bin").mkdir(parents=True)
    libraries = {"clang": "rocm_sysdeps/lib/libz_.so", "ld.lld": "elsewhere/libxml_.so"}
    for program, name in libraries.items():
        library = top / "lib" / name
        library.parent.mkdir(parents=True)
        run("gcc", "-shared", f"-Wl,-soname,{library.name}", tmp_path / "library.c", "-o", library)
        link = f"-Wl,--no-as-needed,{library},-rpath,$ORIGIN/../../{Path(name).parent}"
        run("gcc", tmp_path / "main.c", link, "-o", top / "lib/llvm/bin" / program)
    path = Path(shutil.make_archive(tmp_path / "rocm", "tar", top))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    ws.module(f'amdgpu.archive(urls = ["{path.as_uri()}"], sha256 = "{digest}", llvm_version = 22)')
    out = ws.bazel("aquery", "mnemonic(AmdgpuLink, deps(//:kernels.gfx90a))")
    assert all(f"archive/lib/{name}" in out for name in libraries.values())


def test_a_local_compilers_libraries_are_inputs(ws):
    out = ws.bazel("aquery", "mnemonic(AmdgpuLink, deps(//:kernels.gfx90a))")
    assert "identity/libLLVM.so.22" in out


def test_a_toolchain_is_fetched_only_for_device_code(ws):
    ws.module(f'amdgpu.archive(urls = ["file:///no/such/llvm.tar"], sha256 = "{"0" * 64}")')
    ws.bazel("build", "@amdgpu_targets//amdgpu/runtime")
    assert "/no/such/llvm.tar" in ws.error("//:kernels")


@pytest.mark.parametrize("kind", ["local", "archive"])
def test_two_checkouts_give_the_same_bytes_and_share_a_cache(server, tmp_path, archive, kind):
    def build(ws, *flags):
        ws.reset()
        ws.module(archive if kind == "archive" else "")
        shutil.copytree(Path(__file__).parents[2] / "examples/languages", ws.path / "languages")
        sources = 'glob(["*.c", "*.cc", "*.cl", "*.hip", "*.ll"], exclude = ["fp8.c"])'
        library = f'srcs = {sources}, deps = ["{LANGUAGES}:assembly"]'
        ws.write("languages/BUILD.bazel", f'{LOAD}\namdgpu_device_library(name = "all", {library})')
        spawns = ws.spawns("//languages:all.gfx11-generic", "-c", "dbg", *flags)
        return spawns, (ws.path / "bazel-bin/languages/all.gfx11-generic.hsaco").read_bytes()

    cache = f"--disk_cache={tmp_path}/cache"
    server.reset().bazel("clean")
    _, first = build(server, cache)
    assert b".debug_info" in first
    assert os.fsencode(server.folder) not in first
    with Workspace(tmp_path / "somewhere-else") as other:
        spawns, _ = build(other, cache)
        assert len(spawns) > 6
        assert all(spawn["cacheHit"] for spawn in spawns)
        other.bazel("clean")
        spawns, second = build(other)
        assert not any(spawn["cacheHit"] for spawn in spawns)
        assert second == first


def test_a_compile_that_was_cached_under_another_prefix_passes_the_checks(ws, tmp_path, llvm):
    for place, checks in (("first", "off"), ("second", "on")):
        prefix = tmp_path / place
        for folder in ("bin", "lib/clang/22"):
            (prefix / folder).mkdir(parents=True)
        shutil.copy(llvm / "bin/clang-22", prefix / "bin")
        for path in (*llvm.glob("lib/*.so*"), llvm / "bin/ld.lld", llvm / "lib/clang/22/include"):
            (prefix / path.relative_to(llvm)).symlink_to(path)
        flags = (using(prefix), families("gfx90a"), f"--@amdgpu_targets//:checks={checks}")
        ws.bazel("build", "@amdgpu_targets//examples/blit", *flags)
    depfiles = (ws.path / "bazel-out").glob("*/bin/external/*/examples/blit/**/fill.c.d")
    assert any(f"{tmp_path}/first/lib/clang" in depfile.read_text() for depfile in depfiles)


def test_an_archive_knows_its_hip_version(ws, archive, llvm):
    ws.module(archive)
    major, minor, patch = hip_version(ws).split(".")
    header = (llvm / "include/hip/hip_version.h").read_text()
    assert f"MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n" in header
    assert f"PATCH {patch}\n" in header
