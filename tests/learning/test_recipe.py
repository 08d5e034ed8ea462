"""The whole recipe, on a few invented rows under the public sets' names and a tiny teacher."""

import pandas as pd
import pytest

from moodvane.errors import MoodvaneError
from moodvane.learning.recipe import corpus, transformer
from moodvane.learning.recipe.__main__ import rebuild
from moodvane.learning.recipe.sets import SETS, TOXICITY
from moodvane.learning.words import was_trained_on
from moodvane.scoring.model import TextModel


@pytest.fixture
def data(make, tmp_path):
    for seed, source in enumerate(SETS["en"]):
        rows = pd.DataFrame(make.reviews(30, seed)).assign(split=["train"] * 18 + ["dev"] * 6 + ["test"] * 6)
        if source.domain == "offence":
            rude = (rows.pop("label") == "negative").astype(int)
            rows = rows.assign(**dict.fromkeys([*TOXICITY["en"], "identity_attack"], rude))
            rows["label"] = rude.map({0: "non_toxic", 1: "toxic"})
        rows.to_parquet(tmp_path / f"{source.name}.parquet")
    return tmp_path


def test_it_builds_a_model_from_training_rows_of_the_kept_domains_only(data, tiny_bert, monkeypatch):
    monkeypatch.setitem(transformer.ENCODERS, "en", tiny_bert)
    monkeypatch.setattr(corpus, "DRAWS", 1)
    monkeypatch.setattr(corpus, "CONTRASTS", 5)
    rebuild("en", data, data / "model", data / "work", ["restaurants"], epochs=1)
    model = TextModel.load(data / "model")
    assert list(model.tasks) == ["sentiment", "toxicity"]
    assert "tweeteval_sentiment" in model.card
    assert "dynasent" not in model.card
    for source in SETS["en"]:
        rows = pd.read_parquet(data / f"{source.name}.parquet")
        expected = (rows["split"] == "train") & (source.domain != "restaurants")
        assert was_trained_on(model.trained_on, rows["text"].tolist()).tolist() == expected.tolist()


def test_a_domain_that_the_teacher_learns_cannot_be_left_out(data):
    with pytest.raises(MoodvaneError, match="Choose from restaurants"):
        rebuild("en", data, data / "model", data / "work", ["tweets"])


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_written_pattern_fills_its_slots_and_has_a_toxicity_label(language, monkeypatch):
    monkeypatch.setattr(corpus, "DRAWS", 3)
    rows = corpus.written_rows(language)
    assert not rows["text"].str.contains("[{}]").any()
    assert set(rows["toxic"]) == {0, 1}
