"""Which GPUs may share the work of compiling a HIP source. The build tool then decides for each source."""

load(":llvm_releases.bzl", "FRONT_ENDS", "TWINS_AUDITED_LLVM")
load(":target_id.bzl", "target_id")

visibility("//...")

def front_end_key(target, llvm):
    """Says which GPUs clang's front end can tell apart only by their names.

    Args:
      target: `DeviceTargetInfo`.
      llvm: The compiler's release.

    Returns:
      A value that is equal for such GPUs; or None where the audit says nothing, so that nothing is shared.
    """
    p = target.processor

    # A GPU that a module declares has no `llvm_since`.
    if llvm not in TWINS_AUDITED_LLVM or p.name not in FRONT_ENDS or not p.llvm_since:
        return None
    return (target_id.join(FRONT_ENDS[p.name], target.settings), target.wave)

def twin_key(target):
    """Returns a name that is equal for the GPUs of a front end that get the same machine code."""
    return target.processor.twin_of or target.processor.name
