import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from moodvane.ingest.comments import SCHEMA, read_comments
from moodvane.ingest.options import ReadOptions


@dataclass
class Result:
    table: pa.Table
    rejects: list
    notes: list

    def __getitem__(self, column):
        return self.table[column].to_pylist()

    @property
    def times(self):
        return [time.strftime("%Y-%m-%d %H:%M:%S") for time in self["posted_at"]]

    @property
    def keys(self):
        return set(self["key"])


class Dumps:
    """Writes dumps into a folder and reads them back."""

    def __init__(self, folder: Path):
        self.folder = folder

    def write(self, content, name="dump.csv") -> str:
        """Text and bytes are written as they are, a list of dicts in the format of the name's ending."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = self.encode(content, path.suffix)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    def read(self, content, name="dump.csv", profiles=None, **options) -> Result:
        chunks = list(read_comments(self.write(content, name), ReadOptions(**options), profiles or {}))
        table = pa.concat_tables([SCHEMA.empty_table(), *(chunk.comments for chunk in chunks)])
        return Result(table, [r for chunk in chunks for r in chunk.rejects], [n for c in chunks for n in c.notes])

    def encode(self, records, ending):
        grid = [list(records[0]), *(list(record.values()) for record in records)]
        if ending == ".jsonl":
            return "".join(json.dumps(record) + "\n" for record in records)
        if ending == ".json":
            return json.dumps(records, indent=2, ensure_ascii=False)
        if ending == ".parquet":
            pq.write_table(pa.Table.from_pylist(records), file := io.BytesIO())
            return file.getvalue()
        if ending in (".xlsx", ".xls"):
            return self.workbook({"Sheet1": grid}, ending)
        csv.writer(text := io.StringIO(), delimiter="\t" if ending == ".tsv" else ",").writerows(grid)
        return text.getvalue()

    def workbook(self, sheets, ending=".xlsx") -> bytes:
        book = xlwt.Workbook() if ending == ".xls" else openpyxl.Workbook(write_only=True)
        for name, grid in sheets.items():
            sheet = book.add_sheet(name) if ending == ".xls" else book.create_sheet(name)
            for row, values in enumerate(grid):
                if ending == ".xls":
                    for column, value in enumerate(values):
                        sheet.write(row, column, value)
                else:
                    sheet.append(values)
        book.save(file := io.BytesIO())
        return file.getvalue()


@pytest.fixture(scope="session")
def dumps(tmp_path_factory):
    return Dumps(tmp_path_factory.mktemp("dumps"))
