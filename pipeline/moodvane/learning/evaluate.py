"""`moodvane evaluate`: a model's figures on labelled files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import listed
from moodvane.learning.fitting import score_rows
from moodvane.learning.label_names import mismatch
from moodvane.learning.labelled import Labelled, LabelOptions, read_labelled
from moodvane.learning.metrics import measure
from moodvane.learning.targets import targets_for
from moodvane.learning.words import was_trained_on
from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import LANGUAGES, model_path, read_info


def evaluate(
    locations: Sequence[str],
    model: str | None,
    options: LabelOptions,
    task: str | None = None,
    split: str | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """With no `model`, each row goes to the shipped model of its language, as it does in a run."""
    tasks = read_info(model_path(model or "en")).tasks
    if task and task not in tasks:
        raise MoodvaneError(f"--task {task}: the model has no such task. Choose from {listed(tasks)}.")
    multi_label = not any(each.exclusive for name, each in tasks.items() if task in (None, name))
    data, split = _choose_split(read_labelled(locations, replace(options, multi_label=multi_label)), split)
    targets = targets_for(data, tasks, task)
    if targets is None:
        raise mismatch(data.where, set(data.labels if data.is_multi_label else data.labels.iloc[:, 0]), tasks)
    names = [model] if model else [language for language in LANGUAGES if (data.rows["language"] == language).any()]
    models = [TextModel.load(model_path(name), device) for name in names]
    notes = [targets.note] if targets.note else []
    if foreign := int((~data.rows["language"].isin([code for each in models for code in each.languages])).sum()):
        notes.append(f"{foreign} texts are in a language that the model was not trained on.")
    if targets.task.exclusive and np.isnan(targets.values).any():
        notes.append("No row is neutral, so the model is asked only to choose between negative and positive.")

    scores = score_rows(models, data.rows, targets.name, targets.task.labels)
    values = np.where(np.isnan(scores), np.nan, targets.values)  # Chinese has no kinds of toxicity to be judged on
    if np.isnan(values).all():
        raise mismatch(data.where, set(data.labels), models[0].tasks)
    trained_on = np.concatenate([each.trained_on for each in models])
    seen = was_trained_on(trained_on, data.rows["text"].tolist())
    fresh = seen.any() and not seen.all()
    return {
        "models": [each.version for each in models],
        "task": targets.name,
        "split": split,
        "left_out": dict(data.left_out),
        "notes": notes,
        **measure(targets.task, scores, values),
        "trained_on": data.rows.loc[seen, ["file", "row", "text"]].to_dict("records"),
        "accuracy_on_new_texts": measure(targets.task, scores[~seen], values[~seen], False)["accuracy"]
        if fresh
        else None,
    }


def _choose_split(data: Labelled, split: str | None) -> tuple[Labelled, str]:
    """By default the test rows of a file that has some, and every row of a file that has none."""
    rows = data.rows
    if split is None:
        has_test = rows["file"].isin(rows.loc[rows["split"] == "test", "file"])
        return data.where_true(~has_test | (rows["split"] == "test")), "test" if has_test.any() else "all"
    if split != "all" and not (rows["split"] == split).any():
        raise MoodvaneError(
            f"{data.where}: no row's split is {split}. Choose from all, {listed(rows['split'].unique())}."
        )
    return data.where_true((rows["split"] == split) | (split == "all")), split
