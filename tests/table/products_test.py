import pytest

import amdgpu_targets as amd
from amdgpu_targets._names import products
from amdgpu_targets._names.hints import hints


def refusal(function, text):
    with pytest.raises(amd.TargetError) as caught:
        function(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "gpu"),
    [
        ("Radeon Vega 10 Graphics", "gfx902"),
        ("RX Vega 10", "gfx902"),
        ("Vega 10", "gfx900"),
        ("Picasso/Raven 2 [Radeon Vega Series / Radeon Vega Mobile Series]", "gfx902"),
        ("Radeon RX Vega", "gfx900"),
        ("Radeon RX Vega M GH Graphics", "gfx803"),
        ("RX 6700M", "gfx1031"),
        ("rx7600s", "gfx1102"),
        ("RX 6800 S", "gfx1032"),
        ("Radeon RX 5600M", "gfx1010"),
        ("Radeon Pro 5600M", "gfx1011"),
        ("AMD Radeon RX 6750 GRE 10GB", "gfx1032"),
        ("AMD Radeon RX 6750 GRE 12GB", "gfx1031"),
        ("Ryzen 5 5600G", "gfx90c"),
        ("Ryzen5 5600G", "gfx90c"),
        ("Ryzen55600G", "gfx90c"),
        ("InstinctMI300", "gfx942"),
        ("Ryzen AI Max 385", "gfx1151"),
        ("AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S", "gfx1151"),
        ("Radeon 8065S", "gfx1151"),
        ("Ryzen AI Max+ PRO 495", "gfx1151"),
        ("Ryzen AI 5 PRO 440", "gfx1152"),
        ("AMD Ryzen AI 5 PRO 435 w/ Radeon 840M", "gfx1153"),
        ("AMD Ryzen AI 9 HX PRO 370", "gfx1150"),
        ("AMD Ryzen 5 3500U with Radeon Vega Mobile Gfx", "gfx902"),
        ("AMD Ryzen 9 7900 12-Core Processor", "gfx1036"),
        ("AMD Radeon PRO W7900 Dual Slot", "gfx1100"),
        ("AMD Instinct MI300X VF", "gfx942"),
        ("AMD Radeon(TM) 780M", "gfx1103"),
        ("ASUS ROG Strix Radeon\u2122 RX 6800", "gfx1030"),
        ("Sapphire Pulse 7900 XTX", "gfx1100"),
        ("Navi 23 [Radeon RX 6600/6600 XT/6600M]", "gfx1032"),
        ("Krackan2 [Radeon 820M / 840M Graphics]", "gfx1153"),
        ("Aqua Vanjaram [Instinct MI355X]", "gfx950"),
        ("1002:744c", "gfx1100"),
        ("RX 7900", "gfx1100"),
    ],
)
def test_a_name_gives_its_gpu(name, gpu):
    assert amd.processor(name).name == gpu


@pytest.mark.parametrize(
    ("name", "gpus"),
    [
        ("AMD Radeon 840M Graphics", "gfx1152 and gfx1153"),
        ("RX 6750 GRE", "gfx1031 and gfx1032"),
        ("RX 6750", "gfx1031 and gfx1032"),
        ("Vega 8", "gfx902 and gfx90c"),
        ("Ryzen 5 5600G with 6700 XT", "gfx90c and gfx1031"),
        ("5600M", "gfx1010 and gfx1011"),
        ("Ryzen 7 5800H and RX 6600M", "gfx90c and gfx1032"),
    ],
)
def test_an_ambiguous_name_gives_its_gpus(name, gpus):
    assert f"is ambiguous between {gpus};" in refusal(amd.processor, name)


@pytest.mark.parametrize(
    "name",
    [
        "AMD Radeon Graphics",
        "Radeon HD 7700",
        "Ryzen 5 5600X",
        "Ryzen 5 5600 XT",
        "Ryzen 7 5700",
        "GeForce 6800 XT",
        "NVIDIA 680M",
        "GT 740M",
        "RX 6700Q",
    ],
)
def test_a_lookalike_gives_no_gpu(name):
    assert "gfx" not in refusal(amd.processor, name)


def test_every_listed_name_leads_to_its_gpu():
    for name, gpu in products.all_products():
        assert gpu in products.gpus_named(name), name
        assert products.gpus_mentioned(f"1x AMD {name} (OEM)") == products.gpus_named(name), name


def test_a_selection_says_which_gpu_to_write():
    assert refusal(amd.parse_selection, "gfx90a, RX 6700M").endswith("use gfx1031")
    assert refusal(amd.parse_selection, "Radeon Vega 10 Graphics").endswith("use gfx902")


def test_the_short_list_of_bazel_hides_no_other_meaning():
    assert "gfx900 and gfx902" in hints()["vega10"]
    assert "gfx1031 and gfx1032" in hints()["6750"]


@pytest.mark.parametrize("name", ["gfx936", "gfx943", "gfx1037", "GFX1209", "gfx90b:xnack-"])
def test_a_well_formed_name_is_not_taken_for_a_typo(name):
    for function in (amd.parse_selection, amd.processor):
        advice = refusal(function, name).partition("' ")[2]
        assert advice.startswith("is not in the table")
        assert "gfx" not in advice
