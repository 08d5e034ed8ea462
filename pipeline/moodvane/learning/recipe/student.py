"""The first student: what it is trained towards, how each epoch's rows are drawn, and its calibration."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from moodvane.learning.recipe.corpus import labelled_rows
from moodvane.learning.recipe.steps import VECTOR_SIZE, Materials
from moodvane.learning.recipe.transformer import log_progress, shipped_tasks, targets_of
from moodvane.learning.teachers import blend
from moodvane.learning.vectors import has_bfloat16
from moodvane.learning.words import text_hashes
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.model import TextModel
from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary
from moodvane_models.config import NetworkConfig
from moodvane_models.inference import logits_of
from moodvane_models.networks.families import build_network
from moodvane_models.tokens import Tokens
from moodvane_models.training.calibration import calibrate
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Examples, train

SHAPE = NetworkConfig(
    "dual-channel", channels=(("corpus", VECTOR_SIZE), ("general", VECTOR_SIZE)), dropout=0.1, embedding_dropout=0.1
)
TRAINING = TrainingConfig(batch_size=128, learning_rate=3e-3, embedding_rate=8e-3, word_dropout=0.03, adversarial=0.6)
# The teacher is slow, so it reads only unlabelled text and the sets on which it beats the student's own labels.
TAUGHT = {
    "zh": ("smp2020_ewect", "nlpcc_weibo_sentences", "weibo2018", "douban_book_binary"),
    "en": (
        *("tweeteval_sentiment", "goemotions", "sst5", "googleplay_reviews"),
        *("imdb sentences", "amazon_stars sentences", "clothing_stars sentences"),
        *("jigsaw6_more", "jigsaw6_part", "jigsaw_binary_part"),
    ),
}
EPOCHS = {"zh": 5, "en": 3}
# How far training takes each set towards equal classes. The English sets lean heavily to positive or neutral; the
# Chinese ones did best on dev as they are.
BALANCE = {"zh": 0.0, "en": 0.8}
SPELLED_OUT = 0.1  # the share of Chinese words read as their characters, as unknown words will be


def training_targets(materials: Materials, teacher_weight: float = 0.5) -> dict[str, np.ndarray]:
    rows, tasks = materials.rows, shipped_tasks(materials.language)
    targets, taught = targets_of(rows, tasks), rows["set"].isin(TAUGHT[materials.language]).to_numpy()
    opinions = targets_of(materials.opinions("teacher", rows["text"][taught].tolist()), tasks)
    targets["sentiment"][taught] = blend(targets["sentiment"][taught], opinions["sentiment"], teacher_weight, True)
    if materials.language == "en":  # the Chinese teacher knows only COLD's three subjects
        known = targets["toxicity"][taught]
        everyday = (rows["domain"][taught] != "offence").to_numpy()[:, None]
        clean = everyday & (known[:, :1] == 0)
        opinions["toxicity"] **= np.where(everyday, 3, 1)  # it learnt on half-toxic sets: keep only what it is sure of
        targets["toxicity"][taught] = np.where(clean, known, blend(known, opinions["toxicity"], teacher_weight, False))
    return targets


def train_student(
    materials: Materials,
    targets: dict[str, np.ndarray],
    config: TrainingConfig = TRAINING,
) -> TextModel:
    torch.manual_seed(config.seed)
    language, reader, tasks = materials.language, materials.reader, shipped_tasks(materials.language)
    network = build_network(replace(SHAPE, vocabulary_size=len(reader.vocabulary)), tasks)
    corpus = materials.corpus_vectors(epochs=4 if config.epochs > 1 else 1)  # one epoch is a quick trial throughout
    network.set_vectors({"corpus": corpus, "general": materials.general_vectors()})
    draw_rows = drawing(materials.tokens, targets, balanced(materials.rows, BALANCE[language]))
    spellings = _spellings(reader.vocabulary)

    def draw(random: np.random.Generator) -> Examples:
        examples = draw_rows(random)
        ids = examples.tokens.ids
        spelled = spellings.take(ids + len(reader.vocabulary) * (random.random(len(ids)) < SPELLED_OUT))
        return replace(examples, tokens=Tokens(spelled.ids, np.add.reduceat(spelled.lengths, examples.tokens.starts)))

    train(network, tasks, draw, None, replace(config, bfloat16=has_bfloat16()), None, log_progress)
    return TextModel(language, (language,), tasks, reader, network, "", np.unique(text_hashes(materials.rows["text"])))


def drawing(
    tokens: Tokens, targets: dict[str, np.ndarray], weights: np.ndarray
) -> Callable[[np.random.Generator], Examples]:
    """Draws an epoch, in which each row that has a target comes up as often as its weight, give or take one."""
    weights = weights * ~np.isnan(np.hstack(list(targets.values()))).all(axis=1)

    def draw(random: np.random.Generator) -> Examples:
        order = random.permutation(len(weights))
        rows = order[np.searchsorted(np.cumsum(weights[order]), np.arange(int(weights.sum()) - 1) + random.random())]
        return Examples(tokens.take(rows), {name: values[rows] for name, values in targets.items()})

    return draw


def calibrate_student(model: TextModel, materials: Materials) -> None:
    """On the dev rows, each set counting by its weight, whatever its size. Sentiment is fitted on the sets that can
    tell neutral; toxicity on every set, so that it is right at everyday rates."""
    model.network.half().float()  # the weights as they will be stored
    rows = labelled_rows(materials.data, materials.language, "dev", materials.leave_out)
    logits = logits_of(model.network, model.encode(rows["text"].tolist(), materials.language))
    by_set = (rows["weight"] / rows.groupby("set")["text"].transform("size")).to_numpy()
    two_classes = rows.groupby("set")["neutral"].transform("max") == 0
    weights = {
        "sentiment": np.where(two_classes, by_set / 3, by_set),  # they were rid of their neutral texts
        # Half of COLD is offensive, far more than of real talk on its subjects.
        "toxicity": np.where((rows["set"] == "cold") & (rows["toxic"] == 1), by_set / 2, by_set),
    }
    for name, values in targets_of(rows, model.tasks).items():
        known = ~np.isnan(values).any(axis=1) if name == "sentiment" else ~np.isnan(values).all(axis=1)
        model.tasks[name] = calibrate(model.tasks[name], logits[name][known], values[known], weights[name][known])


def balanced(rows: pd.DataFrame, power: float) -> np.ndarray:
    """Row weights under which each set keeps its size, and has equal classes if `power` is 1."""
    label = rows[list(SENTIMENTS)].fillna(0).to_numpy() @ np.arange(1, 4)
    factor = pd.Series(label).groupby([rows["set"], label]).transform("size") ** -power
    factor[label == 0] = np.nan
    return (rows["weight"] * (factor / factor.groupby(rows["set"]).transform("mean")).fillna(1)).to_numpy()


def _spellings(vocabulary: Vocabulary) -> Tokens:
    """Row i is word i, and row V + i its characters if it is Chinese and they are all known."""
    spelled = []
    for number, word in enumerate(vocabulary.words):
        can = word.isalpha() and not word.isascii() and word not in SPECIAL_WORDS and set(word) <= vocabulary.ids.keys()
        spelled.append([vocabulary.ids[character] for character in word] if can else [number])
    return Tokens.of([[number] for number in range(len(vocabulary))] + spelled)
