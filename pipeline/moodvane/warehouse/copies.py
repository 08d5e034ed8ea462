"""How much of a day is copy-pasted. This cannot be summed from slices, so it is counted from the lake."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from moodvane.lake.slices import Slice, read_slices
from moodvane.storage import Folder

COPIES = 3  # a text is copy-pasted if it is posted this often in a day


def copied_daily(lake: Folder, slices: Sequence[Slice]) -> pa.Table:
    """`slices` must hold all the slices of their days."""
    hashes = defaultdict(list)
    for table, _ in read_slices(lake, slices, ["day"], ["text_hash"]):
        days = table["day"].to_numpy()
        starts = np.flatnonzero(np.r_[True, days[1:] != days[:-1]])
        for day, values in zip(days[starts].tolist(), np.split(table["text_hash"].to_numpy(), starts[1:]), strict=True):
            hashes[day].append(values)
    found = []
    for day, parts in hashes.items():
        values = np.concatenate(parts)
        values.sort()
        values = values[np.searchsorted(values, np.uint64(1)) :]  # 0 marks a text too short to be a copy
        counts = np.unique(values[1:][values[1:] == values[:-1]], return_counts=True)[1] + 1
        most = int(counts.max(initial=min(len(values), 1)))
        found.append({"day": day, "copied": int(counts[counts >= COPIES].sum()), "most_copies": most})
    return pa.Table.from_pylist(found)
