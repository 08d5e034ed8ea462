"""The user's labels beside each model version's probabilities for them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from moodvane.home import Home
from moodvane.labels.stored import Label, Labels
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.store import ModelStore
from moodvane.trends.shares import LabelledScores

if TYPE_CHECKING:
    from moodvane.scoring.model import TextModel

_TUNED_FROM = 0.2


def labelled_scores(
    home: Home, store: ModelStore, labels: Labels, versions: Iterable[str]
) -> dict[str, LabelledScores]:
    """Stored once worked out, so that publishing seldom needs a model."""
    found = {}
    for version in versions if labels.by_key else ():
        path = f"labels/scores/{labels.digest}-{version}.json"
        if (stored := home.lake.read_json(path)) is None:
            from moodvane.scoring.model import TextModel

            stored = score_labels(
                TextModel.load(store.folder(version)), labels.by_key.values(), not store.is_shipped(version)
            )
            home.lake.write_json(path, stored)
        if stored["classes"]:
            arrays = np.array(stored["probabilities"]), np.array(stored["classes"])
            found[version] = LabelledScores(*arrays, frozenset(stored["sources"]))
    return found


def score_labels(model: "TextModel", labels: Iterable[Label], maybe_tuned: bool) -> dict[str, list[Any]]:
    """The labels in the model's languages, with its probabilities for them."""
    from moodvane.learning.words import was_trained_on
    from moodvane.text.prepare import prepare

    labels = list(labels)
    if not labels:
        return {"probabilities": [], "classes": [], "sources": []}
    prepared = prepare([label.text for label in labels])
    seen = was_trained_on(model.trained_on, prepared.texts) & maybe_tuned
    # A model tuned on these labels looks better on them than it is. A few seen texts are chance, and belong in.
    fair = ~seen if seen.mean() > _TUNED_FROM else np.ones_like(seen)
    output = "sentiment" if "sentiment" in model.tasks else next(iter(model.tasks))
    places = [SENTIMENTS.index(label) for label in model.tasks[output].labels]
    result: dict[str, list[Any]] = {"probabilities": [], "classes": [], "sources": []}
    for language in model.languages:
        if rows := [row for row, each in enumerate(prepared.languages) if each == language and fair[row]]:
            probabilities = np.zeros((len(rows), len(SENTIMENTS)))
            probabilities[:, places] = model.score(model.encode([prepared.texts[row] for row in rows], language))[
                output
            ]
            result["probabilities"] += probabilities.tolist()
            result["classes"] += [SENTIMENTS.index(labels[row].label) for row in rows]
            result["sources"] += [labels[row].source for row in rows]
    return result
