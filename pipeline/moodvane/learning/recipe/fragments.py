"""More text than the sets hold, made from their rows."""

import random
import re

import numpy as np
import pandas as pd

from moodvane.scoring.model import TextModel
from moodvane.scoring.readers import WordReader

_CLAUSE = {"zh": re.compile(r"[^,。!?;~ ]+[,。!?;~ ]*"), "en": re.compile(r"[^,.!?;]+[,.!?;]* *")}
_LONG = {"zh": 200, "en": 1000}  # characters, past which a row is drawn no more often
_REVIEWS = ("shopping", "takeaway", "books", "films", "apps")
_MILD = 0.6  # the share of words that lean least


def fragments(rows: pd.DataFrame, language: str, count: int) -> pd.DataFrame:
    """Unlabelled texts: a few clauses of one row, often followed by a few of another from the same set.

    `polar_only` marks those cut from sets in which no row is labelled as having no opinion.
    """
    draw, joint = random.Random(0), " " * (language == "en")

    def some_of(text: str) -> str:
        clauses = _CLAUSE[language].findall(text) or [text]
        length = draw.randint(1, min(len(clauses), 6))
        start = draw.randint(0, len(clauses) - length)
        return "".join(clauses[start : start + length]).rstrip(joint) + joint

    chances = rows["weight"].clip(lower=0.4) * rows["text"].str.len().clip(upper=_LONG[language]) ** 0.5
    picked = rows.sample(count, replace=True, weights=chances, random_state=0).sort_values("set", kind="stable")
    texts = picked["text"].tolist()
    cut = [
        (some_of(text) + (some_of(other) if draw.random() < 0.6 else "")).strip(", ") or text
        for text, other in zip(texts, texts[1:] + texts[:1], strict=True)
    ]
    polar_only = picked["domain"].isin(_REVIEWS) | (picked["set"] == "weibo2018")
    return picked[["domain"]].assign(text=cut, polar_only=polar_only, weight=0.33).drop_duplicates("text")


def reworded_facts(rows: pd.DataFrame, model: TextModel, language: str) -> pd.DataFrame:
    """The model-written neutral rows again, each with one of its longer words changed for any mild word.

    Reviews teach that every subject is praised or blamed. These show that naming one is not yet an opinion.
    """
    reader, draw, shortest = model.reader, random.Random(0), 4 if language == "en" else 2
    assert isinstance(reader, WordReader)
    words = np.array([word for word in reader.vocabulary.words if word.isalpha() and len(word) >= shortest])
    scores = model.score(model.encode(words.tolist(), language))
    odds = np.log(scores["sentiment"][:, 2] / scores["sentiment"][:, 0])
    strength = np.abs(odds - np.median(odds))
    mild = words[(strength <= np.quantile(strength, _MILD)) & (scores["toxicity"][:, 0] < 0.1)].tolist()

    def reworded(text: str) -> str:
        longer = [word for word in reader.cut(text, language) if len(word) >= shortest]
        return text.replace(draw.choice(longer), draw.choice(mild), 1) if longer and mild else text

    facts = pd.concat([rows[(rows["set"] == "written") & (rows["neutral"] == 1)]] * 3)
    return facts.assign(text=facts["text"].map(reworded), weight=0.3).drop_duplicates("text")
