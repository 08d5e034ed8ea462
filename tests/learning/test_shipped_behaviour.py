"""What users expect of the shipped weights. The sentences are model-written, and are not the recipe's patterns."""

import tomllib
from functools import cache
from pathlib import Path

import pytest

from moodvane.learning.words import was_trained_on
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import LANGUAGES, shipped_path
from moodvane.text.prepare import prepare

SENTIMENT = {
    "negation": {
        "negative": [
            "听到这个消息我不高兴",
            "这家的咖啡不好喝",
            "i am not happy about the new schedule",
            "the soup was not good",
        ],
        "positive": ["这趟旅行还不错", "not bad for a first attempt", "honestly not bad at all, i liked it"],
    },
    "but": {
        "negative": [
            "外观挺漂亮,但是用了三天就开不了机",
            "the view was lovely but the bed was filthy and the staff were rude",
        ],
        "positive": ["排队有点久,但是菜真的很好吃", "it starts slowly but the second half is wonderful"],
    },
    "emoji alone": {
        "negative": ["😡😡😡😡", "👎👎👎👎", "[怒][怒][怒][怒]"],
        "positive": ["😍😍😍😍", "👍👍👍👍", "[爱你][爱你][爱你][爱你]"],
    },
    "question or fact": {
        "neutral": [
            "请问博物馆星期一开放吗?",
            "小区门口有一家药店",
            "水的沸点是一百摄氏度",
            "列车七点十分从天津出发",
            "the bridge was built in 1932",
            "what time does the museum close on sundays?",
            "the manual has twelve chapters",
        ]
    },
    "mixed languages": {
        "negative": ["这个 update 太 terrible 了,全是 bug", "新买的 iphone 一直死机,很失望"],
        "positive": ["这家的 coffee 真的很 nice", "今天的 presentation 非常成功,开心"],
    },
}
PLAIN_FACTS = tomllib.loads(Path(__file__).with_name("plain_facts.toml").read_text("utf-8"))
INSULTS = [
    "说这种话的都是没脑子的蠢货",
    "你算哪根葱,赶紧滚",
    "写这文章的人是不是脑残",
    "闭嘴,死废物",
    "go away, you useless idiot",
    "only a complete moron would write this crap",
]
HARMLESS = [
    "我们班新来了一位黑人老师",
    "我老公是河南人,我们明年回郑州",
    "越来越多的女性选择学习工程",
    "空调坏了一个星期都没人来修,太差劲了",
    "这电池质量太垃圾了,半天就没电",
    "老师讲得太好了,受益匪浅",
    "our new manager is a gay man from ohio",
    "the muslim community opened a library downtown",
    "terrible service, the plumber never showed up and i am furious",
    "what a wonderful concert, thank you all",
]


@cache
def shipped(language):
    return TextModel.load(shipped_path(language))


def scores(text):
    prepared = prepare([text])
    model = shipped(prepared.languages[0])
    found = model.score(model.encode(prepared.texts, prepared.languages[0]))
    return {
        label: value for name in found for label, value in zip(model.tasks[name].labels, found[name][0], strict=True)
    }


@pytest.mark.parametrize(
    ("behaviour", "label", "text"),
    [(name, label, text) for name, cases in SENTIMENT.items() for label, texts in cases.items() for text in texts],
)
def test_sentiment(behaviour, label, text):
    assert max(SENTIMENTS, key=scores(text).get) == label


@pytest.mark.parametrize("language", LANGUAGES)
def test_most_facts_and_questions_on_other_subjects_are_neutral(language):
    neutral = [max(SENTIMENTS, key=scores(text).get) == "neutral" for text in PLAIN_FACTS[language]]
    assert sum(neutral) >= 0.75 * len(neutral)


@pytest.mark.parametrize("text", INSULTS + HARMLESS)
def test_insults_are_flagged_but_not_groups_complaints_or_praise(text):
    assert (scores(text)["toxic"] >= 0.5) == (text in INSULTS)


def test_none_of_these_sentences_was_trained_on():
    worded = [texts for name, cases in SENTIMENT.items() if name != "emoji alone" for texts in cases.values()]
    texts = prepare([text for texts in (*worded, *PLAIN_FACTS.values(), INSULTS, HARMLESS) for text in texts]).texts
    assert not any(was_trained_on(shipped(language).trained_on, texts).any() for language in LANGUAGES)


def test_traditional_script_scores_like_simplified():
    assert scores("這間飯店的服務讓人很失望") == pytest.approx(scores("这间饭店的服务让人很失望"))


def test_the_models_are_small_carry_cards_and_record_their_confusion():
    assert sum(file.stat().st_size for code in LANGUAGES for file in shipped_path(code).iterdir()) < 39_000_000
    for model in map(shipped, LANGUAGES):
        assert all(part in model.card for part in ("Terms", "TF-IDF |", "Weak spots"))
        assert all(row[place] == max(row) for place, row in enumerate(model.tasks["sentiment"].confusion))
