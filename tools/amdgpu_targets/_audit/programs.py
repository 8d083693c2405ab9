"""Small kernels, in LLVM IR, that provoke the back end's waits and workarounds.

Each is short enough that the scheduler has nothing to hide a hazard behind. Intrinsics are
declared as the oldest release has them, and later ones upgrade the calls.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

_GLOBAL = "ptr addrspace(1)"
_SPACES = {"global": _GLOBAL, "lds": "ptr addrspace(3)", "flat": "ptr"}
_CALL = re.compile(r"call (.+?) (@llvm\.[\w.]+)\((.*)\)")


class _Program(NamedTuple):
    name: str
    needs: str | None
    """The feature without which it does not compile."""
    body: str
    """It has the arguments %global, %lds, %flat and %n, and its lane's number in %i."""


def _load(name: str, kind: str, space: str = "global", index: str = "%i") -> str:
    return (
        f"%{name}.at = getelementptr {kind}, {_SPACES[space]} %{space}, i32 {index}\n"
        f"%{name} = load volatile {kind}, {_SPACES[space]} %{name}.at\n"
    )


def _store(value: str, kind: str) -> str:
    return f"store {kind} %{value}, {_GLOBAL} %global\n"


def _needs(space: str) -> str | None:
    return "flat-address-space" if space == "flat" else None


def _half_loads() -> Iterator[_Program]:
    for space, pointer in _SPACES.items():
        for half in (0, 1):
            body = _load("old", "<2 x i16>") + (
                f"%at = getelementptr i16, {pointer} %{space}, i32 %i\n"
                f"%part = load i16, {pointer} %at\n"
                f"%new = insertelement <2 x i16> %old, i16 %part, i32 {half}\n"
            )
            yield _Program(f"load_half_{half}_{space}", "vop3p", body + _store("new", "<2 x i16>"))


def _memory_model() -> Iterator[_Program]:
    for scope in ("workgroup", "agent", "system"):
        order = "seq_cst" if scope == "system" else f'syncscope("{scope}") seq_cst'
        for space, pointer in _SPACES.items():
            at = f"{pointer} %at"
            body = (
                f"%at = getelementptr i32, {pointer} %{space}, i32 %i\n"
                f"%a = load atomic i32, {at} {order}, align 4\n"
                f"%b = atomicrmw add {at}, i32 %a {order}\n"
                f"%c = cmpxchg {at}, i32 %a, i32 %b {order} seq_cst\n"
                f"store atomic i32 %b, {at} {order}, align 4\n"
                f"fence {order}\n"
            )
            yield _Program(f"atomics_{scope}_{space}", _needs(space), body)


def _matrices() -> Iterator[_Program]:
    modes = ", i32 0, i32 0, i32 0"
    for needs, name, factor, total, operands in (
        ("mai-insts", "mfma.f32.4x4x4f16", "<4 x half>", "<4 x float>", "A, B, C" + modes),
        ("mai-insts", "mfma.f32.16x16x16f16", "<4 x half>", "<4 x float>", "A, B, C" + modes),
        ("mai-insts", "mfma.f32.32x32x8f16", "<4 x half>", "<16 x float>", "A, B, C" + modes),
        ("gfx90a-insts", "mfma.f64.16x16x4f64", "double", "<4 x double>", "A, B, C" + modes),
        ("wmma-256b-insts", "wmma.f32.16x16x16.f16", "<16 x half>", "<8 x float>", "A, B, C"),
        ("wmma-128b-insts", "wmma.f32.16x16x16.f16", "<8 x half>", "<8 x float>", "A, B, C"),
    ):
        call = f"call {total} @llvm.amdgcn.{name}({operands})\n"
        call = call.replace("A", f"{factor} %a").replace("B", f"{factor} %a")
        body = _load("a", factor) + _load("c", total)
        body += "%d = " + call.replace("C", f"{total} %c")
        body += "%e = " + call.replace("C", f"{total} %d")
        body += f"%f = fmul {total} %e, %e\n" + _store("f", total)
        yield _Program(name.replace(".", "_"), needs, body)


def _sample(name: str, coordinate: str) -> str:
    return (
        f"%{name} = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float {coordinate},"
        " <8 x i32> splat (i32 1), <4 x i32> splat (i32 1), i1 0, i32 0, i32 0)\n"
    )


def _on_float(name: str, needs: str | None, steps: str) -> _Program:
    """Steps that make the float %y of the float %x."""
    return _Program(name, needs, _load("x", "float") + steps + _store("y", "float"))


def _others() -> Iterator[_Program]:
    yield _Program("empty", None, "")
    yield _on_float(
        "overwritten_sample",
        "image-insts",
        _sample("first", "%x")
        + "%other = fmul float %x, %x\n%some = icmp ult i32 %i, %n\n"
        + "br i1 %some, label %again, label %end\nagain:\n"
        + _sample("second", "%other")
        + "br label %end\nend:\n%y = phi float [%first, %start], [%second, %again]\n",
    )
    yield _on_float(
        "transcendental",
        None,
        "%a = call float @llvm.amdgcn.rcp.f32(float %x)\n%y = fmul float %a, %x\n",
    )
    yield _on_float("division", None, "%y = fdiv float 3.0, %x\n")
    yield _on_float(
        "half_conversion",
        "16-bit-insts",
        "%a = fptrunc float %x to half\n%b = call half @llvm.amdgcn.rcp.f16(half %a)\n"
        "%y = fpext half %b to float\n",
    )
    integer = _load("x", "i32") + "%a = mul i32 %x, %x\n"
    for name, needs, step in (
        ("lane_read", None, "call i32 @llvm.amdgcn.readlane.i32(i32 %a, i32 %n)"),
        ("lane_swizzle", None, "call i32 @llvm.amdgcn.ds.swizzle(i32 %a, i32 1)"),
        (
            "dpp",
            "dpp",
            "call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %a, i32 1, i32 1, i32 1, i1 0)",
        ),
        (
            "lane_permutation",
            "gfx10-insts",
            "call i32 @llvm.amdgcn.permlane16.i32(i32 %x, i32 %a, i32 %n, i32 %n, i1 0, i1 0)",
        ),
    ):
        body = integer + f"%b = {step}\n%y = mul i32 %b, %x\n" + _store("y", "i32")
        yield _Program(name, needs, body)
    yield _Program(
        "wide_integers",
        None,
        _load("x", "i64")
        + "%a = mul i64 %x, %x\n%b = shl i64 %a, %x\n%y = add i64 %b, %x\n"
        + _store("y", "i64"),
    )
    yield _Program(
        "doubles", None, _load("x", "double") + "%y = fdiv double 3.0, %x\n" + _store("y", "double")
    )
    yield _Program(
        "mode_register",
        None,
        "call void @llvm.amdgcn.s.setreg(i32 6145, i32 %n)\n"
        "%y = call i32 @llvm.amdgcn.s.getreg(i32 6145)\n" + _store("y", "i32"),
    )
    yield _Program(
        "barrier",
        None,
        "store i32 %i, ptr addrspace(3) %lds\ncall void @llvm.amdgcn.s.barrier()\n"
        + _load("y", "i32", "lds")
        + _store("y", "i32"),
    )
    yield _Program(
        "scratch",
        None,
        "%all = alloca [8 x i32], addrspace(5)\n"
        "%at = getelementptr i32, ptr addrspace(5) %all, i32 %i\n"
        "store volatile i32 %n, ptr addrspace(5) %at\n"
        "%y = load volatile i32, ptr addrspace(5) %all\n" + _store("y", "i32"),
    )
    yield _Program(
        "pointer_chase",
        None,
        f"%at = getelementptr i64, {_GLOBAL} %global, i32 %i\n"
        f"%next = load {_GLOBAL}, {_GLOBAL} %at\n"
        f"%y = load <4 x i32>, {_GLOBAL} %next\n" + _store("y", "<4 x i32>"),
    )
    yield _Program("call", None, "call void @elsewhere(i32 %i)\n")
    yield _Program("trap", None, "call void @llvm.trap()\n")
    yield _Program(
        "sleep_forever", "mcast-load-insts", "call void @llvm.amdgcn.s.monitor.sleep(i16 -32768)\n"
    )


def _declaration(call: re.Match[str]) -> str:
    kinds = re.findall(r"(?:^|, )(<[^>]*>|\w+)", call[3])
    return f"declare {call[1]} {call[2]}({', '.join(kinds)})\n"


def module(features: Collection[str]) -> str:
    """The kernels that a processor with these features can compile."""
    arguments = ", ".join(f"{pointer} %{space}" for space, pointer in _SPACES.items())
    text = "".join(
        f"define amdgpu_kernel void @{program.name}({arguments}, i32 %n) #0 {{\nstart:\n"
        f"%i = call i32 @llvm.amdgcn.workitem.id.x()\n{program.body}ret void\n}}\n"
        for program in (*_half_loads(), *_memory_model(), *_matrices(), *_others())
        if program.needs is None or program.needs in features
    )
    declarations = "".join(dict.fromkeys(map(_declaration, _CALL.finditer(text))))
    attributes = 'attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }\n'
    return text + declarations + "declare hidden void @elsewhere(i32)\n" + attributes
