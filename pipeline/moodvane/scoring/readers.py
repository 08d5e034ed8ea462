"""Normalised texts to a model's token ids. Nothing here imports torch, so tokenizer processes stay light."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from moodvane.errors import MoodvaneError
from moodvane.scoring.model_info import MANIFEST, read_checked, read_manifest, reading
from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary
from moodvane.text.tokenize import NORMALISATION, Tokenizer, clip
from moodvane_models.config import SENTENCE_END, UNKNOWN
from moodvane_models.tokens import Tokens

_LONGEST_SENTENCE = 32  # words; longer ones are cut up, since every sentence in a batch is padded to the longest


@dataclass
class Encoded(Tokens):
    unknown_counts: np.ndarray  # int32 [texts]: words that are not in the vocabulary
    word_counts: np.ndarray  # int32 [texts]


@dataclass
class WordReader:
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    max_tokens: int
    sentences: bool = False  # whether SENTENCE_END follows each sentence

    def cut(self, text: str, language: str) -> list[str]:
        """The words that are looked up: at least one, even of an empty text."""
        if not self.sentences:
            return self.tokenizer.cut(text, language) or [SPECIAL_WORDS[UNKNOWN]]
        words = []
        for sentence in self.tokenizer.sentences(text, language):
            whole = self.tokenizer.cut(sentence, language)
            for start in range(0, len(whole), _LONGEST_SENTENCE):
                words += [*whole[start : start + _LONGEST_SENTENCE], SPECIAL_WORDS[SENTENCE_END]]
        return words or [SPECIAL_WORDS[UNKNOWN]]

    def encode(self, texts: Sequence[str], language: str) -> Encoded:
        return self.encode_words([self.cut(text, language) for text in texts])

    def encode_words(self, rows: Sequence[list[str]]) -> Encoded:
        word_counts = np.fromiter(map(len, rows), np.int32, len(rows))
        starts = np.cumsum(word_counts) - word_counts
        ids, id_counts, unknown = self.vocabulary.look_up(list(chain.from_iterable(rows)))
        lengths, unknown_counts = (np.add.reduceat(each, starts, dtype=np.int32) for each in (id_counts, unknown))
        if lengths.max(initial=0) > self.max_tokens:  # the same as clip() on each text
            places = np.arange(len(ids)) - (np.cumsum(lengths) - lengths).repeat(lengths)
            tail = self.max_tokens // 2
            ids = ids[(places < self.max_tokens - tail) | (places >= (lengths - tail).repeat(lengths))]
        return Encoded(ids, np.minimum(lengths, self.max_tokens), unknown_counts, word_counts)

    def spans(self, text: str, language: str) -> list[str]:
        """For each id of the encoded text, the word that it came from."""
        words = self.cut(text, language)
        counts = self.vocabulary.look_up(words)[1].tolist()
        return clip([word for word, count in zip(words, counts, strict=True) for _ in range(count)], self.max_tokens)

    def settings(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens, "sentences": self.sentences, "tokenizer": self.tokenizer.identity()}

    def files(self) -> dict[str, bytes]:
        return {"vocabulary.json": json.dumps(self.vocabulary.words, ensure_ascii=False).encode()}


@dataclass
class BertReader:
    tokenizer: Any  # a tokenizers.Tokenizer
    max_tokens: int

    def encode(self, texts: Sequence[str], language: str) -> Encoded:
        rows = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        unknown = self.tokenizer.token_to_id(getattr(self.tokenizer.model, "unk_token", None) or "<unk>")
        tokens = Tokens.of([clip(ids, self.max_tokens) or [0] for ids in rows])
        counts = np.array([(ids.count(unknown), len(ids)) for ids in rows], np.int32).reshape(-1, 2)
        return Encoded(tokens.ids, tokens.lengths, counts[:, 0], counts[:, 1])

    def spans(self, text: str, language: str) -> list[str]:
        encoding = self.tokenizer.encode(text)
        places = [(0, 0) if word is None else encoding.word_to_chars(word) for word in encoding.word_ids]
        return clip([text[start:end] for start, end in places], self.max_tokens)

    def settings(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens, "tokenizer": {"normalisation": NORMALISATION}}

    def files(self) -> dict[str, bytes]:
        return {"tokenizer.json": self.tokenizer.to_str().encode()}


Reader = WordReader | BertReader


def load_reader(path: str | Path) -> Reader:
    """The part of a model folder that encodes texts."""
    folder = Path(path)
    manifest = read_manifest(folder)
    with reading(folder / MANIFEST):
        settings = manifest["reader"]
        identity = settings["tokenizer"]
        if identity["normalisation"] != NORMALISATION:
            raise MoodvaneError(f"{folder}: trained with another Moodvane's text normalisation. Train it again.")
        if "tokenizer.json" in manifest["files"]:
            if not find_spec("transformers"):
                raise MoodvaneError(f"{folder}: this model holds a BERT. Install moodvane[transformers].")
            from tokenizers import Tokenizer as Subwords

            subwords = Subwords.from_str(read_checked(folder, manifest, "tokenizer.json").decode())
            return BertReader(subwords, settings["max_tokens"])
        vocabulary = Vocabulary(json.loads(read_checked(folder, manifest, "vocabulary.json")))
        tokenizer = Tokenizer(identity["chinese"], identity["words"])
        return WordReader(tokenizer, vocabulary, settings["max_tokens"], settings["sentences"])
