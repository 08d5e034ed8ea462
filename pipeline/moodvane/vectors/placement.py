"""Where a new word belongs in a model's own embedding space.

A fresh Word2vec lives in another space, and puts "great" next to "awful". So each word is described by its Word2vec
vector and by the mood of the comments around it, and a new word takes after the known words that are most like it.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from moodvane.scoring.model import TextModel
from moodvane.scoring.readers import WordReader
from moodvane.scoring.vocabulary import SPECIAL_WORDS
from moodvane_models.config import UNKNOWN

_HIDDEN = 0.2  # of a comment's words, in each reading
_MOOD_WEIGHT = 0.3
_NEIGHBOURS = 10
_SHARPNESS = 10.0
_PRIOR_COMMENTS = 5  # a rare word's mood is pulled to the corpus's


def moods(
    model: TextModel, reader: WordReader, batches: Iterable[Sequence[list[str]]], words: Sequence[str]
) -> np.ndarray:
    """For each word, how the model reads the comments that hold it when that word is hidden [words, labels]."""
    place_of, random = {word: place for place, word in enumerate(words)}, np.random.default_rng(0)
    is_new = np.array([word not in reader.vocabulary.ids for word in words] + [False])
    width = sum(len(task.labels) for task in model.tasks.values())
    sums, counts = np.zeros((len(words), width)), np.zeros(len(words))
    for rows in batches:
        flat = np.array(list(chain.from_iterable(rows)), object)
        places, lengths = np.array([place_of.get(word, -1) for word in flat]), np.array([len(row) for row in rows])
        owners = np.arange(len(rows)).repeat(lengths)
        # One lot for each word of a comment, so that a word said twice is hidden twice.
        kinds, kind_of = np.unique(owners * (len(words) + 1) + places + 1, return_inverse=True)
        hidden = (places >= 0) & (is_new[places] | (random.random(len(kinds)) < _HIDDEN)[kind_of])
        flat[hidden] = SPECIAL_WORDS[UNKNOWN]
        encoded = reader.encode_words([part.tolist() for part in np.split(flat, np.cumsum(lengths)[:-1])])
        scores = np.concatenate(list(model.score(encoded).values()), axis=1)
        np.add.at(sums, places[hidden], scores[owners[hidden]])
        np.add.at(counts, places[hidden], 1)
    return (sums - counts[:, None] * sums.sum(axis=0) / counts.sum()) / (counts[:, None] + _PRIOR_COMMENTS)


def likeness(vectors: np.ndarray, mood: np.ndarray, new: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `new` rows are new words. For each, its nearest among the rest, and their weights, which sum to one."""
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    mood = mood / np.sqrt((mood[new:] ** 2).sum(axis=1).mean() + 1e-12)
    features = np.concatenate([vectors, _MOOD_WEIGHT * mood], axis=1).astype(np.float32)
    anchors, nearest, weights = features[new:], [], []
    for start in range(0, new, 256):
        closeness = features[:new][start : start + 256] @ anchors.T - (anchors**2).sum(axis=1) / 2
        best = np.argsort(-closeness, axis=1)[:, :_NEIGHBOURS].copy()  # a view would keep the whole ranking alive
        values = np.take_along_axis(closeness, best, axis=1)
        shares = np.exp(_SHARPNESS * (values - values[:, :1]))
        nearest.append(best)
        weights.append(shares / shares.sum(axis=1, keepdims=True))
    return np.concatenate(nearest), np.concatenate(weights)
