"""Finds things in the table."""

from .._errors import TargetError, quote
from .._planning.selection import MAX_ITEM
from .._table.processor import Processor
from .._table.table import table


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
    from .hints import product_advice, products, squash
    from .products import gpus_mentioned

    for family, members in table().families.items():
        if name.lower() == family.lower():
            raise TargetError(f"{quote(name)} is a family; name one of {', '.join(members)}")
    bare, colon, _ = name.lower().partition(":")
    if colon and bare in table().by_name:
        raise TargetError(f"{quote(name)} is a target ID; name its processor, {bare}")
    gpus = gpus_mentioned(name) or products().get(squash(name), [])
    if len(gpus) == 1:
        return table().processors[gpus[0]]
    raise TargetError(f"{quote(name)} {product_advice(gpus)}" if gpus else diagnose([name]))
