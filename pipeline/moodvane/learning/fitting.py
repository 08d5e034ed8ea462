"""Encode rows for a model, train it on some and calibrate it on others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from moodvane.learning.words import text_hashes
from moodvane.scoring.model import TextModel
from moodvane_models.inference import logits_of
from moodvane_models.tokens import Tokens
from moodvane_models.training.calibration import calibrate
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Examples, Progress, train


def encode_rows(model: TextModel, rows: pd.DataFrame) -> Tokens:
    """Rows with `text` and `language`, each cut by its own language's tokenizer, in their order."""
    groups = rows.groupby("language").indices
    parts = [model.encode(rows["text"].iloc[places].tolist(), str(language)) for language, places in groups.items()]
    joined = Tokens(np.concatenate([part.ids for part in parts]), np.concatenate([part.lengths for part in parts]))
    return joined.take(np.argsort(np.concatenate(list(groups.values()))))


def score_rows(models: Sequence[TextModel], rows: pd.DataFrame, task: str, labels: Sequence[str]) -> np.ndarray:
    """Probabilities [rows, labels] from the first model that reads each row's language, or else the first of all.
    A label that a row's model lacks is NaN."""
    probabilities = np.full((len(rows), len(labels)), np.nan, np.float32)
    for language, places in rows.groupby("language").indices.items():
        model = next((model for model in models if language in model.languages), models[0])
        scores = model.score(encode_rows(model, rows.iloc[places]))[task]
        probabilities[places] = pd.DataFrame(scores, columns=model.tasks[task].labels).reindex(columns=labels)
    return probabilities


def fit(
    model: TextModel,
    rows: pd.DataFrame,
    targets: dict[str, np.ndarray],
    dev_rows: pd.DataFrame,
    dev_targets: dict[str, np.ndarray],
    config: TrainingConfig,
    checkpoint: Path | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
) -> TrainingConfig:
    """Train `model` in place and calibrate the tasks in `dev_targets`. Returns the settings that it used."""
    if not config.epochs:  # small sets need more passes; a BERT needs few
        most = 4 if model.network.config.bert else 20
        config = replace(config, epochs=int(np.clip(round(800 * len(rows) ** -0.55), 3, most)))
    if not config.batch_size:
        config = replace(config, batch_size=int(np.clip(len(rows) // 40, 8, 32 if len(rows) < 15_000 else 64)))
    dev = Examples(encode_rows(model, dev_rows), dev_targets)
    train(model.network, model.tasks, Examples(encode_rows(model, rows), targets), dev, config, checkpoint, report)
    logits = logits_of(model.network, dev.tokens)
    for name, values in dev_targets.items():
        model.tasks[name] = calibrate(model.tasks[name], logits[name], values)
    model.trained_on = np.union1d(model.trained_on, text_hashes(rows["text"].tolist()))
    return config
