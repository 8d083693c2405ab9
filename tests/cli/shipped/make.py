"""Makes the bytes of files that people ship, with clang and lld where those can."""

import functools
import io
import struct
import tempfile
import zipfile
import zlib
from pathlib import Path

import msgpack
import zstandard

from tests.support import run, tool

KERNEL = "__attribute__((amdgpu_kernel)) void one(int* p) { *p = 1; }"
HIP_KERNEL = """struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long long, void*);
__attribute__((global)) void one(int* p) { *p = 1; }"""
WINDOWS = "--target=x86_64-pc-windows-msvc"
EMBED = Path("amdgpu/private/templates/embed.S.tpl")


def clang(source, *options, files=None):
    """The output for a source, in a folder that also has `files`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, data in {"source": source.encode(), **(files or {})}.items():
            (folder / file).write_bytes(data)
        (folder / "llvm-objcopy").touch(0o755)  # the bundler wants to find one
        command = [tool("clang-22"), "--no-default-config", *options, "source", "-o", "out"]
        run(*command, cwd=folder, env={"PATH": name})
        return (folder / "out").read_bytes()


@functools.cache
def code_object(target_id, *options, source=KERNEL, language="c"):
    target = ("--target=amdgcn-amd-amdhsa", f"-mcpu={target_id}", "-nogpulib", "-O2")
    return clang(source, *target, *options, f"-x{language}")


@functools.cache
def hip_object(*gpus, options=()):
    archs = [f"--offload-arch={gpu}" for gpu in gpus]
    flags = ("-c", "-nogpulib", "-nogpuinc", "--no-offload-new-driver", *options)
    return clang(HIP_KERNEL, *flags, *archs, "-xhip")


def with_sections(sections, *options, more=""):
    """An object file, or with `-shared` a library."""
    files = {f"data{index}": data for index, data in enumerate(sections.values())}
    source = "".join(
        f'.section "{name}", "a"\n.incbin "{file}"\n'
        for name, file in zip(sections, files, strict=True)
    )
    link = ("-nostdlib", "-fuse-ld=lld") if "-shared" in options else ("-c",)
    return clang(source + more, *link, *options, "-xassembler", files=files)


def host_file(fat_binary):
    return with_sections({".hip_fatbin": fat_binary})


@functools.cache
def library(*gpus):
    return host_file(bundle({gpu: code_object(gpu) for gpu in gpus}))


def windows_image(obj, *options):
    link = ["-nostdlib", "-fuse-ld=lld", "-Wl,/force:unresolved", *options]
    return clang("int start;", WINDOWS, *link, "a.obj", "-xc", files={"a.obj": obj})


@functools.cache
def linked_with(soname, version="hip_4.2", gpus=("gfx1100",)):
    """A library that takes one function, of that version, from a library of that name."""
    link = ("-shared", "-nostdlib", "-fuse-ld=lld")
    script = {"map": f"{version} {{ global: hipInit; }};".encode()}
    options = (f"-Wl,-soname,{soname},--version-script=map", "-xc")
    files = {"hip.so": clang("void hipInit() {}", *link, *options, files=script)}
    files["code.o"] = library(*gpus) if gpus else with_sections({})
    return clang("void hipInit(); void f() { hipInit(); }", *link, *files, "-xc", files=files)


@functools.cache
def windows_linked_with(name):
    link = (WINDOWS, "-shared", "-nostdlib", "-fuse-ld=lld", "-Wl,/noentry")
    with tempfile.TemporaryDirectory() as scratch:
        source = "__declspec(dllexport) void hipInit() {}"
        command = [tool("clang-22"), "--no-default-config", *link, "-Wl,/implib:hip.lib"]
        run(*command, "-xc", "-", "-o", name, input=source, cwd=scratch)
        files = {"hip.lib": Path(scratch, "hip.lib").read_bytes()}
    fat_binary = bundle({"gfx1100": code_object("gfx1100")})
    files["code.obj"] = with_sections({".hip_fatbin": fat_binary}, WINDOWS)
    return clang("void hipInit(); void f() { hipInit(); }", *link, *files, "-xc", files=files)


def program_with_embeds(embeds, names_them=True):
    """A stripped library. `embeds` maps each name to its code objects by target ID."""
    files = {}
    for name, code_objects in embeds.items():
        files |= {f"{name}.{target}": data for target, data in code_objects.items()}
        rows = (f'amdgpu_embed {i}, "{t}", "{name}.{t}"' for i, t in enumerate(code_objects))
        text = EMBED.read_text().replace("@DATA@", "\n".join(rows))
        if not names_them:
            text = text.replace('.asciz "@SYMBOL@"', "")
        files[f"{name}.S"] = text.replace("@SYMBOL@", f"amdgpu_embed_{name}_1f").encode()
    link = ("-shared", "-nostdlib", "-fuse-ld=lld", "-s", *(f"{name}.S" for name in embeds))
    return clang('const char text[] = "before";', *link, "-xc", files=files)


def with_kernels(gpu, *names):
    source = "".join(f"__attribute__((amdgpu_kernel)) void {name}() {{}}" for name in names)
    return code_object(gpu, source=source)


def with_undefined(declaration, use):
    source = f"""#pragma GCC visibility push(default)
{declaration};
__attribute__((amdgpu_kernel, visibility("protected"))) void one(int* p) {{ *p = {use}; }}"""
    return code_object("gfx1100", "-Wl,-z,undefs", source=source)


def bundle(entries):
    """A key is a target ID, or a whole label."""
    usual = "hipv4-amdgcn-amd-amdhsa--"
    labels = [(name if "-amd" in name else usual + name).encode() for name in entries]
    head = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    offset = len(head) + sum(24 + len(label) for label in labels)
    offsets = {}  # equal payloads share one
    for label, payload in zip(labels, entries.values(), strict=True):
        start = offsets.setdefault(payload, offset + sum(map(len, offsets)))
        head += struct.pack("<QQQ", start, len(payload), len(label)) + label
    return head + b"".join(offsets)


def compress(data, version, method):
    stream = zstandard.compress(data) if method else zlib.compress(data)
    form, size = {1: ("", 0), 2: ("I", 24), 3: ("Q", 32)}[version]
    total = [size + len(stream)] if form else []
    sizes = struct.pack(f"<{form}{form or 'I'}Q", *total, len(data), 0)
    return b"CCOB" + struct.pack("<HH", version, method) + sizes + stream


def offload_binary(images, version):
    """Version 1 has one image in each binary. `images` maps (triple, arch) to bytes."""
    if version == 1 and len(images) > 1:
        return b"".join(offload_binary({key: data}, 1) for key, data in images.items())
    start, entries, rest = 32 + 40 * len(images), b"", b""
    for (triple, arch), data in images.items():
        strings = b""
        for key, value in (("triple", triple), ("arch", arch)):
            at = start + len(rest)
            strings += struct.pack("<QQQ", at, at + len(key) + 1, len(value))[: 8 + 8 * version]
            rest += f"{key}\0{value}\0".encode()
        at = start + len(rest)
        entries += struct.pack("<HHIQQQQ", 1, 4, 0, at, 2, at + len(strings), len(data))
        rest += strings + data
    rest += bytes(-len(rest) % 8)
    count = 40 if version == 1 else len(images)
    head = struct.pack("<4sIQQQ", b"\x10\xff\x10\xad", version, start + len(rest), 32, count)
    return head + entries + rest


def kpack(code_objects, is_compressed=True):
    """`code_objects` maps a key such as `lib/libone.so#0` to its code objects by target ID."""
    toc, payloads = {}, []
    for key, targets in code_objects.items():
        for target, data in targets.items():
            about = {"type": "hsaco", "ordinal": len(payloads), "original_size": len(data)}
            toc.setdefault(key, {})[target] = about
            payloads.append(data)
    contents = {"toc": toc, "gfx_arches": sorted({t for targets in toc.values() for t in targets})}
    if is_compressed:
        frames = (struct.pack("<I", len(f)) + f for f in map(zstandard.compress, payloads))
        body = struct.pack("<I", len(payloads)) + b"".join(frames)
        contents |= {
            "compression_scheme": "zstd-per-kernel",
            "zstd_offset": 64,
            "zstd_size": len(body),
        }
    else:
        body, blobs = b"", []
        for data in payloads:
            blobs.append({"offset": 64 + len(body), "size": len(data)})
            body += data
        contents |= {"compression_scheme": "none", "blobs": blobs}
    head = struct.pack("<4sIQ", b"KPAK", 1, 64 + len(body)).ljust(64, b"\0")
    return head + body + msgpack.packb(contents)


@functools.cache
def split_library(bundles=1, path="../.kpack/one_@GFXARCH@.kpack"):
    marker = msgpack.packb({"kernel_name": "lib/libone.so", "kpack_search_paths": [path]})
    wrappers = b"".join(struct.pack("<4sI8xI4x", b"HIPK", 1, n) for n in range(bundles))
    emptied = '.section .hip_fatbin, "a", @nobits\n.zero 8192\n'
    sections = {".rocm_kpack_ref": marker, ".hipFatBinSegment": wrappers}
    return with_sections(sections, "-shared", more=emptied)


def wheel(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return stream.getvalue()


def archive_member(name, data):
    header = f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    return header.encode() + data + b"\n" * (len(data) % 2)


def static_archive(members, style="gnu"):
    """`members` is a list of names and bytes, as a name may come twice."""
    member = archive_member
    if style == "bsd":
        return b"!<arch>\n" + b"".join(member(f"#1/{len(n)}", n.encode() + d) for n, d in members)
    names, body = b"", b""
    for name, data in members:
        body += member(f"/{len(names)}", data)
        names += name.encode() + (b"\0" if style == "microsoft" else b"/\n")
    return b"!<arch>\n" + member("/", bytes(4)) + member("//", names) + body


def folder(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root
