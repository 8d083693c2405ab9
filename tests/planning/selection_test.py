import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import amdgpu_targets as amd
from tests.support import audited_processors, every_target_id, typed_selections

SELECTORS = st.lists(
    st.sampled_from([*amd.families(), *every_target_id()]), min_size=1, unique=True
)
FRAGMENTS = [
    "gfx",
    "90a",
    "11",
    "X",
    "-",
    "all",
    ":",
    "xnack",
    "+",
    " ",
    ",",
    "=",
    "amd",
    "generic",
]
TEXT = st.text() | st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2)).map("".join)


def error_of(text):
    with pytest.raises(amd.TargetError) as caught:
        amd.parse_selection(text)
    return str(caught.value)


@pytest.mark.parametrize(("text", "selectors"), typed_selections("VALID").items())
def test_what_people_typed(text, selectors):
    assert amd.parse_selection(text) == selectors


@pytest.mark.parametrize(("text", "mentions"), typed_selections("INVALID").items())
def test_what_people_mistyped(text, mentions):
    message = error_of(text)
    assert all(word in message for word in mentions)
    assert len(message) < 160


def test_every_other_name_of_a_gpu_points_to_it():
    for p in audited_processors():
        if not (p.is_generic or p.replaced_by):
            major, minor, stepping = map(int, p.isa_version.split("."))
            kfd = str(major * 10000 + minor * 100 + stepping)
            products = [f"AMD {product}" for product in p.products]
            for text in (p.isa_version, kfd, p.name[3:], p.generation, "gfx" + p.name, *products):
                assert p.name in error_of(text).partition("' ")[2], text


def test_one_lost_letter_suggests_the_name():
    for name in (*amd.families(), "gfx10-3-generic", "gfx9-4-generic"):
        assert name in error_of(name[:-2] + name[-1])


@given(SELECTORS, st.sampled_from([",", ";", " ", "\r\n", ", ", '" "']), st.booleans())
def test_spelling_makes_no_difference(selectors, separator, upper):
    text = separator.join(selectors + selectors)
    assert amd.parse_selection(text.upper() if upper else text) == selectors


@given(TEXT)
def test_no_text_crashes_a_parser(text):
    for parse in (amd.processor, amd.Subarch.parse, lambda t: amd.feature_map("gfx900", t)):
        with contextlib.suppress(amd.TargetError):
            parse(text)
    assert amd.best_match(text, [text]) in (text, None)
    with contextlib.suppress(amd.TargetError):
        parsed = amd.TargetID.parse(text)
        assert amd.TargetID.parse(parsed.full_name) == parsed
    with contextlib.suppress(amd.TargetError):
        selectors = amd.parse_selection(text)
        assert amd.parse_selection(selectors) == selectors


def test_limits():
    assert amd.parse_selection("gfx942," * 14_000) == ["gfx942"]
    assert "longer than 100000" in error_of("gfx942," * 15_000)
    assert "too long for a name" in error_of("gfx942" * 40)
