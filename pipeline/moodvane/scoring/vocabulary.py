"""Words to ids. A word that is not known is read as the known pieces in it."""

import re
from collections.abc import Iterable

from moodvane_models.config import UNKNOWN

SPECIAL_WORDS = ("<no word>", "<unknown word>", "<sentence end>")  # with a space, which no token has
_STRETCH = re.compile(r"([a-z])\1{2,}")
_LONGEST_PIECE, _SHORTEST_LATIN_PIECE, _MOST_PIECES = 12, 4, 8


class Vocabulary:
    """`words[i]` is row i of each embedding table, and starts with SPECIAL_WORDS."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.ids = dict(zip(self.words, range(len(self.words)), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[type, tuple]:
        return Vocabulary, (self.words,)

    def pieces(self, word: str) -> list[int]:
        """The word's own id, or else those of the pieces in it."""
        return [self.ids[word]] if word in self.ids else self._split(word[:40])[:_MOST_PIECES] or [UNKNOWN]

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
