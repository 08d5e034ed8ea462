"""The rows that one batch of scored comments adds to the database."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.lake.manifest import ROW_BITS
from moodvane.scoring.lineup import BUILT_IN, Head, Lineup
from moodvane.text.topics import Topics

COMMENT_COLUMNS = ("source", "comment_id", "original_id", "day", "posted_at", "text", "likes", "topics")
FLAG_FROM = 0.5  # the probability from which a label of a multi-label task is predicted
_BUILT_IN_COLUMNS = [f"{task}_{label}" for task, labels in BUILT_IN.items() for label in labels]


class Tallies:
    """`table` holds comments of one segment with their scores."""

    def __init__(self, table: pa.Table, lineup: Lineup, topics: Topics) -> None:
        self._table, self._lineup = table.combine_chunks(), lineup
        self._topic_rows, self._topic_names = topics.members(table["text"], table["topics"])

    def tables(self) -> Iterator[tuple[str, pa.Table]]:
        yield "comments", self._comments()
        yield (
            "comment_topics",
            pa.table({"row_id": self._table["row_id"].take(self._topic_rows), "topic": self._topic_names}),
        )
        yield "slice_volume", self._volume()
        for head in self._lineup.heads:
            for table in self._labels(head):
                yield "slice_labels", table

    def _comments(self) -> pa.Table:
        table = self._table
        columns = {name: table[name] for name in ("row_id", *COMMENT_COLUMNS[:-1], "language", "skip_reason")}
        columns["posted_at"] = pc.floor_temporal(table["posted_at"].cast(pa.timestamp("us")), unit="second").cast(
            pa.timestamp("s")
        )
        for name in ("comment_id", "original_id", "text"):
            columns[name] = pc.replace_substring(table[name], "\0", "")  # PostgreSQL cannot store it
        columns["sentiment"], columns["model_version"], _ = self._sentiments
        for name in _BUILT_IN_COLUMNS:
            if name in table.column_names and not np.isnan(values := table[name].to_numpy()).all():
                columns[name] = pa.array(values.astype(np.float64).round(6), from_pandas=True)
        return pa.table(columns)

    @cached_property
    def _sentiments(self) -> tuple[pa.Array, pa.Array, np.ndarray]:
        """Each comment's likeliest sentiment, the version that gave it, and its probability."""
        labels: list[str | None] = [None]
        versions: list[str | None] = [None]
        choice, confidence = np.zeros(len(self._table), np.int32), np.zeros(len(self._table))
        for head in self._lineup.heads:
            if head.task == "sentiment":
                rows = np.flatnonzero(self._is_in(head))
                probabilities = self._probabilities(head, rows)
                choice[rows], confidence[rows] = len(labels) + probabilities.argmax(axis=0), probabilities.max(axis=0)
                labels += head.labels
                versions += [head.version] * len(head.labels)
        return pa.array(labels, pa.string()).take(choice), pa.array(versions, pa.string()).take(choice), confidence

    def _volume(self) -> pa.Table:
        keys, groups = self._group(np.arange(len(self._table)))
        counted = {
            "comments": np.ones(len(groups)),
            "scored": self._table["language"].is_valid().to_numpy(),
            "words": self._table["words"].to_numpy(),
            "unknown_words": self._table["unknown_words"].to_numpy(),
        }
        sums = {name: np.bincount(groups, values).astype(np.int64) for name, values in counted.items()}
        return pa.table(keys | sums | {"confidence_sum": np.bincount(groups, self._sentiments[2])})

    def _labels(self, head: Head) -> Iterator[pa.Table]:
        """Sums for all comments, under the topic '', and for each topic."""
        siblings = [each for each in self._lineup.heads if (each.task, each.version) == (head.task, head.version)]
        if head is not siblings[0]:
            return  # a bilingual model is summed once, over both its languages
        chosen = np.logical_or.reduce([self._is_in(each) for each in siblings])
        if not chosen.any():
            return
        in_topic = chosen[self._topic_rows]
        rows = np.concatenate([np.flatnonzero(chosen), self._topic_rows[in_topic]])
        topics = pa.concat_arrays([pa.repeat("", int(chosen.sum())), self._topic_names.filter(in_topic)])
        keys, groups = self._group(rows, topics)
        probabilities = self._probabilities(head, rows)
        likeliest = probabilities.argmax(axis=0)
        weight = 1.0 + self._table["likes"].fill_null(0).to_numpy()[rows].clip(min=0)
        shared = keys | {"scored": np.bincount(groups), "like_weight": np.bincount(groups, weight)}
        for place, (label, values) in enumerate(zip(head.labels, probabilities, strict=True)):
            predicted = likeliest == place if head.exclusive else values >= FLAG_FROM
            names = {"task": head.task, "label": label, "model_version": head.version}
            names["language"] = head.language if len(siblings) == 1 else "mixed"
            sums = {
                "predicted": np.bincount(groups, predicted).astype(np.int64),
                "probability_sum": np.bincount(groups, values),
                "square_sum": np.bincount(groups, values * values),
                "like_probability_sum": np.bincount(groups, values * weight),
            }
            yield pa.table(shared | sums | {name: pa.repeat(value, len(keys["day"])) for name, value in names.items()})

    def _is_in(self, head: Head) -> np.ndarray:
        return pc.equal(self._table["language"], head.language).fill_null(False).to_numpy()

    def _probabilities(self, head: Head, rows: np.ndarray) -> np.ndarray:
        return np.array([self._table[column].to_numpy()[rows] for column in head.columns], np.float64)  # [labels, rows]

    def _group(self, rows: np.ndarray, topics: pa.Array | None = None) -> tuple[dict[str, pa.Array], np.ndarray]:
        """The key columns of each distinct day, source and topic among these rows, and each row's group."""
        keys = {name: self._table[name].chunk(0).take(rows) for name in ("day", "source")}
        keys |= {} if topics is None else {"topic": topics}
        codes = np.zeros(len(rows), np.int64)
        for values in keys.values():
            encoded = values.dictionary_encode()
            codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
        _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
        segment = pa.repeat(self._table["row_id"][0].as_py() >> ROW_BITS, len(firsts))
        return {name: values.take(firsts) for name, values in keys.items()} | {"segment": segment}, groups
