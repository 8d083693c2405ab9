"""The table as CMake variables."""

from collections.abc import Iterable, Iterator

from amdgpu_targets import families
from amdgpu_targets._planning.selection import PREFIXES
from amdgpu_targets._table.rocm import DEFAULT_CODE_OBJECT_VERSION, releases
from amdgpu_targets._table.table import table


def _set(name: str, values: Iterable[str]) -> str:
    # The schema keeps names plain, so they need no quotes.
    return f"set({' '.join([f'_AMDGPU_{name}', *values])})\n"


def _lines() -> Iterator[str]:
    yield "# The variables are private to AmdgpuTargets.cmake.\n"
    yield _set("PREFIXES", PREFIXES)
    yield _set("PROCESSORS", (p.name for p in table().current))
    for p in table().current:
        yield "\n"
        yield from (_set(f"PROCESSOR_{name}", [p.name]) for name in (p.name, *p.aliases))
        facts = {
            "GENERIC": [p.generic] if p.generic else [],
            "MEMBERS": table().members(p.name),
            "NO_FOLD": ["TRUE"] if p.no_fold_reason else [],
            "SETTINGS": p.settings,
        }
        yield from (_set(f"{fact}_{p.name}", values) for fact, values in facts.items() if values)
    yield "\n"
    yield _set("FAMILIES", families())
    yield from (_set(f"FAMILY_{name.lower()}", gpus) for name, gpus in families().items())
    yield "\n"
    yield _set("DEFAULT_CODE_OBJECT_VERSION", [str(DEFAULT_CODE_OBJECT_VERSION)])
    yield _set("ROCM_RELEASES", (release.name for release in releases()))
    for release in releases():
        yield _set(f"ROCM_CODE_OBJECT_VERSION_{release.name}", [str(release.code_object_version)])
        yield _set(f"ROCM_GENERICS_{release.name}", release.generics)


def target_map() -> str:
    return "".join(_lines())
