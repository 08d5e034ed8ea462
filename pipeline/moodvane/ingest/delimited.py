"""CSV and TSV, with true line numbers, where a broken quote costs its own row and no other."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from moodvane.ingest.grid import Header, Row, find_header, grid_sheet, pieces
from moodvane.ingest.options import MAX_TEXT_CHARS
from moodvane.ingest.regular_csv import read_regular
from moodvane.ingest.sheet import Batch, Sheet, gathered
from moodvane.ingest.streams import Text

_SEPARATORS = ",\t;|，"
_NO_SEPARATOR = "\x1f"  # for a file of one column, whose commas are text
_BLOCK_CHARS = 2**19
_UNCLOSED = "a quote is opened and not closed"
_TIME = re.compile(
    r"\s*(\d{1,4}[-/.年月]\d{1,2}[-/.月日][\d日 :.TZ+APM-]*|\d{10,13}"
    r"|\d+\w+前|.{3,12} ago|[\w :+]{5,26} 20\d\d[ \d:]*)\s*"
)

csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARS))


@dataclass(frozen=True)
class _Dialect:
    separator: str
    spaced: bool = False  # a space follows each separator
    width: int = 0  # 0 until the header is known


def delimited_sheets(text: Text, hints: frozenset[str]) -> Iterator[Sheet]:
    head = _lines(next(_blocks(text, 0), ""))[:1000]
    headers = {
        separator: header
        for separator in _SEPARATORS
        if (header := find_header(_rows(["".join(head)], _Dialect(separator, True)), hints))
    }
    if not headers:
        return
    separator, header = max(headers.items(), key=lambda item: (item[1].known, len(item[1].names), item[0] == ","))
    if not header.known and _is_prose(header, separator, text.stream.name):
        header = Header(0, ["text"], 0)
    if len(header.cells) == 1:
        separator = _NO_SEPARATOR
    dialect = _Dialect(separator, f"{separator} " in head[header.line - 1], len(header.cells))

    skip = header.line + sum(cell.count("\n") for cell in header.cells)

    def rows() -> Iterator[Row]:
        return _rows(_blocks(text, skip), dialect, skip + 1)

    def read(wanted: Sequence[str] | None) -> Iterator[Batch]:
        blocks, line, rest, wanted = _blocks(text, skip), skip + 1, "", wanted or header.names
        swallows = partial(_swallows_rows, dialect=dialect)
        for block in blocks if separator in ",\t;|" and not dialect.spaced else ():
            rest += block
            if not (regular := read_regular(rest, line, header, separator, wanted, swallows)):
                break
            batch, rest, line = regular
            yield batch
        yield from pieces(_rows(chain([rest], blocks), dialect, line), header, hints, wanted)

    sheet = grid_sheet(text.stream.where, "csv", header, rows, hints, text.encoding)
    yield replace(sheet, read=lambda wanted: gathered(read(wanted)))


def _is_prose(header: Header, separator: str, name: str) -> bool:
    """Whether a first line with no known name in it is the first of a bare list of texts."""
    if len(header.names) == 1:
        return not header.cells[0].isascii() or name.lower().endswith(".txt")
    return separator == "，" or (separator != "\t" and name.lower().endswith(".txt"))


def _blocks(text: Text, skip: int) -> Iterator[str]:
    with text.open(newline="", limit_lines=True) as file:
        for _ in range(skip):
            file.readline()
        while block := file.read(_BLOCK_CHARS):
            yield block + file.readline()


def _lines(block: str) -> list[str]:
    return io.StringIO(block, newline="").readlines()


def _rows(blocks: Iterable[str], dialect: _Dialect, first_line: int = 1) -> Iterator[Row]:
    """Parse a block of lines at a time, so that after a fault the parser can start again on the very next line."""
    lines: list[str] = []
    for more in chain(filter(None, blocks), [""]):
        lines += _lines(more)
        done = 0
        while done < len(lines):
            start = done
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True)
            try:
                for cells in reader:
                    end = start + reader.line_num
                    if end - done > 1 and _swallows_rows(lines[done], lines[end - 1], dialect):
                        raise csv.Error(_UNCLOSED)
                    yield first_line + done, cells
                    done = end
            except csv.Error as error:
                if more and "unexpected end" in str(error):
                    break  # the cell goes on in the next block
                yield first_line + done, _salvage(lines[done], dialect)
                done += 1
        first_line += done
        del lines[:done]


def _swallows_rows(first_line: str, last_line: str, dialect: _Dialect) -> bool:
    """Whether a cell of several lines is really the rows between two stray quotes."""
    first, last = first_line.split(dialect.separator), last_line.split(dialect.separator)
    if min(len(first), len(last)) < dialect.width or dialect.width < 2:
        return False
    # Its first and last lines are as wide as rows. They are rows if they have a time in the same column.
    columns = [*range(dialect.width), *range(-dialect.width, 0)]
    return any(_TIME.fullmatch(first[column][:60]) and _TIME.fullmatch(last[column][:60]) for column in columns)


def _salvage(line: str, dialect: _Dialect) -> list[str] | str:
    """A line whose quotes break the rules: its cells if it was plainly written without quoting, else the cause."""
    cells = line.rstrip("\r\n").split(dialect.separator)
    if max(map(len, cells)) > MAX_TEXT_CHARS:
        return f"a field is longer than the limit of {MAX_TEXT_CHARS:,} characters"
    quotes_are_text = dialect.separator in ("\t", _NO_SEPARATOR) or not any(cell.count('"') % 2 for cell in cells)
    if quotes_are_text and len(cells) == dialect.width:
        return cells
    return _UNCLOSED if line.count('"') % 2 else "a quote inside a quoted field is not doubled"
