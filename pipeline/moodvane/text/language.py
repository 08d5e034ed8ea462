"""Which model reads a normalised text: the Chinese one, the English one, or none."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pycld2

from moodvane.text.characters import END, CharacterTable, to_points

_NO_LETTER, _HAN, _LATIN, _KANA, _OTHER = range(5)
_LETTERS_PER_HAN = 12  # mixed text is mostly written by Chinese speakers, so a little Chinese outweighs much English

# Chinese comments with no Chinese character: emoji codes, pinyin initials and number slang.
_CHINESE_SLANG = re.compile(r"(?:\[[a-z_0-9]+\]|yyds|awsl|xswl|nmsl|tql|nb|sb|h{3}|6{2,}+|23{2,}+|[\W_])++")
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
# Common English words that the other large languages in Latin script neither have nor often borrow.
_ENGLISH = frozenset(
    """about after again always amazing and any anyone are around awesome back bad be because been before being better
    best but can't coming could day did didn't does doesn't doing don't ever every everyone first friday from get
    getting go going gonna good got great guys happy has have he's here him his hope how i'll i'm i've if into it it's
    its just know last like little look looking looks love made make maybe might monday morning much need never new next
    nice night not nothing now of only other our out people please really right said saturday say says see she should
    some someone something still sunday sure take than thank thanks that that's the their them then there these they
    thing things think this those though thursday today tomorrow tonight too tuesday up very wait watch watching way
    wednesday well went were what when where which while who why with won't work would year years you you're
    your""".split()  # noqa: SIM905
)
# CLD2 needs a sentence or so. These common words of short reviews, none of them English, settle shorter texts.
_NOT_ENGLISH = frozenset(
    """muy bueno buena excelente gracias gusta encanta malo mala pésimo pésima aplicación funciona sirve mejor mucho
    muito bom ótimo ótima não gostei ruim péssimo obrigado aplicativo adorei très c'est merci mauvais j'aime j'adore
    nul génial sehr nicht schlecht danke ich funktioniert molto ottimo ottima grazie bellissimo pessimo pessima
    bagus sangat tidak mantap jelek aplikasi banget çok güzel kötü harika rất tốt không bardzo dobra niet goed
    slecht desastre""".split()  # noqa: SIM905
)
# One of these may be part of a name, as in Los Angeles. Two count as one of the above.
_FOREIGN_GLUE = frozenset(
    """al el la las lo los de del en es un una se su que por para con como más pero está esta este le les du des est
    et une pas ne je il pour sur dans avec ce der das und ist ein eine zu mit für um uma da em os com é di che non per
    della è het een van voor te op och att är inte för ikke og til yang dan ini di untuk""".split()  # noqa: SIM905
)
# CLD2 mistakes English slang for small languages, such as Scots or Manx; only the large ones are believed.
_LATIN_LANGUAGES = frozenset(
    """az bs ca cs da de es et fi fr gl hr hu id it lt lv ms nl no pl pt ro sk sl sq sr sv sw tl tr uz
    vi""".split()  # noqa: SIM905
)


def route(texts: Sequence[str]) -> list[str | None]:
    """Each text's language: zh, en, or None for another. Emoji and punctuation alone are read by the English model."""
    counts = _count_scripts(texts)
    han, latin, kana, other = (counts[:, script] for script in (_HAN, _LATIN, _KANA, _OTHER))
    foreign = ((kana > 0) & (kana * 5 >= han) & (kana * 2 >= latin)) | (other > han * 2 + latin)
    chinese = (han > 0) & (han * _LETTERS_PER_HAN >= latin)
    return [
        None if is_foreign else "zh" if is_chinese else _route_latin(text)
        for text, is_foreign, is_chinese in zip(texts, foreign.tolist(), chinese.tolist(), strict=True)
    ]


def _count_scripts(texts: Sequence[str]) -> np.ndarray:
    """Letters of each script in each text. Faces such as (ノД`) borrow lone foreign letters, which do not count."""
    points = to_points(texts)
    scripts = _scripts(points)
    foreign = np.flatnonzero(scripts >= _KANA)
    before = foreign - 1
    in_word = (scripts[before] == scripts[foreign]) & (points[before] >> 8 == points[foreign] >> 8)
    in_word |= (points[foreign] >= 0xAC00) & (points[foreign] <= 0xD7A3)  # a Hangul syllable
    in_word |= (scripts[before] == _HAN) & (scripts[foreign] == _KANA)
    scripts[foreign[~in_word]] = _NO_LETTER
    text_of = np.cumsum(points == ord(END))  # an END falls to the next text, and is no letter
    return np.bincount(text_of * 5 + scripts, minlength=(len(texts) + 1) * 5).reshape(-1, 5)[:-1]


def _route_latin(text: str) -> str | None:
    words = text.split()
    english = len(_ENGLISH.intersection(words))
    if english * 8 > len(words) or (english > 1 and english * 12 > len(words)):
        return "en"
    if len(text) < 60 and _CHINESE_SLANG.fullmatch(text) and any(map(str.isalnum, text)):
        return "zh"
    if len(words) < 12:
        words = _WORD.findall(text)
        english = len(_ENGLISH.intersection(words))
        other = len(_NOT_ENGLISH.intersection(words)) + len(_FOREIGN_GLUE.intersection(words)) // 2
        if english != other:
            return "en" if english > other else None
    letters = " ".join(_WORD.findall(text[:1000]))
    accented = not english and " " in letters and not letters.isascii()
    reliable, _, languages = pycld2.detect(letters, isPlainText=True, bestEffort=accented)
    is_other = reliable and languages[0][1] in _LATIN_LANGUAGES and all(code != "en" for _, code, _, _ in languages)
    return None if is_other else "en"


def _script(character: str) -> int:
    if unicodedata.category(character) not in ("Ll", "Lu", "Lo", "Mc", "Mn"):
        return _NO_LETTER
    name = unicodedata.name(character, "")
    if name.startswith("CJK"):
        return _HAN
    if name.startswith("LATIN"):
        return _LATIN
    if character in "のノつっヾヽ" or name.startswith(("COMBINING", "BOPOMOFO", "HANGUL JUNG", "HANGUL CHO")):
        return _NO_LETTER  # Chinese writers use these as ornaments
    return _KANA if name.startswith(("HIRAGANA", "KATAKANA")) else _OTHER


_scripts = CharacterTable(_script)
