import json

import numpy as np
import pytest
from sklearn import metrics
from typer.testing import CliRunner

from moodvane.cli.main import app
from moodvane.errors import MoodvaneError
from moodvane.learning.evaluate import evaluate
from moodvane.learning.labelled import LabelOptions
from moodvane.learning.metrics import calibration_error, measure
from moodvane.learning.tables import table
from moodvane_models.config import Task


@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(3, 200, p=[0.6, 0.3, 0.1])
    probabilities = random.dirichlet([1, 1, 1], 200) * 0.7 + 0.3 * np.eye(3)[truth]
    answers = probabilities.argmax(axis=1)
    found = measure(Task(("a", "b", "c")), probabilities, np.eye(3)[truth])
    expected = metrics.precision_recall_fscore_support(truth, answers, average="macro")[:3]
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, probabilities, multi_class="ovr"))
    assert found["confusion"] == metrics.confusion_matrix(truth, answers).tolist()
    assert found["majority"]["accuracy"] == (truth == 0).mean()
    low, high = found["intervals"]["accuracy"]
    accuracy = (truth == answers).mean()
    assert low < accuracy < high
    assert high - low == pytest.approx(3.92 * (accuracy * (1 - accuracy) / 200) ** 0.5, rel=0.25)


def test_answering_no_to_every_label_is_shown_beside_a_multi_label_model():
    targets = np.array([[1, 0], [0, 0], [0, np.nan], [0, 0]])
    found = measure(Task(("a", "b"), False), np.array([[0.9, 0.1], [0.6, 0.1], [0.1, 0.9], [0.2, 0.1]]), targets)
    assert (found["accuracy"], found["majority"]["accuracy"]) == (6 / 7, 6 / 7)
    assert (found["labels"]["a"]["roc_auc"], found["labels"]["b"]["roc_auc"]) == (1, None)
    assert found["labels"]["a"]["confusion"] == [[2, 1], [0, 1]]


def test_calibration_error_by_hand():
    # Two answers at 0.95 are both right and two at 0.65 half right: (2 x 0.05 + 2 x 0.15) / 4.
    assert calibration_error(np.array([0.95, 0.95, 0.65, 0.65]), np.array([1, 1, 1, 0])) == pytest.approx(0.1)


def test_it_names_texts_that_were_trained_on(small_model, make, tmp_path):
    data = make.csv(tmp_path / "test.csv", make.reviews(30, seed=9) + make.reviews(6))
    arguments = ["evaluate", data, "--model", str(small_model)]
    result = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    seen = [each["row"] for each in result["trained_on"]]
    assert len(seen) >= 3
    assert min(seen) > 30
    assert result["accuracy_on_new_texts"] > 0.9
    assert result["trained_on"][0]["text"][:40] in CliRunner().invoke(app, arguments).stdout


def test_test_rows_are_the_default_and_two_class_numbers_are_understood(small_model, make, tmp_path):
    rows = [row for row in make.reviews(60, seed=9) if row["label"] != "neutral"]
    rows = [
        row | {"label": int(row["label"] == "positive"), "split": "test" if n < 10 else "train"}
        for n, row in enumerate(rows)
    ]
    data = [make.csv(tmp_path / "test.csv", rows)]
    result = evaluate(data, str(small_model), LabelOptions())
    assert (result["rows"], result["accuracy"], list(result["labels"])) == (10, 1, ["negative", "positive"])
    assert evaluate(data, str(small_model), LabelOptions(), split="all")["rows"] == 40


def test_without_a_model_each_language_goes_to_its_shipped_one(make, tmp_path):
    rows = [
        ("你这个没脑子的蠢货", 1),
        ("今天的会议改到下午", 0),
        ("you are a stupid idiot", 1),
        ("thanks for the help", 0),
    ]
    data = make.csv(tmp_path / "toxic.csv", [{"text": text, "toxic": toxic} for text, toxic in rows])
    result = evaluate([data], None, LabelOptions())
    assert (result["task"], len(result["models"]), result["accuracy"]) == ("toxicity", 2, 1)


def test_labels_that_are_not_the_models_are_refused(small_model, make, tmp_path):
    data = make.csv(tmp_path / "test.csv", [row | {"label": n % 3} for n, row in enumerate(make.reviews(9))])
    with pytest.raises(MoodvaneError, match=r"labels \(0, 1, 2\) are not the model's"):
        evaluate([data], str(small_model), LabelOptions())


def test_users_text_stays_text_in_tables():
    assert table(["a"], [["x|y\n\x1b<b>"]]).splitlines()[2] == r"| x\|y  \<b> |"
