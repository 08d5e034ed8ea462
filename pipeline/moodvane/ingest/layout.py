"""Which column of a sheet holds what: the user's options first, then a profile, then the usual names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import MissingColumnError, best_fits, find_column, fold, listed, lookup
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.profiles import Profile, builtin_profiles
from moodvane.ingest.sheet import Sheet

_ROLES = ("text", "time", "id", "author", "likes", "topic", "post", "crawled_at", "title", "age", "repost_of")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.IGNORECASE)
_NOT_PROSE = re.compile(r"[\d.]+|\[\]")
_COMMENT_FIELDS = ("评论", "评价", "回复", "留言", "comment", "review", "reply")


@dataclass(frozen=True)
class Layout:
    profile_name: str | None
    profile: Profile
    columns: dict[str, list[str]]  # by role; of several columns, a row's first filled one counts

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.columns.values() for name in names))


def find_layout(sheet: Sheet, options: ReadOptions, profiles: Mapping[str, Profile]) -> Layout:
    name, profile = _choose_profile(sheet, options, profiles)
    columns: dict[str, list[str]] = {}
    for role in () if profile.ignore else _ROLES:
        given = getattr(options, f"{role}_column", None)
        from_profile = getattr(profile, role)
        if given == "" and role not in ("text", "time"):
            found = []
        elif given is not None:
            found = [find_column(role, list(sheet.sample), sheet.where, given)]
        elif from_profile is not None:
            found = _from_profile(from_profile, sheet)
            if role in ("text", "time") and not any(column in sheet.sample for column in found):
                raise MissingColumnError(
                    f"{sheet.where}: no {role} column {listed(from_profile)}, which profile {name} expects. "
                    f"Name it with --{role}-column."
                )
        else:
            found = _by_name(role, sheet, columns)
        if found:
            columns[role] = found
    clocks = best_fits("time", (column for column in sheet.sample if _holds(_CLOCK, sheet, column)))
    if len(clocks) == 1 and "time" in columns and clocks != columns["time"]:
        columns["clock"] = clocks
    return Layout(name, profile, columns)


def _choose_profile(sheet: Sheet, options: ReadOptions, own: Mapping[str, Profile]) -> tuple[str | None, Profile]:
    profiles = {**builtin_profiles(), **own}
    if options.profile is not None:
        if options.profile not in profiles:
            raise MoodvaneError(f"--profile: no profile {options.profile!r}. Choose from {', '.join(profiles)}.")
        return options.profile, profiles[options.profile]
    present = {fold(column) for column in sheet.sample}
    fitting = [
        name
        for name, profile in profiles.items()
        if profile.signature
        and present.issuperset(map(fold, profile.signature))
        and sheet.format in (profile.formats or [sheet.format])
        # Comments that the user joined to their posts are still comments.
        and not (profile.ignore and name not in own and (options.text_column or "commentid" in present))
    ]
    if not fitting:
        return None, Profile()
    name = max(fitting, key=lambda name: (name in own, len(profiles[name].signature)))
    return name, profiles[name]


def _from_profile(names: tuple[str, ...], sheet: Sheet) -> list[str]:
    # A JSON field can first turn up after the objects that were sampled.
    found = [lookup(name, sheet.sample) or (name if sheet.format == "json" else None) for name in names]
    return [name for name in found if name]


def _holds(pattern: re.Pattern[str], sheet: Sheet, column: str) -> bool:
    values = [value.strip() for value in sheet.sample[column] if value.strip()]
    return bool(values) and all(map(pattern.fullmatch, values))


def _by_name(role: str, sheet: Sheet, taken: dict[str, list[str]]) -> list[str]:
    free = [column for column in sheet.sample if not any(column in names for names in taken.values())]
    if role in ("text", "time"):
        # A count called "comments" is no text, and a "time" of 14:30 beside a "date" is half a time.
        likely = [column for column in free if not _holds(_NOT_PROSE if role == "text" else _CLOCK, sheet, column)]
        fits = best_fits(role, likely)
        if role == "time" and len(fits) == 2 and (fuller := _fuller_time(sheet, *fits)):
            return [fuller]
        return [find_column(role, fits or free, sheet.where)]
    if role == "id" and not re.search("微博|正文|博文", taken["text"][0]):
        free = [column for column in free if fold(column) != "微博id"]
    if role == "id" and taken["text"][0].lower().startswith(_COMMENT_FIELDS):
        free = [column for column in free if fold(column) not in ("tweetid", "statusid", "微博id")]
    fits = best_fits(role, free)
    if len(fits) > 1 and role in ("id", "likes", "topic"):
        find_column(role, fits, sheet.where)  # raises, asking which
    return sorted(fits, key=fold)


def _fuller_time(sheet: Sheet, one: str, other: str) -> str | None:
    """Of two equal names, the column that is the other with the time of day added."""
    for full, part in ((one, other), (other, one)):
        if all(a.startswith(b) for a, b in zip(sheet.sample[full], sheet.sample[part], strict=True)):
            return full
    return None
