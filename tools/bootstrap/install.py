"""Fills bazelw's cache, then writes the shell file that bazelw sources."""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import amd_llvm
import buildbox
import cross_gcc
import debian
import debian_llvm
import pins
import prerequisites
import python_toolchain
import rocblas
import rocm
import rocm_headers

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE.parent / "requirements.txt"
# The sandbox has a /tmp of its own, which would hide a cache or an LLVM that is kept there.
BAZELRC = "build --sandbox_add_mount_pair=/tmp\n"
# Tool set -> its groups of `pins.EXTRA_TOOLS`.
TOOL_SETS = {"build": [], "test": ["test"], "matrix": ["test"], "ci": ["test", "ci"]}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def _text_of(*names: str) -> str:
    return "".join((HERE / name).read_text() for name in names)


def _key_of(specs: str) -> str:
    return repr(pins.locked(specs))


class Cache:
    """Folders named after what they hold, each either complete or about to be made again."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def folder(self, name: str, key: str, fill: Callable[[Path], None]) -> Path:
        path = self.root / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:10]}"
        done = path / ".complete"
        if not done.exists():
            print(f"bazelw: installing {name} into {path}\n", end="", flush=True)  # one write
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            fill(path)
            done.touch()
        return path

    def run_conda(self, *arguments: str | Path) -> None:
        def fill(path: Path) -> None:
            run(sys.executable, "-m", "venv", path)
            run(path / "bin/python", "-m", "pip", "install", "--quiet", pins.RATTLER)

        python = self.folder("rattler", pins.RATTLER + sys.version, fill) / "bin/python"
        run(python, "-B", HERE / "conda.py", self.root / "conda", *arguments)

    def conda(self, specs: str, prefix: Path) -> None:
        self.run_conda("--install", prefix, specs)

    def conda_folder(self, specs: str) -> Path:
        name = specs.split("=", 1)[0]
        return self.folder(name, _key_of(specs), lambda path: self.conda(specs, path))

    def python(self) -> Path:
        def fill(path: Path) -> None:
            self.conda(pins.PYTHON, path)
            pip = ["-I", "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
            run(path / "bin/python", *pip, "--requirement", REQUIREMENTS)

        return self.folder("python", _key_of(pins.PYTHON) + REQUIREMENTS.read_text(), fill)

    def debian_modules(self, mirror: str, bazel: Path) -> Path:
        def fill(path: Path) -> None:
            debian.install_modules(mirror, path, bazel / "lib/jvm/bin/java")

        return self.folder("debian", bazel.name + _text_of("debian.py"), fill)

    def rocm_packages(self, mirror: str, role: str) -> Path:
        suites = rocm.SUITES[role]
        key = repr((suites, rocm.HEADERS, rocm.HIPIFY))
        return self.folder(f"debs-{role}", key, lambda path: rocm.download(mirror, suites, path))

    def llvm(self, packages: Future[Path] | None) -> Path:
        """LLVM, with ROCm's headers and libraries in the same prefix if Debian has them."""

        def fill(path: Path) -> None:
            self.conda(pins.LLVM, path)
            if packages:
                rocm.install(packages.result(), path, path, self.python())

        key = _key_of(pins.LLVM) + (_text_of(*rocm.FILES) if packages else "")
        return self.folder("llvm", key, fill)

    def debian_llvm(self, mirror: str, name: str, llvm: Path) -> Path:
        def fill(path: Path) -> None:
            debian_llvm.install(mirror, debian_llvm.TOOLS[name], path, llvm / "bin/patchelf")

        folder = self.folder(f"debian-{name}", _text_of("debian_llvm.py"), fill)
        return (folder / debian_llvm.PREFIX).resolve()

    def amd_llvm(self, name: str, llvm: Path) -> Path:
        def fill(path: Path) -> None:
            amd_llvm.install(amd_llvm.WHEELS[name], path, self.python(), llvm)

        return self.folder(name, _text_of("amd_llvm.py"), fill) / amd_llvm.LIBRARY

    def buildbox(self, mirror: str, llvm: Path) -> Path:
        def fill(path: Path) -> None:
            buildbox.install(mirror, path, llvm / "bin/patchelf")

        return self.folder("buildbox", _text_of("buildbox.py"), fill) / "usr/bin"

    def cross_gcc(self, mirror: str) -> Path:
        key = _text_of("cross_gcc.py", "debian.py")
        return self.folder("cross-gcc", key, lambda path: cross_gcc.install(mirror, path))

    def rocblas(self, mirror: str, llvm: Path) -> Path:
        def fill(path: Path) -> None:
            rocblas.install(mirror, path, llvm, self.python())

        return self.folder("rocblas", _text_of("rocblas.py", "backport.py"), fill)

    def bazelisk(self) -> Path:
        def fill(path: Path) -> None:
            run("npm", "install", "--silent", "--prefix", path, pins.BAZELISK)

        return self.folder("bazelisk", pins.BAZELISK, fill) / "node_modules/.bin/bazelisk"

    def rocm(self, packages: Path, llvm: Path) -> Path:
        return self.folder(
            f"rocm-{rocm.release(packages)}",
            packages.name + _text_of(*rocm.FILES),
            lambda path: rocm.install(packages, path, llvm, self.python()),
        )

    def rocm_headers(self, mirror: str) -> Path:
        def fill(path: Path) -> None:
            rocm_headers.install(mirror, path)

        return self.folder("rocm-headers", _text_of("rocm_headers.py"), fill) / "usr/include"

    def rules_python(self, unpacked: Path, python: Path) -> Path:
        def fill(path: Path) -> None:
            module = unpacked / "usr/share/bazel/rules/python"
            python_toolchain.register(module, python / "bin/python3", path)

        key = unpacked.name + python.name + (HERE / "python_toolchain.py").read_text()
        return self.folder("rules_python", key, fill)

    def links(self, files: dict[str, Path]) -> Path:
        def fill(path: Path) -> None:
            for name, file in files.items():
                (path / name).symlink_to(file)

        return self.folder("links", repr(files), fill)


def _write_bazelrc(folder: Path) -> None:
    (folder / "bazelrc").write_text(BAZELRC)


def _ci_tools(cache: Cache, mirror: str, llvm: Path) -> dict[str, Path]:
    tools = {name: cache.debian_llvm(mirror, name, llvm) for name in debian_llvm.TOOLS}
    tools |= {name: cache.amd_llvm(name, llvm) for name in amd_llvm.WHEELS}
    tools["aarch64-gcc"] = cache.cross_gcc(mirror)
    tools["rocblas"] = cache.rocblas(mirror, llvm)
    tools["rocm-headers"] = cache.rocm_headers(mirror)
    return tools | {"buildbox": cache.buildbox(mirror, llvm), "bazelisk": cache.bazelisk()}


def _shell_code(bazel: Path, bazelrcs: list[Path], llvm: Path, exports: dict[str, str]) -> str:
    # conda's bin/bazel splits arguments on spaces, and a freshly extracted install base cannot
    # find its libraries.
    (install_base,) = (path for path in bazel.glob("share/bazel/install/*") if path.is_dir())
    program = shlex.quote(f"{bazel}/bin/bazel-real")
    options = shlex.join(f"--bazelrc={folder}/bazelrc" for folder in bazelrcs)
    return "".join(f"export {name}={value}\n" for name, value in exports.items()) + (
        f"""\
[ "${{AMDGPU_LLVM_PATH+set}}" ] || export AMDGPU_LLVM_PATH={shlex.quote(str(llvm))}
run_bazel() {{
  # Bazel takes this one only by itself.
  [ "$*" != --version ] || [ -z "${{BAZEL_REAL-}}" ] || exec "$BAZEL_REAL" --version
  [ "$*" != --version ] || exec {program} --version
  [ -z "${{BAZEL_REAL-}}" ] || exec "$BAZEL_REAL" {options} "$@"
  export JAVA_HOME={shlex.quote(f"{bazel}/lib/jvm")}
  exec {program} {shlex.quote(f"--install_base={install_base}")} {options} "$@"
}}
"""
    )


def install(cache: Cache, tool_set: str, use_registry: bool) -> str:
    """Installs a tool set, and returns the shell code that puts it to use."""
    mirror = debian.mirror()
    is_full = tool_set in ("matrix", "ci")
    if not mirror:
        if is_full:
            sys.exit(prerequisites.NEEDS_DEBIAN)
        print(prerequisites.NO_DEBIAN, flush=True)
    own_rocm = prerequisites.installed_rocm(is_debian=bool(mirror))
    roles = ["newest"] * is_full + ["toolchain"] * (not own_rocm)
    # Debian's downloads go on while conda's do.
    with ThreadPoolExecutor() as pool:
        packages = {}
        if mirror:
            packages = {name: pool.submit(cache.rocm_packages, mirror, name) for name in roles}
        bazel = cache.conda_folder(pins.BAZEL)
        modules = pool.submit(cache.debian_modules, mirror, bazel) if mirror else None
        python = cache.python()
        llvm = cache.llvm(packages.get("toolchain"))
        tools = {name: llvm / "bin" / name for name in ("clang-22", "clang-offload-bundler")}
        for_ci = (
            pool.submit(_ci_tools, cache, mirror, llvm) if mirror and tool_set == "ci" else None
        )
        for group in TOOL_SETS[tool_set]:
            for name, (specs, file) in pins.EXTRA_TOOLS[group].items():
                tools[name] = cache.conda_folder(specs) / file
    tools |= for_ci.result() if for_ci else {}
    if tool_set == "ci":
        tools |= {"bazel-7": bazel / "bin/bazel-real", "llvm-without-rocm": cache.llvm(None)}

    rocms = {"newest": cache.rocm(packages["newest"].result(), llvm)} if is_full else {}
    if mirror or own_rocm:
        rocms["toolchain"] = own_rocm or llvm
    for role, prefix in rocms.items():
        tools[f"rocm-{role}"] = tools[f"rocm-{prerequisites.hip_release(prefix)}"] = prefix

    unpacked = modules.result() if modules else None
    bazelrcs = [cache.folder("rc", BAZELRC, _write_bazelrc)]
    if unpacked and not use_registry:
        bazelrcs += [unpacked, cache.rules_python(unpacked, python)]
    path = f'{shlex.quote(f"{python}/bin")}:"$PATH"'
    if not shutil.which("gcc"):
        # Bazel wants a host compiler even for a header-only cc_library or a py_binary.
        path += ":" + shlex.quote(f"{cache.conda_folder(pins.HOST_COMPILER)}/bin")
    exports = {
        "PATH": path,
        "AMDGPU_TEST_PATH": shlex.quote(str(cache.links(tools))),
        "AMDGPU_TEST_DEBIAN": shlex.quote(str(unpacked or "")),
    }
    return _shell_code(bazel, bazelrcs, llvm, exports)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bazelw", description=__doc__)
    parser.add_argument("tool_set", choices=TOOL_SETS)
    parser.add_argument("output", type=Path, help="the shell file; its folder is the cache")
    parser.add_argument("--modules", choices=["auto", "registry"], default="auto")
    args = parser.parse_args()
    if problem := prerequisites.missing():
        sys.exit(f"bazelw: {problem}")

    root = args.output.parent
    try:
        root.mkdir(parents=True, exist_ok=True)
        with (root / "lock").open("w") as lock:
            print(f"bazelw: checking the tools in {root}", flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
            partial = args.output.with_suffix(".partial")
            partial.write_text(install(Cache(root), args.tool_set, args.modules == "registry"))
            partial.replace(args.output)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bazelw: {error}\nbazelw: finished steps are kept; run the command again")
    except KeyboardInterrupt:
        sys.exit("bazelw: interrupted; run the command again to go on")


if __name__ == "__main__":
    main()
