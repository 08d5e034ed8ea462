import gc
import json

import numpy as np
import pandas as pd
import pytest
import torch

import moodvane
from moodvane.errors import MoodvaneError
from moodvane.scoring import pool
from moodvane.scoring.predict import choose_scorer

TEXTS = ["非常满意，质量很好", "=SUM(1) awful, I hate it", "", "Очень плохо", "非常满意，质量很好"]


def test_python_gives_a_row_for_each_text():
    frame = moodvane.predict(pd.Series([*TEXTS, None, np.nan], index=list("abcdefg")))
    assert list(frame.index) == list("abcdefg")
    assert frame["sentiment"].tolist()[:2] == ["positive", "negative"]
    assert frame["skip_reason"].tolist()[2:4] == ["empty", "unsupported_language"]
    assert frame.filter(like="sentiment_").sum(axis=1).tolist() == pytest.approx([1, 1, 0, 0, 1, 0, 0], abs=1e-5)
    assert frame["toxicity_threat"].notna().tolist() == [False, True, *[False] * 5]
    assert list(moodvane.predict([]).columns) == list(frame.columns)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet"])
def test_a_file_gets_the_same_columns_and_is_not_stored(site, suffix):
    dump, output = (
        site.write("a.csv", [(text, "mine") for text in TEXTS], ("text", "sentiment")),
        site.folder / f"out.{suffix}",
    )
    assert site("predict", dump, "--output", output)["scored"] == 3
    readers = {"csv": pd.read_csv, "tsv": pd.read_table, "json": pd.read_json, "parquet": pd.read_parquet}
    found = readers.get(suffix, lambda path: pd.read_json(path, lines=True))(output)
    expected = moodvane.predict(TEXTS)
    assert set(found.columns) == {*expected.columns, "input_sentiment"}
    np.testing.assert_allclose(found["sentiment_negative"], expected["sentiment_negative"], atol=1e-6)
    assert found["text"][1] == ("'" if suffix.endswith("sv") else "") + TEXTS[1]
    assert not list(site.path.iterdir())


def test_explanations_are_words_of_the_text():
    words = json.loads(moodvane.predict("the soup was terrible", explain=True)["attention_words"][0])
    assert {word for word, _ in words} == {"the", "soup", "was", "terrible"}
    assert sum(weight for _, weight in words) == pytest.approx(1, abs=1e-3)


def test_a_model_skips_the_language_that_it_lacks():
    assert moodvane.predict(["好", "good"], model="zh")["skip_reason"].isna().tolist() == [True, False]


def test_the_callers_garbage_collector_is_left_on_even_after_a_fault():
    with pytest.raises(MoodvaneError):
        moodvane.predict("good", device="tpu")
    assert gc.isenabled()


def test_the_input_is_never_overwritten(site):
    with pytest.raises(MoodvaneError, match="is the input"):
        site("predict", dump := site.write("a.csv", [("好",)], ("text",)), "--output", dump)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_tokenizer_processes_can_feed_a_device(monkeypatch, platform):
    """The division of work with a GPU, with the CPU in its place."""
    import pyarrow as pa

    scorer, texts = choose_scorer(None, None), pa.array(TEXTS * 20)
    expected = scorer.score(texts.to_pylist()).to_pandas()
    monkeypatch.setattr(pool, "_POOL_PAYS_FROM_BYTES", 0)
    monkeypatch.setattr(pool, "FORKING", platform == "linux")
    monkeypatch.setattr(pool, "choose_device", lambda _: "cpu:0")
    for found in pool.score_columns(scorer, [texts, texts], workers=2):
        pd.testing.assert_frame_equal(found.to_pandas(), expected, atol=1e-6)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    pd.testing.assert_frame_equal(
        moodvane.predict(TEXTS, device="cuda"), moodvane.predict(TEXTS, device="cpu"), atol=5e-3
    )
