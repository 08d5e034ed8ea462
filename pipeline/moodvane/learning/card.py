"""The card of a model that a user trained."""

from dataclasses import asdict
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from moodvane.learning.tables import figures_text, folds_text, left_out_text, plain_cell, table
from moodvane.scoring.model import TextModel
from moodvane_models.training.optimiser import TrainingConfig

if TYPE_CHECKING:
    from moodvane.learning.train import Request


def training_card(
    model: TextModel, request: "Request", config: TrainingConfig, result: dict[str, Any], base: TextModel | None
) -> str:
    """Cards get shared, so this one names files without their folders and quotes no text."""
    facts = {
        "Family": model.network.config.arch,
        "Languages": ", ".join(model.languages),
        "Tasks": "; ".join(f"{name} ({', '.join(task.labels)})" for name, task in model.tasks.items()),
        "Data": ", ".join(PurePath(location).name for location in request.data),
        "Rows": ", ".join(f"{count:,} {split}" for split, count in result["rows"].items()),
        "Fine-tuned from": base and base.version,
        "Teachers": ", ".join(PurePath(name).name for name in request.teachers),
        "General vectors": request.general_vectors and PurePath(request.general_vectors).name,
        "BERT": request.bert and PurePath(request.bert).name,
    }
    parts = [f"# Model card: {plain_cell(result['task'])}", table(["", ""], [row for row in facts.items() if row[1]])]
    parts += map(plain_cell, result["notes"])
    if result["left_out"]:
        parts.append(left_out_text(result["left_out"]))
    if result["test"]:
        parts += ["## Test rows", figures_text(result["test"])]
    if result["folds"]:
        parts += ["## Cross-validation", folds_text(result["folds"])]
    parts += [
        "## Dev rows",
        "These rows chose the epoch and the calibration, so their figures run a little high.",
        figures_text(result["dev"]),
        "## Limits",
        "It was measured only on text like its training data. Run `moodvane evaluate` on any other subject.",
        "## Settings",
    ]
    settings = asdict(model.network.config) | asdict(config) | {"max_tokens": model.reader.max_tokens}
    parts.append(", ".join(f"`{name}={value}`" for name, value in settings.items() if name != "bert"))
    return "\n\n".join(parts) + "\n"
