"""A stand-in."""

cc_common = struct(create_compilation_context = struct)
