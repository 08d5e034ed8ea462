"""Distillation: other models' probabilities as targets, beside the labels or in their place."""

from collections.abc import Sequence

import numpy as np

from moodvane.learning.fitting import encode_rows
from moodvane.learning.label_names import mismatch
from moodvane.learning.labelled import Labelled
from moodvane.learning.targets import Targets
from moodvane.scoring.model import TextModel
from moodvane_models.config import Task


def teacher_probabilities(teachers: Sequence[TextModel], labelled: Labelled, task: Task) -> np.ndarray:
    """The teachers' mean probabilities of the task's labels, [rows, labels]."""
    opinions = []
    for teacher in teachers:
        name = next((name for name, own in teacher.tasks.items() if _covers(own, task)), None)
        if name is None:
            raise mismatch(f"{labelled.where} with the teacher {teacher.version}", task.labels, teacher.tasks)
        columns = [teacher.tasks[name].labels.index(label) for label in task.labels]
        scores = teacher.score(encode_rows(teacher, labelled.rows))[name][:, columns] + 1e-12
        opinions.append(scores / scores.sum(axis=1, keepdims=True) if task.exclusive else scores)
    return np.mean(opinions, axis=0)


def teacher_labels(teachers: Sequence[TextModel], labelled: Labelled, name: str | None) -> Targets:
    """For texts with no labels at all: the first teacher's task, answered by the teachers."""
    tasks = teachers[0].tasks
    name = name if name in tasks else next(iter(tasks))
    task = Task(tasks[name].labels, tasks[name].exclusive)
    soft = teacher_probabilities(teachers, labelled, task)
    hard = np.eye(len(task.labels))[soft.argmax(axis=1)] if task.exclusive else soft.round()
    note = "The rows had no labels, so the figures measure agreement with the teachers, not accuracy."
    return Targets(str(name), task, hard.astype(np.float32), note)


def blend(labels: np.ndarray, teacher: np.ndarray, weight: float, exclusive: bool) -> np.ndarray:
    """`weight` of the teacher where a label is known, and the teacher alone where it is not."""
    unknown = np.isnan(labels)
    if exclusive:  # the known labels share what the teacher does not give to the unknown ones
        labels = labels * (1 - (teacher * unknown).sum(axis=1, keepdims=True))
    return np.where(unknown, teacher, (1 - weight) * labels + weight * teacher).astype(np.float32)


def _covers(own: Task, wanted: Task) -> bool:
    return own.exclusive == wanted.exclusive and set(wanted.labels) <= set(own.labels)
