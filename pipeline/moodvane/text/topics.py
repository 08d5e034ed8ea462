"""Which comments are about which topics: by the words in `moodvane.toml`, and by a dump's own topic column."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.errors import MoodvaneError
from moodvane.lake.segments import TOPIC_SEPARATOR
from moodvane.settings import Topic
from moodvane.text.normalise import own_words, plain, tidy

_LATIN = r"0-9a-z\x{e0}-\x{24f}"
_BATCH = 4096


class Topics:
    def __init__(self, topics: Mapping[str, Topic]) -> None:
        self._patterns = {name: (_pattern(topic.include), _pattern(topic.exclude)) for name, topic in topics.items()}

    def members(self, texts: pa.ChunkedArray, given: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
        """Row numbers and topic names, a pair for each time that a comment is in a topic."""
        lists = pc.split_pattern(given.combine_chunks(), TOPIC_SEPARATOR)
        given_rows, given_names = pc.list_parent_indices(lists).to_numpy(), pc.list_flatten(lists)
        rows, names = [given_rows], [given_names]
        if self._patterns:
            batches = (texts[start : start + _BATCH].to_pylist() for start in range(0, len(texts), _BATCH))
            searched = pa.array([text for batch in batches for text in _searchable(batch)], pa.string())
        for name, (include, exclude) in self._patterns.items():
            found = np.flatnonzero(pc.match_substring_regex(searched, include))
            if exclude:
                found = found[~np.asarray(pc.match_substring_regex(searched.take(found), exclude))]
            rows.append(np.setdiff1d(found, given_rows[np.asarray(pc.equal(given_names, name))]))
            names.append(pa.repeat(name, len(rows[-1])))
        return np.concatenate(rows), pa.concat_arrays(names)


def _searchable(texts: Sequence[str]) -> list[str]:
    """Normalised text that keeps the names mentioned, since @brand is about the brand."""
    return [tidy(own_words(text).replace("@", " ")) for text in plain(texts)]


def _pattern(words: Sequence[str]) -> str:
    """Any of the words. One that starts or ends with a Latin letter or a digit must not run on into another."""
    alternatives = []
    for word, given in zip(_searchable(words), words, strict=True):
        if not word:
            raise MoodvaneError(
                f"moodvane.toml: nothing is left of the topic word {given!r} once normalised. Change it."
            )
        before, after = (bool(re.match("[0-9a-z\xe0-\u024f]", edge)) for edge in (word[0], word[-1]))
        literal = "".join(rf"\x{{{ord(character):x}}}" for character in word)
        alternatives.append(f"(?:^|[^{_LATIN}])" * before + literal + f"(?:$|[^{_LATIN}])" * after)
    return "|".join(alternatives)
