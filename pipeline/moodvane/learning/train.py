"""`moodvane train`: labelled files in, a model folder with its card out."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from moodvane.errors import MoodvaneError
from moodvane.learning.card import training_card
from moodvane.learning.fitting import encode_rows, fit, score_rows
from moodvane.learning.labelled import Labelled, LabelOptions, read_labelled
from moodvane.learning.metrics import measure
from moodvane.learning.presets import make_plan
from moodvane.learning.splits import fold_numbers, with_dev
from moodvane.learning.targets import Targets, check_learnable, own_targets, targets_for
from moodvane.learning.teachers import blend, teacher_labels, teacher_probabilities
from moodvane.learning.untrained import untrained_model
from moodvane.learning.words import text_hashes, was_trained_on
from moodvane.scoring.model import TextModel, choose_device
from moodvane.scoring.model_folder import check_free
from moodvane.scoring.model_info import checksum, model_path
from moodvane_models.networks.families import build_network
from moodvane_models.training.optimiser import TrainingConfig
from moodvane_models.training.trainer import Progress

_FINE_TUNING = {"learning_rate": 5e-4, "embedding_rate": 1e-3, "encoder_rate": 2e-5, "balance": 0.0}


@dataclass(frozen=True)
class Request:
    data: Sequence[str]
    output: Path
    arch: str | None = None
    presets: Sequence[str] = ()
    changes: dict[str, Any] = field(default_factory=dict)
    columns: LabelOptions = field(default_factory=LabelOptions)
    task: str | None = None
    general_vectors: str | None = None
    bert: str | None = None
    base: str | None = None  # a model to fine-tune
    teachers: Sequence[str] = ()
    teacher_weight: float = 0.5
    folds: int = 0
    device: str = "auto"


class Training:
    """Making one reads and checks everything that it can, so that bad input is refused before the long work."""

    def __init__(self, request: Request) -> None:
        self.request, self.device = request, choose_device(request.device)
        check_free(request.output)
        self.base = TextModel.load(model_path(request.base)) if request.base else None
        arch = self.base.network.config.arch if self.base else request.arch or "dual-channel"
        if self.base and (request.arch not in (None, arch) or request.general_vectors or request.bert):
            raise MoodvaneError(f"{request.base}: --from keeps this {arch} model and its vectors. Drop what differs.")
        self.plan = make_plan(arch, request.presets, (_FINE_TUNING if self.base else {}) | request.changes)
        self.teachers = [TextModel.load(model_path(name), self.device) for name in request.teachers]
        options = replace(request.columns, multi_label=arch == "multi-label", labels_optional=bool(self.teachers))
        self.data = self._usable(read_labelled(request.data, options))
        self.targets = self._targets()
        self.texts = self.data.rows["text"].tolist()
        given = self.data.rows["split"].to_numpy()
        self.splits = with_dev(self.texts, self.targets.values, given, self.plan.training.seed)
        self.data.left_out += {"text also in dev or test": int((self.splits == "overlap").sum())}
        learnt = ((given == "train") & (self.splits != "overlap")) & ~self.data.rows["text"].duplicated().to_numpy()
        check_learnable(self.targets, self.targets.values[learnt], self.data.where, bool(self.base or self.teachers))
        if request.folds == 1 or request.folds > learnt.sum() // 5:
            raise MoodvaneError(f"--folds {request.folds}: not possible here. Give 2 to {learnt.sum() // 5}.")
        request.output.resolve().parent.mkdir(parents=True, exist_ok=True)
        if not os.access(request.output.resolve().parent, os.W_OK):
            raise MoodvaneError(f"{request.output}: cannot write beside it. Name another --output.")
        self.soft = self.targets.values
        if self.teachers:
            opinions = teacher_probabilities(self.teachers, self.data, self.targets.task)
            self.soft = blend(self.soft, opinions, request.teacher_weight, self.targets.task.exclusive)

    @property
    def checkpoint(self) -> Path:
        """Named after all that the run depends on, so only the same run resumes from it."""
        request, output = self.request, self.request.output.resolve()
        settings = repr((self.plan, request.general_vectors, request.bert, self.base and self.base.version))
        content = settings.encode() + text_hashes(self.texts).tobytes() + self.soft.tobytes()
        return output.with_name(f".{output.name}.{checksum(content + ''.join(self.splits).encode())[:8]}.checkpoint")

    def run(self, report: Callable[[Progress], None] = lambda progress: None) -> dict[str, Any]:
        folds = self._cross_validate(report) if self.request.folds else None
        model, config = self._train(self.splits, self.checkpoint, report)
        result = {
            "output": str(self.request.output),
            "arch": self.plan.network.arch,
            "task": self.targets.name,
            "labels": self.targets.task.labels,
            "languages": model.languages,
            "rows": {split: int((self.splits == split).sum()) for split in ("train", "dev", "test")},
            "left_out": dict(self.data.left_out),
            "notes": self._notes(model),
            "dev": self._measure(model, self.splits == "dev"),
            "test": self._measure(model, self.splits == "test"),
            "folds": folds,
        }
        model.card = training_card(model, self.request, config, result, self.base)
        model.save(self.request.output)
        self.checkpoint.unlink(missing_ok=True)
        return {"version": model.version, **result}

    def _usable(self, data: Labelled) -> Labelled:
        data = data.where_true(data.rows["split"].isin(["train", "dev", "test"]), "split is not train, dev or test")
        if not len(data):
            raise MoodvaneError(f"{data.where}: no row's split is train, dev or test. Correct or rename that column.")
        if self.base:
            fits = data.rows["language"].isin(self.base.languages)
            if fits.mean() < 0.5:
                spoken = " and ".join(self.base.languages)
                raise MoodvaneError(f"{data.where}: most texts are not in {spoken}, as --from is. Use another model.")
            data = data.where_true(fits, "not in the model's language")
        return data

    def _targets(self) -> Targets:
        if not self.data.has_label.any():
            return teacher_labels(self.teachers, self.data, self.request.task)
        known = targets_for(self.data, self.base.tasks, self.request.task) if self.base else None
        return known or own_targets(self.data, self.request.task)

    def _train(
        self, splits: np.ndarray, checkpoint: Path | None, report: Callable[[Progress], None]
    ) -> tuple[TextModel, TrainingConfig]:
        train, dev = splits == "train", (splits == "dev") & ~np.isnan(self.targets.values).all(axis=1)
        rows, name = self.data.rows[train], self.targets.name
        targets = {name: self.soft[train]}
        if self.base and self.base.tasks.get(name) == self.targets.task:
            model = copy.deepcopy(self.base)
            # The encoder is shared, so the model's other tasks are held to what they answered before.
            model.tasks = {each: replace(task, scale=None, shift=None) for each, task in model.tasks.items()}
            targets = model.score(encode_rows(model, rows)) | targets
            model.tasks = dict(self.base.tasks)
        elif self.base:
            model = self._with_new_task(self.base)
        else:
            texts, languages = rows["text"].tolist(), rows["language"].tolist()
            sources = self.request.general_vectors, self.request.bert
            model = untrained_model(self.plan, {name: self.targets.task}, texts, languages, *sources)
        model.network.to(self.device)
        dev_data = self.data.rows[dev], {name: self.targets.values[dev]}
        return model, fit(model, rows, targets, *dev_data, self.plan.training, checkpoint, report)

    def _with_new_task(self, base: TextModel) -> TextModel:
        torch.manual_seed(self.plan.training.seed)
        tasks = {self.targets.name: self.targets.task}
        network = build_network(base.network.config, tasks)
        encoder = {key: value for key, value in base.network.state_dict().items() if not key.startswith("heads.")}
        network.load_state_dict(encoder, strict=False)
        return replace(base, tasks=tasks, network=network)

    def _measure(self, model: TextModel, chosen: np.ndarray, intervals: bool = True) -> dict[str, Any] | None:
        chosen = chosen & ~np.isnan(self.targets.values).all(axis=1)
        if not chosen.any():
            return None
        scores = score_rows([model], self.data.rows[chosen], self.targets.name, self.targets.task.labels)
        return measure(self.targets.task, scores, self.targets.values[chosen], intervals)

    def _cross_validate(self, report: Callable[[Progress], None]) -> list[dict[str, Any]]:
        """Each fold is measured by a model that chose its epoch on other rows. Test rows stay out of it."""
        seed, results = self.plan.training.seed, []
        numbers = fold_numbers(self.texts, self.targets.values, self.request.folds, seed)
        pool = np.isin(self.splits, ["train", "dev"])
        for fold in range(self.request.folds):
            splits = np.where(pool, np.where(numbers == fold, "test", "train"), "unused")
            model, _ = self._train(with_dev(self.texts, self.targets.values, splits, seed), None, report)
            if figures := self._measure(model, splits == "test", intervals=False):
                results.append({name: figures[name] for name in ("rows", "accuracy", "f1", "roc_auc")})
        return results

    def _notes(self, trained: TextModel) -> list[str]:
        notes = [self.targets.note] if self.targets.note else []
        held_out = [text for text, split in zip(self.texts, self.splits, strict=True) if split in ("dev", "test")]
        lends = any(name.startswith("general") for name in self.plan.inputs.channels)
        lends = lends and not (self.base or self.request.general_vectors)
        lender = TextModel.load(model_path(trained.languages[0])) if lends else None
        notes += [f"The general vectors are those of the shipped {lender.version}."] if lender else []
        for model in filter(None, [self.base, lender, *self.teachers]):
            if seen := int(was_trained_on(model.trained_on, held_out).sum()):
                notes.append(f"{model.version} was trained on {seen} dev or test texts, which flatters the figures.")
        if self.base and self.base.tasks.get(self.targets.name) != self.targets.task:
            notes.append(f"These labels are not {self.base.version}'s, so they replace its tasks.")
        return notes
