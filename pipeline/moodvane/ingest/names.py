"""Telling what a column holds from its name; the names themselves are in names.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from moodvane.errors import MoodvaneError

_ENVELOPE = re.compile(r"^((snippet|toplevelcomment|attributes|fields|data|node|_source)\.)+")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$|[ _](utc|gmt|ms)$")


class MissingColumnError(MoodvaneError):
    """A table lacks the text or the time, so it may be a sheet of notes beside the real one."""


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """`Comment ID`, `comment_id` and `commentId` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@cache
def _usual_names() -> dict[str, list[re.Pattern[str]]]:
    table = tomllib.loads(files(__package__).joinpath("names.toml").read_text(encoding="utf-8"))
    return {role: [re.compile(pattern) for pattern in patterns] for role, patterns in table.items()}


@lru_cache(maxsize=4096)
def _ranks(name: str) -> dict[str, int]:
    bare = _UNIT.sub("", _ENVELOPE.sub("", unicodedata.normalize("NFKC", name).casefold().strip()))
    spellings = {fold(name), fold(bare)}
    return {
        role: rank
        for role, patterns in _usual_names().items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if any(map(pattern.fullmatch, spellings))
    }


def roles_of(name: str) -> Iterable[str]:
    return _ranks(name).keys() if len(name) <= 80 else ()


def rank_of(role: str, name: str) -> int | None:
    """The first of the role's lines in names.toml that the name fits."""
    return _ranks(name)[role] if role in roles_of(name) else None


def best_fits(role: str, columns: Iterable[str]) -> list[str]:
    """The columns whose names fit the role best: none, one, or several that fit equally."""
    ranks = {column: rank for column in columns if (rank := rank_of(role, column)) is not None}
    return [column for column, rank in ranks.items() if rank == min(ranks.values())]


def lookup(name: str, columns: Iterable[str]) -> str | None:
    """The file's own spelling of a column's name."""
    alike = [column for column in columns if fold(column) == fold(name)]
    return name if name in alike else next(iter(alike), None)


def listed(columns: Iterable[str]) -> str:
    names = [" ".join(name.split())[:30] for name in columns]
    return ", ".join(names[:15]) + (", ..." if len(names) > 15 else "")


def in_doubt(role: str, columns: Sequence[str], where: str) -> MoodvaneError:
    names = " and ".join(map(repr, columns))
    return MoodvaneError(f"{where}: columns {names} could each be the {role}. Choose with --{role}-column.")


def find_column(role: str, columns: Sequence[str], where: str, given: str | None = None) -> str:
    """The one column for a role, which `--ROLE-column` may have named."""
    if given is not None:
        if found := lookup(given, columns):
            return found
        raise MissingColumnError(f"{where}: no column {given!r} among {listed(columns)}. Check --{role}-column.")
    fits = best_fits(role, columns)
    if len(fits) > 1:
        raise in_doubt(role, fits, where)
    if not fits:
        undated = ", or score the file without dates with `moodvane predict`" if role == "time" else ""
        raise MissingColumnError(
            f"{where}: no {role} column among {listed(columns)}. Name it with --{role}-column{undated}."
        )
    return fits[0]
