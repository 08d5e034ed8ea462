"""What the second student learns from: weighted texts, and targets that blend their labels with several opinions."""

import random
import re

import numpy as np
import pandas as pd
from scipy.special import softmax

from moodvane.learning.recipe.committee import Committee
from moodvane.learning.recipe.sets import UNLABELLED
from moodvane.learning.recipe.steps import Materials
from moodvane.learning.recipe.student import BALANCE, balanced
from moodvane.learning.recipe.transformer import shipped_tasks, targets_of
from moodvane.learning.teachers import blend
from moodvane.scoring.lineup import TOXICITIES
from moodvane.scoring.model import TextModel

FRAGMENTS = 1.15  # per row, and twice that for more than one epoch
_CLAUSE = re.compile(r"[^,。!?;~ ]+[,。!?;~ ]*")

Lessons = tuple[pd.DataFrame, dict[str, np.ndarray]]


def chinese_lessons(rows: pd.DataFrame, committee: Committee, epochs: int) -> Lessons:
    """The committee's opinions of the rows, and of fragments of them."""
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
    return lessons, targets


def english_lessons(first: TextModel, materials: Materials) -> Lessons:
    """The first student's opinions, joined on short text by DistilRoBERTa's, and by toxic-bert's where most needed."""
    rows = materials.rows.assign(weight=balanced(materials.rows, BALANCE["en"]))
    civil = rows["set"] == "civil_toxic_spans_types"  # with toxic-bert's labels, it shows how angry politics can be
    rows.loc[civil, list(TOXICITIES)] = np.nan
    rows.loc[civil, "weight"] = 0.5
    words = [word for word in materials.reader.vocabulary.words if word.isalpha() and len(word) > 2]
    rows = pd.concat([rows, pd.DataFrame({"text": words, "set": "words", "weight": 0.5})], ignore_index=True)
    texts, sets, targets = rows["text"], rows["set"], targets_of(rows, first.tasks)

    opinions = first.score(first.encode(texts.tolist(), "en"))["sentiment"]
    short = sets.isin(["tweeteval_sentiment", "goemotions", "sst5", "civil_toxic_spans_types"]) | sets.str.endswith(
        " sentences"
    )
    theirs = materials.opinions("roberta", texts[short].tolist()).to_numpy(copy=True)
    tweets = sets[short] == "tweeteval_sentiment"
    theirs[tweets] /= theirs[tweets].mean(axis=0) ** 0.5  # few of those are negative
    opinions[short] = softmax(np.log(opinions[short] * theirs + 1e-12) / 2, axis=1)
    real = ~sets.isin(["written", "words"]) & ~sets.str.startswith("pairs")
    targets["sentiment"][real] = blend(targets["sentiment"], opinions, 0.6, True)[real]

    complaints = sets.isin(["tweeteval_sentiment", "goemotions"]) & (rows["negative"] == 1)
    unsure = rows["toxic"].isna() & rows["domain"].isin(["tweets", "apps"])
    asked = complaints | unsure | sets.isin(["jigsaw_binary_part", "civil_toxic_spans_types", "words"])
    theirs = materials.opinions("toxic_bert", texts[asked].tolist())[list(TOXICITIES)].to_numpy()
    targets["toxicity"][asked] = blend(targets["toxicity"][asked], theirs, 0.5, False)
    return rows, targets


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
