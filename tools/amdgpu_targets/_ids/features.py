"""Feature maps, as clang builds them."""

from collections.abc import Mapping

from .._errors import TargetError, quote
from .._names.lists import split_list
from .._names.lookup import processor, unknown_feature
from .._table.data_files import read_data
from .._table.offload import offload_arch
from .._table.table import table

_WAVES = {size: f"wavefrontsize{size}" for size in (32, 64)}


def _parse_overrides(overrides: str) -> dict[str, bool]:
    known = {*table().feature_names, *read_data("llvm.toml")["mode_features"]}
    features = {}
    for item in split_list(overrides.lower()):
        if item[0] not in "+-":
            raise TargetError(f"{quote(item)} needs a sign in front: +{item} or -{item}")
        if item[1:] not in known:
            raise unknown_feature(item[1:])
        features[item[1:]] = item[0] == "+"
    return features


def _check_waves(target: str, sizes: tuple[int, ...], features: Mapping[str, bool]) -> None:
    for sign, value in (("+", True), ("-", False)):
        if all(features.get(name) is value for name in _WAVES.values()):
            both = " and ".join(f"'{sign}{name}'" for name in _WAVES.values())
            raise TargetError(f"{both} are mutually exclusive; keep one")
    if len(sizes) == 1:
        (other,) = _WAVES.keys() - sizes
        for name, wrong in ((_WAVES[other], True), (_WAVES[sizes[0]], False)):
            if features.get(name) is wrong:
                item = ("+" if wrong else "-") + name
                raise TargetError(f"'{item}' is invalid: {target} has only wave{sizes[0]}; drop it")


def feature_map(target: str, overrides: str = "") -> dict[str, bool]:
    """The features of a processor, an R600 processor or `amdgcnspirv`, sorted by name.

    Args:
        target: A name as `processor` takes it. SPIR-V gets the union of all processors' features.
        overrides: Such as `+wavefrontsize64,-dpp`. Where a feature comes twice, the last one holds.

    Raises:
        TargetError: For an unknown name, or a wave size that the target cannot have.
    """
    features = _parse_overrides(overrides)
    arch = offload_arch(target.lower())
    if arch and arch.kind == "spirv":
        union = set(_WAVES.values()).union(*(p.features for p in table().current))
        features |= dict.fromkeys(union, True)
    elif not (arch and arch.kind == "r600"):
        found = processor(target)
        _check_waves(found.name, found.wave_sizes, features)
        defaults = found.features - ({_WAVES[32]} if features.get(_WAVES[64]) else set())
        features = dict.fromkeys(defaults, True) | features
    return dict(sorted(features.items()))


def feature_string(features: Mapping[str, bool]) -> str:
    """A feature map as clang writes it: `+a,+c,-b`, sorted."""
    return ",".join(sorted(("+" if on else "-") + name for name, on in features.items()))
