"""How good a model's probabilities are, always beside the answer that ignores the text."""

from typing import Any

import numpy as np
from sklearn import metrics

from moodvane_models.config import Task

RESAMPLES = 200


def measure(task: Task, probabilities: np.ndarray, targets: np.ndarray, intervals: bool = True) -> dict[str, Any]:
    """Figures from 0 to 1 over the labels that `targets` knows. Precision, recall and F1 are means over labels."""
    known = ~np.isnan(targets).all(axis=0)
    labels = [label for label, keep in zip(task.labels, known, strict=True) if keep]
    probabilities, targets = probabilities[:, known].astype(float), targets[:, known].round()
    if task.exclusive:
        probabilities = (probabilities + 1e-30) / (probabilities + 1e-30).sum(axis=1, keepdims=True)
        answers = np.eye(len(labels))[probabilities.argmax(axis=1)]
        commonest = np.eye(len(labels))[targets.sum(axis=0).argmax()]
        confusion = (targets.T @ answers).astype(int).tolist()
        error = calibration_error(probabilities.max(axis=1), (answers * targets).sum(axis=1))
    else:
        answers, commonest = (probabilities >= 0.5).astype(float), np.nanmean(targets, axis=0).round()
        confusion = None
        cells = ~np.isnan(targets)
        error = calibration_error(probabilities[cells], targets[cells])
    per_label = {
        label: _label_figures(targets[:, place], answers[:, place], probabilities[:, place])
        for place, label in enumerate(labels)
    }
    majority = _summary(targets, np.broadcast_to(commonest, targets.shape), task.exclusive)
    result: dict[str, Any] = {
        "rows": len(targets),
        **_summary(targets, answers, task.exclusive),
        "roc_auc": _mean([figures["roc_auc"] for figures in per_label.values()]),
        "average_precision": _mean([figures["average_precision"] for figures in per_label.values()]),
        "calibration_error": error,
        "majority": {"labels": [label for label, yes in zip(labels, commonest, strict=True) if yes], **majority},
        "labels": per_label,
        "confusion": confusion,  # [true][predicted]; a multi-label task has one per label
    }
    if intervals:
        result["intervals"] = _bootstrap(targets, answers, probabilities, task.exclusive)
    return result


def calibration_error(confidences: np.ndarray, outcomes: np.ndarray, bins: int = 10) -> float:
    """Expected calibration error: the gap between confidence and outcome, averaged over bins of confidence."""
    places = np.minimum((confidences * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidences - outcomes)).sum() / len(confidences))


def _summary(targets: np.ndarray, answers: np.ndarray, exclusive: bool) -> dict[str, float]:
    known = ~np.isnan(targets)
    hits = (targets == 1) & (answers == 1)
    accuracy = hits.sum() / len(targets) if exclusive else (targets == answers).sum() / max(known.sum(), 1)
    true, said = (targets == 1).sum(axis=0), ((answers == 1) & known).sum(axis=0)
    right, seen = hits.sum(axis=0), true + said > 0  # as scikit-learn does, skip labels neither true nor predicted
    ratios = {"precision": (right, said), "recall": (right, true), "f1": (2 * right, true + said)}
    means = {
        name: (top / np.maximum(bottom, 1))[seen].sum() / max(seen.sum(), 1) for name, (top, bottom) in ratios.items()
    }
    return {name: float(value) for name, value in {"accuracy": accuracy, **means}.items()}


def _label_figures(truth: np.ndarray, answers: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    truth, answers, probabilities = (values[~np.isnan(truth)] for values in (truth, answers, probabilities))
    figures = _summary(truth[:, None], answers[:, None], exclusive=False)
    mixed = 0 < truth.sum() < len(truth)
    return {
        "rows": int(truth.sum()),
        **{name: figures[name] for name in ("precision", "recall", "f1")},
        "roc_auc": _roc_auc(truth, probabilities),
        "average_precision": float(metrics.average_precision_score(truth, probabilities)) if mixed else None,
        "confusion": np.bincount((2 * truth + answers).astype(int), minlength=4).reshape(2, 2).tolist(),
    }


def _roc_auc(truth: np.ndarray, probabilities: np.ndarray) -> float | None:
    known = ~np.isnan(truth)
    mixed = 0 < truth[known].sum() < known.sum()
    return float(metrics.roc_auc_score(truth[known], probabilities[known])) if mixed else None


def _bootstrap(targets: np.ndarray, answers: np.ndarray, probabilities: np.ndarray, exclusive: bool) -> dict[str, Any]:
    """95% intervals from resampling the rows. ROC AUC has one where it is the figure to read, in multi-label tasks."""
    random, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        rows = random.integers(len(targets), size=len(targets))
        sample: dict[str, Any] = _summary(targets[rows], answers[rows], exclusive)
        if not exclusive:
            sample["roc_auc"] = _mean(list(map(_roc_auc, targets[rows].T, probabilities[rows].T)))
        samples.append(sample)
    found = {name: [sample[name] for sample in samples if sample[name] is not None] for name in samples[0]}
    return {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in found.items() if values}


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None
