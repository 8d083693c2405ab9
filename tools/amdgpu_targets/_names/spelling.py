"""The forms in which names are compared, so that brands and punctuation do not matter."""

import re

# Dropped from a name, in this order, to leave its model.
NOISE = (
    "amd",
    "radeontm",
    "radeon",
    "instincttm",
    "instinct",
    "graphics",
    "series",
    "rx",
    "aipro",
    "pro",
)
# Words that may stand anywhere in a name, and tell nothing. The last lines are a Ryzen's tier.
_FILLER = re.compile(
    r"(?<=radeon)tm|\b(?:amd|ati|instinct|series)\b"
    r"|(?<=ryzen)( ai)?( max)?"
    r"(?: ?[3579](?:\b|(?=[0-9]{4}))| pro\b| plus\b| embedded| hx?(?=[ 0-9]))*"
)


def words_of(text: str) -> list[str]:
    """`AMD Ryzen 7 PRO 4750U` is ryzen, 4750u."""
    text = re.sub(r"\((?:tm|r)\)|[^a-z0-9]", " ", text.lower())
    text = _FILLER.sub(lambda found: f"{found[1] or ''}{found[2] or ''} ", " ".join(text.split()))
    return text.split()


def squash(text: str) -> str:
    """The key of a hint: `AMD Radeon RX 7900 XT` is `7900xt`.

    amdgpu/private/model/diagnose.bzl does the same, and Starlark is too weak for `words_of`.
    """
    text = re.sub(r"[^a-z0-9.]", "", text.lower())
    for word in NOISE:
        text = text.replace(word, "")
    return text


def model_of(name: str) -> str:
    """A product's name without its brand or tier: `Ryzen 5 2400G` is `ryzen2400g`."""
    return squash("".join(words_of(name)))
