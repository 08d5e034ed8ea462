"""Sentiment and toxicity trends in SQL, from dumps of Chinese and English comments."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING

from moodvane.errors import MoodvaneError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["MoodvaneError", "predict"]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Importing torch and tokenizing make millions of objects and next to no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def predict(
    texts: Iterable[str | None] | str,
    *,
    model: str | PathLike[str] | None = None,
    home: str | PathLike[str] | None = None,
    explain: bool = False,
    device: str = "auto",
) -> "pd.DataFrame":
    """One row for each text, in order, with a probability column `<task>_<label>` for each label.

    The models are those in the folder `model`, else those in use in `home`, else the shipped ones. A skipped text has
    a `skip_reason` and no probabilities. A Series keeps its index.
    """
    import pandas as pd
    import pyarrow as pa

    from moodvane.cores import FORKING
    from moodvane.home import Home
    from moodvane.scoring.predict import choose_scorer, predict_tables

    if isinstance(texts, pd.DataFrame):
        raise MoodvaneError("predict() takes texts, not a whole table. Pass one column, such as frame['text'].")
    if device not in ("auto", "cpu", "cuda"):
        raise MoodvaneError(f"Unknown device {device!r}. Use auto, cpu or cuda.")
    values = [
        str(text).encode(errors="ignore") if isinstance(text, str) or not pd.isna(text) else None
        for text in ([texts] if isinstance(texts, str) else texts)
    ]
    table = pa.table({"text": pa.array(values, pa.large_string())})
    scorer = choose_scorer(str(model) if model else None, Home.existing(str(home)) if home else None)
    workers = None if FORKING else 1  # elsewhere a new process would run the caller's script again
    (result,) = predict_tables(scorer, [table], "text", explain, device, workers)
    frame = result.to_pandas()
    return frame.set_axis(texts.index) if isinstance(texts, pd.Series) else frame
