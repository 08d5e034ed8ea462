"""The terms that are over-represented in each day, topic and label, against the same on the days before."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.special import xlogy

CELL = ["topic", "label", "day"]
BASELINE_DAYS = 7  # that have data
TERMS = 8
_FEWEST_MENTIONS = 3
_WEAKEST = 10.8  # G-test, at 0.001
_FILLERS = frozenset(
    """the and that this with for you your was were are have has had but not its it's i'm they them their there then
    than what when who how just very really also been from will would can could about all any out get got our one too is
    it to of in on my me at as be so or if an we he she his her do did does am i a
    的 了 是 我 你 他 她 就 都 也 在 和 啊 吧 吗 呢 有 这 那 我们 你们 他们 这个 那个 这些 就是 还是 但是 因为 所以
    如果 什么 怎么 一个 这样 这么 那么 已经 可以 真的 觉得 感觉 自己 然后 而且 不是 没有 还有""".split()  # noqa: SIM905
)


def term_matrix(words: Sequence[list[str]]) -> tuple[sparse.csr_array, np.ndarray]:
    """Which text has which term [texts, terms], and the terms."""
    encoded = pa.array(words, pa.list_(pa.string())).flatten().dictionary_encode()
    terms = encoded.dictionary.to_numpy(zero_copy_only=False)
    starts = np.cumsum([0, *map(len, words)])
    present = np.ones(starts[-1], bool), encoded.indices.to_numpy().copy(), starts
    matrix = sparse.csr_array(present, shape=(len(words), len(terms)))
    matrix.sum_duplicates()
    telling = np.flatnonzero([is_telling(term) and 1 < len(term) <= 40 for term in terms])
    return matrix[:, telling].astype(np.float32), terms[telling]


def is_telling(word: str) -> bool:
    """Not a filler, a number or punctuation."""
    return word not in _FILLERS and any(each.isalpha() or unicodedata.category(each) == "So" for each in word)


def over_represented(sample: pd.DataFrame, matrix: sparse.csr_array, terms: np.ndarray) -> pd.DataFrame:
    """`sample["text_number"]` is each comment's row of `matrix`. A text pasted many times counts once."""
    sample = sample[sample["drawn"]].drop_duplicates([*CELL, "text_number"])
    grouped = sample.groupby(CELL)
    cells = grouped.size().rename("sampled").reset_index()
    places = grouped.ngroup().to_numpy(), sample["text_number"].to_numpy()
    members = sparse.csr_array((np.ones(len(sample), np.float32), places), shape=(len(cells), matrix.shape[0]))
    counts, sizes, baselines = members @ matrix, cells["sampled"].to_numpy(), _baselines(cells)
    found = counts.tocoo()
    cell, term, mentions = (each[found.data >= _FEWEST_MENTIONS] for each in (found.row, found.col, found.data))
    past_counts = baselines @ counts
    past_counts.sort_indices()
    past = past_counts[cell, term] if len(cell) else np.zeros(0)
    size, past_size = sizes[cell], (baselines @ sizes)[cell]
    with np.errstate(divide="ignore", invalid="ignore"):
        strength = 2 * (_fit(mentions, size) + _fit(past, past_size) - _fit(mentions + past, size + past_size))
        result = cells.iloc[cell].assign(
            term=terms[term],
            mentions=mentions.astype(int),
            share=mentions / size,
            baseline_share=past / past_size,
            strength=strength,
        )
    result = result[(result["strength"] >= _WEAKEST) & (result["share"] > 1.5 * result["baseline_share"])]
    return result.sort_values(["strength", "term"], ascending=False).groupby(CELL).head(TERMS)


def _fit(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A binomial's log-likelihood at its own rate."""
    return xlogy(hits, hits / size) + xlogy(size - hits, 1 - hits / size)


def _baselines(cells: pd.DataFrame) -> sparse.csr_array:
    """Which cells each is compared with: the days before it or, on its first day, that day's other labels."""
    series, number = cells.groupby(["topic", "label"]).ngroup().to_numpy(), np.arange(len(cells))
    rows = [number[back:][series[back:] == series[:-back]] for back in range(1, BASELINE_DAYS + 1)]
    columns = [each - back for back, each in enumerate(rows, 1)]
    numbered = cells.assign(number=number)
    pairs = (
        numbered.drop_duplicates(["topic", "label"]).merge(numbered, on=["topic", "day"]).query("number_x != number_y")
    )
    places = np.concatenate([*rows, pairs["number_x"]]), np.concatenate([*columns, pairs["number_y"]])
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape=(len(cells), len(cells)))
