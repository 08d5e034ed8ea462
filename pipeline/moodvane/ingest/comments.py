"""Reading a dump as comments."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from moodvane.errors import MoodvaneError
from moodvane.ingest.formats import explained, open_sheets
from moodvane.ingest.identity import Identities
from moodvane.ingest.layout import Layout, find_layout
from moodvane.ingest.names import MissingColumnError
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.profiles import Profile
from moodvane.ingest.rows import SCHEMA, RowReader, cells
from moodvane.ingest.sheet import Reject, Sheet
from moodvane.ingest.times import settle_order

__all__ = ["SCHEMA", "Chunk", "Reject", "read_comments"]

_HOPELESS = 10_000  # rejects before the first comment


class Chunk(NamedTuple):
    comments: pa.Table  # of SCHEMA; a key can repeat
    rejects: list[Reject]
    notes: tuple[str, ...] = ()  # for the user: a sheet that was passed over, and why


class Part(NamedTuple):
    """A sheet with how it is read, or a note on why it is not."""

    sheet: Sheet
    layout: Layout | None
    note: str = ""


def read_comments(
    location: str, options: ReadOptions, profiles: Mapping[str, Profile] | None = None
) -> Iterator[Chunk]:
    """Every data row of the file, as a comment or a reject. A fault of the whole file raises, maybe midway."""
    with explained(location):
        for part, reader in readers(location, options, profiles or {}):
            if part.layout is None or reader is None:
                yield Chunk(SCHEMA.empty_table(), [], (part.note,))
            else:
                yield from read_sheet(location, part.sheet, part.layout, reader)


def readers(
    location: str, options: ReadOptions, profiles: Mapping[str, Profile]
) -> Iterator[tuple[Part, RowReader | None]]:
    identities = Identities()

    @cache
    def date_order() -> str:
        columns = (
            cells(batch.table, layout, role)
            for sheet, layout, _ in _parts(location, options, profiles)
            if layout
            for batch in sheet.read(layout.wanted)
            for role in ("time", "crawled_at")
        )
        return settle_order(columns, location)

    for part in _parts(location, options, profiles):
        yield part, RowReader(part.sheet.where, part.layout, options, identities, date_order) if part.layout else None


def read_sheet(location: str, sheet: Sheet, layout: Layout, reader: RowReader) -> Iterator[Chunk]:
    inside = sheet.where.removeprefix(location).lstrip("/, ")
    any_read, first_reject = False, None
    for batch in sheet.read(layout.wanted):
        comments, rejects = reader.read(batch)
        any_read, first_reject = any_read or len(comments) > 0, first_reject or next(iter(rejects), None)
        if not any_read and not inside and len(rejects) >= _HOPELESS:
            break
        yield Chunk(comments, [Reject(line, f"{inside}: {cause}") for line, cause in rejects] if inside else rejects)
    if first_reject and not any_read and not inside:
        time = layout.columns["time"][0]
        way_out = (
            f"If {time!r} is not the time, give --time-column" if "time" in first_reject.cause else "Mend the file"
        )
        raise MoodvaneError(
            f"{location}: no row can be read; line {first_reject.line}: {first_reject.cause}. {way_out}."
        )


def _parts(location: str, options: ReadOptions, profiles: Mapping[str, Profile]) -> Iterator[Part]:
    """A sheet without a text or a time is passed over only if another one has them."""
    lacking: list[tuple[Sheet, MissingColumnError]] = []
    understood = False
    named = [name for profile in profiles.values() for name in profile.signature]
    for sheet in open_sheets(location, options, named):
        try:
            layout = find_layout(sheet, options, profiles)
        except MissingColumnError as error:
            lacking.append((sheet, error))
            continue
        understood = True
        if layout.profile.ignore:
            yield Part(sheet, None, f"{sheet.where}: passed over, as it holds no comments ({layout.profile_name}).")
        else:
            yield Part(sheet, layout)
    if lacking and not understood:
        raise max(lacking, key=lambda found: len(found[0].sample))[1]
    if not understood:
        raise MoodvaneError(f"{location}: the file is empty. Export it again, or remove it.")
    yield from (Part(sheet, None, f"Passed over {error}") for sheet, error in lacking)
