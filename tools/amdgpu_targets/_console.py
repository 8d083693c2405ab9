"""The standard streams and exit statuses of the command line and of regen."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from ._errors import TargetError

_BAD_INPUT = 2
_INTERRUPTED = 130


def _write(stream: TextIO, text: str) -> None:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Otherwise Python tries the buffered text again at exit, and fails in its own words.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def write_result(text: str) -> None:
    """Writes to standard output."""
    if not text:
        return
    if sys.stdout is None:
        raise TargetError("cannot write the result: standard output is closed")
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass  # The reader has had enough, and the exit status still holds.
    except OSError as error:
        raise TargetError(f"cannot write the result: {error.strerror}") from None


def write_message(line: str) -> None:
    """Writes a line to standard error. If that fails, there is nowhere left to say so."""
    if sys.stderr is not None:
        with suppress(OSError):
            _write(sys.stderr, line + "\n")


def exit_status(program: Callable[[], int]) -> int:
    """Runs a program, and turns its failure into one message and a status."""
    try:
        return program()
    except TargetError as error:
        write_message(f"error: {error}")
    except OSError as error:
        write_message(f"error: cannot read {error.filename or 'input'}: {error.strerror or error}")
    except MemoryError:
        write_message("error: out of memory; give a smaller input, or raise the memory limit")
    except KeyboardInterrupt:
        return _INTERRUPTED
    return _BAD_INPUT
