"""A topology, as the runtime sees it under its environment variables."""

import pytest

from amdgpu_targets._detect.kfd import read_topology

ROCR, HIP, CUDA = (f"{name}_VISIBLE_DEVICES" for name in ("ROCR", "HIP", "CUDA"))


def write_node(folder, number, **properties):
    (node := folder / f"nodes/{number}").mkdir(parents=True, exist_ok=True)
    (node / "properties").write_text("".join(f"{k} {v}\n" for k, v in properties.items()))


@pytest.fixture
def topology(tmp_path):
    write_node(tmp_path, 0, cpu_cores_count=8, gfx_target_version=0)
    write_node(tmp_path, 1, gfx_target_version=90010, unique_id=0xAB << 56, drm_render_minor=128)
    write_node(tmp_path, 2, gfx_target_version=110000, unique_id=0xAC << 56, drm_render_minor=129)
    write_node(tmp_path, 3, gfx_target_version=100306, unique_id=0, drm_render_minor=130)
    return tmp_path


def gpus(*arguments):
    return " ".join(gpu.target_id for gpu in read_topology(*arguments).gpus)


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({ROCR: "2, 0"}, "gfx1036 gfx90a"),
        ({ROCR: "0,7,1"}, "gfx90a"),
        ({ROCR: "0,0,1"}, "gfx90a"),
        ({ROCR: "gpu-AC,0"}, "gfx1100 gfx90a"),
        ({ROCR: "GPU-a"}, ""),
        ({ROCR: ""}, ""),
        ({HIP: "0,0,1"}, "gfx90a gfx1100"),
        ({HIP: "0, 1"}, "gfx90a"),
        ({HIP: "-1"}, ""),
        ({HIP: "GPU-ac00000000000000"}, "gfx1100"),
        ({CUDA: "1"}, "gfx1100"),
        ({CUDA: "1", HIP: "2"}, "gfx1036"),
        ({ROCR: "1,2", HIP: "1"}, "gfx1036"),
    ],
)
def test_visible_devices(topology, environment, expected):
    assert gpus(topology, environment) == expected


def test_hidden_gpus_are_named(cli, topology, monkeypatch):
    monkeypatch.setenv(HIP, "1")
    assert cli("detect", topology) == (0, "gfx1100\n", f"{HIP} hides gfx90a, gfx1036\n")
    monkeypatch.setenv(HIP, "")
    assert cli("detect", topology) == (1, "", f"no GPU: {HIP} hides gfx90a, gfx1100, gfx1036\n")


def test_an_override_counts_the_nodes_that_can_be_read(topology):
    environment = {"HSA_OVERRIDE_GFX_VERSION_2": "10.3.0"}
    assert gpus(topology, environment) == "gfx90a gfx1030 gfx1036"
    (topology / "nodes/1/properties").unlink()
    assert gpus(topology, environment) == "gfx1100 gfx1030"


def test_a_gpu_without_its_render_node_is_passed_over(topology):
    (topology / "renderD129").touch()
    assert gpus(topology, {"HSA_OVERRIDE_GFX_VERSION_1": "11.0.1"}, topology) == "gfx1101"


@pytest.mark.parametrize(
    ("revision", "value", "expected"),
    [(0, "0", "gfx1250-strict"), (1, "0", "gfx1250"), (0, "1", "gfx1250")],
)
def test_the_strict_name(tmp_path, revision, value, expected):
    write_node(tmp_path, 0, gfx_target_version=120500, capability=revision << 22 | 0x280)
    assert gpus(tmp_path, {"HSA_DISABLE_GFX12_STRICT": value}) == expected


def test_without_a_topology_it_points_to_rocminfo(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("amdgpu_targets._detect.machine.TOPOLOGY", tmp_path / "none")
    done = cli("detect")
    assert done.status == 1
    assert "WSL, use `rocminfo | amdgpu-targets detect -`" in done.err
