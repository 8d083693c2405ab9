"""Prints the feature string that clang gives a GPU, sorted.

example:
  amdgpu-targets features gfx1100 --with +wavefrontsize64,-dpp
"""

from argparse import ArgumentParser, Namespace

from .._ids.features import feature_map, feature_string
from .answer import Answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gpu", metavar="GPU", help="a GPU, a generic or amdgcnspirv")
    parser.add_argument(
        "--with", dest="overrides", action="append", default=[], metavar="+a,-b", help="overrides"
    )


def run(args: Namespace) -> Answer:
    features = feature_map(args.gpu, ",".join(args.overrides))
    text = feature_string(features)
    return Answer([text], {"feature_string": text, "features": features})
