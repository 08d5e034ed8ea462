"""The shipped models on the test splits, beside TF-IDF and SnowNLP or VADER (pip install snownlp vaderSentiment).

    python benchmarks/accuracy.py DATA_FOLDER zh|en [--model DIR] [--left-out DOMAIN] [--write FILE...]

With --left-out, --model is one that the recipe built with --leave-out, and TF-IDF goes without that domain too.
--write replaces the figures in a model card or a docs page.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy_baseline import tfidf_model
from sklearn.metrics import recall_score, roc_auc_score

from moodvane.learning.metrics import calibration_error
from moodvane.learning.recipe.corpus import label_toxicity, labelled_rows
from moodvane.learning.recipe.sets import SETS, read_set
from moodvane.learning.tables import percent, table
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import model_path

MEASURES = {
    "zh": {
        **dict.fromkeys(["online_shopping_10_cats", "waimai_10k", "weibo2018", "chnsenticorp"], "polar"),
        **dict.fromkeys(["douban_book_binary", "douban_movie_stars"], "polar"),
        **dict.fromkeys(["smp2020_ewect", "nlpcc_weibo_sentences"], "recall"),
        "cold": "accuracy",
    },
    "en": {
        **dict.fromkeys(["tweeteval_sentiment", "dynasent_devtest"], "recall"),
        **dict.fromkeys(["sst2", "googleplay_reviews", "yelp_stars"], "polar"),
        "jigsaw_binary_part": "ROC AUC",
    },
}
REVIEWS = {
    "zh": ["online_shopping_10_cats", "waimai_10k", "chnsenticorp", "douban_book_binary"],
    "en": ["googleplay_reviews", "amazon_stars", "yelp_stars", "tweeteval_sentiment"],
}
PEER_ROWS = 500  # SnowNLP is too slow for more


def figure(measure: str, rows: pd.DataFrame, scores: np.ndarray) -> float:
    """Polar is negative against positive on rows that are one or the other; recall is the mean over three classes."""
    if measure == "accuracy":
        return float(((scores[:, 0] >= 0.5) == rows["toxic"]).mean())
    if measure == "ROC AUC":
        return float(roc_auc_score(rows["toxic"], scores[:, 0]))
    truth = rows[list(SENTIMENTS)].to_numpy().argmax(axis=1)
    if measure == "recall":
        return float(recall_score(truth, scores.argmax(axis=1), average="macro"))
    return float(((scores[:, 2] > scores[:, 0]) == (truth == 2))[truth != 1].mean())


def miscalibration(rows: pd.DataFrame, scores: np.ndarray, toxicity: bool) -> float:
    """Over the classes that the set has."""
    if toxicity:
        return calibration_error(scores[:, 0].astype(float), rows["toxic"].to_numpy())
    truth = rows[list(SENTIMENTS)].to_numpy()
    truth, scores = truth[:, truth.any(axis=0)], scores[:, truth.any(axis=0)].astype(float)
    return calibration_error(scores.max(axis=1) / scores.sum(axis=1), scores.argmax(axis=1) == truth.argmax(axis=1))


def peer(language: str) -> tuple[str, Callable[[str], list[float]]]:
    """A score from -1 to 1 as three columns, with a band around zero for neutral."""
    if language == "zh":
        from snownlp import SnowNLP

        return "SnowNLP", lambda text: [-(score := 2 * SnowNLP(text or "。").sentiments - 1), 0.2, score]
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()
    return "VADER", lambda text: [-(score := vader.polarity_scores(text)["compound"]), 0.05, score]


def baselines(data: Path, language: str, left_out: list[str], toxicity: bool) -> dict[str, Callable]:
    """One logistic regression a task, on the labelled rows that the model had, drawn with the same weights."""
    rows = labelled_rows(data, language, "train", left_out)
    rows = rows[np.random.default_rng(0).random(len(rows)) < rows["weight"]]
    opinions, offence = rows.dropna(subset="positive"), rows[rows["domain"] == "offence"]
    found = {"sentiment": tfidf_model(opinions["text"], opinions[list(SENTIMENTS)].to_numpy(), language)}
    if toxicity:
        found["toxicity"] = tfidf_model(offence["text"], offence[["toxic"]].to_numpy(), language, exclusive=False)
    return found


def report(data: Path, language: str, model: TextModel, left_out: list[str], split: str) -> str:
    def score(rows: pd.DataFrame) -> dict[str, np.ndarray]:
        return model.score(model.encode(rows["text"].tolist(), language))

    trained = {source.name for source in SETS[language] if source.domain not in left_out} | {"sst2"}
    linear, (peer_name, peer_score) = baselines(data, language, left_out, not left_out), peer(language)
    lines = []
    for name, measure in MEASURES[language].items():
        if left_out and name in trained:
            continue
        task = "sentiment" if measure in ("polar", "recall") else "toxicity"
        rows = read_set(data, name, split).dropna(subset="positive" if task == "sentiment" else "toxic")
        rows = rows[rows["text"] != ""]  # bare reposts, which a run skips
        scores, sample = score(rows)[task], rows.sample(PEER_ROWS, random_state=0)
        peers = (
            figure(measure, sample, np.array(list(map(peer_score, sample["text"])))) if task == "sentiment" else None
        )
        figures = [peers, figure(measure, rows, linear[task](rows["text"])), figure(measure, rows, scores)]
        error = miscalibration(rows, scores, task == "toxicity")
        lines.append(
            (
                name + " (unseen)" * (name not in trained),
                f"{len(rows):,}",
                measure,
                *map(percent, figures),
                f"{error:.3f}",
            )
        )
    parts = [table(["Set", "Rows", "Measure, %", peer_name, "TF-IDF", "Moodvane", "Calibration error"], lines)]
    if not left_out:
        lines = []
        for name in REVIEWS[language]:
            rows = read_set(data, name, split)
            flagged = score(rows)["toxicity"][:, 0] >= 0.5
            label_toxicity(rows, language)
            kinds = rows["positive"] == 1, rows["negative"] == 1, (rows["negative"] == 1) & (rows["toxic"] == 0)
            lines.append((name, *(percent(flagged[each].mean()) for each in kinds)))
        parts.append(table(["Flagged as toxic, %", "Positive rows", "Negative rows", "Negative, no rude word"], lines))
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("language", choices=list(MEASURES))
    parser.add_argument("--model")
    parser.add_argument("--left-out", action="append", default=[])
    parser.add_argument("--split", default="test")
    parser.add_argument("--write", nargs="+", type=Path, default=[])
    arguments = parser.parse_args()
    model = TextModel.load(model_path(arguments.model or arguments.language))
    figures = report(arguments.data, arguments.language, model, arguments.left_out, arguments.split)
    print(figures)
    marker = f"<!-- figures {arguments.language}{' unseen' * bool(arguments.left_out)} -->"
    for path in arguments.write:
        text = re.sub(f"(?s){marker}.*?(?=<!-- end -->)", lambda _: f"{marker}\n{figures}\n", path.read_text("utf-8"))
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
