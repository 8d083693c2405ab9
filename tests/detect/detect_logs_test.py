"""Made-up lines, in the shapes that programs print."""

import textwrap

import pytest

from amdgpu_targets import TargetError
from amdgpu_targets._detect.sightings import MAX_SIGHTINGS
from amdgpu_targets._detect.tool_output import read_output
from tests.support import DATA

MACHINES = DATA / "machines"
LOGS = {path.name: path.read_text() for path in sorted((MACHINES / "logs").iterdir())}
HIP = ":1:hip_code_object.cpp      :460 : 1000 us: 42: [tid:0x7f00] "
ISA = "amdgcn-amd-amdhsa--"
VGA = "VGA compatible controller"
AMD = "Advanced Micro Devices, Inc. [AMD/ATI]"


def gpus(text):
    return " ".join(gpu.target_id for gpu in read_output(text).gpus)


def messages(text):
    return "\n".join(read_output(text).messages)


TARGETS = {
    "GPU models and configuration :  (gfx1201)\nPYTORCH_ROCM_ARCH=gfx90a;gfx942": "gfx1201",
    "GPU 0: AMD Instinct MI100 (gfx908)\nGPU 1: AMD Instinct MI100 (gfx908)": "gfx908 gfx908",
    ">>> torch.cuda.get_device_properties(0).gcnArchName\n'gfx90a:xnack-'": "gfx90a:xnack-",
    "{'gcnArchName': 'gfx1100', 'arch_list': ['gfx900', 'gfx906']}": "gfx1100",
    "AMD arch: gfx1151\nDevice: cuda:0 AMD Radeon Graphics : native": "gfx1151",
    "(device: 0) with AMDGPU version : gfx1031. Supported are gfx900.": "gfx1031",
    "  Device 0: AMD Radeon(TM) 890M Graphics, gfx1150 (0x1150), VMM: no\n" * 2: "gfx1150",
    "Device 0: , gfx906 (0x906)\nDevice 1: , gfx906 (0x906)": "gfx906 gfx906",
    'msg="inference compute" id=0 library=rocm compute=gfx1100 name=1002:744c\n'
    'msg="amdgpu is supported" gpu=GPU-0123abcd gpu_type=gfx1100': "gfx1100",
    'msg="amdgpu too old gfx803" gpu=0': "gfx803",
    "gpu=0 gpu_type=gfx9012": "gfx90c",
    'msg="dropping" device=ROCm1 gfx_target=gfx1036 supported="[gfx1100 gfx1101]"': "gfx1036",
    "rocblaslt error: Cannot read /lib/TensileLibrary_lazy_gfx1103.dat: No such file": "gfx1103",
    f"{HIP}Devices:\n{HIP}  {ISA}gfx1031 - [Not Found]\n{HIP}Bundled Code Objects:\n"
    f"{HIP}  host-x86_64-unknown-linux - [Unsupported]\n"
    f"{HIP}  hipv4-{ISA}gfx900 - [code object v4 is {ISA}gfx900]": "gfx1031",
    f"Using native code object for device: {ISA}gfx1100 co: {ISA}gfx11-generic": "gfx1100",
    "Gfx Major/Minor/Stepping: 9/0/10\n"
    "No compatible code objects found for: gfx90a:xnack-, value of X: 0": "gfx90a:xnack-",
    ":3:rocdevice.cpp :1793: 10 us: Gfx Major/Minor/Stepping: 11/5/1": "gfx1151",
    f"Missing CO for these ISAs -\n{ISA}gfx1035\nBundle has:\n{ISA}gfx900": "gfx1035",
    "GPU[0]\t\t: GFX Version: \t\tgfx9008\nGPU[1]\t\t: GFX Version: \t\tgfx11001": "gfx908 gfx1101",
    '{"card0": {"GFX Version": "gfx942"}, "card1": {"GFX Version": "gfx942"}}': "gfx942 gfx942",
    "GPU  NODE  DID     GUID   GFX VER  GFX RAS\n0    2     0x74a1  11111  gfx942   ENABLED\n"
    "1    3     0x74a1  22222  gfx942   ENABLED": "gfx942 gfx942",
    "  Device Name      gfx1030\n  Device Name      gfx1030": "gfx1030",
    "Platform #0: AMD\n `-- Device #0: gfx1010:xnack-": "gfx1010:xnack-",
    "Board name:\t\tAMD Radeon Graphics\nName:\t\tgfx1036": "gfx1036",
    "Mar  3 09:14:02 box job[7]: gfx942\n[  12.5] gfx942\n#5 0.31 gfx942": "gfx942 gfx942 gfx942",
    "gfx90abob@host:~$ ": "gfx90a",
    "gfx1100\ngfx1036(venv) [ada@host ~]$ ls": "gfx1100 gfx1036",
    "$ offload-arch | xargs\ngfx1100 gfx1036": "gfx1100 gfx1036",
    "gfx950;gfx950": "gfx950 gfx950",
}
PRODUCTS = {
    f"03:00.0 {VGA} [0300]: {AMD} Device [1002:7551] (rev c0)\n"
    f"03:00.1 Audio device [0403]: {AMD} Navi 21/23 HDMI/DP Audio Controller": "gfx1201",
    f"01:00.0 PCI bridge: {AMD} Navi 10 XL Upstream Port of PCI Express Switch (rev 10)\n"
    f"03:00.0 {VGA}: {AMD} Device 744c (rev c8)\n\tSubsystem: Example Device 731f": "gfx1100",
    f"0000:05:00.0 Processing accelerators: {AMD} Aqua Vanjaram [Instinct MI300X]\n"
    f"0000:15:00.0 Processing accelerators: {AMD} Aqua Vanjaram [Instinct MI300X]": "gfx942 gfx942",
    f"c1:00.0 Display controller: {AMD} Strix [Radeon 880M / 890M] (rev c1)": "gfx1150",
    f'03:00.0 "{VGA}" "{AMD}" "Navi 22 [Radeon RX 6700]" -rc1 "Example" "Device 73ff"': "gfx1031",
    "03:00.0 0300: 1002:73ff (rev c1)\n04:00.0 0300: 10de:73bf (rev a1)": "gfx1032",
    "Device Name  AMD Radeon Graphics (radeonsi, raphael_mendocino, LLVM 19.1.7)": "gfx1036",
    "Device #0: AMD Radeon Graphics (gfx1103_r1, LLVM 15.0.7, DRM 3.54)": "gfx1103",
    "ggml_vulkan: 0 = AMD Radeon RX 6600 (RADV NAVI23) (radv) | uma: 0\n"
    "ggml_vulkan: 1 = AMD Radeon Graphics (RADV GFX1151) (radv) | uma: 1": "gfx1032 gfx1151",
    "ggml_vulkan: 0 = AMD Radeon RX 7800 XT (AMD proprietary driver) | uma: 0": "gfx1101",
    "GPU0:\n\tvendorID   = 0x1002\n\tdeviceID   = 0x15bf\n\tdeviceName = AMD Radeon Graphics\n"
    "GPU1:\n\tvendorID   = 0x10de\n\tdeviceID   = 0x744c": "gfx1103",
    "vendorID = 0x1002\ndeviceID = 0x73ff\ndeviceName = Radeon RX 6600 (RADV NAVI23)": "gfx1032",
    "[    4.1] kfd kfd: amdgpu: added device 1002:744c": "gfx1100",
    "  Device 0: AMD Radeon RX 6700 XT, compute capability 10.3, VMM: no": "gfx1031",
    "GPU models and configuration: AMD Instinct MI250XNoGCNArchNameOnOldPyTorch": "gfx90a",
    "_CudaDeviceProperties(name='AMD Radeon RX 6800M', major=10, minor=3)": "gfx1031",
    ">>> torch.cuda.get_device_name(0)\n'Radeon RX 7900 XTX'": "gfx1100",
    "GPU[0] : Card series: 0x738c\nGPU[0] : Card model: 0x744c": "gfx908",
    "device,Card series,Card model\ncard0,Arcturus GL-XL [AMD Instinct MI100],0x744c": "gfx908",
    "GPU[0] : Device Name: Phoenix3\nGPU[0] : Device ID: 0x1900": "gfx1103",
    "0   1   0x744c,   11111  45.0°C\n1   2   0x164e,   22222  40.0°C": "gfx1100 gfx1036",
    "| 0000:2d:00.0  AMD Radeon RX 9070 XT | 6 %   62 °C |": "gfx1201",
}
LISTS = [
    "gfx90a\ngfx942\ngfx1100",
    "$ cat gpus.txt\ngfx90a",
    "gfx90a\ngfx942\nare the ones that we ship",
    "gfx90a:xnack+\ngfx90a:xnack-",
    "gfx90a\ngfx11-generic",
    "gfx942\ngfx110X-all",
    "offload-arch not found, using\ngfx90a",
    "$ offload-arch || echo gfx942\ngfx942",
    "$ ROCM_TARGET_LST=list rocm_agent_enumerator\ngfx900\ngfx906",
    "Building for:\ngfx900;gfx000;gfx906",
    "device_name: gfx90a",
    '{"deviceName": "gfx90a"}',
    'props.gcnArchName = "gfx90a";',
    'Device(name="gfx90a")',
    "gpu_type=gfx90a\ncompute=gfx942",
    "amd arch: gfx90a",
    "Name: gfx90a\nVersion: 1.0",
    "['gfx1100']",
    "gfx90a;gfx942",
    "gfx90a gfx942",
    '[\n  "gfx90a",\n  "gfx942"\n]',
    "'gfx90a',\n'gfx942',",
    "gfx900\ngfx906\ngfx908\ngfx90a",
    "Supported architectures:\ngfx90a\ngfx942",
    f"$ strings libdemo.so | grep amdhsa\n{ISA}gfx90a",
    "Supported GPUs\n--------------\ngfx90a\ngfx942",
    "Supported GPUs:\nCDNA\ngfx90a\nRDNA 3:\ngfx1100",
    "gpu_list:\n  gfx90a\n  gfx942",
    "The wheel contains kernels for:\ngfx90a",
    "$ cat target.lst\ngfx900\ngfx906",
    "$ echo $HCC_AMDGPU_TARGET\ngfx90a",
    "$ llvm-objdump --offloading a.so | grep -o 'gfx[0-9a-f]*'\ngfx1030\ngfx1100",
    "include:\n  - os: linux\n    name: gfx90a",
    '{"configurePresets": [{\n"name": "gfx90a",\n"generator": "Ninja"}]}',
    'config_setting(\n    name = "gfx90a",\n)',
    "Target Name: gfx90a",
    "Building rocBLAS library for GPU arch: gfx90a",
    "Generating kernels for ISA gfx90a",
    "-- GPU_TARGETS: gfx90a",
    "The supported versions are gfx900, gfx906,\ngfx908",
    "supported types:[gfx1030\ngfx1100\ngfx1101]",
    "-- Building for GPU arch: gfx90a",
    "hipcc --offload-arch=gfx1100 a.hip",
    "include:\n  - name: gfx90a\n  - name: gfx942",
    "GPU_TYPE=gfx90a GFX_TARGET=gfx90a HSA_OVERRIDE_GFX_VERSION: gfx1030",
    "Works on Radeon RX 7900 XTX (gfx1100) and Instinct MI300X (gfx942)",
    'if (props.gcnArchName == "gfx90a")',
    'Cannot read /lib/TensileLibrary.dat: No such file\n"/lib/TensileLibrary_lazy_gfx1030.dat"',
    f"1  hipv4-{ISA}gfx1030  file:///lib/libdemo.so#offset=8192&size=100",
]


@pytest.mark.parametrize(("text", "expected"), (TARGETS | PRODUCTS).items())
def test_a_device_is_found(text, expected):
    assert gpus(text) == expected
    by_name = ["known by its name" in gpu.notes for gpu in read_output(text).gpus]
    assert set(by_name) == {text in PRODUCTS}


@pytest.mark.parametrize("text", LISTS)
def test_a_list_of_targets_is_no_machine(text):
    assert gpus(text) == ""
    assert "list of build targets" in messages(text)
    assert gpus(f"{text}\n{LOGS['rocblas_arch.txt']}") == "gfx1034"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Device 0: AMD Radeon 840M Graphics, VMM: no", "ambiguous between gfx1152 and gfx1153"),
        ("Device 0: AMD Radeon Graphics, compute capability 10.3", "no name that tells its GPU"),
        (f"03:00.0 {VGA}: {AMD} Device 7fff (rev c0)", "'Device 7fff' has no name"),
        (f"03:00.0 {VGA}: {AMD} Device 7fff\nI had a Radeon RX 6800", "'Device 7fff' has no"),
        (f"00:02.0 {VGA}: Intel Corporation Device 744c (rev 04)", "lspci lists no AMD GPU"),
        ("Device Name  AMD Ryzen 7 5800H with Radeon Graphics\nDevice Type: CPU", "no GPU agent"),
    ],
)
def test_doubt_is_said(text, message):
    assert gpus(text) == ""
    assert message in messages(text)


def test_pytorchs_list_of_device_names():
    assert "'AMD Radeon(TM) Graphics' has no name" in messages(LOGS["torch_names.txt"])
    names = "['AMD Instinct MI210', 'AMD Instinct MI210']"
    assert gpus(f">>> [torch.cuda.get_device_name(i) for i in (0, 1)]\n{names}") == "gfx90a gfx90a"
    with pytest.raises(TargetError, match="not the output of"):
        read_output(f"With torch, we tested:\n{names}")


def test_a_name_that_a_filter_cut_short_is_no_gpu():
    with pytest.raises(TargetError, match="not the output of"):
        read_output("$ rocminfo | grep -oE 'gfx[0-9]{3}'\ngfx110")


def test_a_device_that_cannot_be_told_is_not_dropped_in_silence():
    text = f"{LOGS['lspci_two.txt']}13:00.0 {VGA}: {AMD} Device 7fff (rev c0)"
    assert gpus(text) == "gfx1102 gfx1036"
    assert "'Device 7fff'" in messages(text)


def test_reports_that_disagree_are_said():
    text = LOGS["lspci_two.txt"] + "Device 0: AMD Radeon RX 7600, gfx1100 (0x1100)"
    assert gpus(text) == "gfx1100"
    assert "also points to gfx1102, gfx1036" in messages(text)


@pytest.mark.parametrize("setting", ["=10.3.0", ":10.3.0", '_1="10.3.0"'])
def test_an_override_in_the_log_is_said(setting):
    assert "real GPUs" in messages(f"HSA_OVERRIDE_GFX_VERSION{setting} gpu=0 gpu_type=gfx1030")
    assert not messages("HSA_OVERRIDE_GFX_VERSION: HTTPS_PROXY: gpu=0 gpu_type=gfx1030")


@pytest.mark.parametrize("name", [*LOGS, "../rocminfo/dgpu_plus_igpu.txt"])
def test_wrapped_and_stamped_lines_give_the_same(name):
    text = (MACHINES / "logs" / name).read_text()
    lines, expected = text.splitlines(), gpus(text)
    assert gpus(text.replace(" ", "\u00a0")) == expected
    assert gpus("\n".join(f"2026-01-01T00:00:00.123Z {line}" for line in lines)) == expected
    for width in range(50, 130):
        cut = (line[at : at + width] for line in lines for at in range(0, len(line), width))
        assert gpus("\n".join(cut)) == expected, width
        assert gpus("\n".join(textwrap.fill(line, width) for line in lines)) == expected, width


def test_too_many_names_are_refused():
    with pytest.raises(TargetError, match="give only its start"):
        read_output("gfx90a " * (MAX_SIGHTINGS + 1))
