"""Labels as a task and its target matrix, and the checks that they can be learnt from."""

from dataclasses import dataclass

import numpy as np

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import fold, listed
from moodvane.learning.label_names import in_order, match_labels, match_toxic
from moodvane.learning.labelled import Labelled
from moodvane.scoring.lineup import SENTIMENTS
from moodvane_models.config import Task

FEWEST_ROWS, FEWEST_PER_LABEL, MOST_LABELS = 20, 3, 200


@dataclass
class Targets:
    name: str
    task: Task
    values: np.ndarray  # float32 [rows, labels], NaN where not known
    note: str | None = None  # how the file's labels were read, if not as they are


def own_targets(labelled: Labelled, name: str | None) -> Targets:
    """A new task with the labels that the rows have."""
    if labelled.is_multi_label:
        labels = tuple(labelled.labels)
        usual = "toxicity" if "toxic" in labels else "labels"
        return Targets(name or usual, Task(labels, exclusive=False), labelled.labels.to_numpy(np.float32))
    column = labelled.labels.iloc[:, 0]
    labels = in_order(set(column) - {""})
    if len(labels) > min(MOST_LABELS, max(FEWEST_ROWS, len(column) // 2)):
        raise MoodvaneError(
            f"{labelled.where}: column {column.name!r} has {len(labels)} different values, too many to be labels. "
            "Name the right one with --label-column."
        )
    usual = "sentiment" if set(labels) <= set(SENTIMENTS) else fold(str(column.name)) or "label"
    return Targets(name or usual, Task(labels), _one_hot(column.tolist(), labels))


def targets_for(labelled: Labelled, tasks: dict[str, Task], name: str | None) -> Targets | None:
    """The rows' labels as those of one of a model's tasks (that called `name`, if given), or None if none fits."""
    found = set() if labelled.is_multi_label else set(labelled.labels.iloc[:, 0]) - {""}
    about_toxicity = fold(str(labelled.labels.columns[0])) in ("toxic", "toxicity")
    for each, task in sorted(tasks.items(), key=lambda item: item[1].exclusive == about_toxicity):
        if name not in (None, each):
            continue
        if task.exclusive and (meanings := match_labels(found, task.labels)):
            values = _one_hot([meanings.get(cell, "") for cell in labelled.labels.iloc[:, 0]], task.labels)
            # Files with no neutral row force such texts into the other classes, so they say nothing about neutral.
            if "neutral" in task.labels and set(meanings.values()) == {"negative", "positive"}:
                values[:, task.labels.index("neutral")] = np.nan
            changed = ", ".join(f"{old} as {new}" for old, new in sorted(meanings.items()) if old != new)
            return Targets(each, task, values, f"Labels were read so: {changed}." if changed else None)
        if not task.exclusive:
            columns = labelled.labels
            if not labelled.is_multi_label and "toxic" in task.labels and (flags := match_toxic(found)):
                columns = columns.iloc[:, 0].map(flags).to_frame("toxic")
            elif not labelled.is_multi_label:
                continue
            if set(columns) & set(task.labels):
                return Targets(each, task, columns.reindex(columns=task.labels).to_numpy(np.float32))
    return None


def check_learnable(targets: Targets, values: np.ndarray, where: str, fine_tuning: bool) -> None:
    """Refuse training rows that are too few, or that do not tell labels apart."""
    known = ~np.isnan(values)
    rows = int(known.any(axis=1).sum())
    if rows < FEWEST_ROWS:
        raise MoodvaneError(
            f"{where}: too few rows to train on ({rows}). Label at least {FEWEST_ROWS} different texts."
        )
    counts = dict(zip(targets.task.labels, np.nansum(values, axis=0).round().astype(int).tolist(), strict=True))
    present = [label for label, count in counts.items() if count]
    if targets.task.exclusive and len(present) < 2:
        raise MoodvaneError(f"{where}: only one class, {present[0]!r}, to train on. Add rows of another class.")
    if fine_tuning:
        return
    if rare := [f"{label!r} ({count})" for label, count in counts.items() if count < FEWEST_PER_LABEL]:
        raise MoodvaneError(
            f"{where}: too few rows of {', '.join(rare[:5])}. "
            f"Correct or remove that label, or give it at least {FEWEST_PER_LABEL} training rows."
        )
    always = [label for label, total in zip(counts, known.sum(axis=0), strict=True) if counts[label] == total]
    if always:
        raise MoodvaneError(f"{where}: only one class in {listed(always)}, which is always 1. Add rows without it.")


def _one_hot(cells: list[str], labels: tuple[str, ...]) -> np.ndarray:
    choices = np.vstack([np.eye(len(labels)), np.full(len(labels), np.nan)]).astype(np.float32)
    places = {label: place for place, label in enumerate(labels)}
    return choices[[places.get(cell, -1) for cell in cells]]
