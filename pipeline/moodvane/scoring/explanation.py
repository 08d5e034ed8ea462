"""The words and sentences that a network's attention weighed most."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from moodvane.scoring.vocabulary import SPECIAL_WORDS
from moodvane_models.config import SENTENCE_END
from moodvane_models.inference import CPU_TOKENS, run_batch
from moodvane_models.networks.base import Network
from moodvane_models.tokens import Tokens, scoring_batches


def explain_tokens(
    network: Network, tokens: Tokens, spans: list[list[str]], language: str, top: int
) -> list[dict[str, Any]]:
    """`spans` holds, for each text, the word behind each of its ids."""
    explanations: list[dict[str, Any]] = [{"words": []} for _ in spans]
    for rows in scoring_batches(tokens.lengths, CPU_TOKENS):
        output = run_batch(network, tokens, rows)
        for place, row in enumerate(rows.tolist()):
            if output.word_weights is not None:
                explanations[row]["words"] = _weightiest(spans[row], output.word_weights[place].tolist(), top)
            if output.sentence_weights is not None:
                sentences = _sentences(spans[row], "" if language == "zh" else " ")
                explanations[row]["sentences"] = _weightiest(sentences, output.sentence_weights[place].tolist(), top)
    return explanations


def _weightiest(items: Iterable[str], weights: list[float], top: int) -> list[tuple[str, float]]:
    totals: dict[str, float] = defaultdict(float)
    for item, weight in zip(items, weights, strict=False):  # the weights run on over the padding
        if item.strip(" .,;:。、\"'()") and item not in SPECIAL_WORDS:
            totals[item] += weight
    return [(item, round(weight, 4)) for item, weight in sorted(totals.items(), key=lambda pair: -pair[1])[:top]]


def _sentences(words: list[str], space: str) -> list[str]:
    sentences: list[list[str]] = [[]]
    for word in words:
        if word == SPECIAL_WORDS[SENTENCE_END]:
            sentences.append([])
        else:
            sentences[-1].append(word)
    return [space.join(word for word, _ in groupby(sentence)) for sentence in sentences]  # pieces repeat their word
