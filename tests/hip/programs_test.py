"""Runs HIP programs in the real HIP, on a simulated driver. Nothing executes on a GPU."""

import re
import sys
from pathlib import Path

import pytest

from amdgpu_targets._formats.code_object import CodeObject
from amdgpu_targets._formats.region import Region
from tests.loading.releases import RELEASES
from tests.loading.simulated import run_on
from tests.support import run

HERE = Path("tests/hip").absolute()
pytestmark = pytest.mark.parametrize("release", RELEASES)


def lines(program, gpu, release):
    done = run_on(gpu, release, [HERE / program])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("program", "gpu", "variant", "bounds"),
    [
        ("variants", "gfx900:xnack+", 906, 256),
        ("variants", "gfx906:sramecc+:xnack-", 906, 256),
        ("variants", "gfx906:sramecc-:xnack-", 906, 256),
        ("variants", "gfx1100", 1100, 512),
        ("variants", "gfx1101", 1100, 512),
        ("variants", "gfx1102", 1, 256),
        ("variants", "gfx1151", 1150, 512),
        ("variants", "gfx1153", 1150, 512),
        ("generic", "gfx1101", 1, 256),
        ("inheriting", "gfx1101", 1100, 512),
        ("compressed", "gfx900:xnack-", 906, 256),
        ("compressed", "gfx906:sramecc+:xnack-", 906, 256),
    ],
)
def test_each_gpu_gets_its_own_variant(program, gpu, variant, bounds, release):
    assert lines(program, gpu, release) == [f"variant {variant}, bounds {bounds}"]


@pytest.mark.parametrize("gpu", ["gfx902:xnack-", "gfx1150", "gfx1201"])
def test_a_gpu_that_nobody_selected_loads_nothing(gpu, release):
    done = run_on(gpu, release, ["/usr/bin/env", "AMD_LOG_LEVEL=3", HERE / "variants"])
    assert done.returncode != 0
    assert "variant" not in done.stdout
    assert re.search("No compatible code objects? found|Missing CO for", done.stderr), done.stderr


@pytest.mark.parametrize("program", ["names", "names_rdc"])
def test_every_registered_name_resolves_to_its_own_definition(program, release):
    def own(n):
        kernels = {"static": n, "anonymous": n + 64, "template": n, "common_template": 64}
        variables = {"static_device": 1, "static_constant": 2, "anonymous_device": 4}
        return [
            *(f"{name}_kernel {bounds}" for name, bounds in kernels.items()),
            *(f"{name} {n + offset}" for name, offset in variables.items()),
            f"static_managed {n + 3}",
        ]

    shared = ["device 1", "constant 2", "managed 3"]
    assert lines(program, "gfx1100", release) == [*own(128), *own(256), *shared]


def test_a_dep_has_only_the_gpus_of_its_program(release):
    assert (HERE / "inheriting").read_bytes().count(b"amdhsa.kernels") == 1


def test_rdc_links_libraries_into_one_program(release):
    expected = ["main_kernel 320", "low_kernel 192", "counter 7", "same 1"]
    assert lines("rdc_main", "gfx1100", release) == expected


@pytest.mark.parametrize("program", ["in_cc_binary", "linked_dynamically", "in_cc_shared_library"])
@pytest.mark.parametrize("gpu", [1100, 1101])
def test_in_cc_targets(program, gpu, release):
    assert lines(program, f"gfx{gpu}", release) == [f"by_gpu {gpu}", "by_wave 32", "host 42"]


def test_in_a_python_extension(release):
    script = f"import sys; sys.path.append({str(HERE)!r}); import extension"
    done = run_on("gfx1101", release, [sys.executable, "-c", script])
    assert done.stdout.splitlines() == ["by_gpu 1101", "by_wave 32", "host 42"], done.stderr


@pytest.mark.parametrize("gpu", ["gfx1200", "gfx1201"])
def test_a_rocprim_kernel_has_the_bounds_that_the_host_launches(gpu, release):
    launched = int(re.search(r"block_size (\d+)", "".join(lines("transform", gpu, release)))[1])
    (path,) = HERE.rglob(f"transform.hip.{gpu}.hsaco")
    (kernel,) = CodeObject(Region.of(path.read_bytes())).kernels.values()
    assert kernel[".max_flat_workgroup_size"] == launched
    assert gpu != "gfx1201" or launched == 1024


def test_the_example(release):
    program = Path("examples/hip/hip").absolute()
    assert lines(program, "gfx942:sramecc+:xnack-", release)[0].startswith("Running on gfx942")
    hidden = {"HIP_VISIBLE_DEVICES": "-1"}
    assert run(program, env=hidden).startswith("No GPU to run on: no ROCm-capable device")
