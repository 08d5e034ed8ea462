"""Reading a cell as a label, and matching a file's labels to those of an existing model."""

import math
import re
from collections.abc import Collection
from typing import Any

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import listed
from moodvane.scoring.lineup import SENTIMENTS

YES, NO = frozenset({"1", "true", "yes", "y", "是"}), frozenset({"0", "false", "no", "n", "否"})

_WORDS = {
    "negative": "neg very_negative 负面 负向 负 消极 差评",
    "neutral": "neu 中性 中立 中 中评",
    "positive": "pos very_positive 正面 正向 正 积极 好评",
}
_SYNONYMS = {word: label for label, words in _WORDS.items() for word in words.split()}
_TOXIC = dict.fromkeys(["toxic", "offensive", "hate", "abusive", *YES], 1.0)
_TOXIC |= dict.fromkeys(["non_toxic", "non-toxic", "not_toxic", "safe", "neither", "clean", *NO], 0.0)


def label_of(cell: Any) -> str:
    """One spelling per label, "" for none: 5, 5.0 and " 5" are one label, and so are Positive and positive."""
    if isinstance(cell, list):
        return ",".join(map(label_of, cell))
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    label = " ".join(str(cell).split()).casefold()
    return "" if label in ("nan", "null", "n/a", "#n/a") else re.sub(r"^\+?(-?\d+)\.0+$", r"\1", label)


def in_order(labels: Collection[str]) -> tuple[str, ...]:
    """Numbers by their value, so that 10 stars follow 9."""
    numeric = all(re.fullmatch(r"-?\d+(\.\d+)?", label) for label in labels)
    return tuple(sorted(labels, key=float) if numeric else sorted(labels))


def match_labels(found: Collection[str], labels: tuple[str, ...]) -> dict[str, str] | None:
    """Which of a model's `labels` each of the `found` ones means, or None if that is not plain."""
    spellings = [{label: label for label in labels}]
    spellings[0] |= {word: label for word, label in _SYNONYMS.items() if label in labels}
    if {"negative", "positive"} <= set(labels) <= set(SENTIMENTS):
        spellings += [{"0": "negative", "1": "positive"}, {"-1": "negative", "0": "neutral", "1": "positive"}]
        if "5" in found:  # 0, 1, 2 or 1, 2, 3 could be in any order, but these are stars
            spellings.append({"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"})
    for spelling in spellings:
        if all(spelling.get(label) in labels for label in found):
            return {label: spelling[label] for label in found}
    return None


def match_toxic(found: Collection[str]) -> dict[str, float] | None:
    """A single column's labels as toxic or not, if they are the usual words for that."""
    return {label: _TOXIC[label] for label in found} if set(found) <= _TOXIC.keys() else None


def mismatch(where: str, found: Collection[str], tasks: dict[str, Any]) -> MoodvaneError:
    known = "; ".join(f"{name}: {listed(task.labels)}" for name, task in tasks.items())
    return MoodvaneError(
        f"{where}: the labels ({listed(sorted(found))}) are not the model's ({known}). "
        "Rename them, or choose another column with --label-column."
    )
