"""What the second student learns from: weighted texts, and targets that blend their labels with several opinions."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from moodvane.learning.recipe.committee import Committee
from moodvane.learning.recipe.fragments import fragments, reworded_facts
from moodvane.learning.recipe.ngrams import NGrams
from moodvane.learning.recipe.sets import UNLABELLED
from moodvane.learning.recipe.steps import Materials
from moodvane.learning.recipe.student import BALANCE, balanced
from moodvane.learning.recipe.transformer import shipped_tasks, targets_of
from moodvane.learning.teachers import blend
from moodvane.scoring.lineup import SENTIMENTS, TOXICITIES
from moodvane.scoring.model import TextModel

FRAGMENTS = 1.15  # per row, and twice that for more than one epoch
ASKED = 30_000  # texts that BERT reads, for each epoch of the first student
_BERT_KNOWS = {"books": 2.0, "offence": 2.0, "shopping": 0.7, "takeaway": 0.3, "films": 0.03}  # other domains have 1

Lessons = tuple[pd.DataFrame, dict[str, np.ndarray]]


def chinese_lessons(first: TextModel, materials: Materials, epochs: int) -> Lessons:
    """The committee's opinions of the rows and of fragments of them, joined by BERT's where the committee is unsure."""
    rows, tasks = materials.rows, shipped_tasks("zh")
    committee = Committee(first, rows, min(epochs, 4))
    real = rows["domain"].notna() | rows["set"].isin(UNLABELLED["zh"])
    pieces = fragments(rows[real], "zh", int(len(rows) * FRAGMENTS * min(epochs, 2)))
    lessons = pd.concat([rows[real].assign(weight=rows["weight"] * 0.7), pieces], ignore_index=True)
    parts = np.array_split(np.arange(len(lessons)), 20)  # to bound the memory of their n-grams
    found = [committee.opinions(lessons.iloc[part]) for part in parts]
    opinions = {name: np.vstack([each[name] for each in found]) for name in tasks}
    asked = doubtful(lessons, opinions, ASKED * epochs)
    hear_bert(lessons, opinions, asked, materials.opinions("second", lessons["text"][asked].tolist()))
    return with_labels(lessons, opinions, pd.concat([rows[~real], reworded_facts(rows, first, "zh")]))


def doubtful(lessons: pd.DataFrame, opinions: dict[str, np.ndarray], count: int) -> np.ndarray:
    """The rows that are worth BERT's time, drawn by how unsure the committee is and how short they are."""
    toxic = opinions["toxicity"][:, 0]
    doubt = np.where(
        lessons["domain"] == "offence", np.minimum(toxic, 1 - toxic), 1 - opinions["sentiment"].max(axis=1)
    )
    chances = doubt**1.5 / lessons["text"].str.len() ** 0.5 * lessons["domain"].map(_BERT_KNOWS).fillna(1)
    waits = np.random.default_rng(0).exponential(size=len(lessons)) / (chances.to_numpy() + 1e-12)
    return np.argsort(waits)[:count]


def hear_bert(lessons: pd.DataFrame, opinions: dict[str, np.ndarray], asked: np.ndarray, bert: pd.DataFrame) -> None:
    """Gives BERT its vote in `opinions`, and those lessons more weight."""
    theirs, ours = bert[list(SENTIMENTS)].to_numpy(), opinions["sentiment"][asked]
    opinions["sentiment"][asked] = softmax(0.6 * np.log(theirs + 1e-3) + 0.4 * np.log(ours + 1e-3), axis=1)
    cold = (lessons["domain"][asked] == "offence").to_numpy()  # the one kind of toxicity that it knows
    opinions["toxicity"][asked[cold]] = 0.6 * bert[["toxic"]].to_numpy()[cold] + 0.4 * opinions["toxicity"][asked[cold]]
    lessons.loc[asked, "polar_only"] = False
    lessons.loc[asked, "weight"] = 2.0


def with_labels(lessons: pd.DataFrame, opinions: dict[str, np.ndarray], written: pd.DataFrame) -> Lessons:
    """The labels blended with the opinions, and then the rows that need no teacher."""
    tasks, taught = shipped_tasks("zh"), len(lessons)
    lessons = pd.concat([lessons, written], ignore_index=True)
    targets = targets_of(lessons, tasks)
    for name, values in targets.items():
        values[:taught] = blend(values[:taught], opinions[name], 0.6, tasks[name].exclusive)
    _without_neutral(targets["sentiment"], lessons)
    return lessons, targets


def english_lessons(first: TextModel, materials: Materials, epochs: int) -> Lessons:
    """The first student's and the n-grams' opinions, joined on short rows by DistilRoBERTa's, and by toxic-bert's."""
    rows = materials.rows.assign(weight=balanced(materials.rows, BALANCE["en"]))
    civil = rows["set"] == "civil_toxic_spans_types"  # with toxic-bert's labels, it shows how angry politics can be
    rows.loc[civil, list(TOXICITIES)] = np.nan
    rows.loc[civil, "weight"] = 0.5
    words = [word for word in materials.reader.vocabulary.words if word.isalpha() and len(word) > 2]
    pieces = fragments(rows[rows["positive"].notna() & rows["domain"].notna()], "en", int(len(rows) * min(epochs, 2)))
    words = pd.DataFrame({"text": words, "set": "words", "weight": 0.5})
    rows = pd.concat(
        [rows, words, pieces.assign(set="fragments"), reworded_facts(rows, first, "en")], ignore_index=True
    )
    texts, sets, targets = rows["text"], rows["set"], targets_of(rows, first.tasks)

    opinions = first.score(first.encode(texts.tolist(), "en"))["sentiment"]
    linear = NGrams(materials.rows, "en").opinions(texts.tolist())["sentiment"][:, ::2]
    polarity = softmax(0.75 * np.log(opinions[:, ::2] + 1e-12) + 0.25 * np.log(linear + 1e-12), axis=1)
    opinions[:, ::2] = polarity * (1 - opinions[:, 1:2])  # the n-grams are poor judges of neutral
    short = sets.isin(["tweeteval_sentiment", "goemotions", "sst5", "civil_toxic_spans_types"]) | sets.str.endswith(
        " sentences"
    )
    theirs = materials.opinions("second", texts[short].tolist()).to_numpy(copy=True)
    tweets = sets[short] == "tweeteval_sentiment"
    theirs[tweets] /= theirs[tweets].mean(axis=0) ** 0.5  # few of those are negative
    opinions[short] = softmax(np.log(opinions[short] * theirs + 1e-12) / 2, axis=1)
    real = ~sets.isin(["written", "words"]) & ~sets.str.startswith("pairs")
    targets["sentiment"][real] = blend(targets["sentiment"], opinions, 0.6, True)[real]
    _without_neutral(targets["sentiment"], rows)

    complaints = sets.isin(["tweeteval_sentiment", "goemotions"]) & (rows["negative"] == 1)
    unsure = rows["toxic"].isna() & (sets != "fragments") & rows["domain"].isin(["tweets", "apps"])
    asked = complaints | unsure | sets.isin(["jigsaw_binary_part", "civil_toxic_spans_types", "words"])
    theirs = materials.opinions("toxic_bert", texts[asked].tolist())[list(TOXICITIES)].to_numpy()
    targets["toxicity"][asked] = blend(targets["toxicity"][asked], theirs, 0.5, False)
    return rows, targets


def _without_neutral(sentiment: np.ndarray, lessons: pd.DataFrame) -> None:
    """No review is labelled "no opinion", so its teachers cannot tell that a fact cut from one is neutral."""
    polar = lessons["polar_only"].eq(True).to_numpy()
    sentiment[polar, 1] = np.nan
    sentiment[polar] /= np.nansum(sentiment[polar], axis=1, keepdims=True)
