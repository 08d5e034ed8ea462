"""Dev rows and folds. Copies of one text always fall on one side, since they would inflate every figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def fold_numbers(texts: Sequence[str], values: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Texts are dealt out class by class, so every fold gets its share of a rare class."""
    codes, _ = pd.factorize(pd.Series(texts))
    firsts = np.unique(codes, return_index=True)[1]
    known = np.nan_to_num(values[firsts]).round()
    rarest = (known / np.maximum(known.sum(axis=0), 1)).argmax(axis=1) + known.any(axis=1)
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), rarest))
    numbers = np.empty(len(firsts), int)
    numbers[order] = np.arange(len(firsts)) % folds
    return numbers[codes]


def with_dev(texts: Sequence[str], values: np.ndarray, splits: np.ndarray, seed: int) -> np.ndarray:
    """`splits` with dev rows drawn from the labelled training rows if it has none, and with "overlap" for training
    rows whose text is also held out."""
    splits, series = splits.astype(object), pd.Series(texts)
    labelled = ~np.isnan(values).all(axis=1)
    splits[(splits == "train") & series.isin(series[np.isin(splits, ["dev", "test"])])] = "overlap"
    if not (labelled & (splits == "dev")).any():
        rows = np.flatnonzero((splits == "train") & labelled)
        if len(rows):
            numbers = fold_numbers(series.iloc[rows].tolist(), values[rows], 10 if len(rows) >= 2000 else 6, seed)
            splits[(splits == "train") & series.isin(series.iloc[rows[numbers == 0]])] = "dev"
    return splits
