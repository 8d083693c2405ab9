"""What runs outside Bazel: the host compiler on an embed, the C matcher and the command."""

import json
import random
import subprocess
import sys

from tests.benchmarks.timing import report, timed
from tests.integration.workspace import ROOT

MEGABYTES = 5
FILES = 10


def spent_on(*command, **options):
    with timed() as spent:
        subprocess.run(command, check=True, **options)
    return spent


def embed(ws, _rounds):
    """One round, because the C array takes a minute."""
    data = random.Random(0).randbytes(MEGABYTES << 20)
    (ws.path / "data").write_bytes(data)
    rows = "\n".join(f'amdgpu_embed {index}, "gfx942", "data"' for index in range(FILES))
    template = (ROOT / "amdgpu/private/templates/embed.S.tpl").read_text()
    ws.write("embed.S", template.replace("@SYMBOL@", "table").replace("@DATA@", rows))
    numbers = ",".join(map(str, data))
    ws.write(
        "array.c", "".join(f"const unsigned char a{i}[] = {{{numbers}}};\n" for i in range(FILES))
    )
    pair = [spent_on("cc", "-c", name, cwd=ws.path).cpu for name in ("embed.S", "array.c")]
    report(f"CPU, {FILES} x {MEGABYTES} MB: .incbin against a C array", [pair])


def matcher(ws, _rounds):
    sources = [ROOT / "tests/benchmarks/matcher.c", ROOT / "amdgpu/runtime/match.c"]
    spent_on("cc", "-O2", f"-I{ROOT}", *sources, "-o", ws.path / "matcher")
    spent_on(ws.path / "matcher")


def start_up(ws, rounds):
    programs = ws.path / "venv/bin"
    spent_on(sys.executable, "-m", "venv", programs.parent)
    spent_on(programs / "pip", "install", ROOT, capture_output=True)
    commands = [(programs / "amdgpu-targets", "expand", "all"), (programs / "python", "-c", "pass")]
    pairs = [[spent_on(*c, capture_output=True).wall for c in commands] for _ in range(rounds * 10)]
    report("`expand all` against a bare interpreter", pairs)
    bazelw = [
        spent_on(ROOT / "bazelw", "--version", capture_output=True).wall for _ in range(rounds)
    ]
    print(f"bazelw --version, with Bazel's own start: {sorted(bazelw)[rounds // 2]:.3f} s")


def build_tool(ws, rounds):
    """The start of a check that has nothing to do."""
    main = ws.build_tool()
    empty = "branches code_objects folds host_units host_names optional_kernels declared"
    request = {name: [] for name in f"{empty} label is_strict".split()}
    request["output"] = "out"
    ws.write("request", json.dumps(request))
    python = [sys.executable, "-I", "-S", "-B"]
    commands = [(*python, main, "checks.check", "request"), (*python, "-c", "pass")]
    pairs = [[spent_on(*c, cwd=ws.path).cpu for c in commands] for _ in range(rounds * 10)]
    report("CPU of the build tool against a bare interpreter", pairs)
