"""After the docs' recipe for the smallest file, both runtimes still find every kernel."""

from pathlib import Path

from amdgpu_targets import best_match
from tests.loading.examples import BLIT, code_objects
from tests.loading.gpus import assert_agrees, on_known_gpus
from tests.loading.simulated import load_on

SMALLEST = code_objects("smallest", "tests/loading", BLIT)


def test_the_script_is_that_of_the_docs():
    script = Path("tests/loading/hide.map").read_text().strip()
    assert script in Path("docs/device-code.md").read_text()


@on_known_gpus
def test_every_kernel_is_found(gpu, release):
    results = load_on(gpu, release, list(SMALLEST.values()))
    for target_id, outcomes in zip(SMALLEST, results, strict=True):
        assert_agrees(outcomes, best_match(gpu, [target_id]))
