"""Installs conda-forge packages into a prefix. Runs in the one environment that has py-rattler."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(cache: Path, prefix: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", execute_link_scripts=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+")
    args = parser.parse_args()
    try:
        asyncio.run(install(args.cache, args.prefix, args.specs))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # rattler's errors share no other base class
        sys.exit(f"bazelw: cannot install {' '.join(args.specs)}: {error}")
    os._exit(0)  # rattler's threads sometimes crash an interpreter that is shutting down


if __name__ == "__main__":
    main()
