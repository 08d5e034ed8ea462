"""JSON objects as tables: a nested field is a dotted column, and each list of comments under a key is a sheet."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from moodvane.ingest.json_values import Value, json_values, too_deep
from moodvane.ingest.names import fold, roles_of
from moodvane.ingest.options import MAX_NESTING
from moodvane.ingest.sheet import BATCH_CHARS, BATCH_ROWS, SAMPLE_ROWS, Batch, Reject, Sheet, cell_text, strings
from moodvane.ingest.streams import Text

Record = dict[str, Any]
Path = tuple[str, ...]

_SAMPLE_VALUES = 1000
_REPLIES = frozenset({"replies", "comments", "sub_comments", "subComments", "children", "reply_list"})
_CONTEXT = frozenset({"includes", "errors"})  # Twitter's quoted tweets, which the search did not find
_TYPES = [({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64())]


def json_sheets(text: Text, head: str, hints: frozenset[str]) -> Iterator[Sheet]:
    where = text.stream.where
    values = partial(json_values, text, head)
    early = next(_blocks(islice(values(), _SAMPLE_VALUES)), [])
    roots = [value for _, _, value in early if isinstance(value, dict)]
    paths = list(_comment_paths(roots, (), hints, where)) or [()]
    for path in paths:
        records = list(islice((record for root in roots for record in _at(root, path)), _SAMPLE_VALUES))
        sample = dict(_sample(records, "", where))
        name = f"{where}, list {'.'.join(path)}" if path and len(paths) > 1 else where
        yield Sheet(name, "json", sample, partial(_read, values, path, path == paths[0]), text.encoding)


def _comment_paths(records: list[Record], path: Path, hints: frozenset[str], where: str) -> Iterator[Path]:
    """Where the objects that have a text are. Below such an object only its replies count, not what it quotes."""
    if len(path) > MAX_NESTING:
        raise too_deep(where)
    children = _children(records, lists=True)
    texts = (
        name for name, values in _sample(records[:SAMPLE_ROWS], "", where, depth=2) if _is_text(name, hints, values)
    )
    if has_text := any("." not in name or name.split(".")[0] not in ("data", *_CONTEXT) for name in texts):
        yield path
    for key, below in children.items():
        if key in _REPLIES or not (has_text or key in _CONTEXT):
            yield from _comment_paths(below[:_SAMPLE_VALUES], (*path, key), hints, where)


def _is_text(name: str, hints: frozenset[str], values: list[str]) -> bool:
    if "text" not in roles_of(name) and fold(name) not in hints:
        return False
    # An API's reply has a status such as "message": "ok" beside its data, and a post may count its "comments".
    return name not in ("message", "msg") and not (name in _REPLIES and all(v[:1] in "[0123456789" for v in values))


def _children(records: list[Record], *, lists: bool) -> dict[str, list[Record]]:
    children = defaultdict(list)
    for record in records:
        for key, value in record.items():
            if type(value) is dict:
                children[key].append(value)
            elif lists and type(value) is list:
                children[key] += [item for item in value if type(item) is dict]
    return {key: below for key, below in children.items() if below}


def _sample(
    records: list[Record], prefix: str, where: str, depth: int = MAX_NESTING + 1
) -> Iterator[tuple[str, list[str]]]:
    if prefix.count(".") > MAX_NESTING:
        raise too_deep(where)
    children = _children(records, lists=False)
    for key in dict.fromkeys(key for record in records for key in record):
        if key not in children:
            values = (record.get(key) for record in records[:SAMPLE_ROWS])
            yield prefix + key, ["[]" if type(value) in (list, dict) else cell_text(value) for value in values]
        elif depth > 1:
            yield from _sample(children[key], f"{prefix}{key}.", where, depth - 1)


def _at(record: Record, path: Path) -> list[Record]:
    found = [record]
    for key in path:
        below = (parent.get(key) for parent in found)
        found = [item for value in below for item in (value if type(value) is list else [value]) if type(item) is dict]
    return found


def _blocks(values: Iterator[Value]) -> Iterator[list[Value]]:
    block, size = [], 0
    for value in values:
        block.append(value)
        size += value[1]
        if size > BATCH_CHARS or len(block) == BATCH_ROWS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _read(
    values: Callable[[], Iterator[Value]], path: Path, report: bool, wanted: Sequence[str] | None
) -> Iterator[Batch]:
    """Every sheet of a file meets the same broken lines; only the one with `report` rejects them."""
    types = _column_types(values(), path) if wanted is None else {}
    for block in _blocks(values()):
        rejects = [Reject(line, value) for line, _, value in block if report and type(value) is str]
        if path:
            rows = [(line, record) for line, _, value in block if type(value) is dict for record in _at(value, path)]
            lines, records = [line for line, _ in rows], [record for _, record in rows]
        else:
            lines = [line for line, _, value in block if type(value) is dict]
            records = [value for _, _, value in block if type(value) is dict]
        columns = {name: strings(_field(records, name)) for name in wanted or ()}
        for name, kind in types.items():
            cells = [record.get(name) for record in records]
            columns[name] = pa.array(cells, kind) if kind else strings(cells)
        table = pa.table(columns)
        for start in range(0, max(len(table), 1), BATCH_ROWS):
            yield Batch(table.slice(start, BATCH_ROWS), lines[start : start + BATCH_ROWS], [] if start else rejects)


def _field(records: list[Record], name: str) -> list[Any]:
    values: list[Any] = [record.get(name) for record in records]
    if "." in name and values.count(None) == len(values):
        values = records
        for key in name.split("."):
            values = [value.get(key) if type(value) is dict else None for value in values]
    return values


def _column_types(values: Iterator[Value], path: Path) -> dict[str, pa.DataType | None]:
    """Each key's type over the whole file, so that all batches agree; None where it has to be text."""
    seen: dict[str, set[type]] = defaultdict(set)
    for _, _, root in values:
        for record in _at(root, path) if isinstance(root, dict) else ():
            for key, value in record.items():
                seen[key].add(str if type(value) is int and abs(value) >= 2**53 else type(value))
    kinds = {key: found - {type(None)} for key, found in seen.items()}
    return {key: next((kind for fit, kind in _TYPES if found and found <= fit), None) for key, found in kinds.items()}
