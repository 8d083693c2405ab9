"""Turns what people type into canonical selectors, as amdgpu/private/model/selection.bzl does."""

import re
from collections.abc import Iterable
from functools import cache

from .._errors import TargetError, quote
from .._ids.target_id import join_id, parse_settings, split_id
from .._table.processor import SETTINGS
from .._table.table import table

MAX_CHARACTERS = 100_000
MAX_ITEM = 200
# A bundle's kind may stand before the triple, whose empty environment clang 23 spells `unknown`.
PREFIXES = (
    "--offload-arch=",
    *(
        f"{kind}amdgcn-amd-amdhsa-{environment}-"
        for kind in ("hipv4-", "hip-", "")
        for environment in ("", "unknown")
    ),
)
# Quotes and square brackets count as separators. The last six come with text pasted from a web
# page or a document.
SEPARATORS = ",; \t\r\n\"'[]\u00a0\ufeff\u2018\u2019\u201c\u201d"
NONE = "none"
_CPU = "gfx000"


def split_list(texts: str | Iterable[str]) -> list[str]:
    """The items of a typed list, or of several."""
    text = texts if isinstance(texts, str) else ",".join(texts)
    if len(text) > MAX_CHARACTERS:
        raise TargetError(f"the list is longer than {MAX_CHARACTERS} characters; shorten it")
    text = text.strip(SEPARATORS)
    # Python prints a tuple or a set with these around it.
    if text[:1] + text[-1:] in ("()", "{}"):
        text = text[1:-1]
    items = re.findall(f"[^{re.escape(SEPARATORS)}]+", text)
    for item in items:
        if len(item) > MAX_ITEM:
            raise TargetError(f"{quote(item)} is too long for a name; separate names with commas")
    return items


@cache
def _families() -> dict[str, str]:
    return {name.lower(): name for name in table().families}


def _without_prefix(word: str) -> str:
    for prefix in PREFIXES:
        if word.lower().startswith(prefix):
            word = word[len(prefix) :]
    return word


def _selector(text: str) -> str | None:
    if text == NONE:
        return text
    name, colon, rest = text.partition(":")
    if family := _families().get(name):
        if colon:
            gpu = table().families[family][0]
            raise TargetError(
                f"{quote(text)} gives settings to a family; give them to each GPU, such as {gpu}"
            )
        return family
    found = table().by_name.get(name)
    if not found or found.replaced_by or "gfx" in rest:
        return None
    # A generic that lacks a setting of all its members stands for them, so it may be given one.
    gpus = [table().processors[gpu] for gpu in table().members(found.name)] or [found]
    allowed = [setting for setting in SETTINGS if all(setting in gpu.settings for gpu in gpus)]
    return join_id(found.name, parse_settings(text, allowed))


def _words(selection: str | Iterable[str]) -> list[str]:
    """The items of a typed list that should each be a selector."""
    words = [word for word in map(_without_prefix, split_list(selection)) if word]
    return [word for word in words if word.lower() != _CPU] or words


def parse_selection(selection: str | Iterable[str]) -> list[str]:
    """The canonical selectors of a typed list, in the order given, each once.

    Raises:
        TargetError: For an item that is no selector, and for an empty list.
    """
    if not (words := _words(selection)):
        raise TargetError(
            "no target is selected; name a GPU (gfx942), a family (gfx110X-all) or all"
        )
    selectors: dict[str, str] = {}
    for index, word in enumerate(words):
        if word not in selectors:
            if not (selector := _selector(word.lower())):
                from .._advice.diagnose import diagnose  # only errors pay for loading the hints

                raise TargetError(diagnose(words[index:]))
            selectors[word] = selector
    canonical = list(dict.fromkeys(selectors.values()))
    if NONE in canonical and len(canonical) > 1:
        raise TargetError("'none' selects nothing, so it stands alone; drop it, or the other names")
    return canonical


def selected_gpus(selectors: Iterable[str]) -> dict[str, str]:
    """The GPUs of canonical selectors: each target ID, with its selector's settings, to its name.

    Families and generics are expanded. A generic without members stands for itself.
    """
    return {
        join_id(gpu, settings): gpu
        for name, settings in map(split_id, selectors)
        if name != NONE
        for gpu in table().families.get(name) or table().members(name) or [name]
    }


def parse_exact(exact: str | Iterable[str]) -> set[str]:
    """The GPUs that never fold. Settings make no difference, and the list may be empty."""
    try:
        words = _words(exact)
        return set(selected_gpus(parse_selection(words)).values()) if words else set()
    except TargetError as error:
        raise TargetError(f"exact: {error}") from None


def parse_requires(requires: str | Iterable[str]) -> list[str]:
    """Feature names, checked and sorted."""
    names = sorted({item.lower().removeprefix("+") for item in split_list(requires)})
    for name in names:
        if name not in table().feature_names:
            raise unknown_feature(name)
    if "wavefrontsize32" in names and "wavefrontsize64" in names:
        raise TargetError("a library has one wave size; ask for 32 or for 64")
    return names


def unknown_feature(name: str) -> TargetError:
    from .._advice.diagnose import suggest

    advice = suggest(name, table().feature_names) or "`amdgpu-targets list features` shows them"
    if name in SETTINGS:
        advice = f"set it in the selection, as in gfx942:{name}+"
    return TargetError(f"{quote(name)} is no feature of a GPU; {advice}")
