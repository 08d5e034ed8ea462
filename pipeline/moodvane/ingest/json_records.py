"""JSON objects as tables: a nested field is a dotted column, and each list of comments under a key is a sheet."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, repeat
from typing import Any

import pyarrow as pa

from moodvane.errors import MoodvaneError
from moodvane.ingest.json_values import Value, as_rows, json_values, too_deep
from moodvane.ingest.names import fold, roles_of
from moodvane.ingest.options import MAX_COLUMNS, MAX_NESTING
from moodvane.ingest.sheet import SAMPLE_ROWS, Batch, Reject, Sheet, cell_text, gathered, strings
from moodvane.ingest.streams import Text

Record = dict[str, Any]
Path = tuple[str, ...]

_SAMPLE_VALUES = 1000
_REPLIES = frozenset({"replies", "comments", "sub_comments", "subComments", "children", "reply_list"})
_STATUS = frozenset({"code", "ok", "success", "errno", "data"})  # beside these, a "message" is the API's own
_CONTEXT = frozenset({"includes", "errors"})  # Twitter's quoted tweets, which the search did not find


class _Long:
    """Stands for the integers that a float cannot hold."""


_TYPES: list[tuple[set[type], pa.DataType]] = [
    ({bool}, pa.bool_()),
    ({int, _Long}, pa.int64()),
    ({int, float}, pa.float64()),
]


def json_sheets(text: Text, head: str, hints: frozenset[str]) -> Iterator[Sheet]:
    where = text.stream.where
    values: Callable[[], Iterator[Value]] = partial(json_values, text, head)
    early = next(_blocks(values(), _SAMPLE_VALUES, 2**23), [])
    roots = [value for _, _, value in early if isinstance(value, dict)]
    if early and not roots:
        raise MoodvaneError(f"{where}: no row can be read; line {early[0][0]}: {early[0][2]}. Mend the file.")
    if len(early) == 1 and (rows := as_rows(roots[0])) and len(list(islice(values(), 2))) == 1:
        values, roots = partial(iter, [(early[0][0], 0, row) for row in rows]), rows[:_SAMPLE_VALUES]
    if not roots:
        return
    paths = list(_comment_paths(roots, (), hints, where)) or [()]
    for path in paths:
        records = list(islice((record for root in roots for record in _at(root, path)), _SAMPLE_VALUES))
        sample = dict(islice(_sample(records, "", where), MAX_COLUMNS))
        name = f"{where}, list {'.'.join(path)}" if path and len(paths) > 1 else where
        yield Sheet(name, "json", sample, partial(_read, values, path, path == paths[0]), text.encoding)


def _comment_paths(records: list[Record], path: Path, hints: frozenset[str], where: str) -> Iterator[Path]:
    """Where the objects that have a text are. Below such an object only its replies count, not what it quotes."""
    if len(path) > MAX_NESTING:
        raise too_deep(where)
    children = _children(records, lists=True)
    sample = dict(islice(_sample(records[:SAMPLE_ROWS], "", where, depth=2), MAX_COLUMNS))
    is_reply = not _STATUS.isdisjoint(sample.keys() | children.keys())
    if has_text := any(_is_text(name, values, hints, is_reply) for name, values in sample.items()):
        yield path
    for key, below in islice(children.items(), MAX_COLUMNS):
        if key in _REPLIES or not (has_text or key in _CONTEXT):
            yield from _comment_paths(below[:_SAMPLE_VALUES], (*path, key), hints, where)


def _is_text(name: str, values: list[str], hints: frozenset[str], is_reply: bool) -> bool:
    if name.startswith("data.") or ("text" not in roles_of(name) and fold(name) not in hints):
        return False
    if name in _REPLIES:  # a list, or a count
        return any(value[:1] not in "[0123456789" for value in values)
    return not (is_reply and name in ("message", "msg"))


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


def _blocks(values: Iterator[Value], max_values: int, max_chars: int) -> Iterator[list[Value]]:
    block, size = [], 0
    for value in values:
        block.append(value)
        size += value[1]
        if size > max_chars or len(block) == max_values:
            yield block
            block, size = [], 0
    if block:
        yield block


def _read(
    values: Callable[[], Iterator[Value]], path: Path, report: bool, wanted: Sequence[str] | None
) -> Iterator[Batch]:
    """Every sheet of a file meets the same broken lines; only the one with `report` rejects them."""
    types = _column_types(values(), path) if wanted is None else dict.fromkeys(wanted)

    def piece(block: list[Value]) -> Batch:
        rejects = [Reject(line, value) for line, _, value in block if type(value) is str]
        if path or rejects:
            block = [
                (line, 0, record) for line, _, value in block if type(value) is dict for record in _at(value, path)
            ]
        lines, _, records = zip(*block, strict=True) if block else ((), (), ())
        columns = {
            name: pa.array(_field(records, name), kind) if kind else strings(_field(records, name))
            for name, kind in types.items()
        }
        return Batch(pa.table(columns), lines, rejects if report else [])

    return gathered(map(piece, _blocks(values(), 500, 2**20)))


def _field(records: Sequence[Any], name: str) -> Sequence[Any]:
    values: Sequence[Any] = list(map(dict.get, records, repeat(name)))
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
                size = value.bit_length() if type(value) is int else 0
                seen[key].add(str if size > 63 else _Long if size > 53 else type(value))
    kinds = {key: found - {type(None)} for key, found in seen.items()}
    return {key: next((kind for fit, kind in _TYPES if found and found <= fit), None) for key, found in kinds.items()}
