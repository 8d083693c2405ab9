"""Takes the libLLVM of AMD's fork out of AMD's own wheels."""

from __future__ import annotations

import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple


class Wheel(NamedTuple):
    requirement: str
    sha256: str
    """That of its file for Python 3.11."""
    library: str


# What tests look up -> its wheel. Each name has the release of ROCm.
WHEELS = {
    "amd-libllvm-7.0": Wheel(
        "rocm-llvm-python==7.0.2.555.43",
        "7a385edc34b8d6e0a38db8d01ec0d7fbd3840408166bfa4f956ea493503b4474",
        "rocm/llvm/librocmllvm.so",
    ),
    "amd-libllvm-7.2": Wheel(
        "rocm-llvm-python==7.2.2.562.46",
        "e96118552366a135ff9c3d8b9d8dc2d5889eca1b457986f5546861f3e9a19762",
        "rocm/llvm/librocmllvm.so",
    ),
    "amd-libllvm-10.0": Wheel(
        "rocm-bindings-compiler==10.0.0.0.1.2",
        "f5cdc392fd65602a94ed2ae896280f39068769a47b122a5de00e5900a096a7a8",
        "rocm/bindings/llvm/libLLVM.so",
    ),
}
LIBRARY = "libLLVM.so"
# ROCm 10's library asks for ROCm's own zlib and zstd, which its wheel lacks. The audit compresses
# nothing, so empty libraries do.
_COMPRESSORS = ("librocm_sysdeps_z.so.1", "librocm_sysdeps_zstd.so.1")
_THEIR_VERSION = "AMDROCM_SYSDEPS_1.0 {};"


def install(wheel: Wheel, folder: Path, python: Path, llvm: Path) -> None:
    """Puts `LIBRARY` in the folder. `python` and `llvm` are the tools' prefixes."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        requirements = scratch / "requirements.txt"
        requirements.write_text(f"{wheel.requirement} --hash=sha256:{wheel.sha256}\n")
        download = ["download", "--quiet", "--no-deps", f"--dest={scratch}", f"-r{requirements}"]
        subprocess.run([python / "bin/python", "-I", "-m", "pip", *download], check=True)
        with zipfile.ZipFile(next(scratch.glob("*.whl"))) as archive:
            (folder / LIBRARY).write_bytes(archive.read(wheel.library))

        versions = scratch / "versions"
        versions.write_text(_THEIR_VERSION)
        link = ["-shared", "-fuse-ld=lld", "-nostdlib", f"-Wl,--version-script={versions}"]
        for soname in _COMPRESSORS:
            output = [f"-Wl,-soname,{soname}", f"-o{folder / soname}"]
            subprocess.run([llvm / "bin/clang-22", *link, *output, "-xc", "/dev/null"], check=True)
