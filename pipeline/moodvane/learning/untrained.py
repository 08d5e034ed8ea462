"""A new model for some texts: its vocabulary, its starting vectors and its network."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from moodvane.errors import MoodvaneError
from moodvane.learning import vectors
from moodvane.learning.bert import DEFAULT_BERT, Bert, load_bert
from moodvane.learning.presets import InputConfig, Plan
from moodvane.learning.words import choose_vocabulary
from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import shipped_path
from moodvane.scoring.readers import BertReader, WordReader
from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary
from moodvane.text.tokenize import Tokenizer
from moodvane_models.config import Task
from moodvane_models.networks.families import build_network

LENT_WORDS = 40_000  # general words that a model knows although its training texts lack them
_VECTOR_SUFFIXES = (".txt", ".vec", ".bin", ".gz", ".bz2", ".word", ".char")


@dataclass
class GeneralVectors:
    """From a word2vec or GloVe file, from a BERT, or (with no `source`) the shipped model's, which need no download."""

    source: str | None
    language: str
    words: list[str] = field(default_factory=list)
    _table: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    _bert: Bert | None = None

    def __post_init__(self) -> None:
        if self.source is None:
            shipped = TextModel.load(shipped_path(self.language))
            assert isinstance(shipped.reader, WordReader)
            self.words = shipped.reader.vocabulary.words[len(SPECIAL_WORDS) :]
            self._table = shipped.network.vectors("general")[len(SPECIAL_WORDS) :]
        elif Path(self.source).is_file():
            self.words, self._table = vectors.read_vectors(Path(self.source))
        elif self.source.endswith(_VECTOR_SUFFIXES):
            raise MoodvaneError(f"{self.source}: no such file. Check --general-vectors.")
        else:
            self._bert = load_bert(self.source)

    def table(self, vocabulary: Vocabulary, size: int, own_words: int) -> np.ndarray:
        if self._bert:
            return vectors.bert_vectors(self._bert, vocabulary.words, size)
        table = vectors.lend(self.words, self._table, vocabulary)
        if self.source and table[:own_words].any(axis=1).mean() < 0.05:
            raise MoodvaneError(f"{self.source}: has hardly any word of the texts. Use vectors of their language.")
        return table


def untrained_model(
    plan: Plan,
    tasks: dict[str, Task],
    texts: Sequence[str],
    languages: Sequence[str],
    general: str | None = None,
    bert: str | None = None,
) -> TextModel:
    """`languages` holds each text's. The model takes on those that a tenth of the texts are in, commonest first."""
    torch.manual_seed(plan.training.seed)
    shares = {language: languages.count(language) / len(languages) for language in set(languages)}
    spoken = tuple(language for language in sorted(shares, key=lambda x: (-shares[x], x)) if shares[language] >= 0.1)
    inputs, name = plan.inputs, plan.network.arch
    if not inputs.channels:
        layers = {"num_hidden_layers": inputs.bert_layers} if inputs.bert_layers else {}
        pretrained = load_bert(bert or DEFAULT_BERT["zh" if "zh" in spoken else "en"], **layers)
        network = build_network(replace(plan.network, bert=pretrained.config), tasks)
        network.bert = pretrained.encoder
        limit = min(inputs.max_tokens, pretrained.encoder.config.max_position_embeddings - 2)
        return TextModel(name, spoken, tasks, BertReader(pretrained.tokenizer, limit), network)

    kinds = {channel: channel.partition("-")[0] for channel in inputs.channels}
    lender = GeneralVectors(general, spoken[0]) if "general" in kinds.values() else None
    reader = WordReader(Tokenizer(inputs.tokenizer), Vocabulary(()), inputs.max_tokens, name == "multi-hop")
    rows = [reader.cut(text, language) for text, language in zip(texts, languages, strict=True)]
    own = choose_vocabulary(rows, inputs.max_words, inputs.min_count)
    lent = lender.words[:LENT_WORDS] if lender else []
    reader = replace(reader, vocabulary=Vocabulary(dict.fromkeys([*own.words, *lent])))
    made = {"general": lender.table(reader.vocabulary, inputs.vector_size, len(own))} if lender else {}
    if "corpus" in kinds.values():
        made["corpus"] = _corpus_vectors(reader, rows, inputs, plan.training.seed)
    if "random" in kinds.values():
        noise = np.random.default_rng(plan.training.seed).normal(size=(len(reader.vocabulary), inputs.vector_size))
        made["random"] = vectors.standardise(noise) / 3
    channels = tuple((channel, made[kind].shape[1]) for channel, kind in kinds.items())
    network = build_network(replace(plan.network, vocabulary_size=len(reader.vocabulary), channels=channels), tasks)
    network.set_vectors({channel: made[kind] for channel, kind in kinds.items()})
    return TextModel(name, spoken, tasks, reader, network)


def _corpus_vectors(reader: WordReader, rows: list[list[str]], inputs: InputConfig, seed: int) -> np.ndarray:
    tokens = reader.encode_words(rows)
    epochs = inputs.word2vec_epochs or int(np.clip(4_000_000 // len(tokens.ids), 2, 15))
    return vectors.word2vec(tokens, len(reader.vocabulary), inputs.vector_size, epochs, seed)
