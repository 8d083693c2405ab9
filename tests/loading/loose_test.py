"""ROCr and HIP load each code object on exactly the GPUs that our matcher gives it to."""

from amdgpu_targets import best_match
from tests.loading.examples import LIBRARIES, loose
from tests.loading.gpus import assert_agrees, on_known_gpus
from tests.loading.simulated import load_on


@on_known_gpus
def test_the_runtimes_agree_with_the_matcher(gpu, release):
    files = [item for library in LIBRARIES for item in loose(library).items()]
    results = load_on(gpu, release, [module for _, module in files])
    for (target_id, _), outcomes in zip(files, results, strict=True):
        assert set(outcomes) == {"ROCr", "HIP"}
        assert_agrees(outcomes, best_match(gpu, [target_id]))
