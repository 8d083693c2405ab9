"""Users' compiler and linker options, expanded as `cc_library` expands them."""

visibility("//...")

_SET_FAMILIES = "set `families` on the device library"
_SET_WAVE = "set `wavefront_size` on the device library"
_SET_STRIP = "the runtime needs the symbol table, so set `strip = True` instead"

# With most of these the build would succeed, and give a wrong code object. Each starts an option,
# after one dash or two; a space stands for its end.
_REFUSED = {
    "+wavefrontsize": _SET_WAVE,
    "-flto=thin": "a kernel would not declare the registers of functions in other files",
    "-march=": _SET_FAMILIES,
    "-mcode-object-version": "it is always 6",
    "-mcpu=": _SET_FAMILIES,
    "-mno-wavefrontsize64": _SET_WAVE,
    "-mno-xnack": _SET_FAMILIES,
    "-mwavefrontsize64": _SET_WAVE,
    "-mxnack": _SET_FAMILIES,
    "-offload-arch": _SET_FAMILIES,
    "-plugin-opt=mcpu=": _SET_FAMILIES,
    "-s ": _SET_STRIP,
    "-strip-all": _SET_STRIP,
    "-target-cpu": _SET_FAMILIES,
    "-x ": "a file's extension gives its language, so rename it",
    "-xhip": "a file's extension gives its language, so rename it",
}

def expand_options(ctx, attribute):
    """Expands locations and Make variables in an attribute, then splits it as a shell would.

    Args:
      ctx: The rule's context.
      attribute: The name of a list of options.

    Returns:
      The words.
    """
    words = []
    for option in getattr(ctx.attr, attribute):
        if "$" in option:
            option = ctx.expand_location(option, ctx.attr.additional_linker_inputs + ctx.attr.hdrs)
            option = ctx.expand_make_variables(attribute, option, {})
        words += ctx.tokenize(option)
    return words

def linker_options(ctx):
    """Returns `linkopts` as ld.lld takes them, without what a compiler driver would need."""
    words = [word for word in expand_options(ctx, "linkopts") if word != "-Xlinker"]
    return [part for word in words for part in (word.split(",")[1:] if word.startswith("-Wl,") else [word])]

def option_problems(label, options):
    """Returns a message for each option that is refused."""
    return [
        "%s: remove %s from its options; %s" % (label, option, fix)
        for option in options
        for start, fix in _REFUSED.items()
        if (option + " ").startswith((start, "-" + start))
    ]
