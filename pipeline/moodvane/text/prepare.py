"""Decide for each comment what is scored, in which language, or why it is skipped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moodvane.text.language import route
from moodvane.text.normalise import own_words, plain, tidy
from moodvane.text.tokenize import clip

MAX_CHARACTERS = 10_000

_DELETED = re.compile(
    r"\[(?:deleted|removed)(?: by [a-z ]+)?\]|\[ removed by reddit \]"
    r"|this (?:comment|post) (?:was|has been) (?:deleted|removed)\.?"
    r"|[\[(]?(?:该|此)?条?(?:评论|微博|内容|回复|楼层)已经?被?(?:作者|博主|用户|管理员)?删除[\])。]?"
    r"|抱歉,(?:此微博已被|由于作者设置|作者已设置|该内容已被).*"
)
_BARE_REPOSTS = frozenset({"转发微博", "转发微博。", "转发", "快转微博", "repost", "repost weibo"})


@dataclass(frozen=True)
class Prepared:
    """Three lists in the order of the input. A comment has either a language or a skip reason."""

    texts: list[str]
    languages: list[str | None]
    skip_reasons: list[str | None]


def prepare(texts: Sequence[str | None]) -> Prepared:
    wholes = plain([text or "" for text in texts])
    owns = [own_words(whole) for whole in wholes]
    tidied = [clip(tidy(own), MAX_CHARACTERS) for own in owns]
    languages = route(tidied)
    reasons = list(map(_skip_reason, wholes, owns, tidied, languages))
    return Prepared(tidied, [None if why else code for why, code in zip(reasons, languages, strict=True)], reasons)


def _skip_reason(whole: str, own: str, text: str, language: str | None) -> str | None:
    if not text:
        return "empty" if own == whole or whole.startswith("回复") else "bare_repost"
    if text in _BARE_REPOSTS:
        return "bare_repost"
    if _DELETED.fullmatch(text):
        return "deleted"
    return None if language else "unsupported_language"
