"""Work on single characters, done for a whole batch of texts at once as one array of code points."""

import sys
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from opencc import OpenCC

END = "\0"  # closes each text in a batch
LONGEST_RUN = 3
_UNSEEN = np.iinfo(np.uint32).max
_SAME_AS = {"‘": "'", "’": "'", "´": "'", "“": '"', "”": '"', "「": '"', "」": '"', "妳": "你", "İ": "i"}
_DROPPED = 0x7F


class CharacterTable:
    """A function of one character, applied to arrays. It is called once for each character that turns up."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self._function = function
        self._values = np.full(sys.maxunicode + 1, _UNSEEN, np.uint32)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        values = self._values.take(points)
        unseen = np.unique(points[values == _UNSEEN])
        if not len(unseen):
            return values
        self._values[unseen] = [self._function(chr(point)) for point in unseen.tolist()]
        return self._values.take(points)


def to_points(texts: Sequence[str]) -> np.ndarray:
    joined = END.join([*(text.replace(END, "") for text in texts), ""])
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)


def fold(texts: Sequence[str]) -> list[str]:
    """Half width, lower case and simplified script; no invisible characters, and no long runs of one character."""
    points = _folded(to_points(texts))
    points = points[points != _DROPPED]
    repeated = (points != ord(END)) & ((points < ord("0")) | (points > ord("9")))
    repeated[:LONGEST_RUN] = False
    for back in range(1, LONGEST_RUN + 1):
        repeated[back:] &= points[back:] == points[:-back]
    return points[~repeated].tobytes().decode("utf-32-le").split(END)[:-1]


def fold_in_place(text: str) -> str:
    """Folded character by character, so that a place in the result is the same place in `text`."""
    return _folded(to_points([text.replace(END, " ")]))[:-1].tobytes().decode("utf-32-le")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def _fold_character(character: str) -> int:
    if character in (END, "\n"):
        return ord(character)
    if character.isspace():
        return ord(" ")
    is_modifier = "\ufe00" <= character <= "\ufe0f" or "\U0001f3fb" <= character <= "\U0001f3ff"  # style, skin tone
    if is_modifier or character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs"):
        return _DROPPED
    folded = _SAME_AS.get(character) or unicodedata.normalize("NFKC", character).lower()
    if folded >= "\u3400":
        folded = _simplifier().convert(folded)
    return ord(folded if len(folded) == 1 else character)


_folded = CharacterTable(_fold_character)
