"""Sees through a `clang` that only starts another program: ccache, or a wrapper script.

A wrapper's own bytes do not say which compiler it runs. So the files that a script names and the
variables that it reads are watched, and become part of every cache key.
"""

load("@bazel_skylib//lib:shell.bzl", "shell")

visibility("private")

# These differ from one command to the next, and a shell sets them itself.
_SHELL_VARIABLES = ["_", "OLDPWD", "PWD", "SHLVL"]

# What stands before a variable's name, in a shell script or in Python.
_READS = ["$", "environ[", "environ.get(", "getenv("]

def _words(text, punctuation):
    return "".join([c if c.isalnum() or c in punctuation else " " for c in text.elems()]).split(" ")

def _variables(text):
    reads = [rest.lstrip("{\"'") for marker in _READS for rest in text.split(marker)[1:]]
    names = [_words(rest.partition("\n")[0], "_")[0] for rest in reads]
    return [name for name in names if name and not name[0].isdigit() and name not in _SHELL_VARIABLES]

def _is_script(rctx, path):
    return rctx.execute(["/bin/sh", "-c", 'read -r line < "$0"; printf %.2s "$line"', path]).stdout == "#!"

def _named_files(rctx, script):
    """Watches each path that a script may read, and returns those that are files."""
    read = " ".join([line.partition(">")[0] for line in rctx.read(script, watch = "yes").splitlines()])  # not its logs
    files = []
    for word in _words(read, "/._+-@"):
        word = word.removeprefix("-")  # as in ${CLANG:-/usr/bin/clang}
        if word.startswith("/") and word.strip("/.") and not word.startswith(("/dev/", "/proc/", "/sys/")):
            # The second is for "$(dirname "$0")/clang".
            for path in [rctx.path(word), rctx.path(str(script.dirname) + word)]:
                rctx.watch(path)
                if path.exists and not path.is_dir:
                    files.append(path)
    return files

def describe_tool(rctx, path):
    """Says how a tool is run.

    Args:
      rctx: The repository context.
      path: Where it was found.

    Returns:
      A struct of `path`; `command`, which runs it as an action will; and `files`, which it may
      read if it is a script.
    """
    if not _is_script(rctx, path):
        return struct(path = path, command = [path], files = [])
    scripts = [path.realpath] + [file.realpath for file in _named_files(rctx, path.realpath) if _is_script(rctx, file)]
    files = {file: None for script in scripts for file in [script] + _named_files(rctx, script)}
    names = ["PATH"] + [name for script in scripts for name in _variables(rctx.read(script))]

    # An action has no environment, and cannot write to ccache's folder.
    values = {name: rctx.getenv(name) for name in sorted(names)} | {"CCACHE_DISABLE": "1"}
    environment = ["%s=%s" % (name, value) for name, value in values.items() if value != None]
    return struct(path = path, command = ["/usr/bin/env", "-i"] + environment + [path], files = files.keys())

def _started_compiler(rctx, tool):
    """Returns the clang that runs in the end, by the path that it is started with, or None."""
    jobs = rctx.execute(tool.command + ["-no-canonical-prefixes", "-###", "-E", "-x", "c", "/dev/null"]).stderr
    program = jobs.partition('" "-cc1"')[0].rpartition('"')[2]
    if '"-cc1"' not in jobs:
        return None
    return rctx.path(program) if program.startswith("/") else rctx.which(program)

def describe_clang(rctx, path):
    """As `describe_tool`, and finds the compiler behind it.

    Args:
      rctx: The repository context.
      path: Where it was found.

    Returns:
      The result of `describe_tool` for what actions are to run, and the compiler's path.
    """
    tool = describe_tool(rctx, path)
    compiler = _started_compiler(rctx, tool)
    if not compiler or compiler.realpath == path.realpath:
        return tool, path
    rctx.watch(compiler)
    if tool.files:
        return tool, compiler

    # A program such as ccache, which picks the next clang on PATH and adds nothing that we need.
    rctx.getenv("PATH")
    if not path.realpath.basename.startswith("clang"):
        return describe_tool(rctx, compiler), compiler
    return tool, compiler

def link_tool(rctx, tool, name):
    """Makes a tool a file of the repository.

    Args:
      rctx: The repository context.
      tool: From `describe_tool`.
      name: The file.
    """
    if tool.files:
        rctx.file(name, '#!/bin/sh\nexec %s "$@"\n' % " ".join([shell.quote(str(word)) for word in tool.command]))
    else:
        rctx.symlink(tool.path.realpath, name)
