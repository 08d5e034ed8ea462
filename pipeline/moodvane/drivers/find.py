"""Drivers for a range of days."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa

from moodvane.drivers.sample import draw
from moodvane.drivers.terms import BASELINE_DAYS, CELL, is_telling, over_represented, term_matrix
from moodvane.home import Home
from moodvane.scoring.predict import choose_scorer
from moodvane.text.prepare import prepare
from moodvane.text.tokenize import Tokenizer, clip
from moodvane.trends.queries import EVER
from moodvane.warehouse.database import rows

COMMENTS = 3  # for each day, topic and label
TOPICS = 12
_READ_CHARACTERS = 400  # of each comment, for its terms
TERM_COLUMNS = ["day", "topic", "label", "term", "sampled", "mentions", "share", "baseline_share", "strength"]
COMMENT_COLUMNS = ["day", "topic", "label", "place", "row_id", "source", "likes", "probability", "text", "words"]


@dataclass(frozen=True)
class Drivers:
    terms: pd.DataFrame
    comments: pd.DataFrame


def main_topics(home: Home, connection: sa.Connection, first: str | None, last: str | None) -> list[str]:
    """The configured topics, then a dump's own by size, up to TOPICS."""
    query = """SELECT topic FROM sentiment_shares
        WHERE period = 'day' AND source = '' AND topic <> '' AND day BETWEEN :first AND :last
        GROUP BY topic ORDER BY SUM(scored) DESC, topic"""
    found = [row["topic"] for row in rows(connection, query, first=first or EVER[0], last=last or EVER[1])]
    configured = [topic for topic in found if topic in home.settings.topics]
    return configured + [topic for topic in found if topic not in configured][: max(0, TOPICS - len(configured))]


def find_drivers(
    home: Home,
    connection: sa.Connection,
    first: str | None,
    last: str | None,
    topics: Sequence[str],
    most_comments: int | None = None,
) -> Drivers:
    """Over `most_comments`, those kept are of days with an alert, then the best of each day, the latest first."""
    first, last = first or EVER[0], last or EVER[1]
    query = f"SELECT day FROM calendar WHERE day < :first ORDER BY day DESC LIMIT {BASELINE_DAYS}"
    opening = min([first, *(row["day"] for row in rows(connection, query, first=first))])
    sample = draw(home, connection, opening, last, topics)
    if sample.empty:
        return Drivers(pd.DataFrame(columns=TERM_COLUMNS), pd.DataFrame(columns=COMMENT_COLUMNS))
    scorer = choose_scorer(None, home)
    learnt = [
        word
        for head in scorer.lineup.heads
        if (head.task, head.language) == ("sentiment", "zh")
        for word in getattr(scorer.model(head.version).reader.tokenizer, "words", ())
    ]
    tokenizer = Tokenizer(words=[*learnt, *filter(None, prepare(home.settings.dictionary).texts)])
    sample["text_number"], texts = pd.factorize(sample["text"])
    words = []
    for start in range(0, len(texts), 4096):
        prepared = prepare(texts[start : start + 4096].tolist())
        pairs = zip(prepared.texts, prepared.languages, strict=True)
        words += [tokenizer.cut(clip(text, _READ_CHARACTERS), language or "en") for text, language in pairs]
    matrix, vocabulary = term_matrix(words)
    terms = over_represented(sample, matrix, vocabulary)
    terms, sample = terms[terms["day"] >= first], sample[sample["day"] >= first]

    # Telling: sure of its label, of a length that says something, using the day's terms, and liked.
    lengths = np.array([len(each) for each in words])[sample["text_number"]]
    hits = _terms_used(sample, terms, words)
    sample = sample.assign(
        worth=sample["probability"] ** 2
        * np.minimum(lengths / 8, 1)
        * np.minimum(80 / np.maximum(lengths, 1), 1) ** 0.25
        * (1 + hits.clip(max=2))
        * (1 + np.log10(1 + sample["likes"].clip(lower=0)) / 2)
    )
    best = sample.sort_values(["worth", "row_id"], ascending=False).drop_duplicates([*CELL, "text_number"])
    best = best.assign(place=best.groupby(CELL).cumcount() + 1).query("place <= @COMMENTS")
    alerted = {row["day"] for row in rows(connection, "SELECT DISTINCT day FROM alerts")}
    best = best.assign(quiet=~best["day"].isin(alerted), order=best["place"] + (best["topic"] != "") * 1.5)
    best = best.sort_values(["quiet", "order", "day"], ascending=[True, True, False]).iloc[:most_comments]
    numbers, shown = pd.factorize(best["text"])
    weighty = [
        [word for word, _ in each["words"] if is_telling(word)][:3] if each else []
        for each in scorer.explain(shown.tolist())
    ]
    best["words"] = [weighty[number] for number in numbers]
    order = ["day", "topic", "label"]
    return Drivers(
        terms.sort_values(order, kind="stable")[TERM_COLUMNS], best.sort_values([*order, "place"])[COMMENT_COLUMNS]
    )


def _terms_used(sample: pd.DataFrame, terms: pd.DataFrame, words: list[list[str]]) -> np.ndarray:
    of_cell = terms.groupby(CELL)["term"].agg(set).to_dict()
    cells = zip(*(sample[name].tolist() for name in CELL), strict=True)
    pairs = zip(map(of_cell.get, cells), sample["text_number"].tolist(), strict=True)
    return np.array([len(found.intersection(words[number])) if found else 0 for found, number in pairs])
