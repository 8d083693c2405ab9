"""The snippets of docs/loading.md load the embedded examples, in the real runtimes."""

import functools
import re
from pathlib import Path

import pytest

from amdgpu_targets import best_match
from tests.loading.examples import LIBRARIES, loose
from tests.loading.gpus import on_known_gpus
from tests.loading.simulated import build_program, run_on

SNIPPETS = re.findall(r"```c\n(.*?)```", Path("docs/loading.md").read_text(), re.DOTALL)
EMBEDDED = Path("tests/loading/libembedded.so").resolve()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    @functools.cache
    def build(api, release):
        folder = tmp_path_factory.mktemp(api)
        (snippet,) = (text for text in SNIPPETS if ("hsa_" in text) == (api == "HSA"))
        (folder / "snippet.inc").write_text(snippet)
        # A handle that a failed call leaves unset is then zero.
        options = [f"-DWITH_{api}", "-ftrivial-auto-var-init=zero", "-I.", f"-I{folder}", EMBEDDED]
        return build_program("tests/loading/snippet.c", release, folder, *options)

    return build


@on_known_gpus
@pytest.mark.parametrize("api", ["HIP", "HSA"])
def test_the_snippet_finds_every_kernel(program, api, gpu, release):
    arguments = [",".join([name, *kernels]) for name, (_, kernels) in LIBRARIES.items()]
    done = run_on(gpu, release, [program(api, release), *arguments])
    assert done.returncode == 0, done.stderr
    chosen = {name: best_match(gpu, loose(name)) for name in LIBRARIES}
    assert [line.split() for line in done.stdout.splitlines()] == [
        [chosen[name], *kernels] if chosen[name] else [] for name, (_, kernels) in LIBRARIES.items()
    ]
