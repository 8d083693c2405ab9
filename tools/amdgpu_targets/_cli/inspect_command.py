"""Prints the target IDs inside a file, each once.

It reads a code object, an offload bundle (plain, compressed, or several in a row) and a host ELF
file with a .hip_fatbin section. The answer is no if a bundle's label names a GPU on which its
code object does not run.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from .._binary.contents import read_contents
from .._binary.entry import Entry
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")


def _narrowed(entries: Sequence[Entry]) -> list[str]:
    """A note on each code object that serves fewer GPUs than its target ID suggests."""
    whole = {entry.target_id for entry in entries if not entry.is_alias}
    listed: dict[str, dict[str, None]] = {}
    for entry in entries:
        if entry.target_id not in whole:
            listed.setdefault(entry.target_id, {})[entry.serves] = None
    return [f"note: {code} is listed only for {', '.join(gpus)}" for code, gpus in listed.items()]


def run(args: Namespace) -> Answer:
    contents = read_contents(args.file)
    entries = [(index, entry) for index, group in enumerate(contents.groups) for entry in group]
    own_first = sorted((entry for _, entry in entries), key=lambda entry: entry.is_alias)
    target_ids = list(dict.fromkeys(entry.target_id for entry in own_first))
    messages = [
        f"mismatch: the entry labelled {entry.label} holds a code object for {entry.target_id}"
        for entry in dict.fromkeys(entry for _, entry in entries if entry.is_mislabelled)
    ]
    if not entries:
        messages.append(f"{args.file} holds no AMD GPU code")
    data = {
        "kind": contents.kind,
        "target_ids": target_ids,
        "entries": [
            {"bundle": index, **entry._asdict(), "mislabelled": entry.is_mislabelled}
            for index, entry in entries
        ],
    }
    return Answer(target_ids, data, not messages, messages + _narrowed(own_first))
