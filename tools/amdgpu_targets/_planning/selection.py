"""Turns what people type into canonical selectors, as amdgpu/private/model/selection.bzl does."""

from collections.abc import Iterable
from functools import cache

from .._errors import TargetError, quote
from .._ids.target_id import join_id, parse_settings, split_id
from .._names.lists import split_list
from .._names.lookup import unknown_feature
from .._table.processor import SETTINGS
from .._table.table import table

# A bundle's kind may stand before the triple, whose empty environment clang 23 spells `unknown`.
PREFIXES = (
    "--offload-arch=",
    *(
        f"{kind}amdgcn-amd-amdhsa-{environment}-"
        for kind in ("hipv4-", "hip-", "")
        for environment in ("", "unknown")
    ),
)
NONE = "none"
_CPU = "gfx000"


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
                from .._names.diagnose import diagnose  # only errors pay for loading the hints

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
