"""The gate: a refreshed model is put to use only if it is no worse, and does not bend the recent trend too far."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np

from moodvane.labels.scored import score_labels
from moodvane.labels.stored import Label
from moodvane.scoring.model import TextModel


@dataclass
class Verdict:
    share_change: float  # the most that any label's mean probability moves on recent comments
    accuracy: dict[str, tuple[float, float]] = field(default_factory=dict)  # set -> before, after
    objections: list[str] = field(default_factory=list)


def judge(
    old: TextModel, new: TextModel, language: str, recent: Sequence[str], labels: Collection[Label], most_change: float
) -> Verdict:
    before, after = (model.score(model.encode(recent, language)) for model in (old, new))
    verdict = Verdict(max(float(np.abs((after[task] - before[task]).mean(axis=0)).max()) for task in before))
    if verdict.share_change > most_change:
        verdict.objections.append(f"a recent share moves by {verdict.share_change * 100:.1f} points")
    for name, examples in (("the check set", check_set(language)), ("your labels", labels)):
        accuracies = [_accuracy(model, examples) for model in (old, new)]
        if accuracies[0] is not None and accuracies[1] is not None:
            verdict.accuracy[name] = accuracies[0], accuracies[1]
            if accuracies[1] < accuracies[0]:
                verdict.objections.append(f"accuracy on {name} falls from {accuracies[0]:.1%} to {accuracies[1]:.1%}")
    return verdict


def check_set(language: str) -> list[Label]:
    texts = tomllib.loads(files("moodvane.vectors").joinpath("checks.toml").read_text("utf-8"))[language]
    return [Label(label, "", text) for label, of_label in texts.items() for text in of_label]


def _accuracy(model: TextModel, labels: Collection[Label]) -> float | None:
    scored = score_labels(model, labels, maybe_tuned=False)
    return (
        float((np.argmax(scored["probabilities"], axis=1) == scored["classes"]).mean()) if scored["classes"] else None
    )
