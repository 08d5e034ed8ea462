"""CSV that a spreadsheet opens as text: with a byte-order mark, and with no cell that it would run as a formula."""

import csv
import re
from collections.abc import Iterable
from typing import IO, Any

ENCODING = "utf-8-sig"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")


def as_text(value: Any) -> Any:
    """A leading apostrophe is the spreadsheets' own mark for text."""
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def write_rows(file: IO[str], rows: Iterable[Iterable[Any]], delimiter: str = ",") -> None:
    csv.writer(file, delimiter=delimiter).writerows(map(as_text, row) for row in rows)
