"""Like counts as sites show them: 12, 1,234, 1.2K, 3万+."""

import re
import unicodedata

import pyarrow as pa

_COUNT = re.compile(r"(-?\d[\d,.]{0,24}?(?:e\+?\d\d?)?)([kmw千万萬亿億]?)\+?(?:likes?|个?赞)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(([,.])\d{3})(\2\d{3})*(?!\d)")
_SCALE = {"": 1, "k": 10**3, "千": 10**3, "w": 10**4, "万": 10**4, "萬": 10**4, "m": 10**6, "亿": 10**8, "億": 10**8}


def read_counts(values: pa.Array) -> pa.Array:
    """What is not a count becomes null: it is no reason to lose the comment."""
    encoded = values.dictionary_encode()
    return pa.array(map(_count, encoded.dictionary.to_pylist()), pa.int64()).take(encoded.indices)


def _count(text: str) -> int | None:
    match = _COUNT.fullmatch("".join(unicodedata.normalize("NFKC", text).lower().split()))
    if not match:
        return None
    number, unit = match.groups()
    if not unit and "e" not in number and (grouped := _GROUPED.match(number)):
        number = number.replace(grouped[2], "")
    try:
        count = round(float(number.replace(",", ".")) * _SCALE[unit])
    except ValueError:
        return None
    return count if abs(count) < 2**53 else None
