"""Prints the target IDs inside a file or folder, each once, or its kernels.

It reads code objects, offload bundles, programs and libraries for Linux and Windows, object files,
static archives, kpack files, wheels and folders. The answer is no if there is no device code, if
some cannot be read, or if a label names a GPU on which its code object does not run.

examples:
  amdgpu-targets inspect libggml-hip.so
  amdgpu-targets inspect bazel-bin/examples/blit --kernels
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from .._errors import TargetError
from .._shipped.contents import Contents
from .._shipped.entry import Entry
from .._shipped.files import Named, read_files
from .._shipped.scan import Scan
from .._shipped.serving import fault_of
from .answer import Answer
from .kernel_table import Kernel, demangled, kernel_table, worst_first
from .progress import progress

_ENTRY_KEYS = ("target_id", "label", "problem", "code_object_version", "size")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE|DIR")
    add("--kernels", action="store_true", help="show each kernel's registers, memory and occupancy")


def _faults(file: Contents) -> Iterator[str]:
    if file.problem:
        yield f"cannot read {file.path}: {file.problem}"
    elif file.reference and not file.entries:
        paths = " or ".join(file.reference.paths)
        yield f"the device code of {file.path} was split off into {paths}, which is missing"


def _notes(entries: Sequence[Entry]) -> Iterator[str]:
    """What a target ID alone would hide."""
    whole = {entry.target_id for entry in entries if not entry.is_alias}
    listed: dict[str, dict[str, None]] = {}
    for entry in entries:
        if fault_of(entry) and not entry.is_mislabelled:
            yield str(fault_of(entry))
        if entry.target_id not in whole:
            listed.setdefault(entry.target_id, {})[entry.serves] = None
    yield from (f"{code} is listed only for {', '.join(gpus)}" for code, gpus in listed.items())


def _numbered(named: Named) -> Iterator[tuple[str, int, Entry]]:
    for file in named.files:
        for index, group in enumerate(file.groups):
            yield from ((file.path, index, entry) for entry in group.entries)


def _with_kernels(answer: Answer, data: dict[str, object], named: Named) -> Answer:
    # A code object that is listed under several labels counts once.
    once = {(path, index, e.target_id, e.kernels): None for path, index, e in _numbered(named)}
    kernels = worst_first(Kernel(*key[:3], found) for key in once for found in key[3])
    messages = list(answer.messages)
    try:
        names = demangled(kernel.resources.name for kernel in kernels)
    except TargetError as error:
        names = {}
        messages.append(f"note: {error}")
    data["kernels"] = [
        {
            "target_id": kernel.target_id,
            **kernel.resources._asdict(),
            "demangled": names.get(kernel.resources.name, kernel.resources.name),
            "file": kernel.file,
            "bundle": kernel.bundle,
        }
        for kernel in kernels
    ]
    if answer.lines and not kernels:
        messages.append(f"note: {named.path} has no kernel that is compiled to machine code")
    return answer._replace(
        lines=kernel_table(kernels, names, list(answer.lines)), messages=messages
    )


def run(args: Namespace) -> Answer:
    scan = Scan(args.kernels, progress())
    (named,) = read_files([args.file], scan)
    numbered = list(_numbered(named))
    entries = sorted(
        dict.fromkeys(entry.shape for _, _, entry in numbered),
        key=lambda entry: entry.is_alias,
    )
    target_ids = list(dict.fromkeys(entry.target_id for entry in entries))

    faults = [fault for file in named.files for fault in _faults(file)]
    faults += dict.fromkeys(
        f"mismatch: {f'{path}: ' if named.is_container else ''}{fault_of(entry)}"
        for path, _, entry in numbered
        if entry.is_mislabelled
    )
    if not entries and not faults:
        faults.append(f"{args.file} holds no AMD GPU code")
    notes = [f"note: {note}" for note in dict.fromkeys([*scan.notes, *_notes(entries)])]
    data: dict[str, object] = {
        "kind": named.kind,
        "target_ids": target_ids,
        "entries": [
            {
                "file": path,
                "bundle": index,
                **{key: getattr(entry, key) for key in _ENTRY_KEYS},
                "mislabelled": entry.is_mislabelled,
            }
            for path, index, entry in numbered
        ],
    }
    answer = Answer(target_ids, data, not faults, faults + notes)
    return _with_kernels(answer, data, named) if args.kernels else answer
