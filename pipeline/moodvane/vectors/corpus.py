"""The lake's recent comments in one language, streamed to a file of normalised lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from moodvane.home import Home
from moodvane.lake.manifest import Manifest
from moodvane.lake.slices import all_slices, read_slices
from moodvane.text.prepare import prepare
from moodvane.text.tokenize import clip

_LONGEST = 1000  # characters of one comment


@dataclass(frozen=True)
class Lines:
    """A text file that can be read again and again."""

    path: Path
    count: int

    def __iter__(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", newline="\n") as file:
            yield from (line[:-1] for line in file)

    def sample(self, size: int) -> Iterator[str]:
        """At most `size` lines, evenly spaced."""
        return islice(self, 0, None, max(1, -(-self.count // size)))


def recent_comments(home: Home, language: str, path: Path) -> Lines:
    """Those of the last `refresh.days` before the newest, thinned to `refresh.max_comments`; each text once."""
    manifest, rules = Manifest.load(home.lake), home.settings.refresh
    days = manifest.days()
    first = str(date.fromisoformat(days[-1]) - timedelta(rules.days - 1)) if days else ""
    slices = [each for each in all_slices(home.lake, manifest) if each.day >= first]
    total = sum(
        pc.sum(pc.equal(table["language"], language)).as_py() or 0
        for table, _ in read_slices(home.lake, slices, ["day"], ["language"])
    )
    random, seen = np.random.default_rng(0), set[int]()
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for table, _ in read_slices(home.lake, slices if total else [], ["text"], ["language"]):
            texts = table["text"].filter(pc.equal(table["language"], language))
            texts = texts.filter(random.random(len(texts)) < rules.max_comments / total)
            for start in range(0, len(texts), 4096):
                for text in prepare(texts[start : start + 4096].to_pylist()).texts:
                    if hash(text) not in seen:  # a wave of copies would otherwise teach its words as a pair
                        seen.add(hash(text))
                        file.write(clip(text, _LONGEST) + "\n")
    return Lines(path, len(seen))
