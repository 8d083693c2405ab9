"""The `:sramecc+:xnack-` part of a target ID."""

from collections.abc import Collection, Mapping

from .._errors import TargetError, quote
from .._table.processor import SETTINGS

# A setting's name to `+` or `-`. One that is left out is "any".
Settings = Mapping[str, str]


def parse_settings(text: str, allowed: Collection[str]) -> Settings:
    """The settings of a lower-case target ID whose processor takes those in `allowed`."""
    processor, *parts = text.split(":")
    found: dict[str, str] = {}
    for part in parts:
        name, sign = part[:-1], part[-1:]
        if part in SETTINGS:
            cause = f"needs a sign after {part}: {processor}:{part}+ or {processor}:{part}-"
        elif name not in SETTINGS or sign not in "+-":
            cause = (
                f"has an unknown setting {quote(part)}; there are :sramecc+, :xnack+ and their -"
            )
        elif name in found:
            cause = f"sets {name} twice; keep one, or list the two IDs apart"
        elif name not in allowed:
            cause = f"sets {name}, which cannot be chosen on {processor}; drop :{part}"
        else:
            found[name] = sign
            continue
        raise TargetError(f"{quote(text)} {cause}")
    return found


def join_id(processor: str, settings: Settings) -> str:
    """The canonical target ID."""
    return processor + "".join(f":{name}{settings[name]}" for name in SETTINGS if name in settings)


def split_id(target_id: str) -> tuple[str, Settings]:
    """The inverse of `join_id`."""
    processor, *parts = target_id.split(":")
    return processor, {part[:-1]: part[-1] for part in parts}


def combinations(names: Collection[str], signs: tuple[str, ...]) -> list[Settings]:
    """Every way to give each of `names` one of `signs`, where the empty sign leaves it out."""
    result: list[Settings] = [{}]
    for name in names:
        result = [{**done, name: sign} if sign else done for done in result for sign in signs]
    return result
