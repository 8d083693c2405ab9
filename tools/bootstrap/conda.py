"""Installs and locks conda-forge packages. Runs in the one environment that has py-rattler."""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path

import rattler

import pins

CHANNEL = rattler.Channel("conda-forge")


def _record(file: str, sha256: str) -> rattler.RepoDataRecord:
    subdir, file_name = file.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256)
    )
    return rattler.RepoDataRecord(package, file_name, CHANNEL.base_url + file, CHANNEL.base_url)


async def install(cache: Path, prefix: Path, specs: str) -> None:
    records = [_record(file, sha256) for file, sha256 in pins.locked(specs).items()]
    await rattler.install(records, prefix, cache_dir=cache / "packages", execute_link_scripts=True)


async def _solve(gateway: rattler.Gateway, specs: str) -> dict[str, str]:
    # For the oldest machine that is supported, not for this one.
    build = rattler.BuildString("0")
    machine = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), build)
        for name, version in (("__glibc", pins.GLIBC), ("__linux", "4.18"), ("__unix", "0"))
    ]
    records, wanted = [], specs.split()
    if left_out := pins.UNAVAILABLE.get(specs):
        (found,) = await gateway.query([CHANNEL], ["linux-64"], wanted, recursive=False)
        records = [max(found, key=lambda record: record.build_number)]
        wanted = [spec for spec in records[0].depends if spec.split()[0] not in left_out]
    records += await rattler.solve([CHANNEL], wanted, gateway=gateway, virtual_packages=machine)
    return {f"{each.subdir}/{each.file_name}": bytes(each.sha256 or b"").hex() for each in records}


async def lock(cache: Path) -> None:
    gateway = rattler.Gateway(cache_dir=cache / "repodata")
    old = json.loads(pins.LOCK.read_text()) if pins.LOCK.exists() else {}
    new = {specs: old.get(specs) or await _solve(gateway, specs) for specs in pins.environments()}
    pins.LOCK.write_text(json.dumps(new, indent=1, sort_keys=True) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--install", nargs=2, metavar=("PREFIX", "SPECS"), help="else, lock")
    args = parser.parse_args()
    try:
        if args.install:
            asyncio.run(install(args.cache, Path(args.install[0]), args.install[1]))
        else:
            asyncio.run(lock(args.cache))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # rattler's errors share no other base class
        task = f"install {args.install[1]}" if args.install else "lock the packages"
        sys.exit(f"bazelw: cannot {task}: {error}")
    os._exit(0)  # rattler's threads sometimes crash an interpreter that is shutting down


if __name__ == "__main__":
    main()
