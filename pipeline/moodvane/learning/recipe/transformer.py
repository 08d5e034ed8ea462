"""The transformer teachers: encoders tuned for one epoch on a sample of the sets, and toxic-bert as it is."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from moodvane.learning.bert import DEFAULT_BERT, load_bert
from moodvane.learning.recipe.corpus import written_rows
from moodvane.learning.recipe.sets import SETS, TOXICITY, DataSet, read_set
from moodvane.scoring.lineup import SENTIMENTS, TOXICITIES
from moodvane.text.tokenize import clip
from moodvane_models.config import NetworkConfig, Task
from moodvane_models.inference import probabilities_of
from moodvane_models.layers.pooling import is_token
from moodvane_models.networks.base import Network, Output
from moodvane_models.networks.bert_bigru_cnn import BertBiGruCnn
from moodvane_models.tokens import Tokens
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Examples, Progress, train


@dataclass(frozen=True)
class Tuning:
    encoder: str
    tasks: dict[str, Task]
    rows: dict[DataSet, int]
    config: TrainingConfig
    # With model-written rows in this language it learns to tell a fact from an opinion in any style. For that, sets
    # with no neutral row must say nothing about neutral.
    written: str | None = None


def shipped_tasks(language: str) -> dict[str, Task]:
    return {"sentiment": Task(SENTIMENTS), "toxicity": Task(TOXICITY[language], exclusive=False)}


FIRST = {
    language: Tuning(
        f"sentence-transformers/{name}",
        shipped_tasks(language),
        {source: source.teacher_rows for source in SETS[language] if source.teacher_rows},
        TrainingConfig(epochs=1, encoder_rate=1e-4, frozen_layers=frozen, bfloat16=True),
    )
    for language, name, frozen in [("zh", "paraphrase-multilingual-MiniLM-L12-v2", 3), ("en", "all-MiniLM-L6-v2", 0)]
}
SECOND = {
    "zh": Tuning(
        DEFAULT_BERT["zh"],
        shipped_tasks("zh"),
        {source: source.second_rows for source in SETS["zh"] if source.second_rows},
        TrainingConfig(epochs=1, encoder_rate=5e-5, frozen_layers=5, bfloat16=True),
        written="zh",
    ),
    "en": Tuning(
        "distilbert/distilroberta-base",
        {"sentiment": Task(SENTIMENTS)},
        {source: source.second_rows for source in SETS["en"] if source.second_rows},
        TrainingConfig(epochs=1, batch_size=64, encoder_rate=7e-5, frozen_layers=2, bfloat16=True),
    ),
}
TOXIC_BERT = "unitary/toxic-bert"
MAX_TOKENS = 64
log = logging.getLogger(__name__)


def targets_of(rows: pd.DataFrame, tasks: dict[str, Task]) -> dict[str, np.ndarray]:
    return {name: rows[list(task.labels)].to_numpy(np.float32, copy=True) for name, task in tasks.items()}


def log_progress(progress: Progress) -> None:
    if progress.step % 200 == 0 or progress.dev_score is not None:
        log.info("%s", progress)


class TransformerTeacher:
    def __init__(self, data: Path, tuning: Tuning, checkpoint: Path) -> None:
        """Tunes the encoder, unless an earlier run left its checkpoint."""
        torch.manual_seed(0)
        # One epoch cannot overfit, and on a CPU dropout takes a fifth of the time.
        bert = load_bert(tuning.encoder, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        self.bert, self.tasks = bert, tuning.tasks
        shape = NetworkConfig("bert-bigru-cnn", channels=(), hidden=(), attention=0, dropout=0.1, bert=bert.config)
        self.network = BertBiGruCnn(shape, self.tasks)
        self.network.bert = bert.encoder
        rows = _sample(data, tuning)
        examples = Examples(_encode(bert.tokenizer, rows["text"].tolist()), targets_of(rows, self.tasks))
        train(self.network, self.tasks, examples, None, tuning.config, checkpoint, log_progress)
        bert.encoder.bfloat16()  # from here on it only answers, and does so faster this way

    def opinions(self, texts: list[str]) -> pd.DataFrame:
        return _opinions(self.network, self.tasks, self.bert.tokenizer, texts)


class ToxicBert(Network):
    """It learnt from all of Jigsaw's training set, of which the public parts here are a tenth."""

    def __init__(self) -> None:
        from transformers import AutoModelForSequenceClassification

        super().__init__(NetworkConfig("bert-bigru-cnn", channels=()))
        self.tokenizer = load_bert(TOXIC_BERT, num_hidden_layers=0).tokenizer
        self.whole = AutoModelForSequenceClassification.from_pretrained(TOXIC_BERT, dtype="bfloat16").eval()

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor) -> Output:
        return Output({"toxicity": self.whole(ids, attention_mask=is_token(lengths, ids.shape[1])).logits})

    def opinions(self, texts: list[str]) -> pd.DataFrame:
        task = Task(tuple(self.whole.config.id2label.values()), exclusive=False)
        return _opinions(self, {"toxicity": task}, self.tokenizer, texts)


def _opinions(network: Network, tasks: dict[str, Task], tokenizer: Any, texts: list[str]) -> pd.DataFrame:
    """The probability of every label, by text."""
    scores = probabilities_of(network, tasks, _encode(tokenizer, texts))
    labels = [label for task in tasks.values() for label in task.labels]
    return pd.DataFrame(np.hstack(list(scores.values())), index=texts, columns=labels)


def _encode(tokenizer: Any, texts: list[str]) -> Tokens:
    return Tokens.of([clip(tokenizer.encode(f" {text}").ids, MAX_TOKENS) for text in texts])


def _sample(data: Path, tuning: Tuning) -> pd.DataFrame:
    parts = [written_rows(tuning.written).sample(frac=0.2, random_state=0)] if tuning.written else []
    for source, count in tuning.rows.items():
        rows = read_set(data, source.name, "train").dropna(subset=["positive", "toxic"], how="all")
        if not source.knows_neutral or (tuning.written and not rows["neutral"].any()):
            rows["neutral"] = np.nan
        if source.domain != "offence":  # praise and reviews of goods show what is not toxic
            harmless = (rows["positive"] == 1) | (source.domain in ("shopping", "apps"))
            rows.loc[harmless, list(TOXICITIES)] = 0.0
        parts.append(rows.sample(min(count, len(rows)), random_state=0))
    return pd.concat(parts, ignore_index=True)
