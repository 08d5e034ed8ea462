"""CSV and TSV, with true line numbers, where a broken quote costs its own row and no other."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from moodvane.ingest.grid import Header, Row, find_header, grid_sheet
from moodvane.ingest.options import MAX_TEXT_CHARS
from moodvane.ingest.sheet import Sheet
from moodvane.ingest.streams import Text

_SEPARATORS = ",\t;|，"
_NO_SEPARATOR = "\x1f"  # for a file of one column, whose commas are text
_BLOCK_CHARS = 2**20
_UNCLOSED = "a quote is opened and not closed"
_DATE = re.compile(r'[\s"]*(\d{1,4}[-/.年月]\d{1,2}[-/.月日]|\d{10})')

csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARS))


@dataclass(frozen=True)
class _Dialect:
    separator: str
    spaced: bool = False  # a space follows each separator
    width: int = 0  # 0 until the header is known


def delimited_sheets(text: Text, hints: frozenset[str]) -> Iterator[Sheet]:
    with text.open(newline="", limit_lines=True) as file:
        head = file.readlines(2**18)[:1000]
    headers = {
        separator: header
        for separator in _SEPARATORS
        if (header := find_header(_rows(io.StringIO("".join(head), newline=""), _Dialect(separator, True)), hints))
    }
    if not headers:
        return
    separator, header = max(headers.items(), key=lambda item: (item[1].known, len(item[1].names), item[0] == ","))
    if not header.known and (text.stream.name.lower().endswith(".txt") or len(header.names) == 1):
        header = header if len(header.names) == 1 and header.cells[0].isascii() else Header(0, ["text"], 0)
    if len(header.cells) == 1:
        separator = _NO_SEPARATOR
    dialect = _Dialect(separator, f"{separator} " in head[header.line - 1], len(header.cells))

    def rows() -> Iterator[Row]:
        with text.open(newline="", limit_lines=True) as file:
            for _ in range(header.line + sum(cell.count("\n") for cell in header.cells)):
                file.readline()
            yield from _rows(file, dialect, header.line + sum(cell.count("\n") for cell in header.cells) + 1)

    yield grid_sheet(text.stream.where, "csv", header, rows, hints, text.encoding)


def _rows(file: IO[str], dialect: _Dialect, first_line: int = 1) -> Iterator[Row]:
    """Parse a block of lines at a time, so that after a fault the parser can start again on the very next line."""
    lines: list[str] = []
    while (more := file.readlines(_BLOCK_CHARS)) or lines:
        lines += more
        done = 0
        while done < len(lines):
            start = done
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True)
            try:
                for cells in reader:
                    end = start + reader.line_num
                    if end - done > 1 and _swallows_rows(lines[done:end], cells, dialect):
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


def _swallows_rows(lines: list[str], cells: list[str], dialect: _Dialect) -> bool:
    """Whether a cell of several lines is really rows between two stray quotes: its last line is a dated row too."""
    if len(cells) < dialect.width or any(cell.strip() for cell in cells[dialect.width or len(cells) :]):
        return True
    first, last = lines[0].split(dialect.separator), lines[-1].split(dialect.separator)
    if not len(first) >= dialect.width == len(last):
        return False
    return any(_DATE.match(a) and _DATE.match(b) for a, b in zip(first, last, strict=False))


def _salvage(line: str, dialect: _Dialect) -> list[str] | str:
    """A line whose quotes break the rules: its cells if it was plainly written without quoting, else the cause."""
    cells = line.rstrip("\r\n").split(dialect.separator)
    if max(map(len, cells)) > MAX_TEXT_CHARS:
        return f"a field is longer than the limit of {MAX_TEXT_CHARS:,} characters"
    quotes_are_text = dialect.separator in ("\t", _NO_SEPARATOR) or not any(cell.count('"') % 2 for cell in cells)
    if quotes_are_text and len(cells) == dialect.width:
        return cells
    return _UNCLOSED if line.count('"') % 2 else "a quote inside a quoted field is not doubled"
