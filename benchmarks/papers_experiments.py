"""What papers.py runs, and the claims that it checks."""

from dataclasses import dataclass, field
from typing import Any

TFIDF = "TF-IDF logistic regression"
JIGSAW = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")


@dataclass(frozen=True)
class Experiment:
    arch: str
    data: str
    models: dict[str, str]  # title -> presets and NAME=VALUE settings, added to `settings`
    settings: str
    limits: str  # how it departs from the paper
    label_columns: tuple[str, ...] = ("label",)
    train_on: str | None = None  # another set's training rows
    most_rows: dict[str, int] = field(default_factory=dict)  # by split
    folds: int = 0
    seeds: int = 1  # for the first two models; the others have one

    def runs(self, title: str) -> int:
        return self.folds or (self.seeds if title in list(self.models)[:2] else 1)


@dataclass(frozen=True)
class Claim:
    """`model` has an accuracy of `points` more than `other`, or than zero; None says that the two do not differ."""

    text: str
    arch: str
    data: str
    model: str
    other: str | None
    points: Any = 0.0


DUAL = {
    "Two channels, CON": "",
    "Two channels, AVA": "ava",
    "Attention, corpus vectors": "corpus-only",
    "Attention, general vectors": "general-only",
    "BiGRU": "bigru",
    "GRU": "gru",
    "BiLSTM": "bilstm",
}
HOPS = {
    "Two hops": "",
    "GRU": "flat-gru",
    "One hop": "one-hop",
    "Three hops": "three-hops",
    "GRU with attention": "flat-gru-attention",
    "Two hops, position encoding": "position",
    "HAN": "han",
    "GatedRNN": "gated-rnn",
    "TextCNN": "textcnn",
    "Averaged vectors": "averaged learning_rate=0.01 embedding_rate=0.01",
}
BERT = {"1 layer of BERT, BiGRU, attention, CNN": "bert_layers=1", "Word2vec in place of BERT": "word2vec epochs=4"}
ABLATIONS = {
    "1 layer, no attention": "bert_layers=1 no-attention",
    "1 layer, no CNN": "bert_layers=1 no-cnn",
    "1 layer, no BiGRU": "bert_layers=1 no-bigru",
}
CAPSULE = {
    "BGCapNet": "",
    "Capsules alone": "capsules-only",
    "BiLSTM": "bilstm hidden=64",
    "TextCNN, random": "textcnn random",
    "TextCNN, static": "textcnn static",
    "TextCNN, tuned": "textcnn",
    "TextCNN, two channels": "textcnn two-channel",
}
TUNED = "epochs=5 max_tokens=192 dropout=0.3 adversarial=0.8 embedding_rate=0.005"
HOP_SETTINGS = "batch_size=32 min_count=5 max_tokens=256 embedding_rate=0.003 learning_rate=0.003 balance=0"
BERT_SETTINGS = "epochs=1 batch_size=32 encoder_rate=0.0001"

EXPERIMENTS = [
    Experiment(
        "dual-channel",
        "chnsenticorp_htl_ba_6000",
        {"Two channels, CON, tuned": TUNED, **DUAL},
        "paper hidden=64 attention=64 epochs=3 learning_rate=0.002 embedding_rate=0.003",
        "64 hidden, and three epochs at twice the paper's learning rate. The first row has five epochs, 192 tokens "
        "and adversarial training. Copies of a text are removed before folding.",
        folds=5,
    ),
    Experiment(
        "dual-channel",
        "nlpcc2014_task2_zh",
        DUAL,
        "paper hidden=64 attention=64 vector_size=96 max_tokens=50 epochs=3 learning_rate=0.002",
        "As above, with vectors of 96, on the official split and not in folds.",
    ),
    Experiment(
        "multi-hop",
        "yelp_stars",
        HOPS,
        f"epochs=3 {HOP_SETTINGS}",
        "Five classes. Three epochs on part of the rows, 64 hidden, vectors of 96, at most 256 tokens, and no L2.",
        ("rating",),
        most_rows={"train": 10_000, "dev": 800},
        seeds=3,
    ),
    Experiment(
        "multi-hop",
        "imdb",
        dict(list(HOPS.items())[:5]),
        f"epochs=2 {HOP_SETTINGS}",
        "Eight classes. As above, with two epochs, and only the models that the claims on hierarchy and hops need.",
        ("rating",),
        most_rows={"train": 8000, "dev": 600, "test": 4000},
    ),
    Experiment(
        "bert-bigru-cnn",
        "waimai_10k",
        {"BERT, BiGRU, attention, CNN": "epochs=3 encoder_rate=0.00004 frozen_layers=2", **BERT, **ABLATIONS},
        BERT_SETTINGS,
        "The whole bert-base-chinese has three epochs with its lowest 2 layers frozen; its cuts to one layer have one.",
        most_rows={"dev": 600},
    ),
    *(
        Experiment(
            "bert-bigru-cnn",
            data,
            BERT,
            BERT_SETTINGS,
            f"One layer of BERT for one epoch, on part of the rows.{remark}",
            most_rows={"train": 4000, "dev": 300, "test": 1500},
        )
        for data, remark in [
            ("chnsenticorp_htl_all", ""),
            ("online_shopping_10_cats", ""),
            ("weibo_senti_100k_part", " The emoticons, from which its labels were made, are removed."),
        ]
    ),
    Experiment(
        "capsule",
        "imdb",
        CAPSULE,
        "epochs=2 batch_size=50 min_count=5 max_tokens=200 learning_rate=0.003 embedding_rate=0.003",
        "Two epochs on part of the rows, 64 and 48 hidden, vectors of 96, at most 200 tokens.",
        most_rows={"train": 8000, "dev": 600, "test": 6000},
    ),
    Experiment(
        "capsule",
        "sst2",
        CAPSULE,
        "epochs=3 batch_size=100 min_count=1 learning_rate=0.003 embedding_rate=0.004",
        "Three epochs, on the labelled phrases of the training sentences; 64 and 48 hidden, vectors of 96.",
        train_on="sst2_phrases",
    ),
    Experiment(
        "multi-label",
        "jigsaw6_more",
        {
            "BiGRU, self-attention": "",
            "BiLSTM": "bilstm",
        },
        "paper batch_size=32 learning_rate=0.002 embedding_rate=0.01 balance=0.5",
        "Batches of 32, higher learning rates and more weight on rare labels: the set is a fifteenth of the paper's. "
        "A third of its rows are toxic, against a tenth there, so accuracy is also given for its rows sampled at the "
        "natural rate.",
        JIGSAW,
        seeds=3,
    ),
]

# `moodvane train --arch FAMILY SET.parquet` with no other option, on the set's own split.
NO_OPTIONS = [("dual-channel", "chnsenticorp_htl_ba_6000"), ("multi-label", "jigsaw6_more")]

_HOTEL, _STARS = ("dual-channel", "chnsenticorp_htl_ba_6000"), ("multi-hop", "yelp_stars")
_WAIMAI, _CUT = ("bert-bigru-cnn", "waimai_10k"), next(iter(BERT))
CLAIMS = [
    *(
        Claim(text, "dual-channel", data, "Two channels, CON", other, points)
        for data in (_HOTEL[1], "nlpcc2014_task2_zh")
        for text, other, points in [
            ("Two channels beat corpus vectors alone by 1.5", "Attention, corpus vectors", 1.5),
            ("Two channels beat general vectors alone by 1.5", "Attention, general vectors", 1.5),
            ("CON beats AVA by 0.4", "Two channels, AVA", 0.4),
        ]
    ),
    *(
        Claim(text, "multi-hop", data, model, other)
        for data in (_STARS[1], "imdb")
        for text, model, other in [
            ("Hierarchy beats a flat GRU", "Two hops", "GRU"),
            ("Hierarchy beats a flat GRU with attention", "Two hops", "GRU with attention"),
            ("A second hop helps", "Two hops", "One hop"),
            ("A third hop hurts", "Two hops", "Three hops"),
        ]
    ),
    Claim("Position encoding matters little", *_STARS, "Two hops, position encoding", "Two hops", None),
    Claim("BERT beats Word2vec", *_WAIMAI, "BERT, BiGRU, attention, CNN", "Word2vec in place of BERT"),
    *(
        Claim("One layer of BERT beats Word2vec", each.arch, each.data, _CUT, "Word2vec in place of BERT")
        for each in EXPERIMENTS
        if each.arch == "bert-bigru-cnn"
    ),
    Claim("Attention adds 0.4", *_WAIMAI, _CUT, "1 layer, no attention", 0.4),
    Claim("The CNN adds 0.85", *_WAIMAI, _CUT, "1 layer, no CNN", 0.85),
    Claim("The BiGRU adds 0.67", *_WAIMAI, _CUT, "1 layer, no BiGRU", 0.67),
    Claim("Accuracy of 82.5", "capsule", "imdb", "BGCapNet", None, 82.5),
    Claim("Accuracy of 87.6", "capsule", "sst2", "BGCapNet", None, 87.6),
    Claim("2 points above BiLSTM", "multi-label", "jigsaw6_more", "BiGRU, self-attention", "BiLSTM", 2.0),
]
# Claims about another figure than accuracy: (family, set, model, figure, the paper's value, whether more is better).
FIGURE_CLAIMS = {
    "F1 of 87.3": ("capsule", "imdb", "BGCapNet", "f1", 87.3, True),
    "F1 of 90.0": ("capsule", "sst2", "BGCapNet", "f1", 90.0, True),
    "Accuracy over 98, natural rate": ("multi-label", "jigsaw6_more", "BiGRU, self-attention", "natural", 98, True),
    "Loss near 0.05, natural rate": ("multi-label", "jigsaw6_more", "BiGRU, self-attention", "loss", 0.06, False),
    "Trains in about 10 minutes, scaled to 128,000 rows": (
        "multi-label", "jigsaw6_more", "BiGRU, self-attention", "minutes", 12, False,
    ),
}  # fmt: skip
