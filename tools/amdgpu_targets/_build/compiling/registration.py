"""Makes a host half from clang 24 with -fgpu-rdc register its kernels and variables with HIP.

Earlier releases write that code themselves. Clang 24 only lists the names, and leaves the code to
its own linker wrapper, which Bazel's links do not run. So the code is added to the object file
here, under the earlier releases' symbols, which stub.py defines.
"""

from __future__ import annotations

import os
import tempfile

from ..._formats import elf
from ..._formats.region import Region
from ..clang import quoted, run_or_fail

_ENTRY, _UNIT = ".offloading.entry.", "__hip_cuid_"
# The struct and its flags are llvm::offloading::EntryTy, of llvm/Frontend/Offloading/Utility.h.
_TYPES = """
typedef __SIZE_TYPE__ size;
typedef const struct {
  unsigned long long reserved;
  unsigned short version, kind;
  unsigned flags;
  void* address;
  const char* name;
  unsigned long long size, data;
  void* other_address;
} Entry;
enum { HIP = 4 };
enum { MANAGED = 1, SURFACE = 2, TEXTURE = 3, KIND = 7 };
enum { EXTERN = 8, CONSTANT = 16, NORMALIZED = 32 };

void* __hipRegisterFatBinary(const void*);
void __hipUnregisterFatBinary(void*);
void __hipRegisterFunction(
    void*, void*, const char*, const char*, int, void*, void*, void*, void*, void*);
void __hipRegisterVar(void*, void*, const char*, const char*, int, size, int, int);
void __hipRegisterManagedVar(void*, void*, void*, const char*, size, unsigned);
void __hipRegisterSurface(void*, void*, const char*, const char*, int, int);
void __hipRegisterTexture(void*, void*, const char*, const char*, int, int, int);
int atexit(void (*)(void));
#define HIDDEN(name) __asm__(name) __attribute__((visibility("hidden")))
"""
_CODE = """
static const struct { int magic, version; const void *bundle, *unused; } wrapper
    __attribute__((section(".hipFatBinSegment"))) = {0x48495046, 1, bundle, 0};

static void add(Entry* e) {
  int kind = e->flags & KIND, is_extern = !!(e->flags & EXTERN);
  if (!e->size)
    __hipRegisterFunction(handle, e->address, e->name, e->name, -1, 0, 0, 0, 0, 0);
  else if (kind == MANAGED)
    __hipRegisterManagedVar(handle, e->other_address, e->address, e->name, e->size, e->data);
  else if (kind == SURFACE)
    __hipRegisterSurface(handle, e->address, e->name, e->name, e->data, is_extern);
  else if (kind == TEXTURE)
    __hipRegisterTexture(
        handle, e->address, e->name, e->name, e->data, !!(e->flags & NORMALIZED), is_extern);
  else
    __hipRegisterVar(
        handle, e->address, e->name, e->name, is_extern, e->size, !!(e->flags & CONSTANT), 0);
}

static void unregister_entries(void) {
  if (handle) __hipUnregisterFatBinary(handle);
  handle = 0;
}

__attribute__((constructor)) static void register_entries(void) {
  if (!handle) handle = __hipRegisterFatBinary(&wrapper);
  for (size i = 0; i < sizeof entries / sizeof *entries; i++)
    if (entries[i]->kind == HIP) add(entries[i]);
  atexit(unregister_entries);
}
"""


def _source(unit: str, entries: list[str]) -> str:
    lines = [
        f'extern const char bundle[] HIDDEN("__hip_fatbin_{unit}");',
        f'extern void* handle HIDDEN("__hip_gpubin_handle_{unit}");',
        *(f"extern Entry e{index} HIDDEN({quoted(name)});" for index, name in enumerate(entries)),
        "static Entry* const entries[] = {",
        *(f"&e{index}," for index in range(len(entries))),
        "};",
    ]
    return _TYPES + "\n".join(lines) + _CODE


def add_registration(command: list[str], lld: str, host_object: str) -> None:
    """`command` is the one that wrote the object."""
    with open(host_object, "rb") as file:
        data = file.read()
    symbols = elf.Elf(Region.of(data)).symbols() if data.startswith(elf.MAGIC) else []
    defined = [symbol.name for symbol in symbols if symbol.section != elf.SHN_UNDEF]
    entries = [name for name in defined if name.startswith(_ENTRY)]
    if not entries:
        return
    unit = next(name.removeprefix(_UNIT) for name in defined if name.startswith(_UNIT))
    target = [word for word in command if word.startswith("--target=")]
    clang = [command[0], "--no-default-config", *target, "-O1", "-fPIC", "-c", "-xc", "-"]
    with tempfile.TemporaryDirectory() as folder:
        added, own = f"{folder}/added.o", f"{folder}/own.o"
        with open(own, "wb") as file:
            file.write(data)
        run_or_fail([*clang, "-o", added], os.fsencode(_source(unit, entries)))
        run_or_fail([lld, "-flavor", "gnu", "-r", added, own, "-o", host_object])
