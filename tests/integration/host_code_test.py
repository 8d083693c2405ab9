"""One source, built as C++ and as HIP under the same flags, prints the same and ends the same."""

import re
import subprocess
from typing import NamedTuple

import pytest

from tests.integration.host_code.module import LOADS, call, copy_sources, toolchain_flags


class Case(NamedTuple):
    """`shows` is what both programs print only because of the flags."""

    shows: str
    action: str = "nothing"
    fails: bool = False
    flags: dict | None = None
    attrs: dict | None = None


def copt(words, linkopt=""):
    return {"copt": words.split(), "linkopt": linkopt.split()}


def both(option, *more):
    return {"copts": [option, *more], "linkopts": [option]}


HEAP, OVERFLOW, RACE = "heap-buffer-overflow", "signed integer overflow", "data race"
UBSAN = "-fsanitize=undefined"
GCCS_OWN = "-O2 -Werror -fno-tree-vrp -fipa-pta -fno-gnu-unique -Wlogical-op -flto=2"

CASES = {
    "default": Case("enum=4 struct=16 char=-128"),
    "defines": Case(
        "LEVEL=2\nTRACE=unset",
        flags=copt("-UTRACE -ULEVEL -DLEVEL=2"),
        attrs={"local_defines": ["LEVEL=1", "TRACE"]},
    ),
    "opt": Case("NDEBUG=1\n__OPTIMIZE__=1", flags={"compilation_mode": "opt"}),
    "fortify": Case("buffer overflow detected", "smash", True, {"compilation_mode": "opt"}),
    "protector": Case("stack smashing detected", "smash", True, copt("-fstack-protector-all")),
    "cxx14": Case("__cplusplus=201402L", flags={"cxxopt": ["-std=c++14"]}),
    "lean": Case(
        "__EXCEPTIONS=unset\n__GXX_RTTI=unset", flags={"cxxopt": ["-fno-exceptions", "-fno-rtti"]}
    ),
    "wrapv": Case("grows=0", "wrap", flags=copt("-O2 -fwrapv")),
    "contract": Case("residue=0\n", "fuse", flags=copt("-O2 -mfma -ffp-contract=off")),
    "fast_math": Case("__FAST_MATH__=1", flags=copt("-O2 -ffast-math")),
    "types": Case(
        "enum=1 struct=12 char=0", flags=copt("-fshort-enums -fpack-struct=4 -funsigned-char")
    ),
    "model": Case(
        "__code_model_medium__=1\n__cplusplus=201703L\n_REENTRANT=1",
        flags=copt("-mcmodel=medium -pthread"),
    ),
    "gccs_own": Case("__OPTIMIZE__=1", flags=copt(GCCS_OWN, "-flto=2")),
    "openmp": Case("workers=3", "threads", flags=copt("-fopenmp", "-fopenmp")),
    "openmp_attrs": Case("workers=3", "threads", attrs=both("-fopenmp")),
    "asan": Case(HEAP, "heap", True, copt("-fsanitize=address", "-fsanitize=address")),
    "asan_feature": Case(HEAP, "heap", True, attrs={"features": ["asan"]}),
    "ubsan": Case(OVERFLOW, "overflow", False, copt(UBSAN, UBSAN)),
    "ubsan_fatal": Case(
        OVERFLOW, "overflow", True, copt(f"{UBSAN} -fno-sanitize-recover=all", UBSAN)
    ),
    "ubsan_feature": Case(OVERFLOW, "overflow", True, attrs={"features": ["ubsan"]}),
    "bounds": Case(
        "index 4 out of bounds",
        "index",
        True,
        attrs=both("-fsanitize=bounds", "-O2", "-fno-sanitize-recover=all"),
    ),
    "tsan": Case(RACE, "race", True, copt("-fsanitize=thread", "-fsanitize=thread")),
    "tsan_feature": Case(RACE, "race", True, attrs={"features": ["tsan"]}),
    "profile": Case("wrote a profile", flags=copt("-fprofile-generate", "-fprofile-generate")),
}
# Both programs must fail to build.
WERROR = Case("", flags=copt("-DWARN -Werror"))

# The others only pass options on, which is the same for either compiler. With this clang, a C++
# program cannot find libomp as it starts, so host_runtimes_test.py has its OpenMP.
WITH_CLANG = ["default", "asan_feature", "ubsan_feature", "tsan", "profile"]


def build_file(case):
    lines = [LOADS, 'load("//host:flags.bzl", "with_flags")']
    for kind in ("cc", "hip"):
        program = f"{kind}_program" if case.flags else kind
        srcs = ["//host:probe.cc", "//host:kernel.h"]
        lines.append(call(f"{kind}_binary", name=program, srcs=srcs, **(case.attrs or {})))
        if case.flags:
            lines.append(call("with_flags", name=kind, program=program, **case.flags))
    return "\n".join(lines)


def outcome(program, action, folder):
    """Sanitizers' reports go to stderr, and hold addresses."""
    if not program.exists():
        return None
    folder.mkdir(parents=True)
    env = {"GCOV_PREFIX": str(folder)}
    done = subprocess.run([program, action], cwd=folder, env=env, capture_output=True, text=True)
    if any(file.is_file() and file.stat().st_size for file in folder.rglob("*")):
        done.stdout += "wrote a profile"
    return done


@pytest.fixture(scope="module")
def built(server, llvm, tmp_path_factory):
    """Builds all cases at once, for each compiler when it is first asked for."""
    results = {}

    def build(compiler):
        ws, scratch = server.reset(), tmp_path_factory.mktemp(compiler)
        copy_sources(ws)
        cases = CASES | {"werror": WERROR}
        cases = cases if compiler == "gcc" else {name: cases[name] for name in WITH_CLANG}
        for name, case in cases.items():
            ws.write(f"{compiler}/{name}/BUILD.bazel", build_file(case))
        names = [f"{name}/{kind}" for name in cases for kind in ("cc", "hip")]
        targets = [f"//{compiler}/{name.replace('/', ':')}" for name in names]
        flags = toolchain_flags(compiler, ws, llvm)
        log = ws.bazel("build", "--keep_going", *flags, *targets, status=None)
        programs = ws.path / "bazel-bin" / compiler
        actions = {name: cases[name.partition("/")[0]].action for name in names}
        return log, {
            name: outcome(programs / name, actions[name], scratch / name) for name in names
        }

    def get(compiler):
        if compiler not in results:
            results[compiler] = build(compiler)
        return results[compiler]

    return get


@pytest.mark.parametrize(
    ("compiler", "name"), [("gcc", name) for name in CASES] + [("clang", n) for n in WITH_CLANG]
)
def test_hip_does_what_cc_does(built, compiler, name):
    log, outcomes = built(compiler)
    cc, hip = outcomes[f"{name}/cc"], outcomes[f"{name}/hip"]
    assert None not in (cc, hip), log
    assert (hip.returncode, hip.stdout) == (cc.returncode, cc.stdout), hip.stderr
    assert bool(cc.returncode) == CASES[name].fails, cc.stderr
    for done in (cc, hip):
        assert CASES[name].shows in done.stdout + done.stderr


def test_werror_fails_both(built):
    log, outcomes = built("gcc")
    assert (outcomes["werror/cc"], outcomes["werror/hip"]) == (None, None)
    failed = set(re.findall(r"error: unused variable .*\[(-Werror.*)\]", log))
    assert failed == {"-Werror=unused-variable", "-Werror,-Wunused-variable"}
