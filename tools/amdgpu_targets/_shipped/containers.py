"""The files in a folder, a wheel or a static archive."""

import io
import lzma
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from .._errors import TargetError, require_package
from .._formats.region import Region, truncated
from .scan import CHUNK, MAX_UNPACKED_IN_ALL, Scan, within

ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
ARCHIVE_MAGIC = b"!<arch>\n"
THIN_ARCHIVE_MAGIC = b"!<thin>\n"
MAX_INDEX = 16 << 20
HEAD = 1024
"""How much of a file tells its kind."""

_ENCRYPTED = 1
# By the name of an archive's index: the form of its first number, and of the offset in each row.
_INDEX_FORMS = {
    b"/": (">I", ">I"),
    b"/SYM64/": (">Q", ">Q"),
    b"__.SYMDEF": ("<I", "<4xI"),
    b"__.SYMDEF_64": ("<Q", "<8xQ"),
}


class _Stream(io.RawIOBase):
    """A region as a file, for libraries. They read an index whole, so one read is bounded."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._region.size)[whence]
        if position < 0:
            raise OSError("it points before its start")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        rest = max(0, self._region.size - self._position)
        size = within("bytes in its index", rest if size < 0 else min(size, rest), MAX_INDEX)
        data = self._region.peek(self._position, size)
        self._position += len(data)
        return data


@contextmanager
def _refusing(what: str, *errors: type[Exception]) -> Iterator[None]:
    refused: tuple[type[Exception], ...] = (*errors, EOFError, OSError, ValueError)
    try:
        yield
    except TargetError:
        raise
    except refused as error:
        cause = "".join(filter(str.isprintable, str(error)[:200]))
        raise TargetError(f"{what} is truncated or damaged: {cause}") from None


def unpacked_start(head: bytes) -> bytes:
    """The first bytes of what gzip or xz packed, as far as `head` holds them."""
    with suppress(zlib.error, lzma.LZMAError):
        if head.startswith(b"\x1f\x8b"):
            return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, HEAD)
        if head.startswith(b"\xfd7zXZ\0"):
            return lzma.LZMADecompressor().decompress(head, HEAD)
    return b""


def is_tar(head: bytes) -> bool:
    return head.startswith(b"ustar", 257)


def folder_files(root: str, scan: Scan) -> Iterator[str]:
    """Each regular file under a folder once, and each link to a folder or to nothing."""

    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for folder, folders, names in os.walk(root, onerror=refuse):
        folders.sort()
        yield from filter(os.path.islink, (os.path.join(folder, name) for name in folders))
        paths = [os.path.join(folder, name) for name in names]
        for path in sorted(paths, key=lambda path: (os.path.islink(path), path)):
            if not os.path.exists(path):
                yield path
                continue
            scan.count_file(path)
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                identity = (status.st_dev, status.st_ino)
                if identity not in seen:
                    seen.add(identity)
                    yield path


class Zip:
    """A wheel, or another zip file."""

    _ERRORS = (zipfile.BadZipFile, zlib.error, NotImplementedError)

    def __init__(self, file: Region) -> None:
        stream: Any = _Stream(file)
        with _refusing("the zip file", *self._ERRORS):
            self._zip = zipfile.ZipFile(stream)
        self.members = [m for m in self._zip.infolist() if not m.filename.endswith("/")]
        within("bytes when unpacked", sum(m.file_size for m in self.members), MAX_UNPACKED_IN_ALL)

    def _open(self, member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & _ENCRYPTED:
            raise TargetError("it is encrypted; unpack the zip file first")
        # With other methods, zipfile does not bound what one read unpacks.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise TargetError("it is not compressed by deflate; unpack the zip file first")
        return self._zip.open(member)

    def head(self, member: zipfile.ZipInfo, size: int) -> bytes:
        with _refusing("it", *self._ERRORS), self._open(member) as stream:
            return stream.read(size)

    def chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        with _refusing("it", *self._ERRORS), self._open(member) as stream:
            while chunk := stream.read(CHUNK):
                yield chunk


def _indexed_offsets(name: bytes, index: Region) -> Iterator[int]:
    """Where a static archive's index of symbols says that their members start."""
    word, row = _INDEX_FORMS[name]
    size, what = struct.calcsize(word), "the archive's index"
    (stated,) = struct.unpack(word, index.read(0, size, what))
    # GNU states how many rows there are, and BSD how many bytes.
    rows = index.part(size, stated * size if word == row else stated - stated % (2 * size), what)
    for start in range(0, rows.size, CHUNK):
        yield max(struct.iter_unpack(row, rows.peek(start, CHUNK)))[0]


def _check_index(file: Region) -> None:
    """Nothing else shows that an archive was cut between two members."""
    header = file.peek(len(ARCHIVE_MAGIC), 60)
    name, size, start = header[:16].rstrip(), header[48:58].strip(), len(ARCHIVE_MAGIC) + 60
    length = int(name[3:]) if name.startswith(b"#1/") and name[3:].isdigit() else 0
    name = file.peek(start, min(length, 32)).rstrip(b"\0") if length else name
    if (name := name.removesuffix(b" SORTED")) in _INDEX_FORMS and size.isdigit():
        index = file.part(start + length, int(size) - length, "the archive's index")
        if any(offset >= file.size for offset in _indexed_offsets(name, index)):
            raise truncated("a member that the archive's index lists")


def archive_members(file: Region) -> Iterator[tuple[str, Region]]:
    """The object files of a static archive, in GNU's, BSD's or Microsoft's form."""
    arpy = require_package("arpy", "reading a static archive")
    _check_index(file)
    with _refusing("the static archive", arpy.ArchiveFormatError):
        archive = arpy.Archive(fileobj=_Stream(file))
        while header := archive.read_next_header():
            data = file.part(header.file_offset, header.size, "an archive's member")
            if header.type in (arpy.HEADER_NORMAL, arpy.HEADER_GNU, arpy.HEADER_BSD):
                yield header.name[:1024].decode(errors="replace"), data
            # arpy keeps every header, which nothing here looks at again.
            archive.headers.clear()
            archive.archived_files.clear()
