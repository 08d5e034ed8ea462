"""How a dump would be read, from its first batch alone."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

from moodvane.ingest.comments import SCHEMA, Chunk, read_sheet, readers
from moodvane.ingest.formats import explained
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.profiles import Profile

_ROWS = 5


def preview(location: str, options: ReadOptions, profiles: Mapping[str, Profile]) -> list[dict[str, Any]]:
    """For each table of the file, what was recognised and the first rows, ready for JSON."""
    tables = []
    with explained(location):
        for (sheet, layout, note), reader in readers(location, options, profiles):
            table: dict[str, Any] = {"name": sheet.where, "format": sheet.format, "note": note or None}
            tables.append(table)
            if layout is None or reader is None:
                continue
            chunks = read_sheet(location, sheet, layout, reader)
            chunk = next((chunk for chunk in chunks if len(chunk.comments)), Chunk(SCHEMA.empty_table(), []))
            zone = ZoneInfo(options.home_timezone or reader.zone)
            table |= {
                "encoding": sheet.encoding and sheet.encoding.removesuffix("-sig"),
                "profile": layout.profile_name,
                "source": reader.source,
                "source_timezone": reader.zone,
                "columns": {
                    role: present
                    for role, names in layout.columns.items()
                    if (present := [name for name in names if name in sheet.sample])
                },
                "rows": [_row(row, zone) for row in chunk.comments.slice(0, _ROWS).to_pylist()],
                "rejects": [reject._asdict() for reject in chunk.rejects[:_ROWS]],
            }
    return tables


def _row(row: dict[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    shown = {name: row[name] for name in ("time_is_estimate", "likes", "topic", "text")}
    return {"id": row["original_id"], "posted_at": row["posted_at"].astimezone(zone).isoformat(), **shown}
