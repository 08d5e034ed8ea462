"""Profiles: what a known tool's columns mean. The built-in ones are in profiles.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError, ValueError):
        raise ValueError(f"unknown time zone {name!r}; use a name such as Asia/Shanghai or UTC") from None


class Profile(BaseModel):
    """Each role names a column, or several of which a row's first filled one counts.

    A role that is left out is found by its usual names; an empty list says that there is no such column.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    match: Names = ()  # the columns by which a file is recognised; by default those of text and time
    formats: tuple[Literal["csv", "json", "parquet", "workbook"], ...] = ()  # recognised only in these
    source: str | None = None
    ignore: bool = False  # the tool's files that hold no comments

    text: Names | None = None
    time: Names | None = None
    id: Names | None = None
    author: Names | None = None
    likes: Names | None = None
    topic: Names | None = None
    post: Names | None = None
    crawled_at: Names | None = None
    title: Names = ()  # put before the text
    age: Names = ()  # the "1 year ago" from which the tool estimated its time column
    repost_of: Names = ()  # filled where the text is someone else's

    timezone: Annotated[str, AfterValidator(known_zone)] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    unique_ids: bool = False  # ids tell comments apart across files, however short they are
    replace: tuple[tuple[re.Pattern[str], str], ...] = ()  # (pattern, replacement) pairs for the text
    topic_in_path: re.Pattern[str] | None = None  # its first group is the topic

    @model_validator(mode="after")
    def _usable_patterns(self) -> Self:
        if self.topic_in_path and not self.topic_in_path.groups:
            raise ValueError("topic_in_path needs a (group) around the topic")
        for pattern, replacement in self.replace:
            try:
                pattern.sub(replacement, "")
            except (re.error, IndexError) as error:
                raise ValueError(f"replacement {replacement!r}: {error}") from None
        return self

    @property
    def signature(self) -> tuple[str, ...]:
        return self.match or (*(self.text or ())[:1], *(self.time or ())[:1])


@cache
def builtin_profiles() -> Mapping[str, Profile]:
    tables = tomllib.loads(files(__package__).joinpath("profiles.toml").read_text(encoding="utf-8"))
    return {name: Profile.model_validate(table) for name, table in tables.items()}
