"""Word vectors for a vocabulary: Word2vec on the corpus, a user's file, or a BERT's view of each word."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from moodvane.errors import MoodvaneError
from moodvane.learning.bert import Bert
from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary
from moodvane_models.layers.pooling import is_token, masked_mean
from moodvane_models.tokens import Tokens, scoring_batches

SPREAD = 0.3  # every table starts with values of this root mean square, so one learning rate suits them all
MOST_FILE_WORDS = 500_000  # vector files list their commonest words first


def word2vec(tokens: Tokens, vocabulary_size: int, size: int, epochs: int, seed: int = 0) -> np.ndarray:
    """Skip-gram with negative sampling, on one thread so that a seed gives one result."""
    from gensim.models import Word2Vec

    names = np.array([str(number) for number in range(vocabulary_size)], dtype=object)
    sentences = [names[ids].tolist() for ids in np.split(tokens.ids, tokens.starts[1:])]
    model = Word2Vec(sentences, vector_size=size, sg=1, window=5, min_count=1, epochs=epochs, workers=1, seed=seed)
    table = np.zeros((vocabulary_size, size), np.float32)
    table[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return standardise(table)


def read_vectors(path: Path) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a word2vec file (text, or binary if named .bin) or a GloVe file; gzip is fine."""
    from gensim import utils
    from gensim.models import KeyedVectors

    try:
        with utils.open(str(path.resolve()), "rb") as file:
            first = file.readline(100_000).split()
        has_header = len(first) == 2 and all(field.isdigit() for field in first)
        found = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=".bin" in path.suffixes, no_header=not has_header, limit=MOST_FILE_WORDS
        )
        words = [word for word in found.index_to_key if word is not None]  # a repeated word leaves an empty place
        if found.vector_size < 2 or not np.isfinite(found.vectors).all():
            raise ValueError("its lines hold no usable vectors")
        if ((np.ptp(found.vectors, axis=1) == 0) & (found.vectors[:, 0] != 0)).any():  # gensim repeats a lone value
            raise ValueError("a line has only one value")
    except (ValueError, EOFError, TypeError, IndexError, OSError) as error:
        raise MoodvaneError(
            f"{path}: not a word2vec or GloVe file ({str(error)[:80]}). "
            "Each line must hold a word and the same number of values."
        ) from None
    return words, found.vectors[: len(words)]


def lend(words: Sequence[str], vectors: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Other words' vectors arranged for `vocabulary`. A word that they lack gets the mean of its pieces, or zeros."""
    lender = Vocabulary([*SPECIAL_WORDS, *words])
    vectors = np.concatenate([np.zeros((len(SPECIAL_WORDS), vectors.shape[1]), np.float32), vectors])
    pieces = Tokens.of(list(map(lender.pieces, vocabulary.words)))
    return standardise(np.add.reduceat(vectors[pieces.ids], pieces.starts) / pieces.lengths[:, None])


@torch.no_grad()
def bert_vectors(bert: Bert, words: Sequence[str], size: int) -> np.ndarray:
    """Each word read alone: the mean of its input embeddings beside that of its last states, reduced by PCA."""
    spaced = [f" {word}" for word in words]  # RoBERTa knows a word with the space before it
    tokens = Tokens.of([encoding.ids[:16] for encoding in bert.tokenizer.encode_batch(spaced)])
    views = torch.zeros(len(words), 2, bert.encoder.config.hidden_size)
    for rows in scoring_batches(tokens.lengths, 2048):
        ids, lengths = map(torch.from_numpy, tokens.padded(rows))
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            states = bert.encoder(ids, attention_mask=is_token(lengths, ids.shape[1])).last_hidden_state
        inner = bert.encoder.get_input_embeddings()(ids[:, 1:])  # between the two marker tokens
        views[rows, 0] = masked_mean(inner.float(), (lengths - 2).clamp(min=1))
        views[rows, 1] = masked_mean(states.float(), lengths)
    views -= views.mean(dim=0)
    flat = (views / views.square().mean(dim=(0, 2), keepdim=True).sqrt()).flatten(1)
    variances, axes = torch.linalg.eigh(flat.T @ flat)
    # Half-way to whitening: the first few axes would otherwise drown the rest.
    reduced = flat @ axes[:, -size:] * variances[-size:].clamp(min=1e-3) ** -0.25
    return standardise(torch.nn.functional.pad(reduced, (0, size - reduced.shape[1])).numpy())


def standardise(table: np.ndarray) -> np.ndarray:
    """Centre and scale the rows that have a vector. The others, and the special words, are zero."""
    table = table.astype(np.float32)
    table[: len(SPECIAL_WORDS)] = 0
    known = table.any(axis=1)
    if known.sum() > 1:
        centred = table[known] - table[known].mean(axis=0)
        table[known] = centred * SPREAD / max(float(centred.std()), 1e-9)
    return table


def has_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 itself, which is several times faster than float32."""
    capabilities: dict = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
