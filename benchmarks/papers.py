"""Train each paper's model and its comparisons, and write docs/papers.md.

    python benchmarks/papers.py DATA_FOLDER --work DIR [--only FAMILY/SET/MODEL] [--page docs/papers.md]

Each finished run is kept in DIR, so the command resumes, and several can share the work by --only.
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from accuracy_baseline import tfidf_model
from papers_experiments import EXPERIMENTS, NO_OPTIONS, TFIDF, Experiment
from papers_page import page, result_path

from moodvane.learning.bert import DEFAULT_BERT
from moodvane.learning.labelled import Labelled
from moodvane.learning.metrics import measure
from moodvane.learning.presets import Plan, make_plan, parse_changes
from moodvane.learning.recipe.sets import read_set
from moodvane.learning.splits import fold_numbers, with_dev
from moodvane.learning.targets import own_targets
from moodvane.learning.train import Request, Training
from moodvane.learning.untrained import untrained_model
from moodvane.scoring.model import TextModel
from moodvane_models.inference import calibrated, logits_of
from moodvane_models.networks.families import build_network
from moodvane_models.training.calibration import calibrate
from moodvane_models.training.trainer import Examples, train


class Runner:
    def __init__(self, experiment: Experiment, data: Path) -> None:
        self.experiment = experiment
        self.language = "zh" if experiment.arch in ("dual-channel", "bert-bigru-cnn") else "en"
        self.rows = rows = _read(experiment, data)
        labels = rows[list(experiment.label_columns)]
        targets = own_targets(Labelled("", rows, labels.astype(float if labels.shape[1] > 1 else str)), "task")
        self.task, self.values, self.texts = targets.task, targets.values, rows["text"].to_numpy(object)
        self.encoded = {}

    def splits(self) -> Iterator[np.ndarray]:
        experiment, texts = self.experiment, self.texts.tolist()
        numbers = fold_numbers(texts, self.values, experiment.folds or 2, 0)
        for run in range(experiment.folds or experiment.seeds):
            given = np.where(numbers == run, "test", "train") if experiment.folds else self.rows["split"].to_numpy()
            splits = with_dev(texts, self.values, given, 0)
            for split, most in experiment.most_rows.items():
                splits[np.flatnonzero(splits == split)[most:]] = "unused"
            yield splits

    def plan(self, settings: str, seed: int = 0) -> Plan:
        words = f"adversarial=0 {self.experiment.settings} {settings} seed={seed}".split()
        presets, changes = [word for word in words if "=" not in word], [word for word in words if "=" in word]
        return make_plan(self.experiment.arch, presets, parse_changes(changes))

    @cached_property
    def template(self) -> TextModel:
        """The vocabulary and vectors that the experiment's models share. Folds share them too, as no label is used."""
        plans = [self.plan(settings) for settings in self.experiment.models.values()]
        channels = tuple(dict.fromkeys(channel for plan in plans for channel in plan.inputs.channels))
        plan = replace(plans[0], inputs=replace(plans[0].inputs, channels=channels))
        texts = self.texts if self.experiment.folds else self.texts[next(self.splits()) == "train"]
        languages = [self.language] * len(texts)
        return untrained_model(plan, {"task": self.task}, texts.tolist(), languages, DEFAULT_BERT[self.language])

    def network_model(self, plan: Plan) -> TextModel:
        tasks = {"task": self.task}
        if not plan.inputs.channels:
            return untrained_model(plan, tasks, [""], [self.language])
        shared = self.template.network
        torch.manual_seed(plan.training.seed)
        channels = tuple((name, plan.inputs.vector_size) for name in plan.inputs.channels)
        shape = replace(plan.network, vocabulary_size=shared.config.vocabulary_size, channels=channels)
        network = build_network(shape, tasks)
        network.set_vectors({name: shared.vectors(name) for name in plan.inputs.channels})
        reader = replace(self.template.reader, max_tokens=plan.inputs.max_tokens, sentences=shape.arch == "multi-hop")
        return replace(self.template, tasks=tasks, reader=reader, network=network)

    def run(self, title: str, splits: np.ndarray, seed: int) -> dict:
        fit, dev, test = (np.flatnonzero(splits == split) for split in ("train", "dev", "test"))
        if title == TFIDF:
            started = time.process_time()
            predict = tfidf_model(self.texts[fit], self.values[fit], self.language, self.task.exclusive)
            inputs, dev_scores = self.texts[test], predict(self.texts[dev])
        else:
            plan = self.plan(self.experiment.models[title], seed)
            model = self.network_model(plan)
            key = json.dumps([model.reader.settings(), bool(plan.inputs.channels)])
            if key not in self.encoded:
                self.encoded[key] = model.encode(np.where(splits == "unused", "", self.texts).tolist(), self.language)
            parts = [Examples(self.encoded[key].take(rows), {"task": self.values[rows]}) for rows in (fit, dev)]
            started = time.process_time()
            train(model.network, model.tasks, *parts, plan.training)
            logits = logits_of(model.network, parts[1].tokens)["task"]
            model.tasks["task"] = calibrate(self.task, logits, self.values[dev])
            inputs, dev_scores = self.encoded[key].take(test), calibrated(logits, model.tasks["task"])

            def predict(tokens):
                return model.score(tokens)["task"]

        trained = time.process_time()
        scores, truth = predict(inputs), self.values[test]
        speed = len(test) / (time.process_time() - trained)
        right = scores.argmax(1) == truth.argmax(1) if self.task.exclusive else (scores.round() == truth).mean(axis=1)
        result = measure(self.task, scores, truth, intervals=False)
        if "sampling" in self.rows:
            natural = (self.rows["sampling"].to_numpy() == "natural")[test]
            result["natural"] = float(right[natural].mean())
            result["loss"] = float(-np.log(np.where(truth == 1, scores, 1 - scores)[natural].clip(1e-7)).mean())
        return result | {
            "dev": measure(self.task, dev_scores, self.values[dev], intervals=False),
            "speed": speed,
            "seconds": trained - started,
            "train_rows": len(fit),
            "right": np.round(right.astype(float), 3).tolist(),
        }


def _read(experiment: Experiment, data: Path) -> pd.DataFrame:
    parts = []
    for name in filter(None, [experiment.train_on, experiment.data]):
        rows = pd.read_parquet(data / f"{name}.parquet").assign(text=read_set(data, name, None)["text"])
        parts.append(rows[rows["split"] != "train"] if parts else rows)
    rows = pd.concat(parts).sample(frac=1, random_state=0)
    rows = rows[(rows["text"] != "") & (rows["split"] != "overlap")]
    return (rows.drop_duplicates("text") if experiment.folds else rows).reset_index(drop=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", default="", help="a regular expression")
    parser.add_argument("--page", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    arguments.work.mkdir(parents=True, exist_ok=True)
    for experiment in EXPERIMENTS:
        runner = None
        for title in [TFIDF, *experiment.models]:
            for run in range(experiment.runs(title)):
                path, name = (
                    result_path(arguments.work, experiment, title, run),
                    f"{experiment.arch}/{experiment.data}/{title}",
                )
                if path.exists() or not re.search(arguments.only, name):
                    continue
                runner = runner or Runner(experiment, arguments.data)
                result = runner.run(title, list(runner.splits())[run], run)
                path.write_text(json.dumps(result))
                dev = result["dev"]
                print(
                    f"{name}: dev accuracy {dev['accuracy']:.3f}, AUC {dev['roc_auc']:.3f}, {result['seconds']:.0f} s"
                )
    for arch, data in NO_OPTIONS:
        path = arguments.work / f"no-options-{arch}.json"
        if not path.exists() and re.search(arguments.only, f"{arch}/{data}/no options"):
            with tempfile.TemporaryDirectory() as folder:
                request = Request([str(arguments.data / f"{data}.parquet")], Path(folder, "model"), arch, device="cpu")
                path.write_text(json.dumps(Training(request).run()["test"]))
    if arguments.page:
        arguments.page.write_text(page(arguments.work), "utf-8")


if __name__ == "__main__":
    main()
