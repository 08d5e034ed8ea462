"""The top-level values of a JSON file, one at a time: JSON Lines, the items of an array, or whole documents."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

import orjson

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import best_fits
from moodvane.ingest.options import MAX_JSON_CHARS, MAX_NESTING
from moodvane.ingest.streams import Text

Value = tuple[int, int, dict[str, Any] | str]  # its line, its size, and the object or why it is not one

_LENIENT = json.JSONDecoder(strict=False)  # takes NaN, raw tabs and half emoji, which orjson refuses
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_BLOCK_CHARS = 2**20
_LINES_CHARS = 2**16


def json_values(text: Text, head: str) -> Iterator[Value]:
    """`head`, the start of the text, tells whether each line stands alone."""
    early = [line.rstrip() for line in head.strip().split("\n", 20)[:20] if line.strip()]
    whole = sum(line.startswith("{") and line.endswith(("}", "},")) for line in early)
    by_line = 1 < len(early) <= 2 * whole and not early[0].startswith("[") and early[0] != "{"
    with text.open() as file:
        yield from (_lines if by_line else _documents)(file, text.stream.where)


def as_rows(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a table that is one object: of columns, as pandas writes by default, or of rows by their ids."""
    parts = list(document.values())
    if len(parts) < 2 or len(kinds := set(map(type, parts))) != 1 or not kinds <= {dict, list}:
        return None
    if kinds == {dict} and not best_fits("text", document):
        return parts if all(best_fits("text", part) for part in parts[:10]) else None
    columns = [part if isinstance(part, dict) else dict(enumerate(part)) for part in parts]
    if any(column.keys() != columns[0].keys() for column in columns) or not _names_a_row(document):
        return None
    return [dict(zip(document, (column[row] for column in columns), strict=True)) for row in columns[0]]


def _names_a_row(document: dict[str, Any]) -> bool:
    texts = [document[name] for name in best_fits("text", document)]
    return any(isinstance(cell, str) for text in texts for cell in (text.values() if isinstance(text, dict) else text))


def too_deep(where: str) -> MoodvaneError:
    return MoodvaneError(f"{where}: JSON nested deeper than the limit of {MAX_NESTING} levels. Flatten it.")


def _too_long(where: str, line: int) -> MoodvaneError:
    return MoodvaneError(
        f"{where}: the JSON value on line {line} is longer than the limit of {MAX_JSON_CHARS >> 20} MB. "
        "Write it as JSON Lines, a comment a line."
    )


def _lines(file: IO[str], where: str) -> Iterator[Value]:
    first = 1
    while block := file.read(_LINES_CHARS):
        tail = file.readline(MAX_JSON_CHARS)
        if len(tail) == MAX_JSON_CHARS:
            raise _too_long(where, first + block.count("\n"))
        lines = (block + tail).removesuffix("\n").split("\n")
        try:
            values = list(map(orjson.loads, lines))
        except orjson.JSONDecodeError:
            values = []
        if set(map(type, values)) == {dict}:
            yield from zip(count(first), map(len, lines), values)
        else:
            for number, line in enumerate(lines, first):
                if line := line.strip("\ufeff, \t"):
                    yield number, len(line), _object_or_cause(line)
        first += len(lines)


def _object_or_cause(line: str) -> dict[str, Any] | str:
    try:
        value = _LENIENT.decode(line)
    except RecursionError:
        return f"JSON nested deeper than the limit of {MAX_NESTING} levels"
    except ValueError as error:
        return f"not valid JSON ({_fault(error)})"
    return value if type(value) is dict else "not a JSON object"


def _documents(file: IO[str], where: str) -> Iterator[Value]:
    """Steps into arrays without holding them, so only an object has to fit in memory."""
    buffer, position, line, depth = "", 0, 1, 0
    while True:
        gap = _BETWEEN.match(buffer, position)
        assert gap  # it matches the empty string
        position, line = gap.end(), line + gap[0].count("\n")
        if depth + gap[0].count("[") - gap[0].count("]") > MAX_NESTING or "[" * MAX_NESTING in gap[0]:
            raise too_deep(where)
        depth += gap[0].count("[") - gap[0].count("]")
        try:
            value, end = _LENIENT.raw_decode(buffer, position)
        except RecursionError:
            raise too_deep(where) from None
        except ValueError as error:
            held = len(buffer) - position
            stop = getattr(error, "pos", position)
            cut_off = stop > len(buffer) - 16 or "Unterminated" in str(error)
            if cut_off and held >= MAX_JSON_CHARS:
                raise _too_long(where, line) from None
            if cut_off and (more := file.read(min(max(_BLOCK_CHARS, 3 * held), MAX_JSON_CHARS - held))):
                buffer, position = buffer[position:] + more, 0
                continue
            if not held and not depth:
                return
            line += buffer.count("\n", position, stop)
            cause = _fault(error) if held else "the file ends inside a list"
            raise MoodvaneError(f"{where}: not valid JSON on line {line} ({cause}). Mend it or export again.") from None
        yield line, end - position, value if type(value) is dict else "not a JSON object"
        position, line = end, line + buffer.count("\n", position, end)


def _fault(error: ValueError) -> str:
    return getattr(error, "msg", "a number is too long").removesuffix(" at").removesuffix(" starting").lower()
