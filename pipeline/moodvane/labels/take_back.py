"""Reading a labelled sample back, and measuring the models in use on all the labels."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.tables import find_label_column, read_table
from moodvane.labels.sample import KEY_COLUMN
from moodvane.labels.scored import labelled_scores
from moodvane.labels.stored import Label, Labels
from moodvane.lake import segments
from moodvane.lake.manifest import Manifest
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.store import ModelStore
from moodvane.trends.shares import FEWEST_LABELS

_SPELLINGS = {
    "negative": "negative neg - -1 负 负面 负向 消极 差评 負面 消極",
    "neutral": "neutral neu 0 中 中性 中立 中评",
    "positive": "positive pos + 1 +1 正 正面 正向 积极 好评 積極",
}
_LABEL_OF = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}


@dataclass
class Imported:
    imported: int
    blank: int
    total: int  # labels in the home now
    accuracy: float | None = None
    models: list[dict[str, Any]] = field(default_factory=list)


def import_labels(home: Home, location: str, encoding: str | None = None) -> Imported:
    """All of the file's labels are taken, or none."""
    table = pa.concat_tables(read_table(location, ReadOptions(encoding=encoding)))
    columns = {name.strip().lower(): _strings(table[name]) for name in table.column_names}
    given = _labels(_strings(table[find_label_column(table.column_names, location)]), location)
    rows = [row for row, label in enumerate(given) if label]
    if not rows:
        raise MoodvaneError(f"{location}: its label column is empty. Fill it with {', '.join(SENTIMENTS)}.")
    comments = _find(home, columns, rows, location)
    new = {
        each["key"].hex(): Label(given[row], each["source"], each["text"])
        for row, each in zip(rows, comments, strict=True)
    }
    with home.lock("labels"):
        labels = Labels(home.lake)
        labels.add(new)
    return _measured(home, labels, Imported(len(new), len(given) - len(rows), len(labels.by_key)))


def _strings(column: pa.ChunkedArray) -> list[str]:
    return ["" if value is None else str(value).strip().removeprefix("'") for value in column.to_pylist()]


def _labels(values: list[str], location: str) -> list[str]:
    values = [value.lower().removesuffix(".0") for value in values]
    for row, value in enumerate(values):
        # Without a -1, a 0 could as well mean negative.
        if value and (value not in _LABEL_OF or (value == "0" and "-1" not in values)):
            raise MoodvaneError(
                f"{location}, data row {row + 1}: the label {value[:40]!r} is unclear. Write {', '.join(SENTIMENTS)}."
            )
    return [_LABEL_OF.get(value, "") for value in values]


def _find(home: Home, columns: dict[str, list[str]], rows: list[int], location: str) -> list[dict[str, Any]]:
    """Each row's comment: by its key; if that column was deleted, by its id and text, its text, or its id."""
    by_key = KEY_COLUMN in columns
    if not by_key and "comment_id" not in columns:
        raise MoodvaneError(f"{location}: has no comment_id column. Label a file from `moodvane labels sample`.")
    blank = [""] * (rows[-1] + 1)
    keys, ids, texts = (columns.get(name, blank) for name in (KEY_COLUMN, "comment_id", "text"))
    found: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    key_set = pa.array([bytes.fromhex(key[1:]) for key in keys if _is_key(key)], pa.binary(16))
    for segment in Manifest.load(home.lake).segments.values():
        table = segments.read(home.lake, segment, ["key", "source", "comment_id", "text"])
        if by_key:
            hits = pc.is_in(table["key"], key_set)
        else:
            same_text = pc.is_in(pc.utf8_trim_whitespace(table["text"]), pa.array(texts))
            hits = pc.or_(pc.is_in(table["comment_id"], pa.array(ids)), same_text)
        for comment in table.filter(hits.to_numpy() & segments.live(home.lake, segment)).to_pylist():
            for name in (
                ("key", f"k{comment['key'].hex()}"),
                ("id", comment["comment_id"]),
                ("text", comment["text"].strip()),
            ):
                found[name].append(comment)
    comments = []
    for row in rows:
        with_id, with_text = found["id", ids[row]], found["text", texts[row]]
        candidates = found["key", keys[row]] or [each for each in with_id if each in with_text]
        candidates = candidates or with_text or (with_id if len(with_id) == 1 else [])
        if not candidates:
            raise MoodvaneError(
                f"{location}, data row {row + 1}: no such comment in {home.path}. Check --home, or delete the row."
            )
        comments.append(candidates[0])
        if len(with_text) > 1 and candidates[0] in with_text:  # the next row with this text is another comment
            with_text.remove(candidates[0])
    return comments


def _is_key(value: str) -> bool:
    return len(value) == 33 and not value[1:].strip("0123456789abcdef")


def _measured(home: Home, labels: Labels, result: Imported) -> Imported:
    store = ModelStore(home)
    versions = dict.fromkeys(head.version for head in store.lineup().heads if head.task == "sentiment")
    for version, scores in labelled_scores(home, store, labels, versions).items():
        predicted, count = scores.probabilities.argmax(axis=1), len(scores.classes)
        confusion = np.bincount(scores.classes * 3 + predicted, minlength=9).reshape(3, 3)
        result.models.append(
            {
                "model_version": version,
                "labels": count,
                "accuracy": float(confusion.trace() / count),
                "labelled_shares": dict(zip(SENTIMENTS, (confusion.sum(axis=1) / count).tolist(), strict=True)),
                "predicted_shares": dict(zip(SENTIMENTS, (confusion.sum(axis=0) / count).tolist(), strict=True)),
                "corrects_trend": count >= FEWEST_LABELS,
            }
        )
    if result.models:
        accuracies, counts = zip(*((model["accuracy"], model["labels"]) for model in result.models), strict=True)
        result.accuracy = float(np.average(accuracies, weights=counts))
    return result
