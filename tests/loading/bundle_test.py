"""HIP finds a code object in a bundle on exactly the GPUs that our matcher finds one for."""

from pathlib import Path

from amdgpu_targets import best_match
from amdgpu_targets._simulator.probe import Module
from tests.loading.examples import LIBRARIES, loose
from tests.loading.gpus import assert_agrees, on_known_gpus
from tests.loading.simulated import load_on

BUNDLES = [(Path("examples/blit/blit_bundle.hipfb"), "blit")] + [
    (Path(f"tests/loading/{library}_{form}.hipfb"), library)
    for library in LIBRARIES
    for form in ("plain", "compressed")
]


@on_known_gpus
def test_hip_agrees_with_the_matcher(gpu, release):
    results = load_on(gpu, release, [Module(path, LIBRARIES[name][1]) for path, name in BUNDLES])
    for (_, library), outcomes in zip(BUNDLES, results, strict=True):
        assert_agrees(outcomes, best_match(gpu, loose(library)))
