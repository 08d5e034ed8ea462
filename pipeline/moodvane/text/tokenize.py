"""Words and sentences of normalised text: Jieba for Chinese, NLTK for English."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial
from importlib import import_module
from importlib.metadata import version
from types import ModuleType
from typing import Any, TypeVar

from moodvane.errors import MoodvaneError

Items = TypeVar("Items", str, list)

NORMALISATION = 1  # raised whenever a change would give a trained model other tokens
CHINESE_TOKENIZERS = ("rjieba", "jieba")

_EMOJI_CODE = re.compile(r"(\[[^\[\]\s]{1,12}\])")
_CHINESE_SENTENCE = re.compile(r"[^。!?;…]*[。!?;…]+[\"')]*|[^。!?;…]+")
# A word or a number with its punctuation, cut as NLTK cuts it, but several times as fast.
_PLAIN_PIECE = re.compile(r"""["(]*[a-z]+(?:[-'][a-z]+)*(?:(?<=[a-z]{3}):|[.,!?…"')]*)|[0-9]{1,3}[.,!?]?|[.,!?…"]+""")
_PLAIN_WORDS = re.compile(r"[a-z]+(?:[-'][a-z]+)*|[0-9]+|\.+|.")
_LONGEST_PIECE = 200  # NLTK's pattern slows down sharply on long text without spaces


def clip(items: Items, limit: int) -> Items:
    """At most `limit` items, from the start and the end: a long review often gives its verdict last."""
    if len(items) <= limit:
        return items
    return items[: limit - limit // 2] + items[len(items) - limit // 2 :]


class Tokenizer:
    """Cuts text into words. `words` are added to Jieba's dictionary, so that they stay whole."""

    def __init__(self, chinese: str = "rjieba", words: Iterable[str] = ()) -> None:
        if chinese not in CHINESE_TOKENIZERS:
            raise MoodvaneError(f"Unknown tokenizer {chinese!r}. Use {' or '.join(CHINESE_TOKENIZERS)}.")
        self.chinese = chinese
        self.words = tuple(words)

    def __reduce__(self) -> tuple[type, tuple]:
        return Tokenizer, (self.chinese, self.words)

    def identity(self) -> dict[str, Any]:
        """What a model records about the tokenizer that it was trained with."""
        return {
            "normalisation": NORMALISATION,
            "chinese": self.chinese,
            "chinese_version": version(self.chinese),
            "english": "nltk.TweetTokenizer",
            "english_version": version("nltk"),
            "words": list(self.words),
        }

    def cut(self, text: str, language: str) -> list[str]:
        cut = self._cut_chinese if language == "zh" else self._cut_english
        if "[" not in text:
            return cut(text)
        parts = _EMOJI_CODE.split(text)  # codes land at the odd places
        return [word for place, part in enumerate(parts) for word in ([part] if place % 2 else cut(part))]

    def sentences(self, text: str, language: str) -> list[str]:
        found = _CHINESE_SENTENCE.findall(text) if language == "zh" else _patiently(self._punkt, text)
        return [sentence.strip() for sentence in found if sentence.strip()]

    def _cut_chinese(self, text: str) -> list[str]:
        words = self._jieba(text)
        return [word for word in words if word != " "] if " " in text else words

    def _cut_english(self, text: str) -> list[str]:
        words: list[str] = []
        for piece in text.split():
            if piece.isalpha():
                words.append(piece)
            elif len(piece) <= _LONGEST_PIECE and _PLAIN_PIECE.fullmatch(piece):
                words += _PLAIN_WORDS.findall(piece)
            else:
                words += self._tweet(clip(piece, _LONGEST_PIECE))
        return words

    @cached_property
    def _jieba(self) -> Callable[[str], list[str]]:
        if self.chinese == "rjieba":
            import rjieba

            fast = rjieba.Jieba()
            for word in self.words:
                fast.add_word(word, None, None)
            return fast.cut
        import jieba

        original = jieba.Tokenizer()
        # Built here because jieba's own start-up trusts a marshal file in the shared temporary folder.
        original.FREQ, original.total = original.gen_pfdict(original.get_dict_file())
        original.initialized = True
        for word in self.words:
            original.add_word(word)
        return original.lcut

    @cached_property
    def _tweet(self) -> Callable[[str], list[str]]:
        return lru_cache(maxsize=100_000)(partial(_patiently, _nltk().TweetTokenizer(match_phone_numbers=False)))

    @cached_property
    def _punkt(self) -> Any:
        return _nltk().PunktSentenceTokenizer()


def _patiently(tokenizer: Any, text: str) -> list[str]:
    """NLTK gives up on a match after five seconds by the clock, which also pass while a process is suspended."""
    try:
        return tokenizer.tokenize(text)
    except TimeoutError:
        return tokenizer.tokenize(text)


@cache
def _nltk() -> ModuleType:
    """NLTK's tokenizers. NLTK takes five times as long to import if it finds SciPy and scikit-learn, which they do not
    use. So those are hidden meanwhile, and this copy is then forgotten, for any other importer to get a whole one."""
    hidden = [name for name in ("scipy.stats", "scipy.sparse", "sklearn") if name not in sys.modules]
    if "nltk" in sys.modules:
        return import_module("nltk.tokenize")
    sys.modules.update(dict.fromkeys(hidden, None))  # type: ignore[arg-type]
    try:
        return import_module("nltk.tokenize")
    finally:
        for name in [*hidden, *(name for name in list(sys.modules) if name.partition(".")[0] == "nltk")]:
            del sys.modules[name]
