"""Normalised texts to a model's token ids. Nothing here imports torch, so tokenizer processes stay light."""

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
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
_KNOWN_WORD, _UNKNOWN_WORD = 1 << 29, 1 << 30  # one of these bits marks each word's first id
_REMEMBERED, _LONGEST_REMEMBERED = 300_000, 40


@dataclass
class Encoded(Tokens):
    unknown_counts: np.ndarray  # int32 [texts]: words that are not in the vocabulary
    word_counts: np.ndarray  # int32 [texts]


class _Remembered(dict[str, bytes]):
    """A function's answers for short keys, at the speed of a plain dict."""

    def __init__(self, function: Callable[[str], bytes]) -> None:
        self._function = function

    def __missing__(self, key: str) -> bytes:
        if len(self) > _REMEMBERED:
            self.clear()
        value = self._function(key)
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


@dataclass(frozen=True)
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
        if language == "en" and not self.sentences:
            return self._encode(map(str.split, texts), self._of_english)
        return self.encode_words(self.cut(text, language) for text in texts)

    def encode_words(self, rows: Iterable[list[str]]) -> Encoded:
        return self._encode(rows, self._of_word)

    def spans(self, text: str, language: str) -> list[str]:
        """For each id of the encoded text, the word that it came from."""
        words = self.cut(text, language)
        return clip([word for word in words for _ in self.vocabulary.pieces(word)], self.max_tokens)

    def settings(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens, "sentences": self.sentences, "tokenizer": self.tokenizer.identity()}

    def files(self) -> dict[str, bytes]:
        return {"vocabulary.json": json.dumps(self.vocabulary.words, ensure_ascii=False).encode()}

    def __reduce__(self) -> tuple[type, tuple]:
        return WordReader, (self.tokenizer, self.vocabulary, self.max_tokens, self.sentences)

    def _encode(self, rows: Iterable[Iterable[str]], marked_ids: _Remembered) -> Encoded:
        nothing, look_up = self._of_word[SPECIAL_WORDS[UNKNOWN]], marked_ids.__getitem__
        packed = [b"".join(map(look_up, row)) or nothing for row in rows]
        marked, lengths = np.frombuffer(b"".join(packed), np.int32), np.fromiter(map(len, packed), np.int32) // 4
        starts, ids = np.cumsum(lengths) - lengths, marked & (_KNOWN_WORD - 1)
        counts = (np.add.reduceat(marked >= mark, starts, dtype=np.int32) for mark in (_UNKNOWN_WORD, _KNOWN_WORD))
        if lengths.max(initial=0) > self.max_tokens:  # the same as clip() on each text
            places, tail = np.arange(len(ids)) - starts.repeat(lengths), self.max_tokens // 2
            ids = ids[(places < self.max_tokens - tail) | (places >= (lengths - tail).repeat(lengths))]
        return Encoded(ids, np.minimum(lengths, self.max_tokens), *counts)

    @cached_property
    def _of_word(self) -> _Remembered:
        def marked_ids(word: str) -> bytes:
            ids = array("i", self.vocabulary.pieces(word))
            ids[0] |= _KNOWN_WORD if word in self.vocabulary.ids else _UNKNOWN_WORD
            return ids.tobytes()

        return _Remembered(marked_ids)

    @cached_property
    def _of_english(self) -> _Remembered:
        """By what stands between two spaces, since no English word crosses one."""
        return _Remembered(lambda piece: b"".join(self._of_word[word] for word in self.tokenizer.cut(piece, "en")))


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
