"""Evaluates expressions with nvcc and after conversion. Each result is a type and a value.

Host code is run. Device code is compiled, and has a value only where the compiler folds it.
"""

import re
import shutil
from pathlib import Path

from tests.integration.cuda import compilers

_HEADER = Path(__file__).with_name("seen.cuh")
_MASK = 2**64 - 1
_BATCH = 100


def _source(folder, name, lines):
    folder.mkdir(exist_ok=True)
    shutil.copy(_HEADER, folder)
    (folder / name).write_text("\n".join(['#include "seen.cuh"', *lines, ""]))
    return folder / name


def host_source(folder, expressions):
    prints = [f"print({expression});" for expression in expressions]
    return _source(folder, "host.cu", ["int main() {", *prints, "}"])


def device_source(folder, expressions):
    lines = []
    for start in range(0, len(expressions), _BATCH):
        stores = [f"store(out, {expression});" for expression in expressions[start:][:_BATCH]]
        lines += [f'extern "C" __global__ void k{start}(u64* out) {{', *stores, "}"]
    return _source(folder, "device.cu", lines)


def _pairs(numbers):
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _printed(program):
    return _pairs([int(word) for word in compilers.run(program).split()])


def _number(text):
    return int(text) & _MASK if re.fullmatch(r"-?\d+", text) else None


def _converted(source, rocm):
    compilers.hipify(source.with_name(_HEADER.name), rocm)
    return compilers.hipify(source, rocm)


def nvcc_on_host(source):
    return _printed(compilers.nvcc(source))


def ours_on_host(source, rocm):
    return _printed(compilers.host_program(_converted(source, rocm), rocm))


def nvcc_on_device(source):
    stored = []
    for kernel in compilers.nvcc(source, "-ptx").read_text().split(".entry")[1:]:
        registers = {}
        for operation, first, last in re.findall(r"(\S+)\s+([^,\s]+), ([^;]+);", kernel):
            if operation.startswith("st.volatile"):
                stored.append(registers.get(last))
            else:
                # One that is written twice depends on a branch.
                is_constant = operation.startswith("mov") and first not in registers
                registers[first] = _number(last) if is_constant else None
    return _pairs(stored)


def ours_on_device(source, rocm, gpu):
    ir = compilers.device_ir(_converted(source, rocm), rocm, gpu, "-w")
    return _pairs([_number(text) for text in re.findall(r"store volatile i64 ([^,]+),", ir)])
