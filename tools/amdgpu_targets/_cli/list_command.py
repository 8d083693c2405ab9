"""Prints a table of GPUs, families, generics, features or ROCm releases."""

from argparse import ArgumentParser, Namespace

from .._table.listings import LISTINGS, cell
from .answer import Answer, columns


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", type=str.lower, choices=LISTINGS, default="gpus")


def run(args: Namespace) -> Answer:
    headings, make_rows = LISTINGS[args.what]
    rows = make_rows()
    cells = ([cell(row[key]) for key in headings] for row in rows)
    return Answer(columns([list(headings.values()), *cells]), rows)
