"""Teach a model the new words of a corpus. Its known words and its network stay exactly as they are."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from random import Random

import numpy as np
from gensim.models import Word2Vec

from moodvane.cores import usable_cores
from moodvane.progress import Progress, silent
from moodvane.scoring.model import TextModel
from moodvane.scoring.readers import WordReader
from moodvane.text.tokenize import Tokenizer
from moodvane.vectors import placement
from moodvane.vectors.corpus import Lines
from moodvane.vectors.discovery import FEWEST, discover, in_jieba
from moodvane_models.config import UNKNOWN

FEWEST_COMMENTS = 2_000
MOST_NEW_WORDS = 5_000
_FEWEST_IF_READABLE = 40  # a word that the model can piece together needs more evidence to be relearnt
_LEAST_KNOWN = 0.6  # of the corpus's words
_LEAST_ORDER = 1.05
_FEWEST_KNOWN_WORDS = 100
_TRAINING_WORDS = 60_000_000  # over all epochs: this bounds the time
_DISCOVERY_COMMENTS = 150_000
_MOOD_READINGS = 300_000


class Refused(Exception):
    """This corpus cannot teach the model anything; the message says why."""


@dataclass(frozen=True)
class NewWord:
    word: str
    count: int
    nearest: list[str]


def learn_words(
    model: TextModel, language: str, texts: Lines, names: Sequence[str] = (), progress: Progress = silent
) -> list[NewWord]:
    """Adds the words to `model`, commonest first. `names` are kept whole, and read as neutral."""
    reader = model.reader
    if not isinstance(reader, WordReader):
        raise Refused("a BERT model has no word vectors to refresh")
    if texts.count < FEWEST_COMMENTS:
        raise Refused(f"too little text: {texts.count:,} different comments, and it takes {FEWEST_COMMENTS:,}")
    progress("Finding words", 0, None)
    whole = [*names, *discover(reader, texts.sample(_DISCOVERY_COMMENTS))] if language == "zh" else []
    tokenizer = Tokenizer(reader.tokenizer.chinese, [*reader.tokenizer.words, *whole])
    corpus, counts = _tokenized(texts, tokenizer, language)
    _check_is_language(corpus, counts, reader)
    ids = reader.vocabulary.ids
    frequent = [word for word, count in counts.most_common(100_000) if count >= FEWEST]
    known = [word for word in frequent if word in ids]
    if len(known) < _FEWEST_KNOWN_WORDS:
        raise Refused(f"too little variety: only {len(known)} known words occur {FEWEST} times")
    new = [
        word
        for word in frequent
        if word not in ids and word not in names and (word in whole or _is_worth_learning(word, counts[word], reader))
    ]
    new = new[:MOST_NEW_WORDS]
    learnt = _placed(model, replace(reader, tokenizer=tokenizer), corpus, counts, new, known, progress) if new else []
    # A name has no mood of its own, whatever its characters mean and however its week has been.
    added = [name for name in names if name not in ids]
    rows = {}
    for channel, table in model.network.embeddings.items():
        vectors = table.get_parameter("weight").detach().numpy()
        rows[channel] = np.array(
            [
                *(weights @ vectors[[ids[word] for word in nearest]] for nearest, weights in learnt),
                *[vectors[UNKNOWN]] * len(added),
            ]
        )
    kept_whole = [word for word in whole if word in new or word in names]
    model.add_words([*new, *added], rows, kept_whole)
    words = [NewWord(word, counts[word], nearest[:5]) for word, (nearest, _) in zip(new, learnt, strict=True)]
    return words + [
        NewWord(name, counts[name], [])
        for name in names
        if name in added or (name in whole and name not in reader.tokenizer.words)
    ]


def _placed(
    model: TextModel,
    reader: WordReader,
    corpus: Lines,
    counts: Counter[str],
    new: list[str],
    known: list[str],
    progress: Progress,
) -> list[tuple[list[str], np.ndarray]]:
    """For each new word, the known words that it takes after, and their weights."""
    progress("Word2vec", 0, None)
    word2vec = _word2vec(corpus, counts)
    progress("Placing words", 0, None)
    words = [*new, *known]
    mood = placement.moods(model, reader, _readings(corpus), words)
    nearest, weights = placement.likeness(word2vec.wv[words], mood, len(new))
    return [([known[place] for place in places], each) for places, each in zip(nearest, weights, strict=True)]


def _check_is_language(corpus: Lines, counts: Counter[str], reader: WordReader) -> None:
    known = sum(count for word, count in counts.items() if word in reader.vocabulary.ids) / max(counts.total(), 1)
    if known < _LEAST_KNOWN:
        raise Refused(f"the text looks like junk: the model knows only {known:.0%} of its words")
    # In real text the same pairs of neighbours keep coming back, more than in the same words shuffled.
    words = [word for line in corpus.sample(20_000) for word in line.split() if word.isalpha()]
    real, shuffled = (len(words) - len(set(pairwise(each))) for each in (words, Random(0).sample(words, len(words))))
    if real < _LEAST_ORDER * shuffled or not real:
        raise Refused("the text looks like junk: its words come in no order")


def _is_worth_learning(word: str, count: int, reader: WordReader) -> bool:
    if len(word) > 30 or (word.isascii() and not any(map(str.isalpha, word))):
        return False
    is_readable = in_jieba(word) if not word.isascii() else reader.vocabulary.pieces(word) != [UNKNOWN]
    return count >= (_FEWEST_IF_READABLE if is_readable else FEWEST)


def _tokenized(texts: Lines, tokenizer: Tokenizer, language: str) -> tuple[Lines, Counter[str]]:
    """Counted over the whole window at once, so a word said a little every day adds up."""
    path, counts = texts.path.with_suffix(".words"), Counter[str]()
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for text in texts:
            counts.update(words := tokenizer.cut(text, language))
            file.write(" ".join(words) + "\n")
            if len(counts) > 2_000_000:
                counts = Counter(dict(counts.most_common(1_000_000)))
    return Lines(path, texts.count), counts


def _word2vec(corpus: Lines, counts: Counter[str]) -> Word2Vec:
    word2vec = Word2Vec(vector_size=64, sg=1, window=5, negative=5, min_count=5, workers=usable_cores(), seed=0)
    word2vec.build_vocab_from_freq(dict(counts.most_common(200_000)), corpus_count=corpus.count)
    epochs = int(np.clip(_TRAINING_WORDS // counts.total(), 1, 10))
    word2vec.train(corpus_file=str(corpus.path), total_words=counts.total(), epochs=epochs)
    return word2vec


def _readings(corpus: Lines) -> Iterator[list[list[str]]]:
    """A small corpus is read several times, with other words hidden."""
    for _ in range(min(5, math.ceil(_MOOD_READINGS / corpus.count))):
        lines = corpus.sample(_MOOD_READINGS)
        while batch := list(islice(lines, 4096)):
            yield [line.split() or ["."] for line in batch]
