"""Words to ids. A word that is not known is read as the known pieces in it."""

import re
from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from moodvane_models.config import UNKNOWN

SPECIAL_WORDS = ("<no word>", "<unknown word>", "<sentence end>")  # with a space, which no token has
_STRETCH = re.compile(r"([a-z])\1{2,}")
_LONGEST_PIECE, _SHORTEST_LATIN_PIECE, _MOST_PIECES = 12, 4, 8
_REMEMBERED = 200_000


class Vocabulary:
    """`words[i]` is row i of each embedding table, and starts with SPECIAL_WORDS."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.ids = dict(zip(self.words, range(len(self.words)), strict=True))
        self._pieces: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[type, tuple]:
        return Vocabulary, (self.words,)

    def look_up(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All the ids, how many of them each word gave, and which words were unknown."""
        ids = np.fromiter(map(self.ids.get, words, repeat(-1)), np.int32, len(words))
        unknown = ids < 0
        pieces = [self.pieces(words[place]) for place in np.flatnonzero(unknown).tolist()]
        counts = np.ones(len(words), np.int32)
        counts[unknown] = list(map(len, pieces))
        ids = ids.repeat(counts)
        ids[ids < 0] = list(chain.from_iterable(pieces))
        return ids, counts, unknown

    def pieces(self, word: str) -> list[int]:
        if word not in self._pieces:
            if len(self._pieces) > _REMEMBERED:
                self._pieces.clear()
            self._pieces[word] = self._split(word[:40])[:_MOST_PIECES] or [UNKNOWN]
        return self._pieces[word]

    def _split(self, word: str) -> list[int]:
        latin = word.isascii()
        if latin:
            for plain in (_STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word), word.removesuffix("'s")):
                if plain in self.ids:  # goooood, sooo
                    return [self.ids[plain]]
            if not word.strip(".!?"):
                word = word[:1]
                return [self.ids[word]] if word in self.ids else []
        found, covered, start = [], 0, 0
        while start < len(word):
            for end in range(min(len(word), start + _LONGEST_PIECE), start, -1):
                piece = word[start:end]
                if piece in self.ids and (len(piece) >= _SHORTEST_LATIN_PIECE or not piece.isascii()):
                    found.append(self.ids[piece])
                    covered += len(piece)
                    break
            start = end
        # A Latin name that merely contains a word, as "hellman" does, is better left unknown.
        return found if not latin or covered >= 0.7 * len(word) else []
