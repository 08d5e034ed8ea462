"""Reading and writing the lake's Parquet files."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from moodvane.errors import MoodvaneError
from moodvane.storage import Folder


def write(lake: Folder, name: str, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    repetitive = [column for column in ("source", "topics", "language", "skip_reason") if column in table.column_names]
    pq.write_table(table, sink, compression="lz4", use_dictionary=repetitive, write_statistics=["day"])
    lake.write(name, sink.getvalue().to_pybytes())


def read(lake: Folder, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        with lake.open(name) as file:
            return pq.ParquetFile(file, pre_buffer=False).read(columns, use_threads=False)
    except (pa.ArrowInvalid, FileNotFoundError):
        raise MoodvaneError(f"{lake.location}/{name}: missing or damaged. Restore it from a backup.") from None
