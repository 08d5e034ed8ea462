"""What the user can say about a dump, and the limits on what is read."""

from dataclasses import dataclass

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")
DUMP_SUFFIXES = (*_TEXT_SUFFIXES, ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".gz", ".zip", ".zst", ".zstd")

MAX_TEXT_CHARS = 1_000_000  # one comment, or any one CSV cell
MAX_LINE_BYTES = 16 * 2**20  # one line of CSV
MAX_JSON_CHARS = 128 * 2**20  # one JSON object, which may hold a whole list of comments
MAX_COLUMNS = 2000
MAX_NESTING = 100
MAX_WORKBOOK_BYTES = 2**30  # unpacked; a workbook is read in memory
MAX_WORKBOOK_CELLS = 50_000_000  # one sheet's rows times its columns
MAX_EXPANSION = 200  # unpacked size over packed size; real dumps reach 5 to 30
EXPANSION_GRACE_BYTES = 64 * 2**20  # below this unpacked size any ratio is let through


@dataclass(frozen=True)
class ReadOptions:
    """The reading options of the command line; None means "find it out"."""

    source_timezone: str | None = None  # zone of times that have none; else the profile's, else home_timezone
    home_timezone: str | None = None  # the reporting zone; dates with no time of day stay on their date in it
    source: str | None = None
    encoding: str | None = None
    crawled_at: str | None = None
    text_column: str | None = None
    time_column: str | None = None
    id_column: str | None = None
    author_column: str | None = None
    likes_column: str | None = None
    topic_column: str | None = None
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    profile: str | None = None
