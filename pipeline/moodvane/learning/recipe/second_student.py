"""The shipped Chinese model: a faster network that learns a committee's opinions of the rows and of pieces of them."""

import random
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from moodvane.learning.recipe.committee import Committee
from moodvane.learning.recipe.sets import UNLABELLED
from moodvane.learning.recipe.student import TRAINING, drawing
from moodvane.learning.recipe.transformer import log_progress, shipped_tasks, targets_of
from moodvane.learning.teachers import blend
from moodvane.learning.vectors import has_bfloat16
from moodvane.scoring.model import TextModel
from moodvane_models.networks.families import build_network
from moodvane_models.training.trainer import train

FRAGMENTS = 1.15  # for each row and epoch, up to the second
_CLAUSE = re.compile(r"[^,。!?;~ ]+[,。!?;~ ]*")


def second_student(first: TextModel, rows: pd.DataFrame, committee: Committee, epochs: int) -> TextModel:
    """It starts from the first student's vectors."""
    torch.manual_seed(0)
    tasks, real = shipped_tasks("zh"), rows["domain"].notna() | rows["set"].isin(UNLABELLED["zh"])
    pieces = fragments(rows[real], int(len(rows) * FRAGMENTS * min(epochs, 2)))
    lessons = pd.concat([rows.assign(weight=rows["weight"] * np.where(real, 0.7, 1)), pieces], ignore_index=True)
    targets, taught = targets_of(lessons, tasks), np.flatnonzero(np.r_[real, np.ones(len(pieces), bool)])
    for part in np.array_split(taught, 20):  # to bound the memory of their n-grams
        for name, opinions in committee.opinions(lessons.iloc[part]).items():
            targets[name][part] = blend(targets[name][part], opinions, 0.6, tasks[name].exclusive)
    # No review is labelled "no opinion", so the committee cannot tell that a fact cut from one is neutral.
    polar, sentiment = lessons["polar_only"].eq(True).to_numpy(), targets["sentiment"]
    sentiment[polar, 1] = np.nan
    sentiment[polar] /= np.nansum(sentiment[polar], axis=1, keepdims=True)

    shape = replace(first.network.config, merge="shared", hidden=(96,), attention=32)
    network = build_network(replace(shape, dropout=0.0, embedding_dropout=0.03), tasks)
    network.embeddings.load_state_dict(first.network.embeddings.state_dict())
    draw = drawing(first.encode(lessons["text"].tolist(), "zh"), targets, lessons["weight"].to_numpy())
    config = replace(TRAINING, epochs=epochs, adversarial=0.0, embedding_rate=5e-3, word_dropout=0.01)
    train(network, tasks, draw, None, replace(config, bfloat16=has_bfloat16()), None, log_progress)
    return replace(first, tasks=tasks, network=network)


def fragments(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """Unlabelled texts: a few clauses of one row, often followed by a few of another from the same set."""
    draw = random.Random(0)

    def some_of(text: str) -> str:
        clauses = _CLAUSE.findall(text) or [text]
        length = draw.randint(1, min(len(clauses), 6))
        start = draw.randint(0, len(clauses) - length)
        return "".join(clauses[start : start + length])

    chances = rows["weight"].clip(lower=0.4) * rows["text"].str.len().clip(upper=200) ** 0.5
    picked = rows.sample(count, replace=True, weights=chances, random_state=0).sort_values("set", kind="stable")
    texts = picked["text"].tolist()
    cut = [
        (some_of(text) + (some_of(other) if draw.random() < 0.6 else "")).strip(", ") or text
        for text, other in zip(texts, texts[1:] + texts[:1], strict=True)
    ]
    polar_only = picked["domain"].isin(["shopping", "takeaway", "books", "films"]) | (picked["set"] == "weibo2018")
    return picked[["domain"]].assign(text=cut, polar_only=polar_only, weight=0.33).drop_duplicates("text")
