"""A GRU over each sentence's words, then hops of GRU and attention over the sentences.

One hop without attention is GatedRNN; one hop with word attention is HAN.
"""

import torch
from torch import Tensor, nn

from moodvane_models.config import SENTENCE_END, NetworkConfig, Task
from moodvane_models.layers.attention import AdditiveAttention
from moodvane_models.layers.pooling import final_state, is_token
from moodvane_models.layers.recurrent import GRU
from moodvane_models.networks.base import Heads, Network, Output


class MultiHop(Network):
    def __init__(self, config: NetworkConfig, tasks: dict[str, Task]) -> None:
        super().__init__(config)
        self.word_gru = GRU(self.embedding_size, config.hidden[0], config.bidirectional)
        size = self.word_gru.output_size
        self.word_attention = AdditiveAttention(size, config.attention) if config.word_attention else None
        sentence_size = size + self.embedding_size * config.position_encoding
        hops = range(config.hops)
        self.hops = nn.ModuleList(GRU(sentence_size, config.hidden[0], config.bidirectional) for _ in hops)
        self.attentions = nn.ModuleList(AdditiveAttention(size, config.attention) for _ in hops if config.attention)
        self.heads = Heads(size, tasks, config.dropout)

    def forward(self, ids: Tensor, lengths: Tensor) -> Output:
        real = is_token(lengths, ids.shape[1])  # [B, T]
        words, word_counts, sentence_counts = split_sentences(ids, lengths)  # [N, M], [N], [B]
        vectors, inner_weights = self._read_sentences(words, word_counts)  # [N, V], [N, M]
        is_sentence = is_token(sentence_counts, int(sentence_counts.max()))  # [B, S]
        sentences = vectors.new_zeros(*is_sentence.shape, vectors.shape[1])  # [B, S, V]
        sentences[is_sentence] = vectors

        document, weights = None, None
        for hop, gru in enumerate(self.hops):
            states = gru(sentences, sentence_counts, document)  # [B, S, 2H]
            if self.attentions:
                document, weights = self.attentions[hop](states, sentence_counts)  # [B, 2H], [B, S]
            else:
                document = final_state(states, sentence_counts, self.config.bidirectional)
        if weights is None:
            return Output(self.heads(document))
        word_weights = torch.zeros(real.shape, device=ids.device)  # [B, T]
        shares = (inner_weights * weights[is_sentence][:, None]).detach().float()  # [N, M]
        word_weights[real] = shares[is_token(word_counts, words.shape[1])]
        return Output(self.heads(document), word_weights, weights)

    def _read_sentences(self, words: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        states = self.read_words(self.word_gru, words, counts)  # [N, M, 2H]
        if self.word_attention:
            vectors, weights = self.word_attention(states, counts)
        else:
            vectors = final_state(states, counts, self.config.bidirectional)  # [N, 2H]
            # With no attention to show, a word's weight is how far it moved a few of the forward GRU's units.
            units = states[:, :, :16].detach().float()
            moves = units.diff(dim=1, prepend=torch.zeros_like(units[:, :1])).norm(dim=2) + 1e-9
            weights = nn.functional.normalize(moves * is_token(counts, words.shape[1]), p=1, dim=1)  # [N, M]
        if self.config.position_encoding:
            weighted = self.embed(words) * position_weights(counts, words.shape[1], self.embedding_size)
            vectors = torch.cat([vectors, weighted.sum(dim=1) / counts[:, None].sqrt()], dim=1)  # [N, 2H + D]
        return vectors, weights


def split_sentences(ids: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Texts [B, T] whose sentences close on SENTENCE_END -> all N sentences [N, M], their lengths, and N per text."""
    real = is_token(lengths, ids.shape[1])
    ends = ((ids == SENTENCE_END) & real) | (real & ~is_token(lengths - 1, ids.shape[1]))  # [B, T]
    stops = ends[real].nonzero()[:, 0] + 1  # [N], among all the batch's tokens
    counts = stops.diff(prepend=stops.new_zeros(1))
    is_word = is_token(counts, int(counts.max()))
    return ids.new_zeros(is_word.shape).masked_scatter(is_word, ids[real]), counts, ends.sum(dim=1)


def position_weights(counts: Tensor, steps: int, size: int) -> Tensor:
    """(1 - j/M) - (d/D)(1 - 2j/M) for word j of M and dimension d of D, both from 1; zero on padding. [N, steps, D]"""
    word = (torch.arange(1, steps + 1, device=counts.device) / counts[:, None])[:, :, None]
    dimension = torch.arange(1, size + 1, device=counts.device) / size
    return ((1 - word) - dimension * (1 - 2 * word)) * is_token(counts, steps)[:, :, None]
