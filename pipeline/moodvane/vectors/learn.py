"""Teach a model the new words of a corpus. Its known words and its network stay exactly as they are."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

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
    model: TextModel, language: str, texts: Lines, dictionary: Sequence[str] = (), progress: Progress = silent
) -> list[NewWord]:
    """Adds the words to `model`, commonest first. Those of `dictionary` are kept whole, and learnt if they occur."""
    reader = model.reader
    if not isinstance(reader, WordReader):
        raise Refused("a BERT model has no word vectors to refresh")
    if texts.count < FEWEST_COMMENTS:
        raise Refused(f"too little text: {texts.count:,} different comments, and it takes {FEWEST_COMMENTS:,}")
    progress("Finding words", 0, None)
    whole = [*dictionary, *discover(reader, texts.sample(_DISCOVERY_COMMENTS))] if language == "zh" else []
    tokenizer = Tokenizer(reader.tokenizer.chinese, [*reader.tokenizer.words, *whole])
    corpus, counts = _tokenized(texts, tokenizer, language)
    ids = reader.vocabulary.ids
    known_share = sum(count for word, count in counts.items() if word in ids) / max(counts.total(), 1)
    if known_share < _LEAST_KNOWN:
        raise Refused(f"the text looks like junk: the model knows only {known_share:.0%} of its words")
    frequent = [word for word, count in counts.most_common(100_000) if count >= FEWEST]
    new = [
        word
        for word in frequent
        if word not in ids and (word in whole or _is_worth_learning(word, counts[word], reader))
    ]
    new, known = new[:MOST_NEW_WORDS], [word for word in frequent if word in ids]
    rare = [word for word in whole if word in dictionary and word not in new and word not in reader.tokenizer.words]
    if not new and not rare:
        raise Refused("no new words")
    if len(known) < 200:
        raise Refused(f"too little variety: only {len(known)} known words occur {FEWEST} times")

    progress("Word2vec", 0, None)
    word2vec = _word2vec(corpus, counts)
    words = [*new, *known]
    vectors = word2vec.wv[words]
    if (order := _order_in(word2vec, corpus)) < 0.55:
        raise Refused(
            f"the text looks like junk: its words go with their neighbours no more than by chance ({order:.0%})"
        )
    progress("Placing words", 0, None)
    mood = placement.moods(model, replace(reader, tokenizer=tokenizer), _readings(corpus), words)
    nearest, weights = placement.likeness(vectors, mood, np.arange(len(new)), np.arange(len(new), len(words)))
    known_ids = np.array([ids[word] for word in known])
    tables = {name: table.get_parameter("weight").detach().numpy() for name, table in model.network.embeddings.items()}
    rows = {name: np.einsum("wn,wnd->wd", weights, table[known_ids[nearest]]) for name, table in tables.items()}
    model.add_words(new, rows, [word for word in whole if word in new or word in dictionary])
    return [
        NewWord(word, counts[word], [known[place] for place in best[:5]])
        for word, best in zip(new, nearest, strict=True)
    ]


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


def _order_in(word2vec: Word2Vec, corpus: Lines) -> float:
    """How often a word's true neighbour fits it better than another's. Shuffled words give a half."""
    index = word2vec.wv.key_to_index
    rows = ([index[word] for word in line.split() if word in index] for line in corpus.sample(5_000))
    pairs = np.array([(row[place], row[place + 1]) for row in rows for place in range(len(row) - 1)]).reshape(-1, 2)
    strangers = np.random.default_rng(0).permutation(pairs[:, 1])
    fits = [
        (word2vec.wv.vectors[pairs[:, 0]] * word2vec.syn1neg[other]).sum(axis=1) for other in (pairs[:, 1], strangers)
    ]
    return float((fits[0] > fits[1]).mean()) if len(pairs) else 0.0


def _readings(corpus: Lines) -> Iterator[list[list[str]]]:
    """A small corpus is read several times, with other words hidden."""
    for _ in range(min(5, math.ceil(_MOOD_READINGS / corpus.count))):
        lines = corpus.sample(_MOOD_READINGS)
        while batch := list(islice(lines, 4096)):
            yield [line.split() or ["."] for line in batch]
