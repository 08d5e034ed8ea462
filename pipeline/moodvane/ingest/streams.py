"""From a location to its bytes and text: archives, compression, encodings and the limits on size."""

import codecs
import gzip
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

import chardet
import fsspec
import zstandard

from moodvane.errors import MoodvaneError
from moodvane.ingest.options import DUMP_SUFFIXES, EXPANSION_GRACE_BYTES, MAX_EXPANSION, MAX_LINE_BYTES

HEAD_BYTES = 2**20
_GZIP, _ZSTD = b"\x1f\x8b", (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
_READ = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
# Candidates too, so that they are not mistaken for GBK; but nearly any bytes pass as these, so the user must say so.
_ONLY_ON_REQUEST = ["cp1252", "big5"]
_SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "ascii": "utf-8-sig", "utf-8": "utf-8-sig"}
ENCODING_HINT = "Name the encoding with --encoding (such as utf-8, gbk, big5 or cp1252), which also passes stray bytes."


@dataclass(frozen=True)
class Stream:
    """A file, or a member of an archive, that can be read again from its start."""

    where: str
    name: str
    open_packed: Callable[[], IO[bytes]]
    packed_size: int

    @contextmanager
    def open(self, *, limit_lines: bool = False) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            packed = stack.enter_context(self.open_packed())
            magic = packed.read(4)
            packed.seek(0)
            file: Any = packed
            if magic.startswith(_GZIP):
                file = stack.enter_context(gzip.open(packed))
            elif magic in _ZSTD:
                file = _Zstd(packed)
            yield io.BufferedReader(_Limited(file, packed, self, limit_lines))

    def head(self) -> bytes:
        """Unpacking is far quicker than parsing, so a packed file is read on to where the limit first applies."""
        with self.open_packed() as packed:
            is_packed = packed.read(4).startswith((_GZIP, *_ZSTD))
        with self.open() as file:
            head = file.read(HEAD_BYTES)
            for _ in range(EXPANSION_GRACE_BYTES // HEAD_BYTES if is_packed else 0):
                file.read(HEAD_BYTES)
        return head

    def check_expansion(self, unpacked: int, packed: int) -> None:
        if unpacked > max(EXPANSION_GRACE_BYTES, MAX_EXPANSION * min(packed, self.packed_size)):
            raise MoodvaneError(
                f"{self.where}: unpacks to over {MAX_EXPANSION} times its size, the limit. "
                "If it is a real dump, unpack it yourself."
            )


class _Zstd:
    """Allows Reddit's 2 GiB window, and notices a file that is cut short, which zstandard's own reader does not."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ready = file, io.BytesIO()
        self._start = zstandard.ZstdDecompressor(max_window_size=2**31).decompressobj
        self._frame = self._start()

    def read(self, size: int) -> bytes:
        while not (data := self._ready.read(size)):
            rest = self._frame.unused_data if self._frame.eof else b""
            packed = rest or self._file.read(1024)  # small, since each byte can unpack to 32 kB
            if not packed and self._frame.eof:
                break
            if not packed:
                raise EOFError("the compressed data ends early")
            if self._frame.eof:
                self._frame = self._start()
            self._ready = io.BytesIO(self._frame.decompress(packed))
        return data


class _Limited(io.RawIOBase):
    def __init__(self, file: IO[bytes], packed: IO[bytes], stream: Stream, limit_lines: bool) -> None:
        self._file, self._packed, self._stream, self._limit_lines = file, packed, stream, limit_lines
        self._total = self._line_start = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._total += len(data)
        self._stream.check_expansion(self._total, self._packed.tell())
        if b"\n" in data or b"\r" in data:
            self._line_start = self._total
        elif self._limit_lines and self._total - self._line_start > MAX_LINE_BYTES:
            raise MoodvaneError(
                f"{self._stream.where}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB. "
                "Check that this is a table with a row a line."
            )
        return len(data)


def open_location(location: str) -> Stream:
    # url_to_fs would take the brackets in a local name such as "data[1].csv" for a pattern, and "::" for a chain.
    system, path = fsspec.core.url_to_fs(location) if "://" in location else (fsspec.filesystem("file"), location)
    return Stream(location, PurePosixPath(path).name, partial(system.open, path, "rb"), system.size(path) or 0)


def members(stream: Stream, archive: zipfile.ZipFile) -> list[Stream]:
    """The dumps in a zip archive, without the hidden files that macOS and Office leave."""
    stream.check_expansion(sum(info.file_size for info in archive.infolist()), stream.packed_size)
    found = []
    for info in archive.infolist():
        path = PurePosixPath(info.filename)
        if path.suffix.lower() in DUMP_SUFFIXES and not path.name.startswith((".", "~$")) and not info.is_dir():
            if info.flag_bits & 1:
                raise MoodvaneError(f"{stream.where}: the archive has a password. Unpack it first.")
            found.append(Stream(f"{stream.where}/{path}", path.name, partial(archive.open, info), info.compress_size))
    return found


@dataclass(frozen=True)
class Text:
    """A stream with its encoding. A named encoding lets stray bytes through as U+FFFD; a detected one does not."""

    stream: Stream
    encoding: str
    errors: str

    @contextmanager
    def open(self, *, newline: str | None = None, limit_lines: bool = False) -> Iterator[IO[str]]:
        with self.stream.open(limit_lines=limit_lines) as file:
            yield io.TextIOWrapper(file, self.encoding, self.errors, newline)


def as_text(stream: Stream, head: bytes, named: str | None) -> Text:
    guess = chardet.detect(head, max_bytes=HEAD_BYTES, include_encodings=_READ + _ONLY_ON_REQUEST)["encoding"]
    found = _codec(guess) if guess else None
    if named is None:
        if found is None or found not in _READ:
            raise MoodvaneError(f"{stream.where}: not clean UTF-8, GBK or UTF-16 text. {ENCODING_HINT}")
        return Text(stream, found, "strict")
    # One --encoding covers a whole folder, whose Unicode files it must not garble.
    encoding = _codec(named)
    if found and found.startswith("utf") and not head.isascii():
        encoding = found
    sample = head.decode(encoding, "replace")
    beyond_ascii = len(sample) - len(sample.encode("ascii", "ignore"))
    if sample.count("\ufffd") > max(3, beyond_ascii // 20):
        raise MoodvaneError(f"{stream.where}: much of it is not {named} text. Give another --encoding.")
    return Text(stream, encoding, "replace")


def _codec(name: str) -> str:
    try:
        "".encode(name)
        codec = codecs.lookup(name).name
    except LookupError:
        raise MoodvaneError(f"--encoding: unknown encoding {name!r}. Use a name such as utf-8 or gbk.") from None
    return _SUPERSETS.get(codec, codec)
