"""The rows that a shipped model learns from: public sets, unlabelled text, and model-written sentences."""

import random
import re
import tomllib
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from moodvane.learning.recipe.sets import SETS, UNLABELLED, read_set
from moodvane.scoring.lineup import SENTIMENTS, TOXICITIES
from moodvane.text.prepare import prepare
from moodvane.text.tokenize import Tokenizer

KINDS = list(TOXICITIES)
DRAWS = 100  # per model-written pattern
CONTRASTS = 2000  # each way
SENTENCES = {  # how many are cut from each set's long texts, for the teacher to label
    "imdb": 25_000,
    "amazon_stars": 8_000,
    "clothing_stars": 5_000,
    "wiki_context_toxicity": 8_000,
}


def labelled_rows(data: Path, language: str, split: str, leave_out: Collection[str] = ()) -> pd.DataFrame:
    """One split of every set, with weak toxicity labels added. `weight` is how often an epoch draws a row."""
    parts = []
    for source in SETS[language]:
        if source.domain in leave_out:
            continue
        rows = read_set(data, source.name, split).assign(weight=source.weight, domain=source.domain)
        if not source.knows_neutral:
            rows["neutral"] = np.nan
        if source.domain != "offence" and source.name != "goemotions":  # Reddit is often rude without swearing
            label_toxicity(rows, language)
        parts.append(rows)
    rows = pd.concat(parts, ignore_index=True)
    return rows[rows["text"] != ""].drop_duplicates("text", ignore_index=True)


def training_rows(data: Path, language: str) -> pd.DataFrame:
    labelled = labelled_rows(data, language, "train")
    parts = [labelled, written_rows(language), _contrasts(labelled, language)]
    for name in UNLABELLED[language]:
        parts.append(read_set(data, name, None).assign(weight=0.2))
        label_toxicity(parts[-1], language)
    tokenizer = Tokenizer()
    for name, count in SENTENCES.items():
        reviews = labelled.loc[labelled["set"] == name, "text"]
        found = pd.Series([each for text in reviews for each in tokenizer.sentences(text, language)], dtype=str)
        found = found[found.str.len().between(15, 160)]
        if len(found):
            texts = found.sample(min(count, len(found)), random_state=0)
            parts.append(pd.DataFrame({"text": texts, "set": f"{name} sentences", "weight": 0.7}))
    rows = pd.concat(parts, ignore_index=True)
    # Normalising can make a training text equal to a held-out one.
    held_out = pd.concat(read_set(data, each.name, split) for each in SETS[language] for split in ("dev", "test"))
    keep = (rows["text"] != "") & ~rows["text"].isin(held_out["text"])
    return rows[keep & (~rows["text"].duplicated() | (rows["set"] == "written"))].reset_index(drop=True)


def written_rows(language: str) -> pd.DataFrame:
    written, draw = _written(language), random.Random(0)
    slots = {name: items.split("|") for name, items in written["slots"].items()}
    rows = []
    for group in written["groups"]:
        labels = {name: float(name == group["sentiment"]) for name in SENTIMENTS if "sentiment" in group}
        labels |= (
            dict.fromkeys(["toxic", *group.get("kinds", ())], 1.0) if "toxic" in group else dict.fromkeys(KINDS, 0.0)
        )
        for pattern in group["texts"]:
            texts = [re.sub(r"\{(\w+)\}", lambda slot: draw.choice(slots[slot[1]]), pattern) for _ in range(DRAWS)]
            rows += [{"text": text, **labels} for text in prepare(texts).texts]
    return pd.DataFrame(rows).assign(set="written", weight=1.0)


def _contrasts(labelled: pd.DataFrame, language: str) -> pd.DataFrame:
    """Two short reviews of opposite polarity joined by "but", which the second one wins."""
    longest, joints = (
        (18, [",但是", ",但", ",不过", ",可是", ",可惜"]) if language == "zh" else (60, [", but ", " but "])
    )
    reviews = labelled[labelled["domain"].isin(["shopping", "apps"]) | (labelled["set"] == "sst5")]
    reviews = reviews[reviews["text"].str.len().between(longest // 4, longest) & (reviews["toxic"] == 0)]
    pools = {label: reviews.loc[reviews[label] == 1, "text"].tolist() for label in ("negative", "positive")}
    draw, rows = random.Random(0), []
    for first, second in [("positive", "negative"), ("negative", "positive")] * CONTRASTS:
        joint = draw.choice(joints if second == "negative" else joints[:4])  # 可惜 only leads to bad news
        text = draw.choice(pools[first]).rstrip("。.!, ") + joint + draw.choice(pools[second])
        rows.append({"text": text, first: 0.1, "neutral": 0.1, second: 0.8, **dict.fromkeys(KINDS, 0.0)})
    return pd.DataFrame(rows).assign(set="pairs of reviews joined by but", weight=1.0)


def label_toxicity(rows: pd.DataFrame, language: str) -> None:
    """Toxicity sets are half toxic and narrow. Everyday text with no rude word shows what is not toxic."""
    written = _written(language)
    rows.loc[~_contains(rows["text"], written["doubtful"]), KINDS] = 0.0
    if "abusive" in written:
        rows.loc[_contains(rows["text"], written["abusive"]), "toxic"] = 1.0


def _contains(texts: pd.Series, pattern: str) -> np.ndarray:
    search = re.compile(pattern).search
    return np.array([search(text) is not None for text in texts], bool)


def _written(language: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"written_{language}.toml").read_text("utf-8"))
