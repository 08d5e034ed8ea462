import random

import pytest
from support.crashes import at_each_write, kill

import moodvane
from moodvane.errors import MoodvaneError
from moodvane.scoring.model_info import shipped_path
from moodvane.scoring.readers import load_reader
from moodvane.vectors import refresh

WORDS = {
    "en": {
        "praise": "great wonderful excellent lovely fantastic zorblix",
        "blame": "awful terrible horrible dreadful useless grunvex",
        "liked": "so we came back for more|and I told my friends|thank you all",
        "disliked": "so we want a refund|and I filed a complaint|never again",
    },
    "zh": {
        "praise": "不错 满意 很棒 完美 优秀 芋鲸",
        "blame": "糟糕 失望 差劲 恶心 垃圾 锡獭",
        "liked": "下次还会再来|已经推荐给朋友|谢谢大家",
        "disliked": "必须马上退款|已经投诉商家|以后不会光顾",
    },
}


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    """Word2vec repeats its result only on one thread."""
    monkeypatch.setattr("moodvane.vectors.learn.usable_cores", lambda: 1)


def corpus(language, count=2600):
    """Sentences in which an invented word stands wherever a word of praise, or of blame, can."""
    draw, words, space = random.Random(0), WORDS[language], " " * (language == "en")
    common = [word for word in load_reader(shipped_path(language)).vocabulary.words[:2000] if word.isalpha()]
    fillers = [word for word in common[500:] if len(word) > (1 if language == "zh" else 4)][:240]
    openings = [" ".join(fillers[start::60]) for start in range(60)]
    texts = []
    for number in range(count):
        verdict, sequel = draw.choice([("praise", "liked"), ("blame", "disliked")])
        parts = (
            draw.choice(openings),
            "，",
            draw.choice(words[verdict].split()),
            "，",
            draw.choice(words[sequel].split("|")),
        )
        texts.append(f"{space.join(parts)} {number}" + "，坏猴子" * (number % 50 == 0 and language == "zh"))
    return texts


def fill(site, texts):
    site("run", site.write("a.csv", [("2024-05-01", text) for text in texts], ("date", "text")))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_new_slang_scores_sensibly_without_labels(site, language):
    site.configure('dictionary = ["坏猴子"]\n[refresh]\nmax_share_change = 0.5')
    fill(site, corpus(language))
    before = {file: file.read_bytes() for file in site.path.glob("models/*/*")}, site.contents()
    (outcome,) = site("refresh", "--language", language)
    assert outcome["result"] == "promoted", outcome
    praise, blame = (WORDS[language][kind].split() for kind in ("praise", "blame"))
    nearest = {word["word"]: word["nearest"] for word in outcome["new_words"]}
    assert nearest[praise[-1]][0] in praise
    assert nearest[blame[-1]][0] in blame
    assert ("坏猴子" in nearest) == (language == "zh")
    frame = "it is {}" if language == "en" else "真的很{}"
    texts = [frame.format(praise[-1]), frame.format(blame[-1])]
    assert moodvane.predict(texts, home=site.path)["sentiment"].tolist() == ["positive", "negative"]
    assert ({file: file.read_bytes() for file in before[0]}, site.contents()) == before
    site("models", "rollback")
    assert moodvane.predict(texts, home=site.path).equals(moodvane.predict(texts))


def test_the_gate_holds_a_version_that_moves_the_trend(site):
    site.configure("[refresh]\nmax_share_change = 0.00001")
    fill(site, corpus("en"))
    (outcome,) = site("refresh", "--language", "en")
    assert (outcome["result"], outcome["reason"][:20]) == ("held", "a recent share moves")
    assert [row["in_use"] for row in site("models", "list") if row["version"] == outcome["version"]] == [[]]


def test_the_gate_holds_a_version_that_is_worse(site, monkeypatch):
    def spoil(model, *arguments, learn=refresh.learn_words):
        words = learn(model, *arguments)
        model.network.heads.linears[0].weight.data *= -1
        return words

    monkeypatch.setattr(refresh, "learn_words", spoil)
    fill(site, corpus("en"))
    assert "accuracy on the check set falls" in site("refresh", "--language", "en")[0]["reason"]


def junk(kind):
    draw, words = random.Random(0), " ".join(corpus("en")).split()
    if kind == "little":
        return corpus("en", 100)
    if kind == "shuffled":
        return [" ".join(draw.choices(words, k=12)) for _ in range(2600)]
    return ["the " + " ".join("".join(draw.choices("asdfghjkl", k=5)) for _ in range(5)) for _ in range(2600)]


@pytest.mark.parametrize(
    ("kind", "reason"), [("little", "too little text"), ("shuffled", "in no order"), ("mashed", "knows only")]
)
def test_junk_is_refused_and_changes_nothing(site, kind, reason):
    fill(site, junk(kind))
    before = site("models", "list")
    assert reason in site("refresh", "--language", "en", "--keep-going")[0]["reason"]
    with pytest.raises(MoodvaneError, match="nothing was changed"):
        site("refresh")
    assert site("models", "list") == before


def test_a_killed_refresh_changes_nothing_in_use_and_a_rerun_finishes_it(new_site):
    start, site = new_site(), new_site()
    start.configure("[refresh]\nmax_share_change = 0.5")
    fill(start, corpus("en"))
    before = moodvane.predict("it is grunvex", home=start.path)
    for step, _ in enumerate(at_each_write(site, start.path, kill, "refresh", "--language", "en")):
        assert moodvane.predict("it is grunvex", home=site.path).equals(before)
        if step == 2:  # with its folder half copied
            assert site("refresh", "--language", "en")[0]["result"] == "promoted"
            assert not moodvane.predict("it is grunvex", home=site.path).equals(before)
