"""Prints the code objects that serve a selection, in table order.

examples:
  amdgpu-targets expand gfx110X-all gfx942:xnack+
  amdgpu-targets expand all --requires fp8-conversion-insts --format cmake
  amdgpu-targets expand gfx110X-all --rocm 6.2
  amdgpu-targets expand native
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator

from .._detect.native import with_native
from .._ids.target_id import split_id
from .._names.lookup import processor
from .._planning.compiler import Compiler
from .._planning.match import best_match, bundle_conflict, full_forms
from .._planning.plan import POLICIES, Plan, plan
from .._planning.selection import NONE
from .._table.hazards import Hazard, hazards
from .._table.listings import given_up
from .._table.processor import Processor
from .._table.rocm import rocm_release
from .._table.table import table
from .answer import Answer

_DEFAULTS_TO_VERSION_5 = 19
_FORMATS: dict[str, Callable[[list[str]], str]] = {
    "lines": "\n".join,
    "cmake": ";".join,
    "comma": ",".join,
    "offload-arch": lambda names: " ".join(f"--offload-arch={name}" for name in names),
}
# These go straight into a compile, where nothing checks a fold.
_FOR_CLANG = ("cmake", "offload-arch")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("selection", nargs="*", metavar="SELECTION", help="families, GPUs, generics or target IDs")
    default = f"default: exact for --format {' and '.join(_FOR_CLANG)}, else generic"
    add("--policy", type=str.lower, choices=POLICIES, help=default)
    add("--requires", action="append", default=[], metavar="F", help="LLVM features that it needs")
    add("--exact", action="append", default=[], metavar="SELECTION", help="GPUs that never fold")
    add("--rocm", metavar="VERSION", help="the oldest ROCm that must load the result, such as 6.2")
    add("--clang", metavar="PATH", help="plan for this compiler, not for the whole table")
    add("--format", type=str.lower, choices=_FORMATS, default="lines", help="default: lines")
    add("--explain", action="store_true", help="show causes, GPUs served and what folding gives up")


def _explanation(result: Plan) -> dict[str, dict[str, object]]:
    return {
        name: {
            "selectors": result.causes[name],
            "gpus": gpus,
            "gives_up": _losses(name, gpus),
            "no_fold": {
                p.name: {"reason": p.no_fold_reason, "source": p.no_fold_source}
                for p in _not_folding(gpus)
            },
            "hazards": {
                gpu: {"what": found.what, "reason": found.reason, "source": found.source}
                for gpu, found in _hazards(name, gpus).items()
            },
        }
        for name, gpus in result.serves.items()
    }


def _is_generic(selector: str) -> bool:
    known = table().processors.get(split_id(selector)[0])
    return bool(known and known.is_generic)


def _not_folding(gpus: Iterable[str]) -> list[Processor]:
    return [p for p in map(processor, gpus) if p.no_fold_reason]


def _hazards(code_object: str, gpus: Iterable[str]) -> dict[str, Hazard]:
    folded = map(processor, gpus if _is_generic(code_object) else ())
    return {p.name: hazards()[p.fold_hazard] for p in folded if p.fold_hazard}


def _losses(code_object: str, gpus: list[str]) -> dict[str, list[str]]:
    return {gpu: lost for gpu in gpus if (lost := given_up(split_id(code_object)[0], gpu))}


def _explain(result: Plan) -> list[str]:
    lines = []
    for name, gpus in result.serves.items():
        lines += [name, f"  selected by {', '.join(result.causes[name])}"]
        lines.append(f"  serves {', '.join(gpus)}")
        lines += [
            f"  {gpu} gives up {', '.join(lost)}" for gpu, lost in _losses(name, gpus).items()
        ]
        verdict = "may compute wrong results" if _is_generic(name) else "does not fold"
        for p in _not_folding(gpus):
            lines += [
                f"  {p.name} {verdict}: {p.no_fold_reason}",
                f"    source: {p.no_fold_source}",
            ]
        for gpu, found in _hazards(name, gpus).items():
            lines += [
                f"  {gpu} must not fold if the code has {found.what}: {found.reason}",
                f"    source: {found.source}",
            ]
    return lines + [f"left out {gpu}: {reason}" for gpu, reason in result.skipped.items()]


def _advice_for_clang(code_objects: list[str], compiler: Compiler | None) -> Iterator[str]:
    """What would fail when the list goes into one clang command."""
    if conflict := bundle_conflict(code_objects):
        yield (
            f"warning: {' and '.join(conflict)} cannot go into one clang command; "
            "give their GPUs the same settings, or use --policy exact"
        )
    generics = [name for name in code_objects if _is_generic(name)]
    if generics and compiler and compiler.llvm == _DEFAULTS_TO_VERSION_5:
        yield f"note: clang {compiler.llvm} needs -mcode-object-version=6 for {generics[0]}"


def _advice_on_folds(result: Plan) -> Iterator[str]:
    """The Bazel rules check each fold. A build that takes this list does not."""
    generics = [name for name in result.code_objects if _is_generic(name)]
    if folded := [name for name in generics if not all(map(_is_generic, result.causes[name]))]:
        yield (
            f"note: folding into {', '.join(folded)} can change what the code computes: a generic "
            "lacks its GPUs' macros, such as __gfx1100__, and some of their instructions. "
            "--policy exact gives each GPU its own code"
        )
    at_risk: dict[str, dict[str, None]] = {}
    for name in generics:
        for gpu, found in _hazards(name, result.serves[name]).items():
            at_risk.setdefault(found.what, {})[gpu] = None
    for what, gpus in at_risk.items():
        yield f"note: if the code has {what}, add --exact {','.join(gpus)}; --explain says why"
    for generic in dict.fromkeys(split_id(name)[0] for name in generics):
        for p in _not_folding(table().members(generic)):
            loaded = [best_match(form, result.code_objects) for form in full_forms(p.name)]
            if any(map(_is_generic, filter(None, loaded))):
                yield (
                    f"note: {p.name} would load {generic}, and may compute wrong results: "
                    f"{p.no_fold_reason}. If the code may run there, select {p.name} too"
                )


def run(args: Namespace) -> Answer:
    compiler = None if args.clang is None else Compiler.from_clang(args.clang)
    result = plan(
        with_native(args.selection),
        policy=args.policy or ("exact" if args.format in _FOR_CLANG else "generic"),
        requires=args.requires,
        compiler=compiler,
        exact=with_native(args.exact),
        rocm=args.rocm,
    )
    messages = [f"warning: {result.warning}"] if result.warning else []
    yes = bool(result.code_objects) or result.selectors == [NONE]
    if not yes:
        reasons = "; ".join(dict.fromkeys(result.skipped.values()))
        messages.append(f"no selected GPU is left: {reasons}")
    if args.format in _FOR_CLANG:
        messages += _advice_for_clang(result.code_objects, compiler)
    if args.format != "lines":
        messages += _advice_on_folds(result)
    data = result.as_json()
    if args.rocm and args.rocm.strip():
        data["code_object_version"] = result.code_object_version
        option = f"-mcode-object-version={result.code_object_version}"
        messages.append(f"note: for ROCm {rocm_release(args.rocm).name}, compile with {option}")
    if args.explain:
        lines = _explain(result)
        data["explain"] = _explanation(result)
    else:
        lines = _FORMATS[args.format](result.code_objects).splitlines()
    return Answer(lines, data, yes, messages)
