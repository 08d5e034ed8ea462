"""Which column of a sheet holds what: the user's options first, then a profile, then the usual names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import permutations

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import MissingColumnError, best_fits, find_column, fold, in_doubt, listed, lookup, rank_of
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.profiles import Profile, builtin_profiles
from moodvane.ingest.sheet import Sheet
from moodvane.ingest.spellings import DAY, EARLIEST, NeedsCrawlTime, NeedsDateOrder, read_time

_ROLES = ("text", "time", "id", "author", "likes", "topic", "post", "crawled_at", "title", "age", "repost_of")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.IGNORECASE)
_NOT_PROSE = re.compile(r"[\d.]+|\[\]")
_GENERAL_TIME_RANKS = (2, 3, 4)  # the lines of names.toml that do not say whose time it is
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
    if name is None and sheet.format in ("csv", "workbook") and not options.text_column and _is_data(sheet.sample):
        raise MissingColumnError(f"{sheet.where}: has no header row. Add a first line that names the columns.")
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


def _is_data(names: Collection[str]) -> bool:
    return not best_fits("text", names) and any(re.match(r"\d{4}[-/.年]\d|\d{9}", name) for name in names)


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
    if role == "text":
        # A count called "comments" is no text; in a few rows, though, every text may be a 666.
        prose = [column for column in free if not _holds(_NOT_PROSE, sheet, column)]
        few = [column for column in free if len(sheet.sample[column]) < 10]
        return [find_column(role, best_fits(role, prose) or few or prose, sheet.where)]
    if role == "time":
        return [_time_column(sheet, [column for column in free if not _holds(_CLOCK, sheet, column)])]
    if role == "id":
        free = [column for column in free if not _is_another_id(column, taken["text"][0], free)]
    fits = best_fits(role, free)
    if len(fits) > 1 and role in ("id", "likes", "topic"):
        raise in_doubt(role, fits, sheet.where)
    return sorted(fits, key=fold)


def _is_another_id(column: str, text: str, columns: list[str]) -> bool:
    """Whether it is the id of the post that the text comments on, or the one that MongoDB adds."""
    on_a_post = text.lower().startswith(_COMMENT_FIELDS)
    if fold(column) == "微博id":
        return on_a_post or not re.search("微博|正文|博文", text)
    return (on_a_post and fold(column) in ("tweetid", "statusid")) or (column == "_id" and "id" in columns)


def _time_column(sheet: Sheet, columns: list[str]) -> str:
    fits = best_fits("time", columns)
    for full, part in permutations(fits, 2) if len(fits) == 2 else ():
        if all(a.startswith(b) for a, b in zip(sheet.sample[full], sheet.sample[part], strict=True)):
            fits = [full]  # the same date, with the time of day
    best = find_column("time", fits or columns, sheet.where)
    # "timestamp" or "created_at" beside a "date" on other days may be when the row was crawled.
    general = [column for column in columns if rank_of("time", column) in _GENERAL_TIME_RANKS]
    for other in general if best in general else ():
        gaps = [_gap(a, b) for a, b in zip(sheet.sample[best], sheet.sample[other], strict=True)]
        if 2 * sum(gap > 2 * DAY for gap in gaps) > len(gaps):
            raise in_doubt("time", [best, other], sheet.where)
    return best


def _gap(one: str, other: str) -> int:
    try:
        first, second = read_time(one).value, read_time(other).value
    except (ValueError, OverflowError, NeedsCrawlTime, NeedsDateOrder):
        return 0
    return abs(first - second) if min(first, second) > EARLIEST else 0
