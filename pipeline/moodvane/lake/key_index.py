"""Which segments may hold a comment, at eight bytes of memory a comment."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from moodvane.lake import segments
from moodvane.lake.manifest import Segment
from moodvane.storage import Folder

_SEGMENT = np.uint64(2**24 - 1)  # an entry is 40 bits of the key, then the segment's number


class KeyIndex:
    def __init__(self, lake: Folder, stored: Iterable[Segment]) -> None:
        entries = [_entries(segments.read(lake, segment, ["key"])["key"], segment.number) for segment in stored]
        self._entries = np.concatenate([np.empty(0, np.uint64), *entries])
        self._entries.sort()

    def add(self, keys: pa.ChunkedArray, number: int) -> None:
        new = np.sort(_entries(keys, number))
        self._entries.resize(len(self._entries) + len(new), refcheck=False)  # in place: a copy would double the peak
        self._entries[len(self._entries) - len(new) :] = new
        self._entries.sort(kind="stable")  # which merges two sorted runs in one pass

    def candidates(self, keys: pa.ChunkedArray) -> list[int]:
        """The number of every segment that holds one of these keys, and rarely of one that does not."""
        lowest = np.sort(_entries(keys, 0))
        starts = np.searchsorted(self._entries, lowest)
        stops = np.searchsorted(self._entries, lowest | _SEGMENT, side="right")
        numbers: set[int] = set()
        while (more := starts < stops).any():
            starts, stops = starts[more], stops[more]
            numbers.update(np.unique(self._entries[starts] & _SEGMENT).tolist())
            starts += 1
        return sorted(numbers)


def _entries(keys: pa.ChunkedArray, number: int) -> np.ndarray:
    array = keys.combine_chunks()
    halves = np.frombuffer(array.buffers()[1], np.uint64, 2 * len(array), 16 * array.offset)
    return (halves[::2] & ~_SEGMENT) | np.uint64(number)
