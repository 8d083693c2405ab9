"""Diff tests for what the macro makes of a selection."""

load("@bazel_lib//lib:write_source_files.bzl", "write_source_files")
load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("//amdgpu:defs.bzl", "amdgpu_device_library")
load("//amdgpu:hip.bzl", "hip_library")

def macro_goldens(name, libraries):
    """Declares a test of each library's manifest, one of the first's targets, and an updater.

    Args:
      name: The updater.
      libraries: A dict from each name to the attributes of its `amdgpu_device_library`.
    """
    for library, attrs in libraries.items():
        amdgpu_device_library(name = library, srcs = ["//examples/languages:gain.c"], tags = ["manual"], **attrs)
    first = libraries.keys()[0]
    declared = [rule for rule in native.existing_rules().values() if rule["name"].partition(".")[0] == first]
    write_file(name = "targets", out = "targets.actual", content = ["{kind} {name}".format(**rule) for rule in declared] + [""])

    # It says which GPUs shared a front end and a back end, so it is the one that compiles.
    hip_library(name = "hip", srcs = ["scale.hip"], families = ["gfx90a:xnack+,gfx1030,gfx1031,gfx1100,gfx1101,gfx1200"], exact = ["gfx1200"], tags = ["manual"])

    manifests = {"expected/%s.json" % library: library + ".manifest" for library in libraries.keys() + ["hip"]}
    write_source_files(name = name, files = manifests | {"expected/targets.txt": "targets"})
