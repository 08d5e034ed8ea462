import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane_models.inference import logits_of
from moodvane_models.networks.base import Output
from moodvane_models.tokens import Tokens, scoring_batches, training_batches

ROWS = st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=12), min_size=1, max_size=30)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(ROWS, st.integers(1, 40))
def test_batches_hold_every_text_once_within_their_size(rows, limit):
    tokens = Tokens.of(rows)
    batches = list(scoring_batches(tokens.lengths, limit))
    for found in (batches, training_batches(tokens.lengths, limit, np.random.default_rng(0))):
        assert sorted(np.concatenate(found)) == list(range(len(rows)))
    for batch in batches:
        ids, _ = tokens.padded(batch)
        assert ids.size <= limit or len(batch) == 1
        assert [row[row > 0].tolist() for row in ids] == [rows[place] for place in batch]
        assert tokens.take(batch).ids.tolist() == ids[ids > 0].tolist()


class SmallMemory(torch.nn.Linear):
    """Sums each text's ids, and runs out of memory on more than 8 at once."""

    def forward(self, ids, lengths):
        if ids.numel() > 8:
            raise torch.OutOfMemoryError
        return Output({"sum": ids.sum(dim=1, keepdim=True)})


def test_batches_shrink_after_running_out_of_memory_and_keep_the_order():
    rows = [[1], [2, 3, 4], [5, 6], [7, 8, 9, 10]] * 3
    assert logits_of(SmallMemory(1, 1), Tokens.of(rows))["sum"][:, 0].tolist() == list(map(sum, rows))
    with pytest.raises(torch.OutOfMemoryError):
        logits_of(SmallMemory(1, 1), Tokens.of([[1] * 9]))
