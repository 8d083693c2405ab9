"""Gives a processor all of ROCm's device libraries, even if it is newer than they are."""

load(":compile.bzl", "run_cc1")
load(":device_libs.bzl", "ISA_LIBRARY", "NO_LIBRARIES")

visibility("//...")

def _with_own_isa_library(context, processor, name, others):
    """Such a GPU lacks only one constant. Clang's driver wants all in one folder."""
    folder = "%s/%s/" % (context.label.rpartition(":")[2], processor.name)
    major, minor, stepping = [int(part) for part in processor.isa_version.split(".")]
    source = context.actions.declare_file(folder + "oclc_isa_version.ll")
    context.actions.write(source, "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 %d\n" % (major * 1000 + minor * 100 + stepping))
    files = [context.actions.declare_file(folder + each) for each in [name] + [file.basename for file in others]]
    run_cc1(context, ["-emit-llvm-bc"], source, files[0], "AmdgpuIsaVersion")
    for link, file in zip(files[1:], others):
        context.actions.symlink(output = link, target_file = file)
    return files

def processor_libraries(context, processor):
    """Lists the libraries for a processor.

    Args:
      context: See `amdgpu_context`.
      processor: Its entry of the table.

    Returns:
      The one that names it, and then those that name none. Nothing, if the toolchain has none.
    """
    shipped = context.toolchain.device_libs
    if not shipped:
        return []
    name = ISA_LIBRARY + processor.name.removeprefix("gfx") + ".bc"
    others = [file for file in shipped.values() if not file.basename.startswith(ISA_LIBRARY)]
    return [shipped[name]] + others if name in shipped else _with_own_isa_library(context, processor, name, others)

def hip_libraries(files):
    """Turns those into the `libraries` of a HIP command."""
    return struct(options = ("--rocm-device-lib-path=" + files[0].dirname,), files = depset(files)) if files else NO_LIBRARIES
