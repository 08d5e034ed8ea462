"""Chinese words that Jieba does not know, found as characters that keep each other's company."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import rjieba
from gensim.models.phrases import Phrases

from moodvane.scoring.readers import WordReader

FEWEST = 10  # times that a word must occur
_LONGEST = 5
_COHESION = 0.45  # normalised pointwise mutual information
_FUNCTION_WORDS = 100  # the commonest words stand next to anything
_WHOLE = "-"
_HAN = re.compile(r"[\u3400-\u9fff]+")


@cache
def _dictionary() -> rjieba.Jieba:
    return rjieba.Jieba()


def in_jieba(word: str) -> bool:
    return _dictionary().has_word(word)


def discover(reader: WordReader, texts: Iterable[str]) -> list[str]:
    known = reader.vocabulary.ids

    @lru_cache(100_000)
    def pieces(word: str) -> tuple[str, ...]:
        if not _HAN.fullmatch(word) or (len(word) > 1 and (word in known or in_jieba(word))):
            return (_WHOLE,)  # with its usual neighbour it is a phrase, which the model reads well as it is
        return tuple(word)  # Jieba guesses at unknown words, differently in each sentence

    rows = [[piece for word in reader.tokenizer.cut(text, "zh") for piece in pieces(word)] for text in texts]
    found: set[str] = set()
    for _ in range(3):  # two characters, then up to four, then five
        phrases = Phrases(rows, FEWEST, _COHESION, max_vocab_size=1_000_000, delimiter=" ", scoring="npmi")
        pairs = {
            pair: score for pair, score in phrases.export_phrases().items() if _is_one_word(pair, phrases.vocab, known)
        }
        if not pairs:
            break
        found.update(pair.replace(" ", "") for pair in pairs)
        for row in rows:
            row[:] = _joined(row, pairs)
    counts = dict.fromkeys(found, 0)
    for word in (word for row in rows for word in row if word in counts):
        counts[word] += 1
    return sorted(word for word, count in counts.items() if count >= FEWEST)


def _is_one_word(pair: str, counts: dict[str, int], known: dict[str, int]) -> bool:
    first, second = pair.split(" ")
    if not _HAN.fullmatch(first + second) or len(first + second) > _LONGEST:
        return False
    bound = counts[pair] / min(counts[first], counts[second])
    is_function = any(known.get(part, _FUNCTION_WORDS) < _FUNCTION_WORDS for part in (first, second))
    return bound >= (0.9 if is_function else 0.4)


def _joined(row: list[str], pairs: dict[str, float]) -> Iterator[str]:
    place = 0
    while place < len(row):
        joins = place + 1 < len(row) and f"{row[place]} {row[place + 1]}" in pairs
        yield row[place] + row[place + 1] if joins else row[place]
        place += 1 + joins
