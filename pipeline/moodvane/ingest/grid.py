"""Rows of cells, from CSV or a worksheet, as a table: finding the header and what is not data."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import itemgetter

import pyarrow as pa

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import fold, lookup, roles_of
from moodvane.ingest.options import MAX_COLUMNS
from moodvane.ingest.sheet import SAMPLE_ROWS, Batch, Reject, Sheet, gathered

Row = tuple[int, list[str] | str]  # its line, and its cells or why they could not be read

_PIECE_ROWS = 500


@dataclass(frozen=True)
class Header:
    line: int  # 0 for a bare list of texts
    cells: list[str]
    known: int  # how many roles its names fill
    usual_width: int = 0  # of the rows; over the header's where only they end with a separator

    @property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        cells = [cell.strip("\ufeff").strip() for cell in self.cells]
        seen: Counter[str] = Counter()
        names = []
        for position, cell in enumerate(cells):
            seen[cell] += 1
            names.append(cell if cell and seen[cell] == 1 else f"{cell or 'column'}_{position + 1}")
        return names

    @cached_property
    def openers(self) -> list[str]:
        """The first cells of rows that may be no data: "" for an empty row, then the names, for a repeated header."""
        return ["", *(mark + name for name in (*self.names, *self.cells) if name for mark in ("", "\ufeff"))]


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _roles(cells: list[str]) -> set[str]:
    return {role for cell in cells for role in roles_of(cell)}


def _known(cells: list[str], hints: frozenset[str]) -> int:
    return len(_roles(cells)) + 2 * len(hints.intersection(fold(cell) for cell in cells if len(cell) <= 80))


def _is_complete(cells: list[str]) -> bool:
    """Whether it names a text and a time and holds no figure, as "Comments: 243, Date: ..." above a table does."""
    return _roles(cells) >= {"text", "time"} and not any(cell.strip()[:1].isdigit() for cell in cells)


def find_header(rows: Iterable[Row], hints: frozenset[str]) -> Header | None:
    """The early row that names most columns, above which are titles. `hints` are the folded names the user gave."""
    early = [(line, cells[: MAX_COLUMNS + 1]) for line, cells in islice(rows, SAMPLE_ROWS) if isinstance(cells, list)]
    early = [(line, cells) for line, cells in early if _trimmed(cells)]
    if not early:
        return None
    usual_width = Counter(len(cells) for _, cells in early).most_common(1)[0][0]
    candidates = [Header(line, cells, _known(cells, hints), usual_width) for line, cells in early]
    widest = max(len(_trimmed(cells)) for _, cells in early)
    first_full = next(row for row in candidates if len(_trimmed(row.cells)) >= min(usual_width, widest))
    best = next((row for row in candidates if _is_complete(row.cells)), max(candidates, key=lambda row: row.known))
    # One known word further down is more likely a comment than a header.
    if best.known > 1 or (best.known and best.line <= first_full.line):
        return best
    if widest == 1 and not first_full.cells[0].strip().isidentifier():
        return Header(0, ["text"], 0)
    return first_full


def grid_sheet(
    where: str,
    format: str,
    header: Header,
    rows: Callable[[], Iterator[Row]],
    hints: frozenset[str],
    encoding: str | None,
) -> Sheet:
    """A sheet of the rows below `header`, which `rows` yields afresh on each call."""
    names = header.names
    if len(names) > MAX_COLUMNS:
        raise MoodvaneError(f"{where}: more columns than the limit of {MAX_COLUMNS:,}. Delete those not needed.")

    def read(wanted: Sequence[str] | None) -> Iterator[Batch]:
        return gathered(pieces(rows(), header, hints, wanted or names))

    early = [cells for _, cells in _data_rows(islice(rows(), SAMPLE_ROWS), header, hints) if isinstance(cells, list)]
    sample = {name: [cells[position] for cells in early] for position, name in enumerate(names)}
    return Sheet(where, format, sample, read, encoding, has_header=header.line > 0)


def _data_rows(rows: Iterator[Row], header: Header, hints: frozenset[str]) -> Iterator[Row]:
    """Rows in the header's column order, without empty rows and repeated headers."""
    names = header.names
    if len(names) == 1:
        yield from _one_column(rows)
        return
    width = plain_width = len(names)
    named_width = len(_trimmed(header.cells))
    suspect = set(header.openers)
    order: list[int] | None = None
    for row in rows:
        line, cells = row
        if (len(cells) == plain_width and cells[0] not in suspect and not cells[0].isspace()) or isinstance(cells, str):
            yield row
        elif not (filled := _trimmed(cells)):
            continue
        elif _is_header(filled, names, hints):
            # An appending crawler writes its header again on each run, maybe with other columns.
            again = Header(line, cells, 0).names
            order = None if again == names else [again.index(a) if (a := lookup(n, again)) else -1 for n in names]
            width, named_width, plain_width = len(again), len(filled), -1 if order else len(again)
        elif named_width <= len(cells) <= width or len(filled) <= width < len(cells) == header.usual_width:
            cells += [""] * (width - len(cells))
            yield line, [cells[position] if position >= 0 else "" for position in order] if order else cells
        else:
            yield line, _misfit(cells, width)


def _misfit(cells: Sized, width: int) -> str:
    return f"{len(cells)} field{'s' * (len(cells) != 1)} where the header has {width}"


def _is_header(cells: list[str], names: list[str], hints: frozenset[str]) -> bool:
    shared = sum(cell.strip('\ufeff" \t') in names for cell in cells)
    return shared >= 2 and (shared >= len(cells) - 1 or _known(cells, hints) >= 2) and not any(map(str.isdigit, cells))


def _one_column(rows: Iterator[Row]) -> Iterator[Row]:
    """Here an empty row is an empty text, unless only empty rows follow."""
    blanks: list[int] = []
    for line, cells in rows:
        if cells == []:
            blanks.append(line)
            continue
        yield from ((blank, [""]) for blank in blanks)
        blanks.clear()
        extra = isinstance(cells, list) and len(_trimmed(cells)) > 1
        yield line, _misfit(cells, 1) if extra else cells


def pieces(rows: Iterator[Row], header: Header, hints: frozenset[str], wanted: Sequence[str]) -> Iterator[Batch]:
    rows, names = _data_rows(rows, header, hints), header.names
    picks = {name: itemgetter(names.index(name)) for name in wanted}
    while piece := list(islice(rows, _PIECE_ROWS)):
        rejects = [Reject(line, cells) for line, cells in piece if type(cells) is str]
        good = [row for row in piece if type(row[1]) is list] if rejects else piece
        lines, records = zip(*good, strict=True) if good else ((), ())
        columns = {name: pa.array(list(map(pick, records)), pa.string()) for name, pick in picks.items()}
        yield Batch(pa.table(columns), lines, rejects)
