"""A uniform random sample of the scored comments, as a file to label."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane import spreadsheet
from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.labels.stored import Labels
from moodvane.lake.manifest import Manifest
from moodvane.lake.slices import all_slices, read_slices
from moodvane.output import replacing
from moodvane.text.tokenize import clip

KEY_COLUMN = "moodvane_key"  # Excel rounds long numbers, so `comment_id` may not come back as it went
_CELL_CHARACTERS = 16_000  # Excel holds 32,767, and an emoji counts twice


def write_sample(home: Home, size: int, output: Path, source: str | None = None, seed: int | None = None) -> int:
    """Comments already labelled are left out, so a second sample adds to the first. Returns the number written."""
    if output.suffix.lower() != ".csv":
        raise MoodvaneError(f"{output}: the sample is written as CSV, which Excel opens. End its name in .csv.")
    if output.exists():
        raise MoodvaneError(f"{output}: already exists, and may hold your labels. Name a new file.")
    labelled = pa.array(map(bytes.fromhex, Labels(home.lake).by_key), pa.binary(16))
    random, drawn = np.random.default_rng(seed), list[pa.Table]()
    slices = all_slices(home.lake, Manifest.load(home.lake))
    for table, _ in read_slices(home.lake, slices, ["key", "source", "comment_id", "text"], ["language"]):
        wanted = pc.and_not(table["language"].is_valid(), pc.is_in(table["key"], labelled))
        table = table.filter(pc.and_(wanted, pc.equal(table["source"], source)) if source else wanted)
        pool = pa.concat_tables([*drawn, table.append_column("lot", pa.array(random.random(len(table))))])
        drawn = [pool.take(np.argsort(pool["lot"].to_numpy())[:size])]
    if not drawn or not len(drawn[0]):
        raise MoodvaneError(
            f"{home.path}: no scored comment is left to label. Check --source, or `moodvane run` first."
        )
    rows = [
        (row["comment_id"], clip(row["text"], _CELL_CHARACTERS).replace("\0", ""), "", f"k{row['key'].hex()}")
        for row in drawn[0].to_pylist()
    ]
    with replacing(output) as path, path.open("w", encoding=spreadsheet.ENCODING, newline="") as file:
        spreadsheet.write_rows(file, [("comment_id", "text", "label", KEY_COLUMN), *rows])
    return len(rows)
