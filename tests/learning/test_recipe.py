"""The whole recipe, on a few invented rows under the public sets' names and a tiny teacher."""

import random
from dataclasses import replace

import pandas as pd
import pytest

from moodvane.errors import MoodvaneError
from moodvane.learning.bert import DEFAULT_BERT
from moodvane.learning.recipe import corpus, transformer
from moodvane.learning.recipe.__main__ import rebuild
from moodvane.learning.recipe.fragments import fragments
from moodvane.learning.recipe.sets import SETS, TOXICITY, UNLABELLED
from moodvane.learning.words import was_trained_on
from moodvane.scoring.model import TextModel

CHINESE_CUES = {"negative": "很差", "neutral": "周一", "positive": "很好"}


@pytest.fixture
def data(make, tmp_path):
    domains = {source.name: source.domain for source in (*SETS["en"], *SETS["zh"])} | dict.fromkeys(UNLABELLED["zh"])
    for seed, (name, domain) in enumerate(domains.items()):
        rows = pd.DataFrame(make.reviews(30, seed)).assign(split=["train"] * 18 + ["dev"] * 6 + ["test"] * 6)
        if seed >= len(SETS["en"]):
            draw = random.Random(seed)
            rows["text"] = [
                "".join(draw.sample("天地山水花草风云东西南北", 6)) + f",{CHINESE_CUES[each]}" for each in rows["label"]
            ]
        if domain == "offence":
            rude = (rows.pop("label") == "negative").astype(int)
            rows = rows.assign(
                **dict.fromkeys([*TOXICITY["en"], "identity_attack"], rude),
                label=rude.map({0: "non_toxic", 1: "toxic"}),
            )
        rows.to_parquet(tmp_path / f"{name}.parquet")
    return tmp_path


@pytest.fixture
def tiny_teachers(tiny_bert, tmp_path, monkeypatch):
    transformers, labels = pytest.importorskip("transformers"), dict(enumerate(TOXICITY["en"]))
    transformers.AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(toxic := tmp_path / "toxic")
    transformers.AutoModelForSequenceClassification.from_pretrained(tiny_bert, id2label=labels).save_pretrained(toxic)
    monkeypatch.setattr(transformer, "TOXIC_BERT", str(toxic))
    for language in SETS:
        for tunings in (transformer.FIRST, transformer.SECOND):
            monkeypatch.setitem(tunings, language, replace(tunings[language], encoder=tiny_bert))
        monkeypatch.setitem(DEFAULT_BERT, language, tiny_bert)


@pytest.mark.usefixtures("tiny_teachers")
@pytest.mark.parametrize(("language", "left_out"), [("en", "restaurants"), ("zh", "takeaway")])
def test_it_builds_a_model_from_training_rows_of_the_kept_domains_only(language, left_out, data, monkeypatch):
    monkeypatch.setattr(corpus, "DRAWS", 1)
    monkeypatch.setattr(corpus, "CONTRASTS", 5)
    rebuild(language, data, data / "model", data / "work", [left_out], epochs=1)
    model = TextModel.load(data / "model")
    assert list(model.tasks) == ["sentiment", "toxicity"]
    for source in SETS[language]:
        rows = pd.read_parquet(data / f"{source.name}.parquet")
        expected = (rows["split"] == "train") & (source.domain != left_out)
        assert was_trained_on(model.trained_on, rows["text"].tolist()).tolist() == expected.tolist()
        assert (source.name in model.card) == (source.domain != left_out)


def test_fragments_are_whole_clauses_and_say_nothing_of_neutral_in_reviews():
    texts = {"weibo": "一,二。三!", "shopping": "甲,乙。丙!"}
    rows = pd.DataFrame({"text": list(texts.values()), "domain": list(texts), "set": list(texts), "weight": 1.0})
    pieces = fragments(rows, "zh", 200)
    assert {"一", "二。", "二。三!", "甲,乙。"} <= set(pieces["text"])
    assert pieces["polar_only"].tolist() == [text[0] in "甲乙丙" for text in pieces["text"]]


def test_a_domain_that_the_teacher_learns_cannot_be_left_out(data):
    with pytest.raises(MoodvaneError, match="Choose from restaurants"):
        rebuild("en", data, data / "model", data / "work", ["tweets"])


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_written_pattern_fills_its_slots_and_has_a_toxicity_label(language, monkeypatch):
    monkeypatch.setattr(corpus, "DRAWS", 3)
    rows = corpus.written_rows(language)
    assert not rows["text"].str.contains("[{}]").any()
    assert set(rows["toxic"]) == {0, 1}
