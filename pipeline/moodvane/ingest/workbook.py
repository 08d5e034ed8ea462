"""Excel workbooks, a sheet at a time."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from moodvane.errors import MoodvaneError
from moodvane.ingest.grid import Row, find_header, grid_sheet
from moodvane.ingest.options import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from moodvane.ingest.sheet import Sheet, cell_text

_CELL = re.compile(rb"""[<:]c [^>]*?\br=["']([A-Z]{1,3})(\d{1,9})""")


def check_workbook_size(archive: zipfile.ZipFile, where: str) -> None:
    """Calamine holds a sheet as one rectangle, so a single far-off cell would take all memory and abort the process."""
    if sum(info.file_size for info in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise MoodvaneError(f"{where}: unpacks to over {MAX_WORKBOOK_BYTES >> 30} GB, the limit. Save it as CSV.")
    for name in filter(lambda name: "worksheets/" in name, archive.namelist()):
        width = height = 0
        with archive.open(name) as xml:
            block = b""
            while more := xml.read(2**22):
                block = block[-200:] + more
                if cells := _CELL.findall(block):
                    letters, rows = map(set, zip(*cells, strict=True))
                    width, height = max(width, *map(_column_number, letters)), max(height, *map(int, rows))
        if width * height > MAX_WORKBOOK_CELLS:
            raise MoodvaneError(
                f"{where}: a sheet spans {height:,} rows and {width:,} columns, over the limit of "
                f"{MAX_WORKBOOK_CELLS:,} cells. Delete the stray cells, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def workbook_sheets(file: IO[bytes], where: str, hints: frozenset[str]) -> Iterator[Sheet]:
    try:
        book = CalamineWorkbook.from_filelike(file)
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            rows = partial(_rows, book.get_sheet_by_name(about.name, load_merged_cells=False))
            if header := find_header(rows(0), hints):
                name = f"{where}, sheet {about.name}" if len(book.sheet_names) > 1 else where
                yield grid_sheet(name, "workbook", header, partial(rows, header.line), hints, None)
    except CalamineError as error:
        raise MoodvaneError(f"{where}: unreadable workbook ({error}). Save it again, without a password.") from None


def _rows(sheet: CalamineSheet, after: int) -> Iterator[Row]:
    if not sheet.height:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        if number > after:
            yield number, [value if type(value) is str else cell_text(value) for value in values]
