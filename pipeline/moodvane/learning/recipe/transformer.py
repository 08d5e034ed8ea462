"""The transformer teacher: a small sentence encoder, tuned for one epoch on a sample of each set."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from moodvane.learning.bert import load_bert
from moodvane.learning.recipe.sets import SENTIMENT, SETS, TOXICITY, read_set
from moodvane_models.config import NetworkConfig, Task
from moodvane_models.inference import probabilities_of
from moodvane_models.networks.bert_bigru_cnn import BertBiGruCnn
from moodvane_models.tokens import Tokens
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Examples, Progress, train

ENCODERS = {
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "en": "sentence-transformers/all-MiniLM-L6-v2",
}
FROZEN_LAYERS = {"zh": 3, "en": 0}
MAX_TOKENS = 64
log = logging.getLogger(__name__)


def shipped_tasks(language: str) -> dict[str, Task]:
    return {"sentiment": Task(SENTIMENT), "toxicity": Task(TOXICITY[language], exclusive=False)}


def targets_of(rows: pd.DataFrame, tasks: dict[str, Task]) -> dict[str, np.ndarray]:
    return {name: rows[list(task.labels)].to_numpy(np.float32, copy=True) for name, task in tasks.items()}


def log_progress(progress: Progress) -> None:
    if progress.step % 200 == 0 or progress.dev_score is not None:
        log.info("%s", progress)


class TransformerTeacher:
    def __init__(self, data: Path, language: str, work: Path) -> None:
        """Tunes the encoder, unless `work` holds the checkpoint of an earlier run."""
        torch.manual_seed(0)
        # One epoch cannot overfit, and on a CPU dropout takes a fifth of the time.
        bert = load_bert(ENCODERS[language], hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        self.bert, self.tasks = bert, shipped_tasks(language)
        shape = NetworkConfig("bert-bigru-cnn", channels=(), hidden=(), attention=0, dropout=0.1, bert=bert.config)
        self.network = BertBiGruCnn(shape, self.tasks)
        self.network.bert = bert.encoder
        rows = _sample(data, language)
        config = TrainingConfig(epochs=1, encoder_rate=1e-4, frozen_layers=FROZEN_LAYERS[language], bfloat16=True)
        examples = Examples(self.encode(rows["text"].tolist()), targets_of(rows, self.tasks))
        train(self.network, self.tasks, examples, None, config, work / "transformer.safetensors", log_progress)
        bert.encoder.bfloat16()  # from here on it only answers, and does so faster this way

    def opinions(self, texts: list[str]) -> pd.DataFrame:
        """Its probability of every label, by text."""
        scores = probabilities_of(self.network, self.tasks, self.encode(texts))
        labels = [label for task in self.tasks.values() for label in task.labels]
        return pd.DataFrame(np.hstack(list(scores.values())), index=texts, columns=labels)

    def encode(self, texts: list[str]) -> Tokens:
        half = MAX_TOKENS // 2
        rows = (self.bert.tokenizer.encode(text).ids for text in texts)
        return Tokens.of([ids if len(ids) <= MAX_TOKENS else ids[:half] + ids[-half:] for ids in rows])


def _sample(data: Path, language: str) -> pd.DataFrame:
    parts = []
    for source in SETS[language]:
        if not source.teacher_rows:
            continue
        rows = read_set(data, source.name, "train").dropna(subset=["positive", "toxic"], how="all")
        if not source.knows_neutral:
            rows["neutral"] = np.nan
        if source.domain != "offence":  # praise and reviews of goods show what is not toxic
            harmless = (rows["positive"] == 1) | (source.domain in ("shopping", "apps"))
            rows.loc[harmless, list(TOXICITY["en"])] = 0.0
        parts.append(rows.sample(min(source.teacher_rows, len(rows)), random_state=0))
    return pd.concat(parts, ignore_index=True)
