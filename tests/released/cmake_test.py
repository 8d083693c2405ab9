"""The CMake function, from a copy of its two files."""

import shutil

import pytest

from tests.support import run, tool


@pytest.mark.parametrize(
    ("arguments", "expanded"),
    [
        ("TARGETS gfx1100 gfx942:xnack+", "gfx942:xnack+;gfx1100"),
        ("TARGETS gfx1100 gfx942:xnack+ POLICY generic", "gfx9-4-generic:xnack+;gfx11-generic"),
        ("TARGETS gfx101X-dgpu POLICY generic", "gfx10-1-generic"),
        ('POLICY exact TARGETS "gfx1100;gfx90a"', "gfx90a;gfx1100"),
        ("TARGETS gfx120X-all POLICY generic EXACT gfx1201", "gfx12-generic;gfx1201"),
        ("TARGETS gfx1100 POLICY generic ROCM 6.2 CODE_OBJECT_VERSION version", "gfx1100 5"),
        ("TARGETS none", ""),
    ],
)
def test_amdgpu_expand_targets(tmp_path, arguments, expanded):
    for name in ("AmdgpuTargets.cmake", "target_map.cmake"):
        shutil.copy(f"amdgpu/cmake/{name}", tmp_path)
    (tmp_path / "script").write_text(
        f'include("{tmp_path}/AmdgpuTargets.cmake")\n'
        f"amdgpu_expand_targets(result {arguments})\n"
        'message(STATUS "${result} ${version}")\n'
    )
    assert run(tool("cmake"), "-P", tmp_path / "script")[2:].strip() == expanded
