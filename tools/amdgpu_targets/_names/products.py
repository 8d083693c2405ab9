"""Finds the GPU behind the name of a card, a chip or a Ryzen processor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from .._table.data_files import read_data
from .._table.table import table
from .spelling import model_of, words_of

_LONGEST_NAME = 7  # words
# Beside these, no model number is a Radeon's: Radeon HD 7700, GeForce 6800 XT, GT 740M.
_OTHER_BRANDS = {"firepro", "geforce", "gt", "gtx", "hd", "nvidia", "nvs", "quadro", "rtx"}
# After these, the first is not, and a later one may be: Ryzen 5 5600G with 6700 XT.
_CPU_BRANDS = {"athlon", "core", "epyc", "ryzen", "xeon"}
# What tells the models of one series apart: the XTX of 7900 XTX, the GRE 12GB of 6750 GRE 12GB.
_SUFFIX = re.compile(r"(?<=[0-9])[a-z]+([0-9]+gb)?$")
_PCI_ID = re.compile(r"(?:\b1002:|\b0x|\bdevice )([0-9a-f]{4})\b")


def _shorter(words: list[str]) -> Iterator[list[str]]:
    """What people leave of a name: `RX 6700M`, `Radeon 6700M`, `Pro W7900`, `W7900`, `6700M`."""
    if words[-1] == "graphics":
        yield words[:-1]
        yield from _shorter(words[:-1])
    for start, word in enumerate(words[:-1], 1):
        if word not in ("radeon", "rx", "ai", "pro", "ryzen"):
            break
        yield words[start:]
        if word in ("rx", "pro") and not words[start].startswith("vega"):
            yield ["radeon", *words[start:]]


@cache
def _data() -> dict[str, dict[str, list[str]]]:
    return read_data("products.toml")


def all_products() -> Iterator[tuple[str, str]]:
    """Each name, with its GPU. An ambiguous name comes once for each."""
    for p in table().current:
        more = _data().get(p.name, {})
        processors = (f"Ryzen {model}" for model in more.get("ryzen", ()))
        for name in (*p.products, *more.get("names", ()), *processors):
            yield name, p.name


@cache
def _spellings() -> dict[str, set[str]]:
    """GPUs by name, without spaces. A whole name wins over what is left of another."""
    whole, short = defaultdict(set), defaultdict(set)
    aliases = ((alias, p.name) for p in table().current for alias in p.aliases)
    for name, gpu in (*all_products(), *aliases):
        words = words_of(name)
        whole["".join(words)].add(gpu)
        for rest in _shorter(words):
            # "Vega", "Z1" or a number alone could be anything.
            if (key := "".join(rest)) != "vega" and len(key) > 3 and not key.isdigit():
                short[key].add(gpu)
    return {**short, **whole}


def _in_order(gpus: Iterable[str]) -> list[str]:
    return sorted(gpus, key=list(table().processors).index)


def gpus_named(name: str) -> list[str]:
    """The GPUs that have exactly this name."""
    return _in_order(_spellings().get("".join(words_of(name)), ()))


@cache
def _models() -> dict[str, set[str]]:
    """GPUs by model (`mi300x`) and by series (`mi300`). A model wins over a series.

    Only the table's own `products` make keys. The longer list adds the other GPUs that a key may
    mean: `vega10` is a chip, and another chip's graphics.
    """
    models, series = defaultdict(set), defaultdict(set)
    for p in table().current:
        for key in map(model_of, p.products):
            models[key].add(p.name)
            series[_SUFFIX.sub("", key)].add(p.name)
    for name, gpu in all_products():
        if table().processors[gpu].by_name_only:
            continue  # An old card's number is no reason to doubt today's.
        for index, key in ((models, model_of(name)), (series, _SUFFIX.sub("", model_of(name)))):
            if key in index:
                index[key].add(gpu)
    return {**series, **models}


def gpus_of_model(name: str) -> list[str]:
    """The GPUs of a best-known model or its series, whatever brand stands before it."""
    return _in_order(_models().get(model_of(name), ()))


def best_known() -> Iterator[tuple[str, list[str]]]:
    """Each series, and each of the table's own `products`, with its GPUs."""
    for name in (*_models(), *(name for p in table().current for name in p.products)):
        yield name, gpus_of_model(name)


def _other_models(words: list[str]) -> set[int]:
    """Which of the words are model numbers of other brands."""
    numbers = [at for at, word in enumerate(words) if word[0].isdigit()]
    if _OTHER_BRANDS.intersection(words):
        return set(numbers)
    return {at for last, at in pairwise([0, *numbers]) if _CPU_BRANDS.intersection(words[last:at])}


def _mentions(text: str) -> Iterator[set[str]]:
    """The GPUs of each name in the text. Of names that start alike, the longest counts."""
    words = words_of(text)
    other_models = _other_models(words)
    start = 0
    while start < len(words):
        length = 1
        if start not in other_models:
            for length in range(min(_LONGEST_NAME, len(words) - start), 0, -1):
                if gpus := _spellings().get("".join(words[start : start + length])):
                    yield gpus
                    break
        start += length


@lru_cache(maxsize=1024)  # A log repeats its names.
def gpus_mentioned(text: str) -> list[str]:
    """The GPUs that a name with more words around it may be: one, several or none.

    Names narrow each other down, as in `Krackan [Radeon 840M]`. Names that disagree give all
    their GPUs. A PCI device ID counts where there is no name.
    """
    found = list(_mentions(text)) or [
        {gpu}
        for pci_id in _PCI_ID.findall(text.lower())
        for gpu, entry in _data().items()
        if pci_id in entry.get("pci_ids", ())
    ]
    return _in_order(set.intersection(*found) or set.union(*found)) if found else []


def product_advice(gpus: Sequence[str]) -> str:
    if len(gpus) > 1:
        return f"is ambiguous between {', '.join(gpus[:-1])} and {gpus[-1]}; use the one you mean"
    return f"is a product name; use {gpus[0]}"
