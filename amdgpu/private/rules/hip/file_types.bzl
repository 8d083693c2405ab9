"""What a HIP target does with each file of its `srcs`."""

load("//amdgpu/private/rules:attributes.bzl", "HEADER_EXTENSIONS")

visibility("//...")

# `cc_library` takes these as they are in every release of Bazel.
CXX_EXTENSIONS = ["C", "c++", "cc", "cpp", "cxx"]
HOST_ONLY_EXTENSIONS = ["S", "a", "asm", "c", "dll", "dylib", "ifso", "lib", "lo", "o", "obj", "rlib", "s", "so"]
CC_HEADER_EXTENSIONS = ["H", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tlh", "tli"]

HIP_EXTENSIONS = CXX_EXTENSIONS + ["cu", "hip"]

def kind_of(file):
    """Sorts a file.

    Args:
      file: One of `srcs`.

    Returns:
      `hip`, `header`, `bitcode`, or `host` for what only the `cc` toolchain takes; or None.
    """
    if file.extension in HIP_EXTENSIONS:
        return "hip"
    if file.extension in CC_HEADER_EXTENSIONS or file.extension in HEADER_EXTENSIONS:
        return "header"
    if file.extension in HOST_ONLY_EXTENSIONS or ".so." in file.basename:
        return "host"
    return "bitcode" if file.extension == "bc" else None

def files_of_kind(files, kind):
    """Returns those for which `kind_of` gives this."""
    return [file for file in files if kind_of(file) == kind]
