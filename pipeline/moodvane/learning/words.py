"""Choosing a vocabulary, and remembering which texts a model was trained on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import xxhash

from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary


def choose_vocabulary(rows: Iterable[list[str]], size: int, min_count: int) -> Vocabulary:
    """The commonest words. The characters of Chinese words count too: unknown words fall back on them."""
    counts = Counter(chain.from_iterable(rows))
    for word, count in list(counts.items()):
        if len(word) > 1 and not word.isascii():
            counts.update(dict.fromkeys(word, count))
    common = (word for word, count in counts.most_common(size) if count >= min_count)
    return Vocabulary(dict.fromkeys(chain(SPECIAL_WORDS, common)))


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) for text in texts), np.uint64, len(texts))


def was_trained_on(trained_on: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """For each normalised text, whether its hash is among a model's `trained_on`."""
    return np.isin(text_hashes(texts), trained_on)
