"""The one normalisation: markup out, characters folded, and only the author's own words kept."""

import html
import re
from collections.abc import Sequence

from moodvane.text.characters import fold

# Only real tag names, so that "<3" and "a<b" stay.
_TAG = re.compile(
    r"</?(?:a|b|i|u|s|p|br|hr|em|strong|span|div|img|ul|ol|li|font|code|pre|sub|sup|h[1-6]|table|tr|td)"
    r"(?:\s+[\w-]+=[^<>]{0,2000})?\s*/?>",
    re.IGNORECASE,
)
_BLOCKQUOTE = re.compile(r"<blockquote[^<>]{0,200}>(?:(?!</?blockquote).)*</blockquote>", re.IGNORECASE | re.DOTALL)
_ALT_TEXT = re.compile(r"""\balt=["']?(\[[^\]]{1,16}\])""")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")

_REPLY = re.compile(r"\s*回复 ?@[^:\n]{1,40}:|\s*回复 [^:\s]{1,30} :")
_RETWEET = re.compile(r"(?:^|\s)rt @\w{1,20}:")
_CHAIN = re.compile(r"// ?@")
_QUOTED_LINE = re.compile(r"^ *(?:>{1,2} +|>(?=[^\W_]{2}|i ))\S.*$", re.MULTILINE)

_URL = re.compile(r"(?:https?://|www\.)[!#-'*-;=?-Z^-z~]+")
# Chinese has no spaces, so a long name that nothing closes may be running text: then only its @ goes.
_MENTION = re.compile(r"@(?<![a-z0-9]@)(?:[\w-]{1,30}(?: ?:|(?=[\s@]))|[a-z0-9_-]+|[\w-]{1,6}(?![\w-]))?")
_FILLER = re.compile(r"o?网页链接|展开全文c?|收起全文d?|图片评论|查看图片")


def plain(texts: Sequence[str]) -> list[str]:
    """The whole of each text without markup, its characters folded."""
    return fold([_strip_markup(text) for text in texts])


def own_words(text: str) -> str:
    """A plain text without its reply prefix, repost chain and quoted lines."""
    if "//" in text or "rt @" in text:
        text = _RETWEET.split(_CHAIN.split(text, maxsplit=1)[0], maxsplit=1)[0]
    if "回复" in text and (reply := _REPLY.match(text)):
        text = text[reply.end() :]
    if ">" in text:
        text = _QUOTED_LINE.sub("", text)
    return text


def tidy(text: str) -> str:
    """A plain text on one line, without links, mentions and the site's own fillers."""
    if "http" in text or "www." in text:
        text = _URL.sub(" ", text)
    if "@" in text:
        text = _MENTION.sub(" ", text)
    if "全文" in text or "图片" in text or "链接" in text:
        text = _FILLER.sub(" ", text)
    text = text.replace("#", " ").strip()
    return " ".join(text.split()) if "  " in text or "\n" in text else text


def normalise(text: str) -> str:
    """One text as a model reads it. For many, `prepare` is much faster."""
    return tidy(own_words(plain([text])[0]))


def _strip_markup(text: str) -> str:
    if "<" in text:
        text = _TAG.sub(_tag_text, _BLOCKQUOTE.sub("\n", text))
    if "&" in text:
        text = html.unescape(text.replace("&amp;", "&"))  # exports often escape twice
    if "\\u" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji
    return text


def _tag_text(tag: re.Match[str]) -> str:
    """Weibo draws emoji as images, with the [code] as their alt text."""
    if alt := _ALT_TEXT.search(tag[0]):
        return alt[1]
    return "\n" if tag[0].lower().startswith(("<br", "<p>", "</p>")) else " "
