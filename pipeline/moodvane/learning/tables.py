"""Figures as Markdown tables, which read well both in a terminal and on a model's card."""

from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import Any

from rich.cells import cell_len

_NAMES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
}


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [[plain_cell(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)] for line in lines
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def plain_cell(value: Any) -> str:
    """Users' labels and texts stay text: on one line, with no markup and no terminal codes."""
    text = "".join(character if character.isprintable() else " " for character in str(value))
    return text.replace("|", "\\|").replace("<", "\\<").replace("](", "]\\(")


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def figures_text(figures: dict[str, Any]) -> str:
    """What metrics.measure found: the summary beside the majority answer, each label, and the confusion matrix."""
    majority, labels = figures["majority"], figures["labels"]
    intervals = {name: " to ".join(map(percent, ends)) for name, ends in figures.get("intervals", {}).items()}
    summary = [
        (title, percent(figures[name]), intervals.get(name, ""), percent(majority.get(name)))
        for name, title in _NAMES.items()
    ]
    summary.append(("Calibration error", percent(figures["calibration_error"]), "", ""))
    always = f"Majority answer ({', '.join(majority['labels']) or 'no label'})"
    measures = list(_NAMES)[1:]
    parts = [
        table([f"{figures['rows']:,} rows, %", "Model", "95% interval", always], summary),
        table(
            ["Label", "Rows", *(_NAMES[name] for name in measures)],
            [(label, each["rows"], *(percent(each[name]) for name in measures)) for label, each in labels.items()],
        ),
    ]
    if figures["confusion"]:
        counts = [(label, *row) for label, row in zip(labels, figures["confusion"], strict=True)]
        parts.append(table(["Confusion: true, predicted", *labels], counts))
    else:
        counts = [(label, *each["confusion"][0], *each["confusion"][1]) for label, each in labels.items()]
        parts.append(table(["Confusion", "Rightly clear", "Wrongly flagged", "Missed", "Caught"], counts))
    return "\n\n".join(parts)


def folds_text(folds: list[dict[str, Any]]) -> str:
    columns = {name: [fold[name] for fold in folds if fold[name] is not None] for name in ("accuracy", "f1", "roc_auc")}
    rows = [
        (_NAMES[name], percent(mean(each)), percent(stdev(each))) for name, each in columns.items() if len(each) > 1
    ]
    return table([f"{len(folds)} folds, %", "Mean", "Standard deviation"], rows)


def left_out_text(left_out: dict[str, int]) -> str:
    return "Left out: " + ", ".join(f"{count:,} ({reason})" for reason, count in left_out.items()) + "."
