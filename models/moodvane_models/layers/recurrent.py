"""The GRU that every family uses: torch.nn.GRU's weights and results, on the CPU kernel where it serves."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from moodvane_models import kernels
from moodvane_models.kernels import gru
from moodvane_models.kernels.calling import array, checked_lengths, over_sequences, whole_lanes
from moodvane_models.kernels.product import aligned, linear_rows, pack, pack_integers


class GRU(nn.Module):
    """One GRU layer over padded sequences. Neither direction reads padding, and the states there are zero."""

    def __init__(self, input_size: int, hidden_size: int, bidirectional: bool = True) -> None:
        super().__init__()
        self.gru = nn.GRU(input_size, hidden_size, batch_first=True, bidirectional=bidirectional)
        self.hidden_size = hidden_size
        self.directions = 2 if bidirectional else 1
        self.output_size = self.directions * hidden_size
        self._folded: _FoldedEmbedding | None = None

    def forward(self, x: Tensor, lengths: Tensor, initial: Tensor | None = None) -> Tensor:
        """x [B, T, in] -> states [B, T, directions * H]. `initial` is [directions, B, H] or [B, directions * H]."""
        batch, steps, _ = x.shape
        if initial is not None and initial.dim() == 2:
            initial = initial.reshape(batch, self.directions, -1).transpose(0, 1).contiguous()
        if not kernels.serve(self.gru.get_parameter("weight_hh_l0")):
            packed = pack_padded_sequence(x, lengths.cpu().clamp(min=1), batch_first=True, enforce_sorted=False)
            states, _ = pad_packed_sequence(self.gru(packed, initial)[0], batch_first=True, total_length=steps)
            return states * (lengths > 0).to(states)[:, None, None]
        weight_ih, bias, weight_hh, candidate_bias = self._weights()
        table = functional.linear(x, weight_ih, bias).float()  # [B, T, directions * 3H]
        initial = torch.zeros(self.directions, batch, self.hidden_size) if initial is None else initial.float()
        initial, keep = whole_lanes(initial, -1), torch.is_grad_enabled()
        return self._unpadded(_Recurrence.apply(table, weight_hh, candidate_bias, initial, lengths, keep))

    def over_tokens(self, tables: Sequence[Tensor], ids: Tensor, lengths: Tensor) -> Tensor:
        """Scores the tables' rows for `ids`, side by side. On the kernel, a word's input product is computed only once.

        The hidden product is then done in 16-bit integers, which keeps the states within about 1e-4 of torch's.
        """
        if torch.is_grad_enabled() or not kernels.serve(tables[0]):
            return self(torch.cat([functional.embedding(ids, table) for table in tables], dim=2), lengths)
        stamp = [(weight.data_ptr(), weight._version) for weight in (*tables, *self.parameters())]
        if self._folded is None or self._folded.stamp != stamp:
            vectors = tables[0] if len(tables) == 1 else torch.cat(list(tables), dim=1)  # cat would copy a lone table
            self._folded = _FoldedEmbedding(stamp, vectors, *self._weights())
        return self._unpadded(self._folded.run(array(ids.long()), checked_lengths(lengths, ids)))

    def train(self, mode: bool = True) -> Self:
        if mode != self.training:
            self._folded = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_folded": None}

    def _weights(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Input weight and bias of all directions as one layer, hidden weights [D, 3H, H], candidate biases [D, H].

        H is rounded up to whole vectors, with units that have no weights and so stay at zero.
        """
        stacked = (torch.stack(each).unflatten(1, (3, -1)) for each in zip(*self.gru.all_weights, strict=True))
        weight_ih, weight_hh, bias_ih, bias_hh = stacked  # [D, 3, H, ...]
        bias = whole_lanes(bias_ih + bias_hh * torch.tensor([[1.0], [1.0], [0.0]]), -1).flatten()
        weight_hh = whole_lanes(weight_hh, -1, -2).flatten(1, 2)
        return whole_lanes(weight_ih, -2).flatten(0, 2), bias, weight_hh, whole_lanes(bias_hh[:, 2], -1)

    def _unpadded(self, states: Tensor) -> Tensor:
        return states[..., : self.hidden_size].flatten(2)


class _FoldedEmbedding:
    """Embedding x input weights as a table. Rows are filled as words turn up, so unused ones take no time or memory."""

    def __init__(self, stamp: object, vectors: Tensor, weight: Tensor, bias: Tensor, hidden: Tensor, last: Tensor):
        self.stamp = stamp
        self._vectors, self._input_panels, self._bias = array(vectors), pack(array(weight)), array(bias)
        self._panels, self._candidate_bias = [pack_integers(each) for each in array(hidden)], array(last)
        self._table = aligned((len(vectors), len(bias)))
        self._filled = np.zeros(len(vectors), bool)

    def run(self, ids: np.ndarray, lengths: np.ndarray) -> Tensor:
        missing = np.unique(ids[~self._filled[ids]])
        if ids.min(initial=0) < 0:
            raise IndexError("a token id is negative")
        linear_rows(self._vectors, missing, self._input_panels, self._bias, self._table)
        self._filled[missing] = True
        directions, size = self._candidate_bias.shape
        initial = np.zeros((directions, len(ids), size), np.int16)
        return _run(self._table, ids, lengths, self._panels, self._candidate_bias, initial, keep=False)[0]


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weight_hh: Tensor, candidate_bias: Tensor, initial: Tensor, lengths: Tensor, keep: bool
    ) -> Tensor:
        ids = np.arange(table.shape[0] * table.shape[1]).reshape(table.shape[:2])
        ctx.lengths, ctx.weight_hh = checked_lengths(lengths, table), array(weight_hh)
        panels = [(pack(each), 1.0) for each in ctx.weight_hh]
        states, ctx.kept = _run(array(table), ids, ctx.lengths, panels, array(candidate_bias), array(initial), keep)
        return states

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        batch, steps, directions, _, size = ctx.kept.shape
        d_states = array(gradients[0].float()).reshape(batch, steps, directions, size)
        d_input, d_hidden = (torch.from_numpy(aligned((*d_states.shape[:3], 3 * size))) for _ in range(2))
        d_initial = torch.zeros(directions, batch, size)
        for direction, weight in enumerate(ctx.weight_hh):
            outputs = d_input.numpy(), d_hidden.numpy(), d_initial.numpy()
            over_sequences(gru.backward, ctx.lengths, direction, pack(weight.T), ctx.kept, d_states, *outputs)
        previous = torch.from_numpy(ctx.kept).flatten(0, 1)[:, :, -1]  # [B * T, D, H]
        d_hidden = d_hidden.flatten(0, 1)  # [B * T, D, 3H]
        d_weight = torch.stack([d_hidden[:, each].T @ previous[:, each] for each in range(directions)])
        return d_input.flatten(2), d_weight.float(), d_hidden[:, :, 2 * size :].sum(0), d_initial, None, None


def _run(
    table: np.ndarray,
    ids: np.ndarray,
    lengths: np.ndarray,
    panels: list[tuple[np.ndarray, float]],
    candidate_bias: np.ndarray,
    initial: np.ndarray,
    keep: bool,
) -> tuple[Tensor, np.ndarray]:
    directions, size = candidate_bias.shape
    table = table.reshape(-1, directions, 3 * size)
    states = aligned((*ids.shape, directions, size))
    kept = aligned((len(ids) * keep, ids.shape[1], directions, gru.KEPT, size))
    for each in range(directions):
        over_sequences(
            gru.forward, lengths, each, table, ids, *panels[each], candidate_bias[each], initial, states, kept
        )
    return torch.from_numpy(states), kept
