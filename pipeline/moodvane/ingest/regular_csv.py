"""The fast way through CSV: Arrow's parser, for blocks in which every row is regular.

Arrow forgives broken quotes and knows no line numbers, so a block is checked and numbered first. Whatever is
irregular is left to the parser in delimited.py, which gives the same rows.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from moodvane.ingest.grid import Header
from moodvane.ingest.options import MAX_TEXT_CHARS
from moodvane.ingest.sheet import Batch


def read_regular(
    text: str,
    first_line: int,
    header: Header,
    separator: str,
    wanted: Sequence[str],
    swallows_rows: Callable[[str, str], bool],
) -> tuple[Batch, str, int] | None:
    """The whole rows at the start of `text`, the rest of it, and the rest's line; None if any row is irregular."""
    data = text.encode()
    codes = np.frombuffer(data, np.uint8)
    breaks, quotes = np.flatnonzero(codes == ord("\n")), np.flatnonzero(codes == ord('"'))
    last_lines = np.flatnonzero(np.searchsorted(quotes, breaks) % 2 == 0)  # a row ends at a break outside quotes
    if not len(last_lines):
        return None
    first_lines = np.concatenate([[0], last_lines[:-1] + 1])
    starts = np.concatenate([[0], breaks + 1])  # of each line
    end = starts[last_lines[-1] + 1]
    too_long = (starts[last_lines + 1] - starts[first_lines]).max() > MAX_TEXT_CHARS
    if too_long or not _well_quoted(codes[:end], quotes[quotes < end], separator):
        return None
    several = first_lines < last_lines
    for ends in zip(first_lines[several].tolist(), last_lines[several].tolist(), strict=True):
        if swallows_rows(*(data[starts[line] : starts[line + 1]].decode() for line in ends)):
            return None
    table = _parse(data[:end], header.names, separator, wanted)
    if table is None or _has_other_rows(table, header):
        return None
    batch = Batch(table.select(wanted), (first_line + first_lines).tolist(), [])
    return batch, data[end:].decode(), first_line + int(last_lines[-1]) + 1


def _well_quoted(codes: NDArray[np.uint8], quotes: NDArray[np.intp], separator: str) -> bool:
    """Whether quotes only open a cell, close it or are doubled, and lines end in LF or CRLF."""
    # Before the very first byte, index -1 finds the LF that ends the rows.
    around = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    after_returns = codes[np.flatnonzero(codes == ord("\r")) + 1]
    return bool(np.isin(around, list(f'{separator}"\r\n'.encode())).all() and (after_returns == ord("\n")).all())


def _parse(rows: bytes, names: list[str], separator: str, wanted: Sequence[str]) -> pa.Table | None:
    columns = dict.fromkeys([names[0], *wanted], pa.string())
    try:
        return csv.read_csv(
            pa.BufferReader(b"\n" + rows),  # behind a skipped line, since Arrow drops a BOM that comes first
            csv.ReadOptions(column_names=names, skip_rows=1, use_threads=False, block_size=len(rows) + 1),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(include_columns=list(columns), column_types=columns, check_utf8=False),
        )
    except pa.ArrowInvalid:  # a row of another width
        return None


def _has_other_rows(table: pa.Table, header: Header) -> bool:
    """Whether a row may be empty, or the header again."""
    first = table.column(0)
    suspects = table.filter(pc.or_(pc.is_in(first, pa.array(header.openers)), pc.utf8_is_space(first)))
    rows = zip(*(column.to_pylist() for column in suspects.columns), strict=True)
    return any(not "".join(cells).strip() or not set(cells).isdisjoint(header.openers[1:]) for cells in rows)
