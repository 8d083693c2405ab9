"""Walks what was named, through folders and archives, to the files that hold device code."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipInfo

from .._errors import TargetError
from .._formats import coff, elf
from .._formats.region import Region, truncated
from . import containers
from .contents import Contents, NoDeviceCodeError, may_hold_device_code, parse_contents
from .scan import LimitError, Scan, within
from .split import UNPACKED, Packs

FOLDER, ZIP, ARCHIVE, UNREADABLE = "folder", "zip file", "static archive", "unreadable file"
MAX_NESTING = 4

# Models and data are often zip files too, so one among other files is opened only by such a name.
_ZIP_SUFFIXES = (".whl", ".zip", ".egg", ".jar", ".nupkg", ".pt2")
_ARCHIVE_MAGIC = (containers.ARCHIVE_MAGIC, containers.THIN_ARCHIVE_MAGIC)
_PACKED = re.compile(
    r"\.(?:tar|t[gx]z|tbz2?|tzst|cpio|rpm|7z|rar|cab|msi|conda|squashfs|sif|appimage|zip|egg|jar"
    r"|(?:tar|cpio|zip|whl|so(?:\.\d+)*|a|o|lib|dll|pyd|exe|hsaco|hipfb|co|kpack)"
    r"\.(?:gz|xz|bz2|zstd?|lz|lz4|lzma|br|z))\Z",
    re.IGNORECASE,
)
# Files of the second kind may be something else by right, as a linker script named .so is.
_ALWAYS_CODE = re.compile(r"\.(?:hsaco|hipfb|kpack|whl)\Z", re.IGNORECASE)
_OFTEN_CODE = re.compile(r"\.(?:so(?:\.\d+)*|dll|pyd|co|a|lib)\Z", re.IGNORECASE)
_LFS_POINTER = b"version https://git-lfs."


class Named(NamedTuple):
    """A file or folder that the user named."""

    path: str
    kind: str
    files: list[Contents]
    """Itself, or for a container those of its files that hold device code."""

    @property
    def is_container(self) -> bool:
        return self.kind in (FOLDER, ZIP, ARCHIVE)


def _printable(path: str) -> str:
    return path if path.isprintable() else "".join(c if c.isprintable() else "?" for c in path)


def _container_kind(head: bytes) -> str | None:
    if head.startswith(_ARCHIVE_MAGIC):
        return ARCHIVE
    return ZIP if head.startswith(containers.ZIP_MAGIC) else None


def _is_worth_reading(path: str, head: bytes) -> bool:
    kind = _container_kind(head)
    if kind == ZIP:
        return path.lower().endswith(_ZIP_SUFFIXES)
    return bool(kind) or may_hold_device_code(head)


def _is_packed(path: str, head: bytes) -> bool:
    inner = containers.unpacked_start(head)
    is_tar = containers.is_tar(head) or containers.is_tar(inner)
    return bool(is_tar or _PACKED.search(path) or _is_worth_reading(path, inner))


def _refuse_stand_in(path: str, head: bytes) -> None:
    """What a failed copy or download leaves in the place of code."""
    if not (_ALWAYS_CODE.search(path) or _OFTEN_CODE.search(path)):
        return
    if head.startswith(_LFS_POINTER):
        raise TargetError("it is a Git LFS pointer; run `git lfs pull`")
    if head and any(magic.startswith(head) for magic in (elf.MAGIC, coff.MAGIC, *_ARCHIVE_MAGIC)):
        raise truncated("its header")
    if not head or _ALWAYS_CODE.search(path):
        cause = "it does not hold what its name says" if head else "it is empty"
        raise TargetError(f"{cause}; build or download it again")


class _Walk:
    """Collects the files of one thing that was named."""

    def __init__(self, scan: Scan, all_named: Sequence[str] = ()) -> None:
        self.scan = scan
        self._all_named = all_named
        self.files: list[Contents] = []

    @contextmanager
    def _one_of_many(self, path: str) -> Iterator[None]:
        """A file that cannot be read is kept as such, so that no answer passes over it."""
        try:
            yield
        except NoDeviceCodeError:
            pass
        except LimitError as error:
            error.path = error.path or path
            raise
        except (TargetError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            self.files.append(Contents(_printable(path), UNREADABLE, [], cause))

    def read(self, path: str, place: str, file: Region, depth: int = 0) -> str:
        """Adds a file or its members, and returns its kind."""
        head = file.peek(0, 8)
        if _OFTEN_CODE.search(path) and coff.ends_before_its_header(file):
            raise truncated("its PE header")
        if not (kind := _container_kind(head)):
            contents = parse_contents(_printable(path), file, self.scan)
            self.files.append(contents._replace(place=place))
            return contents.kind
        within("archives inside each other", depth + 1, MAX_NESTING)
        if head == containers.THIN_ARCHIVE_MAGIC:
            raise TargetError("it is a thin archive, which holds only names; give its object files")
        if kind == ZIP:
            archive = containers.Zip(file)
            for member in archive.members:
                self._zip_member(f"{path}/{member.filename}", archive, member, depth + 1)
        else:
            for name, data in containers.archive_members(file):
                self.scan.count_file(f"{path}/{name}")
                self._member(f"{path}/{name}", place, data, depth + 1)
        return kind

    def _wants(self, path: str, head: bytes) -> bool:
        """Whether to read one of many files. None that may hold code is left out in silence."""
        if _is_worth_reading(path, head):
            return True
        _refuse_stand_in(path, head)
        if _is_packed(path, head):
            raise TargetError("it is packed, and may hold device code; unpack it, or leave it out")
        return False

    def _member(self, path: str, place: str, file: Region, depth: int) -> None:
        with self._one_of_many(path):
            if self._wants(path, file.peek(0, containers.HEAD)):
                self.read(path, place, file, depth)

    def _zip_member(self, path: str, archive: containers.Zip, member: ZipInfo, depth: int) -> None:
        self.scan.count_file(path)
        with self._one_of_many(path):
            if self._wants(path, archive.head(member, containers.HEAD)):
                self.scan.count_unpacked(member.file_size)
                with self.scan.spooled(archive.chunks(member)) as file:
                    self.read(path, f"{UNPACKED}/{member.filename}", file, depth)

    def on_disk(self, path: str) -> list[Contents]:
        with self._one_of_many(path), open(path, "rb") as file:
            region = Region(file, 0, os.path.getsize(path))
            self._member(path, os.path.realpath(path), region, 0)
        return self.files

    def _link(self, path: str) -> None:
        """A link to a folder, which is not followed, or to nothing."""
        target = Path(os.path.realpath(path))
        with self._one_of_many(path):
            if not os.path.exists(path):
                if _ALWAYS_CODE.search(path) or _OFTEN_CODE.search(path):
                    raise TargetError("it is a link to nothing")
                self.scan.notes.append(f"{_printable(path)} is a link to nothing")
            elif not any(target.is_relative_to(os.path.realpath(n)) for n in self._all_named):
                raise TargetError("it is a link to a folder elsewhere; name that folder too")

    def named(self, path: str) -> str:
        if os.path.isdir(path):
            for found in containers.folder_files(path, self.scan):
                if os.path.isfile(found):
                    self.on_disk(found)
                else:
                    self._link(found)
            return FOLDER
        if os.path.exists(path) and not os.path.isfile(path):
            raise TargetError("it is not a regular file or a folder; save it to a file first")
        self.scan.count_file(path)
        with open(path, "rb") as file:
            region = Region(file, 0, os.path.getsize(path))
            try:
                return self.read(path, os.path.realpath(path), region)
            except NoDeviceCodeError:
                if _is_packed(path, region.peek(0, containers.HEAD)):
                    raise TargetError("it is packed; unpack it, and give the folder") from None
                raise


def read_files(paths: Sequence[str], scan: Scan) -> list[Named]:
    named = []
    for path in paths:
        walk = _Walk(scan, paths)
        try:
            named.append(Named(path, walk.named(path), walk.files))
        except TargetError as error:
            where = error.path if isinstance(error, LimitError) and error.path else path
            raise TargetError(f"{_printable(where)}: {error}") from None

    files = [file for item in named for file in item.files]
    packs = Packs(files, lambda path: _Walk(scan).on_disk(path))
    named = [item._replace(files=list(map(packs.joined, item.files))) for item in named]
    return [item._replace(files=[f for f in item.files if not packs.is_taken(f)]) for item in named]
