"""A model as the pipeline uses it: loaded from a folder, it encodes, scores and explains normalised texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from moodvane.errors import MoodvaneError
from moodvane.scoring import model_folder
from moodvane.scoring.explanation import explain_tokens
from moodvane.scoring.model_info import read_info
from moodvane.scoring.readers import Encoded, Reader, WordReader, load_reader
from moodvane.scoring.vocabulary import Vocabulary
from moodvane.text.tokenize import Tokenizer
from moodvane_models.config import PAD, Task
from moodvane_models.inference import probabilities_of
from moodvane_models.networks.base import Network
from moodvane_models.tokens import Tokens


@dataclass
class TextModel:
    """To make a new version of a model: load it, change its fields or `add_words`, and `save` it to a new folder."""

    name: str
    languages: tuple[str, ...]
    tasks: dict[str, Task]
    reader: Reader
    network: Network
    card: str = ""
    trained_on: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # hashes of the training texts
    version: str = "unsaved"

    @classmethod
    def load(cls, path: str | Path, device: str = "cpu") -> "TextModel":
        folder = Path(path)
        version, languages, tasks = read_info(folder)
        reader = load_reader(folder)
        network, card, trained_on = model_folder.read(folder, tasks)
        network.to(choose_device(device))
        return cls(version.rpartition("-")[0], languages, tasks, reader, network, card, trained_on, version)

    def save(self, path: str | Path, half: bool = False) -> None:
        """Write a new folder, whole or not at all, and take its version. `half` stores the weights as float16."""
        model_folder.write(self, Path(path), half)
        self.version = read_info(path).version

    def encode(self, texts: Sequence[str], language: str) -> Encoded:
        return self.reader.encode(texts, language)

    def score(self, encoded: Tokens) -> dict[str, np.ndarray]:
        """Calibrated float32 [texts, labels] for each task, in the order of the texts."""
        return probabilities_of(self.network, self.tasks, encoded)

    def explain(self, texts: Sequence[str], language: str, top: int = 5) -> list[dict[str, Any]]:
        """Per text {"words": [(word, weight), ...]}, weightiest first, and "sentences" likewise from multi-hop."""
        spans = [self.reader.spans(text, language) for text in texts]
        return explain_tokens(self.network, self.encode(texts, language), spans, language, top)

    def add_words(self, words: Sequence[str], vectors: dict[str, np.ndarray], whole: Iterable[str] = ()) -> None:
        """Append `words`, with their rows [words, D] for each channel of `network.embeddings`. `whole` are added to
        Jieba's dictionary, so that they are no longer cut up."""
        reader = self.reader
        if not isinstance(reader, WordReader):
            raise MoodvaneError(f"{self.version}: a BERT model has no word vectors to add to. Use another family.")
        vocabulary = Vocabulary([*reader.vocabulary.words, *words])
        if len(vocabulary.ids) != len(vocabulary):
            raise ValueError("a word to add is in the vocabulary already")
        for name, table in list(self.network.embeddings.items()):
            old = table.get_parameter("weight").detach()
            rows = torch.cat([old, torch.as_tensor(vectors[name]).to(old).reshape(len(words), old.shape[1])])
            self.network.embeddings[name] = nn.Embedding.from_pretrained(rows, False, PAD, sparse=True)
        self.network.config = replace(self.network.config, vocabulary_size=len(vocabulary))
        tokenizer = Tokenizer(reader.tokenizer.chinese, dict.fromkeys([*reader.tokenizer.words, *whole]))
        self.reader, self.version = replace(reader, vocabulary=vocabulary, tokenizer=tokenizer), "unsaved"


def choose_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise MoodvaneError("--device cuda: torch finds no GPU here. Use --device cpu, or install torch for CUDA.")
    return device
