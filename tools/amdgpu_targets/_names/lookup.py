"""Finds things in the table."""

from .._errors import TargetError, quote
from .._table.processor import SETTINGS, Processor
from .._table.table import table
from .lists import MAX_ITEM


def processors() -> list[Processor]:
    """Every GPU and generic, retired ones too, in table order."""
    return list(table().processors.values())


def families() -> dict[str, list[str]]:
    """The GPUs of each family."""
    return {name: list(members) for name, members in table().families.items()}


def processor(name: str) -> Processor:
    """A GPU or generic by its name, an alias or a product name, in any letter case.

    A product is a card, a chip or a Ryzen processor, and may have more words around it.

    Raises:
        TargetError: If the name is unknown, or fits more than one GPU.
    """
    name = name.strip()
    if found := table().by_name.get(name.lower()):
        return found
    if not 0 < len(name) <= MAX_ITEM:
        raise TargetError(f"{quote(name)} is no name of a GPU; give one such as gfx942 or mi300x")
    from .diagnose import diagnose
    from .products import gpus_mentioned, gpus_of_model, product_advice

    for family, members in table().families.items():
        if name.lower() == family.lower():
            raise TargetError(f"{quote(name)} is a family; name one of {', '.join(members)}")
    bare, colon, _ = name.lower().partition(":")
    if colon and bare in table().by_name:
        raise TargetError(f"{quote(name)} is a target ID; name its processor, {bare}")
    gpus = gpus_mentioned(name) or gpus_of_model(name)
    if len(gpus) == 1:
        return table().processors[gpus[0]]
    raise TargetError(f"{quote(name)} {product_advice(gpus)}" if gpus else diagnose([name]))


def unknown_feature(name: str) -> TargetError:
    from .diagnose import suggest

    advice = suggest(name, table().feature_names) or "`amdgpu-targets list features` shows them"
    if name in SETTINGS:
        advice = f"set it in the selection, as in gfx942:{name}+"
    return TargetError(f"{quote(name)} is no feature of a GPU; {advice}")
