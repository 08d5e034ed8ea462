"""A file's own columns and rows, for scoring or training without the lake."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from moodvane.errors import MoodvaneError
from moodvane.ingest.formats import explained, open_sheets
from moodvane.ingest.names import best_fits, find_column, lookup
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.sheet import Sheet


def read_table(location: str, options: ReadOptions | None = None) -> Iterator[pa.Table]:
    """The rows in order, in at least one table, all of one schema.

    CSV and workbook columns are strings; Parquet and JSON keep their types. Several sheets are read one after
    another under the union of their columns; if some have a text column, those without one are passed over.
    """
    options = options or ReadOptions()
    with explained(location):
        found = [(_has_text(sheet, options), list(sheet.sample)) for sheet in open_sheets(location, options)]
        keep = [has_text or not any(has for has, _ in found) for has_text, _ in found]
        names = list(dict.fromkeys(n for (_, columns), kept in zip(found, keep, strict=True) if kept for n in columns))
        if not found:
            raise MoodvaneError(f"{location}: the file is empty. Export it again.")
        empty = True
        for sheet, kept in zip(open_sheets(location, options), keep, strict=True):
            for table, _, rejects in sheet.read(None if sum(keep) == 1 else list(sheet.sample)) if kept else ():
                if rejects:
                    raise MoodvaneError(f"{sheet.where}, line {rejects[0].line}: {rejects[0].cause}. Mend that row.")
                empty = False
                yield table if sum(keep) == 1 else _with_columns(table, names)
        if empty:
            yield _with_columns(pa.table({}), names)


def find_text_column(columns: Sequence[str], location: str, given: str | None = None) -> str:
    """The column named `given`, else the only one, else the one with a usual name for text."""
    if given is None and len(columns) == 1:
        return columns[0]
    return find_column("text", columns, location, given)


def find_label_column(columns: Sequence[str], location: str, given: str | None = None) -> str:
    """The column named `given`, else the one with a usual name for labels."""
    return find_column("label", columns, location, given)


def _has_text(sheet: Sheet, options: ReadOptions) -> bool:
    found = lookup(options.text_column, sheet.sample) if options.text_column else best_fits("text", sheet.sample)
    return sheet.has_header and bool(found)


def _with_columns(table: pa.Table, names: list[str]) -> pa.Table:
    missing = pa.nulls(len(table), pa.string())
    return pa.table({name: table[name] if name in table.column_names else missing for name in names})
