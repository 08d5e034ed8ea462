"""The slow steps before the student trains. Each keeps its result in the work folder, so a rerun skips it."""

import logging
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from moodvane.learning import vectors
from moodvane.learning.recipe.corpus import training_rows
from moodvane.learning.recipe.sets import SETS
from moodvane.learning.recipe.transformer import FIRST, SECOND, ToxicBert, TransformerTeacher
from moodvane.learning.words import choose_vocabulary
from moodvane.scoring.readers import WordReader
from moodvane.scoring.vocabulary import Vocabulary
from moodvane.text.tokenize import Tokenizer

WORDS, VECTOR_SIZE, MAX_TOKENS = 40_000, 96, 128
log = logging.getLogger(__name__)


class Materials:
    """The rows, vocabulary, vectors and teacher's opinions of one language, without the domains in `leave_out`."""

    def __init__(self, data: Path, language: str, work: Path, leave_out: Collection[str] = ()) -> None:
        self.data, self.language, self.leave_out = data, language, leave_out
        self.work = work / language
        self.work.mkdir(parents=True, exist_ok=True)
        self.variant = "-".join(["without", *sorted(leave_out)]) if leave_out else "all"
        rows = training_rows(data, language)
        left_out = tuple(source.name for source in SETS[language] if source.domain in leave_out)
        self.rows = rows[~rows["set"].str.startswith(left_out)].reset_index(drop=True) if left_out else rows
        self.reader = WordReader(Tokenizer(), Vocabulary(()), MAX_TOKENS)
        words = [self.reader.cut(text, language) for text in self.rows["text"]]
        self.reader = replace(self.reader, vocabulary=choose_vocabulary(words, WORDS, min_count=3))
        self.tokens = self.reader.encode_words(words)

    @cached_property
    def teacher(self) -> TransformerTeacher:
        log.info("Tuning the transformer teacher")
        return TransformerTeacher(self.data, FIRST[self.language], self.work / "first.safetensors")

    @cached_property
    def second(self) -> TransformerTeacher:
        log.info("Tuning the second transformer teacher")
        return TransformerTeacher(self.data, SECOND[self.language], self.work / "second.safetensors")

    @cached_property
    def toxic_bert(self) -> ToxicBert:
        return ToxicBert()

    def corpus_vectors(self, epochs: int) -> np.ndarray:
        size = len(self.reader.vocabulary)
        return self._kept("corpus", lambda: vectors.word2vec(self.tokens, size, VECTOR_SIZE, epochs))

    def general_vectors(self) -> np.ndarray:
        """The tuned teacher's view of each word, which tells a rare word's polarity as well as its subject."""
        words = self.reader.vocabulary.words
        return self._kept("general", lambda: vectors.bert_vectors(self.teacher.bert, words, VECTOR_SIZE))

    def _kept(self, name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        path = self.work / f"{name}-{self.variant}.npz"
        if not path.exists():
            log.info("Making the %s vectors", name)
            np.savez_compressed(path, table=make(), words=self.reader.vocabulary.words)
        with np.load(path) as kept:
            return vectors.lend(kept["words"].tolist(), kept["table"], self.reader.vocabulary)

    def opinions(self, teacher: Literal["teacher", "second", "toxic_bert"], texts: list[str]) -> pd.DataFrame:
        """A teacher's probabilities for `texts`, in their order."""
        path = self.work / f"{teacher}.parquet"
        known = pd.read_parquet(path) if path.exists() else pd.DataFrame()
        missing = list(pd.Index(texts).unique().difference(known.index, sort=False))
        for start in range(0, len(missing), 20_000):
            log.info("The teacher has read %d of %d texts", start, len(missing))
            known = pd.concat([known, getattr(self, teacher).opinions(missing[start : start + 20_000])])
            known.to_parquet(path)
        return known.loc[texts]
