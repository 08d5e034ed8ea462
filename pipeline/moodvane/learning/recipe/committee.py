"""Three unlike readers of Chinese, whose joint opinion is better than any one's: of words, characters and n-grams."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.special import expit, logit, softmax

from moodvane.learning.bert import DEFAULT_BERT, load_bert
from moodvane.learning.recipe.ngrams import NGrams
from moodvane.learning.recipe.student import SHAPE, TRAINING, drawing
from moodvane.learning.recipe.transformer import log_progress, targets_of
from moodvane.learning.vectors import bert_vectors, has_bfloat16
from moodvane.learning.words import choose_vocabulary
from moodvane.scoring.model import TextModel
from moodvane.scoring.readers import WordReader
from moodvane.text.tokenize import Tokenizer
from moodvane_models.inference import probabilities_of
from moodvane_models.networks.families import build_network
from moodvane_models.training.trainer import train

VOTES = {"words": 0.5, "characters": 0.2, "n-grams": 0.3}
CHARACTERS, VECTOR_SIZE, MAX_CHARACTERS = 8000, 160, 192


class Committee:
    def __init__(self, words: TextModel, rows: pd.DataFrame, epochs: int) -> None:
        """Trains the other two members on `rows`."""
        self._words = words
        self._train_characters(rows, epochs)
        self._ngrams = NGrams(rows, "zh")

    def opinions(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """By task. The n-grams know only COLD's kind of toxicity, and have no vote on any other."""
        texts, tasks = rows["text"].tolist(), self._words.tasks
        members = [
            self._words.score(self._words.encode(texts, "zh")),
            probabilities_of(self._network, tasks, self._reader.encode_words(map(list, texts))),
            self._ngrams.opinions(texts),
        ]
        sentiment, toxic = (np.stack([each[name] for each in members], axis=2).clip(1e-6, 1 - 1e-6) for name in tasks)
        votes = np.array(list(VOTES.values()))
        on_toxicity = np.where(rows[["domain"]] == "offence", votes, votes * [1, 1, 0])
        return {
            "sentiment": softmax(np.log(sentiment) @ votes, axis=1),
            "toxicity": expit(np.average(logit(toxic[:, 0]), axis=1, weights=on_toxicity))[:, None],
        }

    def _train_characters(self, rows: pd.DataFrame, epochs: int) -> None:
        torch.manual_seed(0)
        tasks, vocabulary = self._words.tasks, choose_vocabulary(map(list, rows["text"]), CHARACTERS, min_count=3)
        self._reader = WordReader(Tokenizer(), vocabulary, MAX_CHARACTERS)
        shape = replace(SHAPE, vocabulary_size=len(vocabulary), channels=(("general", VECTOR_SIZE),))
        self._network = build_network(replace(shape, hidden=(128,)), tasks)
        general = bert_vectors(load_bert(DEFAULT_BERT["zh"]), vocabulary.words, VECTOR_SIZE)
        self._network.set_vectors({"general": general})
        tokens = self._reader.encode_words(map(list, rows["text"]))
        config = replace(TRAINING, epochs=epochs, adversarial=0.0, embedding_rate=3e-3, word_dropout=0.06)
        draw = drawing(tokens, targets_of(rows, tasks), rows["weight"].to_numpy())
        train(self._network, tasks, draw, None, replace(config, bfloat16=has_bfloat16()), None, log_progress)
