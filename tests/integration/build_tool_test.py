"""The Python that users' builds run: when it is needed, and what it may depend on."""

import ast
import json
import re
import sys

from tests.integration.workspace import LOAD, ROOT, families
from tests.support import run, tool

PACKAGE = ROOT / "tools/amdgpu_targets"
SOURCES = [*PACKAGE.glob("_build/**/*.py"), *PACKAGE.glob("_formats/*.py"), PACKAGE / "_errors.py"]
GPU = families("gfx1100")
# Runs a program, and prints where a module of Python's and one of ours came from.
SHOW_FILES = """
import sys
__file__ = sys.argv.pop(1)
try:
    exec(open(__file__).read())
finally:
    print(*(sys.modules[name].__file__ for name in ("json.decoder", "amdgpu_targets._build")))
"""


def test_it_imports_only_the_standard_library():
    imported = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module)
    assert "json" in imported
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == set()


def test_every_module_loads_on_python_3_9():
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in SOURCES]
    run(
        tool("python-3.9"),
        "-E",
        "-S",
        "-B",
        "-c",
        "import " + ",".join(modules),
        cwd=PACKAGE.parent,
    )


def test_the_packed_tool_compiles_nothing_when_it_starts(ws):
    main = ws.build_tool(GPU)
    ws.write("request", '{"commands": [], "label": ""}')

    ours, other = (
        run(
            python,
            "-I",
            "-S",
            "-B",
            "-c",
            SHOW_FILES,
            main,
            "compiling.listing",
            "request",
            cwd=ws.path,
        ).split()
        for python in (sys.executable, tool("python-3.9"))
    )
    assert all("build_tool.zip" in file and file.endswith(".pyc") for file in ours), ours
    assert [("build_tool.zip" in file, file[-3:]) for file in other] == [
        (False, ".py"),
        (True, ".py"),
    ]


def test_only_the_checks_need_python(ws):
    plans = "//:plan + //:kernels.manifest + //prebuilt:prebuilt.manifest"
    assert "rules_python" not in ws.bazel("cquery", f"deps({plans})", GPU)
    rules = "deps(//:bundle + //:kernels.gfx90a + //host:kernels_embed + //prebuilt)"
    assert "rules_python" in ws.bazel("cquery", rules, GPU)
    assert "rules_python" not in ws.bazel("cquery", rules, GPU, "--@amdgpu_targets//:checks=off")


def test_a_check_names_no_absolute_path_and_inherits_no_variable(ws):
    query = ["mnemonic(AmdgpuCheck, //:kernels + //prebuilt)", "--output=jsonproto"]
    out = ws.bazel("aquery", *query, "--include_param_files", "--action_env=PYTHONPATH=/x", GPU)
    actions = json.loads(out[out.index("{\n") : out.rindex("}") + 1])["actions"]
    assert len(actions) == 4  # one for each library, and one for the folds of each source
    for action in actions:
        assert "environmentVariables" not in action
        assert action["arguments"][1:3] == ["-I", "-S"]
        assert not re.search(r'"/\w', json.dumps(action))


def test_the_checks_run_on_a_users_python_3_9(ws):
    ws.module('bazel_dep(name = "rules_python")', 'register_toolchains("//old:toolchain")')
    ws.write(
        "old/BUILD.bazel",
        f"""{LOAD}
load("@rules_python//python:defs.bzl", "py_runtime", "py_runtime_pair")
py_runtime(name = "runtime", interpreter_path = "{tool("python-3.9")}", python_version = "PY3")
py_runtime_pair(name = "pair", py3_runtime = ":runtime")
toolchain(
    name = "toolchain", toolchain = ":pair", toolchain_type = "@rules_python//python:toolchain_type"
)
amdgpu_device_library(name = "k", srcs = ["k.c"])
""",
    )
    ws.write(
        "old/k.c", "#ifdef __gfx1100__\n__attribute__((amdgpu_kernel)) void k(void) {}\n#endif"
    )
    out = ws.error("//old:k", GPU, "--@amdgpu_targets//:checks=strict", "--verbose_failures")
    assert "python3.9 -I" in out
    assert "error: //old:k (gfx11-generic): " in out
