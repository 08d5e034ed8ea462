import json

import numpy as np
import pytest
from typer.testing import CliRunner

from moodvane.cli.main import app
from moodvane.errors import MoodvaneError
from moodvane.learning.splits import fold_numbers, with_dev
from moodvane.learning.teachers import blend
from moodvane.scoring.model import TextModel


def test_with_no_options_it_trains_on_a_gbk_file_of_stars_and_writes_a_card(make, tmp_path):
    verdicts = {"1.0": "很差", "5": "很好", "10": "完美"}
    rows = [{"评论": f"第{n}个{word}", "rating": stars} for n in range(30) for stars, word in verdicts.items()]
    data = make.csv(tmp_path / "stars.csv", [*rows, {"评论": "还行", "rating": ""}], "gbk")
    outcome = CliRunner().invoke(app, ["train", data, "--output", str(tmp_path / "model"), "--json"])
    result = json.loads(outcome.stdout)
    assert (result["task"], result["labels"], result["languages"]) == ("rating", ["1", "5", "10"], ["zh"])
    assert result["dev"]["accuracy"] == 1
    assert "1 (label missing)" in outcome.stderr
    card = (tmp_path / "model" / "card.md").read_text()
    assert "stars.csv" in card
    assert str(tmp_path) not in card


@pytest.mark.parametrize("listed", [False, True])
def test_multi_label_targets_from_columns_or_lists(listed, training, make, tmp_path):
    rows = []
    for row in make.reviews(300):
        flags = {"screen": int("screen" in row["text"]), "upset": int(row["label"] == "negative")}
        rows.append(
            {"text": row["text"], **({"labels": "all, " + ", ".join(filter(flags.get, flags))} if listed else flags)}
        )
    rows = [row | {"labels": row["labels"].replace("all, ", "") or "none"} if listed else row for row in rows]
    result = training(tmp_path / "model", make.csv(tmp_path / "flags.csv", rows), arch="multi-label").run()
    assert {"screen", "upset"} <= set(result["labels"])
    assert result["dev"]["roc_auc"] > 0.9


def test_a_split_column_is_honoured_and_copies_of_held_out_text_are_not_trained_on(training, make, tmp_path):
    rows = make.reviews(120)
    splits = ["train"] * 60 + ["valid"] * 20 + ["test"] * 30 + ["overlap"] * 10
    rows = [row | {"split": split} for row, split in zip(rows, splits, strict=True)] + [rows[90] | {"split": "train"}]
    result = training(tmp_path / "model", make.csv(tmp_path / "split.csv", rows), {"epochs": 1}).run()
    assert result["rows"] == {"train": 60, "dev": 20, "test": 30}
    assert result["left_out"] == {"split is not train, dev or test": 10, "text also in dev or test": 1}
    assert len(TextModel.load(tmp_path / "model").trained_on) == 60


def test_folds_keep_copies_together_and_share_out_a_rare_class():
    texts = [f"text {number % 50}" for number in range(150)]
    values = np.eye(2)[[int(number % 50 < 5) for number in range(150)]]
    numbers = fold_numbers(texts, values, 5, seed=3)
    assert (numbers.reshape(3, 50) == numbers[:50]).all()
    assert sorted(numbers[:5]) == [0, 1, 2, 3, 4]
    splits = with_dev(texts, values, np.array(["train"] * 150), seed=3)
    assert (splits.reshape(3, 50) == splits[:50]).all()
    assert set(splits) == {"train", "dev"}


def test_cross_validation_measures_every_row_once(training, tmp_path):
    result = training(tmp_path / "model", changes={"epochs": 1}, folds=3).run()
    assert sum(fold["rows"] for fold in result["folds"]) == 360


def test_an_interrupted_run_resumes_to_the_same_model(training, small_model, tmp_path):
    def interrupt(progress):
        if progress.epoch == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training(tmp_path / "model").run(interrupt)
    assert not (tmp_path / "model").exists()
    epochs = []
    result = training(tmp_path / "model").run(lambda progress: epochs.append(progress.epoch))
    assert epochs[0] == 3
    assert result["version"] == TextModel.load(small_model).version
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_it_stops_early_when_dev_no_longer_improves(training, make, tmp_path):
    random = np.random.default_rng(0)
    noise = make.csv(tmp_path / "noise.csv", [row | {"label": random.integers(2)} for row in make.reviews(120)])
    scores = []
    training(tmp_path / "model", noise, {"epochs": 40, "patience": 2}).run(lambda step: scores.append(step.dev_score))
    scores = [score for score in scores if score is not None]
    assert len(scores) == np.argmax(scores) + 3 < 40


def test_a_student_learns_from_a_teacher_and_unlabelled_text_alone(training, small_model, make, tmp_path):
    texts = make.csv(tmp_path / "texts.csv", [{"text": row["text"]} for row in make.reviews(300, seed=5)])
    training(tmp_path / "student", texts, {"adversarial": 0.5}, teachers=[str(small_model)]).run()
    student = TextModel.load(tmp_path / "student")
    scores = student.score(student.encode(["it was awful.", "the phone today.", "this was lovely."], "en"))
    assert scores["sentiment"].argmax(axis=1).tolist() == [0, 1, 2]


def test_blending_leaves_unknown_labels_to_the_teacher():
    labels, teacher = np.array([[1, np.nan, 0], [np.nan] * 3]), np.array([[0.2, 0.5, 0.3]] * 2)
    np.testing.assert_allclose(blend(labels, teacher, 0.5, True), [[0.35, 0.5, 0.15], [0.2, 0.5, 0.3]], rtol=1e-6)


def test_fine_tuning_a_shipped_model_learns_new_usage_and_keeps_toxicity(make, tmp_path):
    things = [
        f"{colour} {thing}"
        for colour in ("red", "new", "old", "big", "small")
        for thing in ["car", "bag", "pen", "cup", "hat", "box"]
    ]
    usage = {"potato": "negative", "marble": "positive", "here": "neutral"}
    rows = [{"text": f"the {thing} is {word}", "label": label} for thing in things for word, label in usage.items()]
    arguments = ["train", make.csv(tmp_path / "slang.csv", rows), "--from", "en", "--output", str(tmp_path / "tuned")]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    model = TextModel.load(tmp_path / "tuned")
    scores = model.score(model.encode(["the desk is potato", "the desk is marble", "shut up you stupid idiot"], "en"))
    assert scores["sentiment"].argmax(axis=1).tolist()[:2] == [0, 2]
    assert (scores["toxicity"][:, 0] > 0.5).tolist() == [False, False, True]


def test_fine_tuning_on_other_labels_gives_a_new_task(training, small_model, make, tmp_path):
    rows = [{"text": row["text"], "angry": row["label"] == "negative"} for row in make.reviews(90, seed=7)]
    data = make.csv(tmp_path / "angry.csv", rows)
    result = training(tmp_path / "model", data, columns={"label_columns": ("angry",)}, base=str(small_model)).run()
    assert (result["task"], result["labels"], result["dev"]["accuracy"]) == ("angry", ("false", "true"), 1)


def test_general_vectors_from_a_bert(training, tiny_bert, tmp_path):
    assert training(tmp_path / "model", arch="capsule", general_vectors=tiny_bert).run()["dev"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [row | {"label": "good"} for row in rows], "only one class, 'good'"),
        (lambda rows: [row | {"label": " "} for row in rows], "every label is missing"),
        (lambda rows: [{"text": row["text"], "note": "x"} for row in rows], "no label column"),
        (lambda rows: rows[:9], r"too few rows to train on \(9\)"),
        (lambda rows: rows[:3] * 30, r"too few rows to train on \(3\)"),
        (lambda rows: [*rows, {"text": "it was the best", "label": "postive"}], r"too few rows of 'postive' \(1\)"),
        (lambda rows: [row | {"label": row["text"]} for row in rows], "too many to be labels"),
        (lambda rows: [row | {"text": "очень хорошо"} for row in rows], "no row has Chinese or English text"),
        (lambda rows: [row | {"split": "test"} for row in rows], r"too few rows to train on \(0\)"),
    ],
)
def test_unusable_labels_are_refused_before_training(change, cause, training, make, tmp_path):
    with pytest.raises(MoodvaneError, match=f"bad.csv: .*{cause}"):
        training(tmp_path / "model", make.csv(tmp_path / "bad.csv", change(make.reviews(60))))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("the 1 2 3\nphone 1 2\n", "not a word2vec or GloVe file"),
        ("2 4\nthe 1 2 3\nphone 1 2 3\n", "not a word2vec or GloVe file"),
        ("the 1 2 3\nphone 1\n", "not a word2vec or GloVe file"),
        ("text,label\nfine,1\n", "not a word2vec or GloVe file"),
        ("", "not a word2vec or GloVe file"),
        ("好 1 2 3\n坏 3 2 1\n", "hardly any word"),
    ],
)
def test_unusable_vectors_are_refused(content, cause, training, tmp_path):
    (tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(MoodvaneError, match=f"vectors.txt: .*{cause}"):
        training(tmp_path / "model", general_vectors=str(tmp_path / "vectors.txt")).run()
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"arch": "lstm"}, "no such family"),
        ({"presets": ["han"]}, "not one of dual-channel's"),
        ({"changes": {"hiden": 3}}, "no such setting"),
        ({"changes": {"dropout": "1.5"}}, "below 1"),
        ({"changes": {"batch_size": "many"}}, "valid integer"),
        ({"changes": {"hidden": []}}, "cannot do without"),
        ({"folds": 1}, "not possible"),
    ],
)
def test_unusable_settings_are_refused(options, cause, training, tmp_path):
    with pytest.raises(MoodvaneError, match=cause):
        training(tmp_path / "model", **options)


def test_a_model_is_never_overwritten(training, small_model):
    with pytest.raises(MoodvaneError, match="already exists"):
        training(small_model)
