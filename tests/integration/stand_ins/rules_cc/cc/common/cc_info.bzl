"""A stand-in."""

CcInfo = provider(doc = "A stand-in.", fields = ["compilation_context"])
