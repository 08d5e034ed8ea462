import random
import subprocess
import sys

import pyarrow as pa
import pytest
from nltk.tokenize import TweetTokenizer

from moodvane.settings import Topic
from moodvane.text.normalise import normalise
from moodvane.text.prepare import MAX_CHARACTERS, prepare
from moodvane.text.tokenize import Tokenizer
from moodvane.text.topics import Topics


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good<br />stuff &amp;amp; <b>more</b> &lt;3", "good stuff & more <3"),
        ("1<2 and a<b but c>d", "1<2 and a<b but c>d"),
        ("這個東西很爛！ＯＫ", "这个东西很烂!ok"),
        ("看 http://t.cn/Ab1不好看", "看 不好看"),
        ("@张三 不高兴[泪] 😡", "不高兴[泪] 😡"),
        ("@小米手机的售后真是太差了", "小米手机的售后真是太差了"),
        ("回复@李四:说得对//@王五:不对", "说得对"),
        ("> it is great\nno it isn\\u2019t", "no it isn't"),
        ("<blockquote>great</blockquote>awful", "awful"),
        (">_< 好难", ">_< 好难"),
        ('好<img alt="[赞]" src="x.png">', "好[赞]"),
        ("好好好好好好 100000 👍🏽\u200b", "好好好 100000 👍"),
    ],
)
def test_normalisation(text, expected):
    assert normalise(text) == expected


@pytest.mark.parametrize(
    ("outcome", "texts"),
    [
        ("zh", ["好", "这个phone很nice", "this phone is really 垃圾", "666", "[doge]", "太棒了(ノД`)", "很好の东西"]),
        (
            "en",
            ["ok", "Not bad", "😀", "the café was lovely", "lol u suck", "I love the 饺子 here, they are really great"],
        ),
        ("unsupported_language", ["これは最高です", "最高だ", "좋아요", "Очень плохо", "muy bueno", "ดีมาก"]),
        ("unsupported_language", ["La comida estaba fría y el servicio fue lento", "Das ist ein gutes Produkt"]),
        ("unsupported_language", ["el precio de la app", "il ne marche pas"]),
        ("en", ["los angeles traffic", "van broke down", "lana del rey"]),
        ("empty", [None, "", " \n", "@someone", "https://example.com/a", "图片评论"]),
        ("deleted", ["[deleted]", "[removed]", "该评论已被删除", "抱歉，此微博已被作者删除。查看帮助"]),
        ("bare_repost", ["转发微博", "轉發微博", "//@甲:太好了", "RT @a: so good", "> only a quote"]),
    ],
)
def test_each_text_has_a_language_or_a_reason(outcome, texts):
    prepared = prepare(texts)
    assert [a or b for a, b in zip(prepared.languages, prepared.skip_reasons, strict=True)] == [outcome] * len(texts)


def test_long_text_keeps_its_start_and_end():
    (text,) = prepare(["开头" + "中间的话" * 50_000 + "结尾"]).texts
    assert (text[:2], text[-2:], len(text)) == ("开头", "结尾", MAX_CHARACTERS)


@pytest.mark.parametrize("seed", range(5))
def test_a_text_is_prepared_the_same_in_any_batch(seed):
    draw, parts = (
        random.Random(seed),
        [*"好aa1 \n\0\ud800@<>&[]:/かД한ñ😀\x85\ufffe", "回复@", "//@", "http://", "\\ud83d"],
    )
    texts = ["".join(draw.choices(parts, k=draw.randrange(12))) for _ in range(200)]
    together, alone = prepare(texts), [prepare([text]) for text in texts]
    assert together.texts == [each.texts[0] for each in alone]
    assert together.languages == [each.languages[0] for each in alone]


@pytest.mark.parametrize("chinese", ["rjieba", "jieba"])
def test_words(chinese):
    tokenizer = Tokenizer(chinese, ["云叶茶"])
    assert tokenizer.cut("我不喜欢云叶茶 [笑哭]", "zh") == ["我", "不", "喜欢", "云叶茶", "[笑哭]"]
    assert tokenizer.cut("don't go :( 😀!", "en") == ["don't", "go", ":(", "😀", "!"]
    assert tokenizer.sentences("好。不好!嗯", "zh") == ["好。", "不好!", "嗯"]


def test_tokenizing_skips_nltks_heavy_imports_and_leaves_a_whole_nltk_for_the_caller():
    code = """
import sys
from moodvane.text.tokenize import Tokenizer
assert Tokenizer().cut("ok :)", "en") == ["ok", ":)"]
assert Tokenizer().sentences("one. two!", "en") == ["one.", "two!"]
assert "scipy.stats" not in sys.modules
import nltk, sklearn.svm
assert 0 < nltk.BigramAssocMeasures.fisher(20, (42, 20), 1000) <= 1
nltk.SklearnClassifier(sklearn.svm.SVC())
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_topics_match_whole_words_after_normalisation():
    topics = Topics({"t": Topic(include=["Apple", "蘋果", "c++"], exclude=["apple pie"])})
    texts = [
        "ＡＰＰＬＥ!",
        "pineapple",
        "苹果手机",
        "买了apple手机",
        "Apple pie",
        "@apple fix it",
        "http://apple.com",
        "C++ rocks",
        "好//@a:苹果",
    ]
    given = pa.chunked_array([["t", "own", *[None] * 7]], pa.string())
    rows, names = topics.members(pa.chunked_array([texts]), given)
    assert sorted(zip(rows.tolist(), names.to_pylist(), strict=True)) == [
        (0, "t"),
        (1, "own"),
        (2, "t"),
        (3, "t"),
        (5, "t"),
        (7, "t"),
    ]


def test_english_words_are_nltks():
    draw, nltk = random.Random(0), TweetTokenizer(match_phone_numbers=False)
    parts = [*"dpox83'.,!?-:()…\"", "http", "com", "go"]
    pieces = set(prepare(["".join(draw.choices(parts, k=draw.randint(1, 6))) for _ in range(20_000)]).texts)
    tokenizer = Tokenizer()
    assert {piece: tokenizer.cut(piece, "en") for piece in pieces} == {piece: nltk.tokenize(piece) for piece in pieces}


def test_a_process_that_was_suspended_inside_nltk_goes_on(monkeypatch):
    faults, tokenize = [TimeoutError()], TweetTokenizer.tokenize

    def interrupted(self, text):
        if faults:
            raise faults.pop()
        return tokenize(self, text)

    monkeypatch.setattr("moodvane.text.tokenize._nltk", lambda: sys.modules["nltk.tokenize"])
    monkeypatch.setattr(TweetTokenizer, "tokenize", interrupted)
    assert Tokenizer().cut("fine:-)", "en") == ["fine", ":-)"]
    assert not faults
