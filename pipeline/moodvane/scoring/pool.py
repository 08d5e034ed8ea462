"""Scoring on every core. On a CPU each process does whole chunks; with a GPU they tokenize and this one scores."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import torch

from moodvane.cores import FORKING, WORKER_DIED, follow_parent, usable_cores
from moodvane.errors import MoodvaneError
from moodvane.scoring.model import choose_device
from moodvane.scoring.scorer import Scorer

CHUNK_TEXTS = 2048
CUDA_CHUNK_TEXTS = 16_384
_CHUNK_BYTES = 2**20
_POOL_PAYS_FROM_BYTES = 2**19

_scorer: Scorer  # in a worker process


def score_columns(
    scorer: Scorer,
    columns: Iterable[pa.Array | pa.ChunkedArray],
    device: str = "auto",
    workers: int | None = None,
    advance: Callable[[int], None] = lambda count: None,
) -> Iterator[pa.Table]:
    """The scores of each column of texts, in order. A text repeated within a column is scored once."""
    device, workers = choose_device(device), workers or usable_cores()
    workers = 1 if multiprocessing.current_process().daemon else workers  # as in a Celery task: it may start no others
    local = scorer.on(device)
    waiting: deque[tuple[pa.Array, list[Future]]] = deque()
    pool, seen_bytes = None, 0

    def collect() -> pa.Table:
        places, futures = waiting.popleft()
        tables, reported = [], 0
        for done, future in enumerate(futures, 1):
            result = future.result()
            tables.append(local.table(result if isinstance(result, dict) else local.finish(result)))
            advance(step := len(places) * done // len(futures) - reported)
            reported += step
        return pa.concat_tables(tables).take(places)

    with ExitStack() as stack:
        try:
            for column in columns:
                texts = (
                    pa.chunked_array(column).cast(pa.large_string()).combine_chunks().fill_null("").dictionary_encode()
                )
                seen_bytes += texts.dictionary.nbytes
                if pool is None and workers > 1 and seen_bytes > _POOL_PAYS_FROM_BYTES:
                    pool = _start_pool(scorer.on("cpu"), workers, texts.dictionary[:64].to_pylist())
                    stack.callback(pool.shutdown, cancel_futures=True)
                chunks = _chunks(texts.dictionary, CUDA_CHUNK_TEXTS if device == "cuda" else CHUNK_TEXTS)
                futures = [
                    pool.submit(_work, chunk, device == "cpu") if pool else _done(local.finish(local.encode(chunk)))
                    for chunk in chunks
                ]
                waiting.append((texts.indices, futures))
                # Hand back the oldest column only while the others keep the workers busy.
                while waiting and (
                    not pool or sum(len(each) for _, each in waiting) - len(waiting[0][1]) > 2 * workers
                ):
                    yield collect()
            while waiting:
                yield collect()
        except BrokenProcessPool:
            raise MoodvaneError(WORKER_DIED) from None


def _chunks(texts: pa.Array, most: int) -> Iterator[list[str]]:
    size = max(1, min(most, len(texts) * _CHUNK_BYTES * most // CHUNK_TEXTS // max(texts.nbytes, 1)))
    return (texts[start : start + size].to_pylist() for start in range(0, max(len(texts), 1), size))


def _done(result: Any) -> Future:
    future: Future = Future()
    future.set_result(result)
    return future


def _start_pool(scorer: Scorer, workers: int, sample: list[str]) -> ProcessPoolExecutor:
    if FORKING:
        scorer.score(sample)  # loads the models, dictionaries and kernels once, for all the workers to share
    context = multiprocessing.get_context("fork" if FORKING else "spawn")
    return ProcessPoolExecutor(workers, context, _start_worker, (scorer,))


def _start_worker(scorer: Scorer) -> None:
    global _scorer
    _scorer = scorer
    torch.set_num_threads(1)
    follow_parent()


def _work(texts: list[str], finish: bool) -> Any:
    encoded = _scorer.encode(texts)
    return _scorer.finish(encoded) if finish else encoded
