"""The public sets behind the shipped models, and how each is read."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from moodvane.errors import MoodvaneError
from moodvane.scoring.lineup import SENTIMENTS, TOXICITIES
from moodvane.text.prepare import prepare

TOXICITY = {"zh": ("toxic",), "en": TOXICITIES}
NONE_STATED, JIGSAW = "none stated", "CC0; text under CC BY-SA 3.0"


@dataclass(frozen=True)
class DataSet:
    name: str
    domain: str
    terms: str = NONE_STATED
    teacher_rows: int = 0  # how many rows the first transformer teacher is tuned on
    second_rows: int = 0  # and the second
    weight: float = 1.0  # of each row, for the student
    knows_neutral: bool = True  # False where neutral texts were forced into the other two classes


SETS = {
    "zh": (
        DataSet("online_shopping_10_cats", "shopping", teacher_rows=14000, second_rows=6000),
        DataSet("chnsenticorp", "shopping", teacher_rows=3500, second_rows=2500),
        DataSet("chnsenticorp_htl_all", "shopping", teacher_rows=500),
        DataSet("nlpcc2014_task2_zh", "shopping", teacher_rows=2000, weight=0.5, knows_neutral=False),
        DataSet("waimai_10k", "takeaway", weight=1.5),
        DataSet("douban_book_binary", "books", teacher_rows=10000, second_rows=9000),
        DataSet("douban_movie_stars", "films", weight=0.35),
        DataSet("smp2020_ewect", "weibo", teacher_rows=18000, second_rows=16000, weight=1.3),
        DataSet("nlpcc_weibo_sentences", "weibo", teacher_rows=15000, second_rows=14000),
        DataSet("weibo2018", "weibo", teacher_rows=6000, second_rows=2000, weight=1.5, knows_neutral=False),
        DataSet("ocemotion", "weibo", teacher_rows=4000, weight=0.4, knows_neutral=False),
        DataSet("weibo_senti_100k_part", "weibo", weight=0.1, knows_neutral=False),
        DataSet("cold", "offence", "Apache-2.0", teacher_rows=12000, second_rows=5000, weight=0.7),
    ),
    "en": (
        DataSet(
            "tweeteval_sentiment", "tweets", "no restrictions beyond Twitter's", teacher_rows=48000, second_rows=48000
        ),
        DataSet("goemotions", "reddit", "CC BY 4.0", teacher_rows=15000, second_rows=10000, weight=0.5),
        DataSet("sst2_phrases", "films", teacher_rows=30000, second_rows=15000),
        DataSet("sst5", "films", teacher_rows=9000, second_rows=9000, weight=2.0),
        DataSet("imdb", "films", teacher_rows=1500, weight=0.2),
        DataSet("googleplay_reviews", "apps", teacher_rows=12000, second_rows=8000, weight=1.5),
        DataSet("amazon_stars", "shopping", teacher_rows=2500, second_rows=1500, weight=0.5),
        DataSet("clothing_stars", "shopping", teacher_rows=2500, second_rows=1000, weight=0.3),
        DataSet("dynasent_devtest", "restaurants", "CC BY 4.0"),
        DataSet("jigsaw6_more", "offence", JIGSAW, teacher_rows=9000, weight=1.4),
        DataSet("jigsaw6_part", "offence", JIGSAW, teacher_rows=5000),
        DataSet("jigsaw_binary_part", "offence", JIGSAW, teacher_rows=9000, weight=1.4),
        # All toxic and mostly about politics: a student that trains on it flags any mention of a politician.
        DataSet("civil_toxic_spans_types", "offence", "CC0 1.0", teacher_rows=2500, weight=0.0),
        DataSet("davidson_hate_offensive", "offence", "MIT", teacher_rows=2500, weight=0.3),
        DataSet("wiki_context_toxicity", "offence", "Apache-2.0", teacher_rows=1500, weight=0.3),
    ),
}
UNLABELLED = {"zh": ("bilibili_comments", "ncov_10k_unlabelled"), "en": ()}

_POLARITY = {"very_negative": "negative", "very_positive": "positive"}
_TOXIC = {"toxic": 1.0, "offensive": 1.0, "hate": 1.0, "non_toxic": 0.0, "safe": 0.0, "neither": 0.0}


def read_set(folder: Path, name: str, split: str | None) -> pd.DataFrame:
    """One split of a set: normalised text, a column per label (NaN where the set does not say), and the set's name."""
    path = folder / f"{name}.parquet"
    if not path.is_file():
        raise MoodvaneError(f"{path}: no such file. docs/shipped-models.md lists the sets that the folder must hold.")
    rows = pd.read_parquet(path)
    rows = (rows[rows["split"] == split] if split else rows).reset_index(drop=True)
    label = rows.get("polarity", rows.get("label", pd.Series("", rows.index))).replace(_POLARITY)
    table = pd.DataFrame({"text": prepare([_repair(text, name) for text in rows["text"]]).texts, "set": name})
    for sentiment in SENTIMENTS:
        table[sentiment] = (label == sentiment).astype(float).where(label.isin(SENTIMENTS))
    for kind in TOXICITIES:
        table[kind] = rows[kind].astype(float) if kind in rows else np.nan
    if label.isin(list(_TOXIC)).all():
        table["toxic"] = label.map(_TOXIC).astype(float)
        table.loc[table["toxic"] == 0, list(TOXICITIES)] = 0.0
    if name == "civil_toxic_spans_types":  # every row is toxic, and a 0 only means that the raters disagreed
        marked = rows[["obscene", "threat", "insult", "identity_attack"]].astype(float).replace(0, np.nan)
        table[["obscene", "threat", "insult", "identity_hate"]] = marked.to_numpy()
        table["toxic"] = 1.0
    if name == "davidson_hate_offensive":
        table.loc[label == "hate", "identity_hate"] = 1.0
    return table


def _repair(text: str, name: str) -> str:
    """Undo what a set's publisher did to its text, which users' comments will not have."""
    if name == "weibo_senti_100k_part":  # its labels were made from these emoticons
        return re.sub(r"\[[^\[\]]{1,8}\]", "", text)
    if name == "weibo2018":
        return re.sub(r"\{%|%\}", "", text)
    if name == "tweeteval_sentiment":
        return text.replace('\\"', '"').replace('""', '"')
    if name.startswith("sst"):
        text = re.sub("(?i)-lrb-", "(", re.sub("(?i)-rrb-", ")", text)).replace("``", '"').replace("''", '"')
        return re.sub(r" (n't|'s|'re|'ve|'ll|'d|'m|[.,!?;:])(?= |$)", r"\1", text)
    return text
