"""Opening any dump as sheets. The format is told from the content, since endings are often wrong."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import pyarrow as pa
import zstandard

from moodvane.errors import MoodvaneError
from moodvane.ingest.delimited import delimited_sheets
from moodvane.ingest.json_records import json_sheets
from moodvane.ingest.json_values import too_deep
from moodvane.ingest.names import fold
from moodvane.ingest.options import MAX_WORKBOOK_BYTES, ReadOptions
from moodvane.ingest.parquet import parquet_sheet
from moodvane.ingest.sheet import Sheet
from moodvane.ingest.streams import ENCODING_HINT, Stream, as_text, members, open_location
from moodvane.ingest.workbook import check_workbook_size, workbook_sheets

_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r'\s*(\{\s*["}\']|\[\s*[\[{\]])')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml|table|meta|head)", re.IGNORECASE)
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, pa.ArrowException)


@contextmanager
def explained(location: str) -> Iterator[None]:
    """Turn what the libraries raise on a bad file into one line for the user."""
    try:
        yield
    except RecursionError:
        raise too_deep(location) from None
    except UnicodeError:
        raise MoodvaneError(f"{location}: some bytes do not fit the encoding of its start. {ENCODING_HINT}") from None
    except (*_DAMAGE, NotImplementedError) as error:
        cause = " ".join(str(error).split())[:120]
        raise MoodvaneError(f"{location}: damaged or incomplete ({cause}). Copy or export it again.") from None
    except FileNotFoundError:
        raise MoodvaneError(f"{location}: no such file. Check the path.") from None
    except OSError as error:
        cause = error.strerror or " ".join(str(error).split())[:120]
        raise MoodvaneError(f"{location}: cannot be read ({cause}). Check the file and its permissions.") from None


def open_sheets(location: str, options: ReadOptions, named: Iterable[str] = ()) -> Iterator[Sheet]:
    """Each sheet is readable until the next is asked for. `named` are more column names that mark a header."""
    hints = frozenset(fold(name) for name in (options.text_column, options.time_column, *named) if name)
    return _sheets(open_location(location), options.encoding, hints, in_archive=False)


def _sheets(stream: Stream, encoding: str | None, hints: frozenset[str], *, in_archive: bool) -> Iterator[Sheet]:
    head = stream.head()
    if not head.startswith((_PARQUET, _ZIP, _OLD_EXCEL)):
        if head.strip():
            yield from _text_sheets(stream, head, encoding, hints)
        return
    with ExitStack() as stack:
        file = stack.enter_context(stream.open_packed())
        if in_archive or file.read(4) != head[:4]:
            file = _in_memory(stream)
        file.seek(0)
        if head.startswith(_PARQUET):
            yield parquet_sheet(file, stream.where)
            return
        archive = zipfile.ZipFile(file) if head.startswith(_ZIP) else None
        if archive is None or "[Content_Types].xml" in archive.namelist():
            if archive:
                check_workbook_size(archive, stream.where)
                file.seek(0)
            yield from workbook_sheets(file, stream.where, hints)
        elif in_archive:
            raise MoodvaneError(f"{stream.where}: an archive inside an archive. Unpack the outer one first.")
        else:
            for member in members(stream, archive):
                yield from _sheets(member, encoding, hints, in_archive=True)


def _in_memory(stream: Stream) -> IO[bytes]:
    """These formats are read from their end, which a compressed stream cannot do."""
    with stream.open() as file:
        copy = io.BytesIO()
        while block := file.read(2**24):
            copy.write(block)
            if copy.tell() > MAX_WORKBOOK_BYTES:
                raise MoodvaneError(f"{stream.where}: over the limit of 1 GB for reading in memory. Unpack it first.")
    return copy


def _text_sheets(stream: Stream, head: bytes, encoding: str | None, hints: frozenset[str]) -> Iterator[Sheet]:
    if stream.name.lower().endswith((".parquet", ".pq", ".xlsx", ".xlsm")) and b"\0" in head:
        raise MoodvaneError(f"{stream.where}: damaged, or not what its name says. Copy or export it again.")
    text = as_text(stream, head, encoding)
    start = head.decode(text.encoding, "ignore").lstrip("\ufeff")
    if _MARKUP.match(start):
        raise MoodvaneError(f"{stream.where}: holds HTML or XML, not a table. Save it as CSV or xlsx.")
    if _JSON.match(start) or re.search(r"\.(nd)?jsonl?(\.\w+)?$", stream.name.lower()):
        if start.strip():
            yield from json_sheets(text, start, hints)
    else:
        yield from delimited_sheets(text, hints)
