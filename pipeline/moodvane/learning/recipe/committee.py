"""Three unlike readers of Chinese, whose joint opinion is better than any one's: of words, characters and n-grams."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from scipy.special import expit, logit, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from moodvane.learning.bert import DEFAULT_BERT, load_bert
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
        self._train_ngrams(rows[rows["positive"].notna() | (rows["domain"] == "offence")])

    def opinions(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """By task. The n-grams know only COLD's kind of toxicity, and have no vote on any other."""
        texts, tasks = rows["text"].tolist(), self._words.tasks
        positive, neutral, toxic = expit(self._vectoriser.transform(texts) @ self._weights + self._biases).T
        sentiment = np.column_stack([(1 - positive) * (1 - neutral), neutral, positive * (1 - neutral)])
        members = [
            self._words.score(self._words.encode(texts, "zh")),
            probabilities_of(self._network, tasks, self._reader.encode_words(map(list, texts))),
            {"sentiment": sentiment, "toxicity": toxic[:, None]},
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

    def _train_ngrams(self, rows: pd.DataFrame) -> None:
        """A logistic regression for each of three questions: positive or negative, neutral, and toxic."""
        self._vectoriser = TfidfVectorizer(
            analyzer="char", ngram_range=(1, 3), min_df=3, sublinear_tf=True, dtype=np.float32
        )
        features, weights = self._vectoriser.fit_transform(rows["text"]), rows["weight"].to_numpy()
        questions = [  # the rows that can answer, their answers, C, and whether telling n-grams are scaled up
            (rows["positive"].notna() & (rows["neutral"] != 1), rows["positive"] > 0.5, 4, True),
            (rows["neutral"].notna(), rows["neutral"] > 0.5, 2, False),
            (rows["domain"] == "offence", rows["toxic"] == 1, 4, True),
        ]
        self._weights, self._biases = np.zeros((features.shape[1], 3)), np.zeros(3)
        for number, (asked, answers, c, scaled) in enumerate(questions):
            x, y, weight = features[asked.to_numpy()], answers[asked].to_numpy(), weights[asked]
            yes, no = (1 + (weight * side) @ x.sign() for side in (y, ~y))
            scale = (np.abs(np.log(yes / yes.sum() * no.sum() / no)) + 0.3) ** scaled  # Wang and Manning, 2012
            model = LogisticRegression(C=c, solver="liblinear", dual=True, tol=1e-2, random_state=0)
            model.fit(x @ sparse.diags(scale), y, sample_weight=weight)
            self._weights[:, number], self._biases[number] = model.coef_[0] * scale, model.intercept_[0]
