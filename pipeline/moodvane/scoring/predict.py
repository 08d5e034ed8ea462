"""Scoring texts or a file without storing anything."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from moodvane.home import Home
from moodvane.scoring.lineup import Lineup, heads_of
from moodvane.scoring.model_info import LANGUAGES, model_path, shipped_path
from moodvane.scoring.pool import score_columns
from moodvane.scoring.scorer import Scorer
from moodvane.scoring.store import ModelStore, describe


def choose_scorer(model: Path | str | None, home: Home | None) -> Scorer:
    """The model named; else those in use in the home; else the shipped ones."""
    if model is None and home is not None:
        store = ModelStore(home)
        lineup = store.lineup()
        return _scorer(lineup, tuple(store.folders(lineup).items()))
    heads, folders = [], {}
    for folder in map(shipped_path, LANGUAGES) if model is None else [model_path(model)]:
        version, entry = describe(folder)
        heads += heads_of(version, entry["languages"], entry["tasks"])
        folders[version] = folder.absolute()
    return _scorer(Lineup.of(heads), tuple(folders.items()))


@lru_cache(maxsize=2)
def _scorer(lineup: Lineup, folders: tuple[tuple[str, Path], ...]) -> Scorer:
    return Scorer(lineup, dict(folders))


def predict_tables(
    scorer: Scorer, tables: Iterable[pa.Table], text_column: str, explain: bool, device: str, workers: int | None
) -> Iterator[pa.Table]:
    """Each table with the predictions added. A column of its own that has one of their names gains `input_`."""
    waiting: deque[tuple[pa.Table, pa.ChunkedArray]] = deque()

    def texts() -> Iterator[pa.ChunkedArray]:
        for table in tables:
            waiting.append((table, table[text_column].cast(pa.large_string())))
            yield waiting[-1][1]

    for scores in score_columns(scorer, texts(), device, workers):
        table, column = waiting.popleft()
        added = _predictions(scores, scorer.lineup)
        if explain:
            added |= _explanations(scorer.explain(column.to_pylist()))
        names = [f"input_{name}" if name in added else name for name in table.column_names]
        yield pa.table([*table.columns, *added.values()], [*names, *added])


def _predictions(scores: pa.Table, lineup: Lineup) -> dict[str, pa.Array]:
    languages = scores["language"].to_numpy()
    reasons = scores["skip_reason"].to_numpy().copy()
    for language in set(LANGUAGES) - {head.language for head in lineup.heads}:
        reasons[languages == language] = "unsupported_language"
    likeliest: dict[str, np.ndarray] = {}
    for head in lineup.heads:
        if head.exclusive:
            rows = languages == head.language
            best = np.argmax([scores[column].to_numpy()[rows] for column in head.columns], axis=0)
            likeliest.setdefault(head.task, np.full(len(scores), None))[rows] = np.array(head.labels, object)[best]
    named = {"language": languages, "skip_reason": reasons, **likeliest}
    columns = {name: pa.array(values, pa.string()) for name, values in named.items()}
    rounded = {name: scores[name].to_numpy().astype(float).round(6) for name in lineup.columns}
    return columns | {name: pa.array(values, from_pandas=True) for name, values in rounded.items()}


def _explanations(found: list) -> dict[str, pa.Array]:
    """JSON lists of [word or sentence, weight], weightiest first. Only multi-hop models weigh sentences."""
    return {
        f"attention_{kind}": pa.array(
            [json.dumps(each[kind], ensure_ascii=False) if each and kind in each else None for each in found],
            pa.string(),
        )
        for kind in ("words", "sentences")
    }
