"""Many rows into a table, by each database's fastest way. Names come from the code; values are always bound."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy as sa


def insert(connection: sa.Connection, name: str, table: pa.Table) -> None:
    if not len(table):
        return
    target = f"{name} ({', '.join(table.column_names)})"
    cursor: Any = connection.connection.cursor()
    if connection.dialect.driver == "psycopg":
        pyarrow.csv.write_csv(table, sink := pa.BufferOutputStream(), pyarrow.csv.WriteOptions(include_header=False))
        with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
            copy.write(memoryview(sink.getvalue()))
        return
    sqlite = connection.dialect.name == "sqlite"
    marks = ", ".join(["?" if sqlite else "%s"] * table.num_columns)
    # SQLite stores NaN, which NumPy makes of a missing number, as NULL, and binds it much faster than None.
    columns = [_spelled(column).to_numpy().tolist() if sqlite else column.to_pylist() for column in table.columns]
    values = zip(*columns, strict=True)
    cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", values if sqlite else list(values))


def _spelled(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.cast(column, pa.string()) if pa.types.is_temporal(column.type) else column
