"""Token ids of many texts in two flat arrays, and batches of like length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np


@dataclass
class Tokens:
    ids: np.ndarray  # int32 [all tokens]
    lengths: np.ndarray  # int32 [texts], each at least 1

    @staticmethod
    def of(rows: Sequence[Sequence[int]]) -> "Tokens":
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        return Tokens(np.fromiter(chain.from_iterable(rows), np.int32, int(lengths.sum())), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    def take(self, rows: np.ndarray) -> "Tokens":
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - (np.cumsum(lengths) - lengths)
        return Tokens(self.ids[np.arange(lengths.sum()) + shifts.repeat(lengths)], lengths)

    def padded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """int64 ids [rows, longest], zero after each text's end, and lengths [rows]."""
        lengths = self.lengths[rows].astype(np.int64)
        steps = np.arange(lengths.max())
        ids = self.ids.take(self.starts[rows, None] + steps, mode="clip").astype(np.int64)
        ids *= steps < lengths[:, None]
        return ids, lengths


def scoring_batches(lengths: np.ndarray, max_tokens: int) -> Iterator[np.ndarray]:
    """Row numbers, longest texts first, in batches of at most `max_tokens` once padded (or one text)."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, max_tokens // int(lengths[order[start]]))
        yield order[start : start + size]
        start += size


def training_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches of roughly like length. The noise keeps a text from meeting the same neighbours each epoch."""
    order = np.argsort(lengths * random.uniform(0.9, 1.1, len(lengths)))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[index] for index in random.permutation(len(batches))]
