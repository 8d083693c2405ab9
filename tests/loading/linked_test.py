"""The load test of a program or a shared library. Plain clang builds them, and checks nothing."""

import functools
import json
import subprocess
from pathlib import Path

import pytest

from amdgpu_targets._formats.registered import HostNames
from amdgpu_targets._simulator.load_test import main
from tests.loading.releases import RELEASES, rocm
from tests.loading.simulated import facts, tools
from tests.support import run, tool

SOURCE = Path("tests/loading/registers.hip").absolute()
ALL = "3 kernels and 2 variables"
KERNELS = {name: [] for name in ("everywhere", "first", "_Z5tiledILi32EEvv")}
HOST = HostNames(KERNELS, ["counter", "shared_counter"], [], [])


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    @functools.cache
    def compile_with(*options):
        output = tmp_path_factory.mktemp("object") / "registers.o"
        hip = ["-xhip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx1100,gfx1101", "-fPIC"]
        host = ["-fhip-new-launch-api", "-fdata-sections"]
        run(tool("clang-22"), *hip, *host, *options, "-c", SOURCE, "-o", output)
        return output

    return compile_with


@pytest.fixture
def link(release, tmp_path):
    def link_as(name, *inputs, c="", rpath=True):
        (tmp_path / "more.c").write_text(c)
        lib = rocm(release) / "lib"
        options = ["-shared", "-fPIC"] * name.endswith(".so") + [f"-Wl,-rpath,{lib}"] * rpath
        libraries = [f"-L{lib}", "-Wl,--no-as-needed", *inputs, "-Wl,--as-needed", "-lamdhip64"]
        run("gcc", "more.c", *libraries, *options, "-o", name, cwd=tmp_path)
        return tmp_path / name

    return link_as


@pytest.fixture
def report(release, tmp_path, capfd):
    def load(path, *gpus, uncovered=None, optional=(), **linked):
        cases = [
            {"facts": facts(gpu)._asdict(), "modules": [], "uncovered": uncovered}
            for gpu in gpus or ["gfx1100"]
        ]
        usual = {"undefined_symbols": ["Py*"], "has_rocm_rpath": True, "has_own_runtime": False}
        request = {"library": "//:app", "tools": tools(release)._asdict(), "gpus": cases}
        HOST.write(tmp_path / "host.json")
        request["hosts"] = {str(tmp_path / "host.json"): optional}
        request["linked"] = {"path": path, **usual, **linked}
        (tmp_path / "request.json").write_text(json.dumps(request, default=str))
        status = main([str(tmp_path / "request.json")])
        return status, " ".join("".join(capfd.readouterr()).split())

    return load


@pytest.mark.parametrize("options", [(), ("--offload-compress",)])
def test_each_name_is_found_and_main_does_not_run(compiled, link, report, options):
    status, text = report(link("app", compiled(*options)))
    assert status == 0, text
    assert f"gfx1100 loaded {ALL} of app, in HIP" in text
    assert "main ran" not in text


@pytest.mark.parametrize(
    ("lost", "names"), [(1, "first, _Z5tiledILi32EEvv"), (2, "counter"), (3, "shared_counter")]
)
def test_a_name_that_one_gpu_lacks_fails_there(compiled, link, report, lost, names):
    status, text = report(link("app", compiled(f"-DLOST={lost}")), "gfx1100", "gfx1101")
    assert status == 1
    assert f"gfx1100 loaded {ALL}" in text
    assert f"gfx1101 FAILED app registers what HIP misses: {names} (" in text


def test_only_an_optional_kernel_may_be_missing(compiled, link, report):
    program = link("app", compiled("-DLOST=1"))
    assert "HIP misses: first (" in report(program, "gfx1101", optional=["tile*"])[1]
    assert report(program, "gfx1101", optional=["tile*", "first"])[0] == 0
    assert report(program, "gfx1030", optional=["*"], uncovered="Add it.")[0] == 1


def test_the_file_decides_and_the_plan_only_explains(compiled, link, report):
    status, text = report(link("app", compiled()), "gfx1100", "gfx1030", uncovered="Add it.")
    assert status == 1
    assert "gfx1100 loaded" in text
    assert "gfx1030 FAILED Add it. gfx1030 FAILED app " in text


def test_a_gpu_that_the_runtime_does_not_know_is_no_pass(compiled, link, report):
    status, text = report(link("app", compiled()), "gfx600")
    assert (status, "gfx600 NOT TESTED" in text) == (1, True)


def test_the_programs_own_shared_libraries_count(compiled, link, report):
    library = link("libkernels.so", compiled("-DLOST=2"))
    status, text = report(link("app", library, c="int main() {}"), "gfx1100", "gfx1101")
    assert status == 1
    assert f"gfx1100 loaded {ALL} of app" in text
    assert "gfx1101 FAILED app registers what HIP misses: counter" in text


@pytest.mark.parametrize("name", ["app", "plugin.so"])
def test_a_missing_library_is_named(compiled, link, report, name):
    library = link("libgone.so")
    file = link(name, compiled(), library)
    library.unlink()
    status, text = report(file)
    assert status == 1
    assert f"FAILED: {name} cannot start, because the loader does not find {library}" in text


def test_rocm_is_given_only_to_a_file_that_is_meant_to_have_no_run_path(compiled, link, report):
    program = link("app", compiled(), rpath=False)
    assert "does not find libamdhip64.so" in report(program)[1]
    assert report(program, has_rocm_rpath=False)[0] == 0


def test_a_shared_library_may_leave_only_the_named_symbols_to_its_program(compiled, link, report):
    uses = "extern int PyData; int PyCall(), host_log(); int f() { return PyData + PyCall() + %s; }"
    status, text = report(link("extension.so", compiled(), "-Wl,-z,now", c=uses % "0"))
    assert (status, f"loaded {ALL} of extension.so" in text) == (0, True), text
    plugin = link("plugin.so", compiled(), c=uses % "host_log()")
    assert (
        "FAILED: plugin.so cannot be opened, because nothing defines host_log." in report(plugin)[1]
    )
    assert report(plugin, undefined_symbols=["Py*", "host_*"])[0] == 0


def test_a_constructor_may_print_and_start_programs_but_not_fail(compiled, link, report):
    constructor = """#include <stdlib.h>
        __attribute__((constructor)) void c() {
          if (system("echo started; echo why >&2; %s")) exit(9);
        }"""
    assert report(link("app", compiled(), c=constructor % "true"))[0] == 0
    status, text = report(link("app", compiled(), c=constructor % "false"))
    assert (status, "FAILED app does not start (exit status 9 why)" in text) == (1, True), text


def test_a_program_with_address_sanitizer_loads(compiled, link, report):
    """The sanitizer's dlopen does not search HIP's run path, so comgr is linked."""
    status, text = report(link("app", compiled(), "-fsanitize=address", "-lamd_comgr"))
    assert status == 0, text


def test_a_hip_that_finds_no_gpu_only_in_the_program_fails(compiled, link, report):
    hide = '__attribute__((constructor(101))) void c() { putenv("ROCR_VISIBLE_DEVICES=-1"); }'
    status, text = report(link("app", compiled("-DNO_MANAGED"), c=f"#include <stdlib.h>\n{hide}"))
    assert (status, "gfx1100 FAILED app does not start (its HIP finds no" in text) == (1, True), (
        text
    )


@pytest.mark.parametrize("body", ["return 0;", "return hipDeviceReset();"])
def test_a_program_whose_kernels_were_not_linked_fails(link, report, body):
    status, text = report(link("app", c=f"int hipDeviceReset(); int main() {{ {body} }}"))
    assert (status, "app registers no kernel and no variable" in text) == (1, True)


def test_a_script_is_refused(report):
    assert report(SOURCE) == (1, "FAILED: registers.hip is no program or shared library")


def test_the_probe_does_not_start_without_the_simulator(link, release):
    env = {"LD_PRELOAD": tools(release).program_probe}
    done = subprocess.run([link("app", c="int main() {}")], env=env, capture_output=True, text=True)
    assert (done.returncode, "not preloaded" in done.stderr) == (2, True)
