"""Texts in, columns out, for every task of a line-up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from moodvane.scoring.lineup import Lineup
from moodvane.scoring.model import TextModel
from moodvane.text.prepare import prepare

SHORTEST_COPY = 12  # bytes of UTF-8; many people write the same few words without copying anyone


@dataclass
class EncodedTexts:
    """Texts after all the work that needs no network."""

    columns: dict[str, Any]
    inputs: dict[tuple[str, str], tuple[np.ndarray, Any]]  # (version, language) -> its rows, and their token ids


class Scorer:
    def __init__(self, lineup: Lineup, folders: Mapping[str, Path], device: str = "cpu") -> None:
        self.lineup, self._folders, self._device = lineup, dict(folders), device
        self._models: dict[str, TextModel] = {}

    def __reduce__(self) -> tuple[type, tuple]:
        return Scorer, (self.lineup, self._folders, self._device)

    def on(self, device: str) -> "Scorer":
        return self if device == self._device else Scorer(self.lineup, self._folders, device)

    def model(self, version: str) -> TextModel:
        if version not in self._models:
            self._models[version] = TextModel.load(self._folders[version], self._device)
        return self._models[version]

    def encode(self, texts: Sequence[str | None]) -> EncodedTexts:
        prepared = prepare(texts)
        languages = np.array(prepared.languages, object)
        words, unknown = np.zeros((2, len(texts)), np.int32)
        inputs: dict[tuple[str, str], tuple[np.ndarray, Any]] = {}
        for head in self.lineup.heads:
            rows = np.flatnonzero(languages == head.language)
            if len(rows) and (head.version, head.language) not in inputs:
                encoded = self.model(head.version).encode([prepared.texts[row] for row in rows.tolist()], head.language)
                inputs[head.version, head.language] = rows, encoded
                if head.task == "sentiment":
                    words[rows], unknown[rows] = encoded.word_counts, encoded.unknown_counts
        spelled = [text.encode() for text in prepared.texts]
        hashes = [xxhash.xxh3_64_intdigest(text) if len(text) >= SHORTEST_COPY else 0 for text in spelled]
        columns = {
            "language": prepared.languages,
            "skip_reason": prepared.skip_reasons,
            "words": words,
            "unknown_words": unknown,
            "text_hash": np.array(hashes, np.uint64),
        }
        return EncodedTexts(columns, inputs)

    def finish(self, texts: EncodedTexts) -> dict[str, Any]:
        """A probability is NaN where no model gives one: the comment is skipped, or its language lacks that label."""
        count = len(texts.columns["words"])
        columns = texts.columns | {column: np.full(count, np.nan, np.float32) for column in self.lineup.columns}
        for (version, language), (rows, encoded) in texts.inputs.items():
            outputs = self.model(version).score(encoded)
            for head in self.lineup.heads:
                if (head.version, head.language) == (version, language):
                    for column, values in zip(head.columns, outputs[head.output].T, strict=True):
                        columns[column][rows] = values
        return columns

    def table(self, columns: dict[str, Any]) -> pa.Table:
        names = {name: pa.array(columns[name], pa.string()) for name in ("language", "skip_reason")}
        return pa.table(columns | names)

    def score(self, texts: Sequence[str | None]) -> pa.Table:
        return self.table(self.finish(self.encode(texts)))

    def explain(self, texts: Sequence[str | None]) -> list[Any]:
        """For each text, what the attention of its language's first model weighed most; None if it has none."""
        prepared = prepare(texts)
        found: list[Any] = [None] * len(texts)
        for language, version in {head.language: head.version for head in reversed(self.lineup.heads)}.items():
            if rows := [row for row, each in enumerate(prepared.languages) if each == language]:
                explanations = self.model(version).explain([prepared.texts[row] for row in rows], language)
                for row, explanation in zip(rows, explanations, strict=True):
                    found[row] = explanation
        return found
