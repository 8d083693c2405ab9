"""Folders, wheels and static archives."""

import gzip
import io
import itertools
import json
import lzma
import os
import struct
import sys
import tarfile
import tracemalloc
import zipfile

import pytest

from amdgpu_targets._cli import progress
from amdgpu_targets._shipped import containers, scan
from tests.cli.shipped import make
from tests.cli.shipped.make import bundle, code_object, folder, library, static_archive, wheel
from tests.support import run

CONTAINERS = {
    "folder": lambda root, files: folder(root / "c", files),
    "zip file": lambda root, files: folder(root, {"c": wheel(files)}) / "c",
    "static archive": lambda root, files: folder(root, {"c": static_archive(files.items())}) / "c",
}


@pytest.fixture(params=CONTAINERS)
def packed(request, tmp_path):
    return lambda files: CONTAINERS[request.param](tmp_path, files)


def failing(cli, path, gpu):
    (verdict,) = json.loads(cli("check", path, "--gpus", gpu, "--json").out)["gpus"]
    assert verdict["runs"] == (not verdict["failures"])
    return sorted(os.path.relpath(failure["file"], path) for failure in verdict["failures"])


def test_one_line_for_each_gpu_names_the_files_that_fail(cli, packed):
    others = {"README": b"text", "empty": b"", "cpu.so": make.with_sections({}), "m.pt": b"PK\3\4"}
    path = packed({"a.so": library("gfx1100", "gfx90a"), "b.so": library("gfx1100"), **others})
    assert cli("inspect", path) == (0, "gfx1100\ngfx90a\n", "")
    assert cli("check", path, "--gpus", "gfx1100,gfx90a,gfx908").lines[:3] == [
        "gfx1100  yes  gfx1100",
        f"gfx90a   no   1 of 2 files: {path}/b.so: no code object is for gfx90a",
        f"gfx908   no   2 of 2 files: {path}/a.so, {path}/b.so: no code object is for gfx908",
    ]


@pytest.mark.parametrize("kind", CONTAINERS)
def test_the_kind(cli, tmp_path, kind):
    path = CONTAINERS[kind](tmp_path, {"a.so": library("gfx1100")})
    data = json.loads(cli("inspect", path, "--json").out)
    assert (data["kind"], data["entries"][0]["file"]) == (kind, f"{path}/a.so")


def test_a_long_list_of_files_is_cut_short_but_for_json(cli, packed):
    path = packed({f"{n}.so": library("gfx1100") for n in range(20)})
    assert "and 12 more" in cli("check", path, "--gpus", "gfx90a").out
    assert len(failing(cli, path, "gfx90a")) == 20


def test_no_device_code_is_no(cli, packed):
    path = packed({"README": b"text"})
    for done in (cli("inspect", path), cli("check", path, "--gpus", "gfx1100")):
        assert done.status == 1
        assert "holds no AMD GPU code" in done.err


@pytest.mark.parametrize(
    "broken",
    [
        lambda: library("gfx1100")[:-40],
        lambda: code_object("gfx1100")[:200],
        lambda: b"!<thin>\n",
        lambda: b"",
        lambda: b"version https://git-lfs.github.com/spec/v1\n",
        lambda: make.host_file(bytes(4096)),
        lambda: library("gfx1100")[:64].ljust(len(library("gfx1100")), b"\0"),
        lambda: make.windows_image(
            make.hip_object("gfx1100", options=(make.WINDOWS,)), "-shared", "-Wl,/noentry"
        )[:-1],
        lambda: make.hip_object("gfx1100", options=("-flto",)),
    ],
)
def test_a_file_that_cannot_be_read_is_never_passed_over(cli, packed, broken):
    path = packed({"a.so": library("gfx1100"), "b.so": broken()})
    assert failing(cli, path, "gfx1100") == ["b.so"]
    done = cli("inspect", path)
    assert (done.status, done.lines) == (1, ["gfx1100"])
    assert f"cannot read {path}/b.so" in done.err


def test_a_library_cut_within_its_first_headers_is_never_passed_over(cli, packed):
    dll = make.windows_image(
        make.hip_object("gfx1100", options=(make.WINDOWS,)), "-shared", "-Wl,/noentry"
    )
    whole = {
        "dll": dll[:200],
        "so": library("gfx1100")[:200],
        "a": static_archive([("k", dll)])[:68],
    }
    cut = {f"{n}.{suffix}": data[:n] for suffix, data in whole.items() for n in range(1, len(data))}
    del cut["8.a"]  # a whole static archive, with no members
    path = packed({"a.so": library("gfx1100"), "notes.txt": b"MZ", **cut})
    assert failing(cli, path, "gfx1100") == sorted(cut)


def test_a_file_that_is_not_what_its_name_says(cli, packed):
    files = {"b.whl": b"<html>", "c.gfx1100.hsaco": b"<html>", "libc.so": b"GROUP ( libc.so.6 )"}
    path = packed({"a.so": library("gfx1100"), **files})
    assert failing(cli, path, "gfx1100") == ["b.whl", "c.gfx1100.hsaco"]


def test_a_hip_library_with_no_section_table(cli, packed):
    def without_table(data):
        return data[:40] + bytes(8) + data[48:60] + bytes(4) + data[64:]

    files = {"hip.so": make.hip_object("gfx90a"), "cpu.so": make.with_sections({})}
    files = {name: without_table(data) for name, data in files.items()}
    assert failing(cli, packed({"a.so": library("gfx1100"), **files}), "gfx1100") == ["hip.so"]


@pytest.mark.parametrize("name", ["data.tar.xz", "k.hsaco.gz", "libk.so.1.zst", "k.tbz2", "k.7z"])
def test_what_stays_packed_is_no_yes(cli, packed, tmp_path, name):
    path = packed({"a.so": library("gfx1100"), name: b"packed", "page.1.gz": b"packed"})
    assert failing(cli, path, "gfx1100") == [name]
    assert "it is packed, and may hold device code" in cli("check", path, "--gpus", "gfx1100").out
    done = cli("inspect", folder(tmp_path, {name: b"packed"}) / name)
    assert (done.status, "unpack it" in done.err) == (2, True)


@pytest.mark.parametrize("style", ["gnu", "bsd", "microsoft"])
def test_static_archives_may_repeat_a_name(on, style):
    name = "a_name_of_more_than_16_letters.o"
    members = [
        (name, make.hip_object("gfx1030", "gfx1100")),
        ("odd", b"x"),
        (name, library("gfx1100")),
    ]
    data = static_archive(members, style)
    assert on("inspect", data) == (0, "gfx1030\ngfx1100\n", "")
    assert f"/{name}: no code object is for gfx1030" in on("check", data, "--gpus", "gfx1030").out


def test_containers_in_each_other(cli, tmp_path):
    archive = static_archive([("k.o", library("gfx1100"))])
    root = folder(tmp_path, {"dist/a.zip": wheel({"a.whl": wheel({"lib/libk.a": archive})})})
    assert failing(cli, root, "gfx90a") == ["dist/a.zip/a.whl/lib/libk.a/k.o"]


def test_links_and_special_files_in_a_folder(cli, tmp_path):
    root = folder(tmp_path / "root", {"libk.so.1": library("gfx1100")})
    for name, target in {
        "libk.so": "libk.so.1",
        "loop": ".",
        "dangling": "none",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "fifo")
    assert failing(cli, root, "gfx90a") == ["libk.so.1"]
    assert cli("inspect", root) == (0, "gfx1100\n", f"note: {root}/dangling is a link to nothing\n")


def test_packed_code_is_also_known_by_its_bytes(cli, packed):
    tar = tarfile.TarInfo("k.so").tobuf()
    code = {"b.gz": gzip.compress(library("gfx90a")), "c": tar, "d.xz": lzma.compress(tar)}
    path = packed({"a.so": library("gfx1100"), "page.1.gz": gzip.compress(b"text"), **code})
    assert failing(cli, path, "gfx1100") == list(code)


def test_code_behind_a_link_that_is_not_followed_is_no_yes(cli, tmp_path):
    root = folder(tmp_path / "root", {"a.so": library("gfx1100")})
    (root / "more").symlink_to(folder(tmp_path / "more", {"b.so": library("gfx1100")}))
    assert failing(cli, root, "gfx1100") == ["more"]
    assert cli("check", root, tmp_path / "more", "--gpus", "gfx1100").status == 0
    (root / "libgone.so").symlink_to("libgone.so.1")
    assert failing(cli, root, "gfx1100") == ["libgone.so", "more"]


@pytest.mark.parametrize("name", ["b.jar", "b.egg", "b.nupkg"])
def test_zip_files_by_other_names_are_opened(cli, packed, name):
    path = packed({"a.so": library("gfx1100"), name: wheel({"k.so": library("gfx90a")})})
    assert failing(cli, path, "gfx1100") == [f"{name}/k.so"]


def test_an_archive_from_ar_that_is_cut_between_members(cli, tmp_path):
    folder(tmp_path, {"a.o": make.hip_object("gfx1100"), "b.o": make.hip_object("gfx90a")})
    run("ar", "rcs", "whole.a", "a.o", "b.o", cwd=tmp_path)
    assert failing(cli, tmp_path / "whole.a", "gfx1100") == ["b.o"]
    whole = (tmp_path / "whole.a").read_bytes()
    root = folder(tmp_path / "dist", {"cut.a": whole[: whole.rindex(b"b.o/ ")]})
    done = cli("check", root / "cut.a", "--gpus", "gfx1100")
    assert (done.status, "index lists runs past the end" in done.err) == (2, True)
    assert failing(cli, root, "gfx1100") == ["cut.a"]


@pytest.mark.parametrize(
    ("name", "index"),
    [
        ("/SYM64/", lambda offset: struct.pack(">QQ", 1, offset)),
        ("__.SYMDEF SORTED", lambda offset: struct.pack("<III", 8, 0, offset)),
        ("#1/12", lambda offset: b"__.SYMDEF_64" + struct.pack("<QQQ", 16, 0, offset)),
    ],
)
def test_each_form_of_index_shows_a_cut(on, name, index):
    def archive(offset):
        members = make.archive_member(name, index(offset)), make.archive_member("a.o/", code)
        return b"!<arch>\n" + b"".join(members)

    code = library("gfx1100")
    assert on("check", archive(68 + len(index(0))), "--gpus", "gfx1100").status == 0
    assert on("check", archive(len(archive(0))), "--gpus", "gfx1100").status == 2


def test_a_members_name_is_neither_written_to_nor_printed_raw(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(folder(tmp_path / "in", {"a.whl": b""}))
    names = ["../escaped.so", f"{tmp_path}/absolute.so", "a\x1b[2J\ngfx90a  yes.so"]
    (tmp_path / "in/a.whl").write_bytes(wheel(dict.fromkeys(names, library("gfx1100"))))
    done = cli("check", "a.whl", "--gpus", "gfx90a")
    assert (len(done.lines), "\x1b" in done.out) == (2, False)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.whl", "in"]


def test_a_large_member_is_streamed(cli, tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.whl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("large.hipfb", "w") as member,
    ):
        member.write(bundle({"gfx1100": code_object("gfx1100")}))
        for _ in range(100):
            member.write(bytes(1 << 20))
        member.write(bundle({"gfx90a": code_object("gfx90a")}))
    tracemalloc.start()
    done = cli("inspect", tmp_path / "a.whl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert done.lines == ["gfx1100", "gfx90a"]
    assert peak < 20 << 20


def test_long_work_shows_progress(cli, packed, monkeypatch):
    monkeypatch.setattr(progress, "monotonic", itertools.count().__next__)
    done = cli("inspect", packed({"a.so": library("gfx1100"), "b.so": library("gfx1100")}))
    assert (done.status, done.out) == (0, "gfx1100\n")
    assert "code objects so far)" in done.err


def test_a_wheel_with_a_wrong_checksum_or_an_unbounded_method(on):
    good = wheel({"a.so": library("gfx1100")}, zipfile.ZIP_STORED)
    assert on("check", good, "--gpus", "gfx1100").status == 0
    assert "Bad CRC-32" in on("check", good.replace(b"clang", b"CLANG"), "--gpus", "gfx1100").out
    bzip2 = wheel({"a.so": library("gfx1100")}, zipfile.ZIP_BZIP2)
    assert "not compressed by deflate" in on("check", bzip2, "--gpus", "gfx1100").out


def nested(depth):
    return wheel({"a.zip": nested(depth - 1)}) if depth else b""


def with_stated_size(size):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.so", library("gfx1100"))
        archive.getinfo("a.so").file_size = size
    return stream.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: wheel({"a.so": library("gfx1100")})[:-30], "the zip file is truncated or damaged"),
        (lambda: static_archive([("a.o", library("gfx1100"))])[:-30], "truncated"),
        (lambda: b"!<thin>\n", "thin archive"),
        (lambda: nested(5), "5 archives inside each other, past the limit of 4"),
        (lambda: with_stated_size(17 << 30), "file/a.so: it has 18253611008 bytes in one"),
        (lambda: with_stated_size(1 << 40), "bytes when unpacked, past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(on, data, message):
    done = on("check", data(), "--gpus", "gfx1100")
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_CODE_OBJECTS"])
def test_limits_on_counts(cli, packed, monkeypatch, limit):
    monkeypatch.setattr(scan, limit, 3)
    done = cli("inspect", packed({f"{n}.so": library("gfx1100") for n in range(5)}))
    assert (done.status, "past the limit of 3" in done.err) == (2, True)


def test_the_limit_on_an_index(on, monkeypatch):
    monkeypatch.setattr(containers, "MAX_INDEX", 1000)
    assert "bytes in its index" in on("inspect", wheel({str(n): b"" for n in range(50)})).err


def test_without_its_package(on, monkeypatch):
    monkeypatch.setitem(sys.modules, "arpy", None)
    done = on("inspect", static_archive([]))
    assert (done.status, "needs the Python package arpy" in done.err) == (2, True)
