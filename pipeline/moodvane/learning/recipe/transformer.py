"""The transformer teachers: small encoders tuned for one epoch on a sample of the sets, and toxic-bert as it is."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from moodvane.learning.bert import load_bert
from moodvane.learning.recipe.sets import SETS, TOXICITY, DataSet, read_set
from moodvane.scoring.lineup import SENTIMENTS, TOXICITIES
from moodvane.text.tokenize import clip
from moodvane_models.config import NetworkConfig, Task
from moodvane_models.inference import probabilities_of
from moodvane_models.layers.pooling import is_token
from moodvane_models.networks.bert_bigru_cnn import BertBiGruCnn
from moodvane_models.tokens import Tokens, scoring_batches
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Examples, Progress, train


@dataclass(frozen=True)
class Tuning:
    encoder: str
    tasks: dict[str, Task]
    rows: dict[DataSet, int]
    config: TrainingConfig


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
ROBERTA = Tuning(
    "distilbert/distilroberta-base",
    {"sentiment": Task(SENTIMENTS)},
    {source: source.roberta_rows for source in SETS["en"] if source.roberta_rows},
    TrainingConfig(epochs=1, batch_size=64, encoder_rate=7e-5, frozen_layers=2, bfloat16=True),
)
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
        rows = _sample(data, tuning.rows)
        examples = Examples(_encode(bert.tokenizer, rows["text"].tolist()), targets_of(rows, self.tasks))
        train(self.network, self.tasks, examples, None, tuning.config, checkpoint, log_progress)
        bert.encoder.bfloat16()  # from here on it only answers, and does so faster this way

    def opinions(self, texts: list[str]) -> pd.DataFrame:
        """Its probability of every label, by text."""
        scores = probabilities_of(self.network, self.tasks, _encode(self.bert.tokenizer, texts))
        labels = [label for task in self.tasks.values() for label in task.labels]
        return pd.DataFrame(np.hstack(list(scores.values())), index=texts, columns=labels)


class ToxicBert:
    """It learnt from all of Jigsaw's training set, of which the public parts here are a tenth."""

    def __init__(self) -> None:
        from transformers import AutoModelForSequenceClassification

        self.tokenizer = load_bert(TOXIC_BERT, num_hidden_layers=0).tokenizer
        self.network = AutoModelForSequenceClassification.from_pretrained(TOXIC_BERT, dtype="bfloat16").eval()

    @torch.no_grad()
    def opinions(self, texts: list[str]) -> pd.DataFrame:
        tokens, labels = _encode(self.tokenizer, texts), list(self.network.config.id2label.values())
        scores = np.zeros((len(texts), len(labels)), np.float32)
        for rows in scoring_batches(tokens.lengths, 2048):
            ids, lengths = map(torch.from_numpy, tokens.padded(rows))
            scores[rows] = self.network(ids, attention_mask=is_token(lengths, ids.shape[1])).logits.float().sigmoid()
        return pd.DataFrame(scores, index=texts, columns=labels)


def _encode(tokenizer: Any, texts: list[str]) -> Tokens:
    return Tokens.of([clip(tokenizer.encode(f" {text}").ids, MAX_TOKENS) for text in texts])


def _sample(data: Path, counts: dict[DataSet, int]) -> pd.DataFrame:
    parts = []
    for source, count in counts.items():
        rows = read_set(data, source.name, "train").dropna(subset=["positive", "toxic"], how="all")
        if not source.knows_neutral:
            rows["neutral"] = np.nan
        if source.domain != "offence":  # praise and reviews of goods show what is not toxic
            harmless = (rows["positive"] == 1) | (source.domain in ("shopping", "apps"))
            rows.loc[harmless, list(TOXICITIES)] = 0.0
        parts.append(rows.sample(min(count, len(rows)), random_state=0))
    return pd.concat(parts, ignore_index=True)
