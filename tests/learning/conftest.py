"""A small task that word order does not decide, with vectors and a BERT that need no download."""

import csv
import random
from pathlib import Path

import pytest

from moodvane.learning.labelled import LabelOptions
from moodvane.learning.train import Request, Training

CUES = {
    "negative": ["awful", "poor", "broken"],
    "neutral": ["today", "blue", "monday"],
    "positive": ["great", "lovely"],
}
FILLERS = "the this phone was and it very with that they have about from screen battery".split()  # noqa: SIM905
WORDS = [*FILLERS, *(cue for cues in CUES.values() for cue in cues), "."]
SMALL = {"hidden": [16], "attention": 16, "vector_size": 16, "learning_rate": 0.01, "epochs": 5}
SMALL |= {"word2vec_epochs": 1, "embedding_dropout": 0, "word_dropout": 0, "dropout": 0.1}


def write_csv(path: Path, rows: list[dict], encoding: str = "utf-8") -> str:
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def reviews(count: int, seed: int = 0) -> list[dict]:
    draw, rows = random.Random(seed), []
    for number in range(count):
        label = list(CUES)[number % 3]
        words = [*draw.choices(FILLERS, k=draw.randint(3, 8)), draw.choice(CUES[label])]
        draw.shuffle(words)
        rows.append({"text": f"this was the {draw.choice(FILLERS)}. {' '.join(words)}.", "label": label})
    return rows


@pytest.fixture(scope="session")
def make():
    """The helpers above, since a conftest cannot be imported."""
    return type("Make", (), {"csv": write_csv, "reviews": reviews, "cues": CUES})


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("learning")


@pytest.fixture(scope="session")
def labels_file(folder):
    return write_csv(folder / "labels.csv", reviews(360))


@pytest.fixture(scope="session")
def glove_file(folder):
    draw = random.Random(0)
    lines = [" ".join([word, *(f"{draw.gauss(0, 1):.3f}" for _ in range(16))]) for word in WORDS]
    (folder / "glove.txt").write_text("\n".join(lines) + "\n")
    return str(folder / "glove.txt")


@pytest.fixture(scope="session")
def tiny_bert(folder):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder / "bert"
    )
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder / "bert")
    return str(folder / "bert")


@pytest.fixture(scope="session")
def training(labels_file, glove_file):
    """Makes a small Training; its keywords replace those of the request."""

    def make_training(output, data=labels_file, changes=None, columns=None, **others):
        others = others if "base" in others else {"general_vectors": glove_file} | others
        options = LabelOptions(**columns or {})
        return Training(Request([data], output, changes=SMALL | (changes or {}), columns=options, **others))

    return make_training


@pytest.fixture(scope="session")
def small_model(folder, training):
    training(folder / "small").run()
    return folder / "small"
