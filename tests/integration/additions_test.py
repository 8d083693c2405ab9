"""`gpu` and `family` tags in modules that are not the root."""

from tests.integration.workspace import EXTENSION, LOAD, families

FOLDS = 'amdgpu.gpu(name = "gfx9902", like = "gfx1201", generic = "gfx12-generic")'
STANDS_ALONE = 'amdgpu.gpu(name = "gfx9902", like = "gfx1201")'


def dependency(ws, name, *tags):
    """Writes a module, and returns the lines with which the root depends on it."""
    head = [f'module(name = "{name}")', 'bazel_dep(name = "amdgpu_targets")', EXTENSION]
    ws.write(f"{name}/MODULE.bazel", "\n".join([*head, *tags]))
    return (
        f'bazel_dep(name = "{name}")\nlocal_path_override(module_name = "{name}", path = "{name}")'
    )


def plan_of(ws, selection, *flags):
    folder = ws.outputs("@amdgpu_targets//:families", families(selection), *flags)
    return ws.json(folder / "families.json")


def test_a_dependency_builds_for_the_gpu_and_family_that_it_declares(ws):
    ws.module(
        dependency(ws, "kernels", FOLDS, 'amdgpu.family(name = "lab", members = ["gfx9902"])')
    )
    ws.write("kernels/k.c", "__attribute__((amdgpu_kernel)) void k(void) {}\n")
    library = 'amdgpu_device_library(name = "k", srcs = ["k.c"], families = ["lab"])'
    ws.write("kernels/BUILD.bazel", f"{LOAD}\n{library}")
    assert [file.name for file in ws.outputs("@kernels//:k").iterdir()] == ["k.gfx12-generic.hsaco"]


def test_the_root_settles_a_conflict(ws):
    dependencies = [dependency(ws, "one", FOLDS), dependency(ws, "two", STANDS_ALONE)]
    ws.module(*dependencies)
    error = ws.error("@amdgpu_targets//:families")
    assert "in module two, " in error
    assert "module one declares it with another `generic`; the root module can settle" in error

    ws.module(*dependencies, FOLDS.replace("gfx1201", "gfx1100").replace("gfx12-", "gfx11-"))
    assert plan_of(ws, "gfx9902")["code_objects"] == ["gfx11-generic"]


def test_a_generic_without_members_is_not_left_out_in_silence(ws, tmp_path):
    ws.module('amdgpu.gpu(name = "gfx99-generic", like = "gfx12-generic")')
    error = ws.error("@amdgpu_targets//:families", families("gfx90a,gfx99-generic"))
    assert "nothing can be built for gfx99-generic. gfx99-generic: is unknown to" in error

    # With no compiler to ask, all of the table counts as known.
    plan = plan_of(ws, "gfx90a,gfx99-generic", f"--repo_env=AMDGPU_LLVM_PATH={tmp_path}")
    assert (plan["code_objects"], plan["gpus"]) == (["gfx90a", "gfx99-generic"], ["gfx90a"])
