"""Every family learns, ignores its batch, survives its folder, explains itself and serves a task in a run."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from tomllib import loads

import numpy as np
import pytest
from typer.testing import CliRunner

from moodvane.cli.main import app
from moodvane.learning.presets import make_plan
from moodvane.learning.untrained import untrained_model
from moodvane.scoring.model import TextModel
from moodvane_models import kernels
from moodvane_models.config import Task
from moodvane_models.networks.families import FAMILIES

TEXTS = ["great", "the phone was awful. it was very very poor. the screen and the battery.", "", "xqzv today. blue"]
PRESETS = loads((files("moodvane.learning") / "presets.toml").read_text())


@pytest.fixture(scope="module", params=FAMILIES)
def trained(request, folder, training):
    bert = request.getfixturevalue("tiny_bert") if request.param == "bert-bigru-cnn" else None
    result = training(folder / request.param, arch=request.param, bert=bert, task="mood").run()
    return result, TextModel.load(folder / request.param)


def scores(model, texts):
    return model.score(model.encode(texts, "en"))["mood"]


def test_learns_a_small_task(trained, make):
    result, model = trained
    rows = make.reviews(90, seed=1)
    answers = [result["labels"][place] for place in scores(model, [row["text"] for row in rows]).argmax(axis=1)]
    assert np.mean([answer == row["label"] for answer, row in zip(answers, rows, strict=True)]) > 0.9
    assert result["dev"]["majority"]["accuracy"] < 0.4


def test_scores_the_same_alone_in_a_padded_batch_and_in_plain_torch(trained):
    _, model = trained
    together = scores(model, TEXTS)
    np.testing.assert_allclose(np.vstack([scores(model, [text]) for text in TEXTS]), together, atol=1e-4)
    with kernels.plain():
        np.testing.assert_allclose(scores(model, TEXTS), together, atol=1e-4)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    assert scores(model, []).shape == (0, 3)


def test_survives_save_and_load(trained, tmp_path):
    result, model = trained
    model.save(tmp_path / "copy")
    copy = TextModel.load(tmp_path / "copy")
    np.testing.assert_array_equal(scores(copy, TEXTS), scores(model, TEXTS))
    assert copy.version == result["version"]
    assert "Majority answer" in copy.card


def test_explains_with_the_texts_own_words(trained):
    result, model = trained
    explanation = model.explain(TEXTS, "en", top=20)[1]
    words, weights = zip(*explanation["words"], strict=True)
    assert set(words) == set(TEXTS[1].replace(".", "").split())
    assert list(weights) == sorted(weights, reverse=True)
    assert 0 < sum(weights) <= 1.001
    if result["arch"] == "multi-hop":
        assert "the phone was awful ." in dict(explanation["sentences"])
        assert sum(dict(explanation["sentences"]).values()) == pytest.approx(1, abs=1e-3)


def test_becomes_a_task_in_a_run(trained, make, tmp_path):
    result, _ = trained
    (tmp_path / "moodvane.toml").write_text(f"timezone = 'UTC'\n[tasks.mood]\nmodel = '{result['output']}'\n")
    dump = make.csv(tmp_path / "dump.csv", [{"text": row["text"], "time": "2024-05-01"} for row in make.reviews(30, 2)])
    outcome = CliRunner().invoke(app, ["run", dump, "--home", str(tmp_path)])
    assert outcome.exit_code == 0, outcome.output
    with closing(sqlite3.connect(tmp_path / "moodvane.db")) as database:
        rows = database.execute("select label, scored, predicted from label_daily where task = 'mood'").fetchall()
    assert {label: scored for label, scored, _ in rows} == dict.fromkeys(make.cues, 30)
    assert all(abs(predicted - 10) <= 2 for _, _, predicted in rows)


@pytest.mark.parametrize(("arch", "preset"), [(arch, preset) for arch in FAMILIES for preset in PRESETS[arch]])
def test_every_preset_builds_a_network_that_ignores_padding(arch, preset, request, glove_file):
    bert = request.getfixturevalue("tiny_bert") if arch == "bert-bigru-cnn" else None
    plan = make_plan(arch, [preset], {"word2vec_epochs": 1, "min_count": 1})
    model = untrained_model(plan, {"mood": Task(("a", "b"))}, TEXTS, ["en"] * len(TEXTS), glove_file, bert)
    model.network.eval()
    np.testing.assert_allclose(np.vstack([scores(model, [text]) for text in TEXTS]), scores(model, TEXTS), atol=1e-5)
