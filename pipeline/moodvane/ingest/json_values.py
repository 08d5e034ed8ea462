"""The top-level values of a JSON file, one at a time: JSON Lines, the items of an array, or whole documents."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from moodvane.errors import MoodvaneError
from moodvane.ingest.options import MAX_JSON_CHARS, MAX_NESTING
from moodvane.ingest.streams import Text

Value = tuple[int, int, dict[str, Any] | str]  # its line, its size, and the object or why it is not one

_LENIENT = json.JSONDecoder(strict=False)  # takes NaN, raw tabs and half emoji, which orjson refuses
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_BLOCK_CHARS = 2**20


def json_values(text: Text, head: str) -> Iterator[Value]:
    """`head`, the start of the text, tells whether each line stands alone."""
    early = head.strip().splitlines()[:20]
    whole_lines = sum(line.startswith("{") and line.rstrip().endswith(("}", "},")) for line in early)
    by_line = whole_lines * 2 >= len(early) and not early[0].startswith("[") and early[0].strip() != "{"
    with text.open() as file:
        yield from (_lines if by_line else _documents)(file, text.stream.where)


def too_deep(where: str) -> MoodvaneError:
    return MoodvaneError(f"{where}: JSON nested deeper than the limit of {MAX_NESTING} levels. Flatten it.")


def _too_long(where: str, line: int) -> MoodvaneError:
    return MoodvaneError(
        f"{where}: the JSON value on line {line} is longer than the limit of {MAX_JSON_CHARS >> 20} MB. "
        "Write it as JSON Lines, a comment a line."
    )


def _lines(file: IO[str], where: str) -> Iterator[Value]:
    number = 0
    while line := file.readline(MAX_JSON_CHARS):
        number += 1
        if (size := len(line)) == MAX_JSON_CHARS:
            raise _too_long(where, number)
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            if not (line := line.strip("\ufeff, \t\n")):
                continue
            try:
                value = _LENIENT.decode(line)
            except RecursionError:
                yield number, 0, f"JSON nested deeper than the limit of {MAX_NESTING} levels"
                continue
            except ValueError as error:
                yield number, 0, f"not valid JSON ({_fault(error)})"
                continue
        if type(value) is dict:
            yield number, size, value
        else:
            yield number, 0, "not a JSON object"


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
