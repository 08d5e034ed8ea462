"""The key that makes a comment count once, whichever file it arrives in. docs/dumps.md gives the rules as a table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from moodvane.ingest.spellings import SECOND
from moodvane.ingest.times import Ints, Mask, Times, matches

_PLACEHOLDER = r"|0|-1?|nan|null|none|n/?a|<na>|-?inf(inity)?|undefined|unknown|#(n/a|[a-z/0]+[!?])"
_NO_ID = rf"(?i)^({_PLACEHOLDER}|\d(\.\d+e\+?|,\d+e\+|e\+)\d\d)$"  # or Excel's 4.75E+15
_ROW_NUMBER = r"^0*\d{1,6}$"
_LONG = r"^(\d{9,}|.{16,})$"
_COUNTER = r"^\D*0*\d{1,8}$"  # comment_00000017 is long, but every file can have one
_ZEROED = r"^\d{15}0+$"  # Excel keeps 15 digits
_NOBODY = (
    rf"(?i)^({_PLACEHOLDER}|\[deleted\]|anonymous|guest|a google user|(amazon|kindle) customer|匿名.*|游客|.*\*.*)$"
)


class Fields(NamedTuple):
    """One batch's columns, as strings without nulls."""

    id: pa.Array
    author: pa.Array
    text: pa.Array
    post: pa.Array
    topic: pa.Array


class Tally:
    """Counts how often each hash has been seen, in 8 bytes a row."""

    def __init__(self) -> None:
        # In shards, so that growing never copies more than a small part.
        self._shards = [np.empty(0, np.uint64) for _ in range(16)]

    def earlier(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        """For each hash, how many equal ones came before it."""
        order = np.argsort(hashes, kind="stable")
        ordered = hashes[order]
        counts = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
        bounds = np.searchsorted(ordered >> np.uint64(60), np.arange(17, dtype=np.uint64))
        for index, seen in enumerate(self._shards):
            part = slice(bounds[index], bounds[index + 1])
            places = np.searchsorted(seen, ordered[part])
            counts[part] += np.searchsorted(seen, ordered[part], "right") - places
            self._shards[index] = np.insert(seen, places, ordered[part])
        result = np.empty_like(counts)
        result[order] = counts
        return result


class Identities:
    """Gives the rows of one file their keys."""

    def __init__(self) -> None:
        self._contents, self._numbered = Tally(), Tally()

    def assign(self, source: str, fields: Fields, times: Times, trust_ids: bool) -> tuple[pa.Array, pa.Array]:
        """The rows' keys and comment ids."""
        ids, author = fields.id, fields.author
        has_id = ~matches(ids, _NO_ID)
        zeroed = matches(ids, _ZEROED)
        usable = has_id if trust_ids else has_id & ~matches(ids, _ROW_NUMBER)
        platform = usable & ~zeroed & (trust_ids or matches(ids, _LONG) & ~matches(ids, _COUNTER))
        named = ~matches(author, _NOBODY)
        keys = np.empty((len(ids), 2), np.uint64)
        keys[platform] = _hash(platform, source, "id", ids)
        if not trust_ids:
            strangers = _strangers(np.flatnonzero(platform & ~times.estimate), keys[:, 0], fields, times)
            platform[strangers] = usable[strangers] = False

        if not platform.all():
            # An estimated time moves from crawl to crawl, so it is no part of a key.
            second = np.where(times.estimate, 0, times.utc // SECOND)
            text = pc.utf8_trim_whitespace(fields.text)
            if pc.any(pc.match_substring(text, "\r")).as_py():
                text = pc.replace_substring_regex(text, "\r\n?", "\n")

            weak = usable & ~platform
            minute = pa.array(second // 60)
            keys[weak] = _hash(weak, source, "weak", ids, minute, author)
            doubtful = weak & times.estimate & ~named
            if zeroed.any():
                doubtful |= _may_collide(ids, zeroed, named, keys, _hash(zeroed, text))
            keys[doubtful] = _hash(doubtful, source, "weak", ids, minute, author, text)

            # A named author found under two keywords wrote one comment; without one, the topic is all there is.
            bare = ~usable
            topic = pc.if_else(named, "", fields.topic)
            keys[bare] = _hash(bare, source, "content", pa.array(second), author, fields.post, topic, text)
            self._number_repeats(keys, bare & (~named | times.estimate), ids, has_id)

        key_array = pa.FixedSizeBinaryArray.from_buffers(pa.binary(16), len(keys), [None, pa.py_buffer(keys.tobytes())])
        hexes = pa.FixedSizeBinaryArray.from_buffers(
            pa.binary(32), len(keys), [None, pa.py_buffer(keys.tobytes().hex().encode())]
        )
        return key_array, pc.if_else(platform, ids, pc.binary_join_element_wise("h", hexes.cast(pa.string()), ""))

    def _number_repeats(self, keys: NDArray[np.uint64], rows: Mask, ids: pa.Array, has_id: Mask) -> None:
        """Alike rows with no author to tell by are different people's, unless even their row number repeats."""
        numbered = rows & has_id
        rows = rows.copy()
        rows[numbered] = self._numbered.earlier(keys[numbered, 0] ^ _hash(numbered, ids)[:, 0]) == 0
        occurrence = np.zeros(len(keys), np.int64)
        occurrence[rows] = self._contents.earlier(keys[rows, 0])
        for row in np.flatnonzero(occurrence):
            keys[row] = np.frombuffer(xxh3_128_digest(keys[row].tobytes() + b"%d" % occurrence[row]), np.uint64)


def _strangers(rows: Ints, keys: NDArray[np.uint64], fields: Fields, times: Times) -> Ints:
    """The rows that share an id with an earlier one but neither its text nor its minute and author.

    That is no edit: the column called "id" holds the user's or the post's.
    """
    if np.diff(np.sort(keys[rows])).all():
        return rows[:0]
    rows = rows[np.lexsort((times.utc[rows], keys[rows]))]
    firsts = rows[np.searchsorted(keys[rows], keys[rows])]
    other_text, other_author = (
        pc.not_equal(column.take(rows), column.take(firsts)).to_numpy(zero_copy_only=False)
        for column in (fields.text, fields.author)
    )
    return rows[other_text & (other_author | (times.utc[rows] - times.utc[firsts] >= 60 * SECOND))]


def _may_collide(ids: pa.Array, zeroed: Mask, named: Mask, keys: NDArray[np.uint64], texts: NDArray[np.uint64]) -> Mask:
    """Which ids that end in zeros need their text in the key, at the price that an edit then counts as new.

    A tenth of sound Weibo ids end in 0 too, so it takes two of three signs: no id around is whole, there is no
    author to tell comments apart, and the same id, minute and author come with two texts.
    """
    none_whole = not (matches(ids, r"^\d{16,}$") & ~zeroed).any()
    distinct = np.unique(np.column_stack([keys[zeroed, 0], texts[:, 0]]), axis=0)[:, 0]
    two_texts = np.isin(keys[:, 0], distinct[1:][distinct[1:] == distinct[:-1]])
    return zeroed & (none_whole + (~named).astype(int) + two_texts >= 2)


def _hash(rows: Mask, *parts: str | pa.Array) -> NDArray[np.uint64]:
    """128 bits for each chosen row."""
    chosen = [part if isinstance(part, str) else part.filter(rows).cast(pa.string()) for part in parts]
    joined = pc.binary_join_element_wise(*chosen, "\x1f").cast(pa.binary())
    digests = b"".join(map(xxh3_128_digest, joined.to_numpy(zero_copy_only=False)))
    return np.frombuffer(digests, np.uint64).reshape(-1, 2)
