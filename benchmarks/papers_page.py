"""docs/papers.md, from the runs that papers.py kept."""

import json
import re
from pathlib import Path

import numpy as np
from papers_experiments import CLAIMS, EXPERIMENTS, FIGURE_CLAIMS, NO_OPTIONS, TFIDF, Claim, Experiment

from moodvane.learning.tables import percent, table

INTRODUCTION = """# The five model families, measured

Each family comes from a paper. This page trains its model beside the ones that the paper compares it with, and checks
the paper's claims. It is written by the command below, which takes about two hours on one core of an AMD EPYC with
AVX-512. Nothing here has run on a GPU.

    python benchmarks/papers.py DATA_FOLDER --work papers-work --page docs/papers.md

## Which to choose

{choice}

Figures are percentages on test rows; dev rows chose each model's epoch. F1 is the mean over labels. ± is the standard
deviation over folds or seeds, where there are several. Comments/s is the model alone on one core, after tokenizing
(TF-IDF's includes its own), timed beside other work and so only a rough guide.
General vectors are derived from bert-base-chinese or all-MiniLM-L6-v2, not from the
shipped models, which have seen these sets' labels. Unless the paper sets them, Moodvane's default embedding dropout,
word dropout and learning-rate decay apply to every network.

A claim is *held* if the gain is over twice its standard error across test rows and could be as large as claimed, *not
held* if it falls that far short of the claim, and otherwise *within noise*."""

USES = {
    "dual-channel": "Most comments and reviews: the default",
    "multi-hop": "Long reviews and star ratings; explains by sentence",
    "bert-bigru-cnn": "The last points of accuracy, with a GPU or as a teacher",
    "capsule": "An alternative for two-class sentiment",
    "multi-label": "Several labels on one comment",
}


def result_path(work: Path, experiment: Experiment, title: str, run: int) -> Path:
    return work / (re.sub(r"\W+", "-", f"{experiment.arch} {experiment.data} {title} {run}") + ".json")


def page(work: Path) -> str:
    results = {}
    for experiment in EXPERIMENTS:
        for title in [*experiment.models, TFIDF]:
            paths = [result_path(work, experiment, title, run) for run in range(experiment.runs(title))]
            if all(path.exists() for path in paths):
                results[experiment.arch, experiment.data, title] = [json.loads(path.read_text()) for path in paths]
    parts = [INTRODUCTION.format(choice=_choice(results))]
    parts += _no_options(work)
    for arch in USES:
        parts.append(f"## {arch}")
        for experiment in EXPERIMENTS:
            if experiment.arch == arch and (arch, experiment.data, TFIDF) in results:
                parts += _section(experiment, results)
            missing = [title for title in experiment.models if (arch, experiment.data, title) not in results]
            if experiment.arch == arch and missing:
                parts.append(f"Not yet run on {experiment.data}, which the command will do: {'; '.join(missing)}.")
        verdicts = [_verdict(claim, results) for claim in CLAIMS if claim.arch == arch]
        verdicts += [_figure_verdict(text, results, *rest) for text, rest in FIGURE_CLAIMS.items() if rest[0] == arch]
        parts += ["### Claims", table(["Claim", "Set", "Measured", "Verdict"], verdicts)]
    return "\n\n".join(parts) + "\n"


def _choice(results: dict) -> str:
    rows = []
    for arch, use in USES.items():
        experiment = next(each for each in EXPERIMENTS if each.arch == arch)
        figure = "roc_auc" if arch == "multi-label" else "accuracy"
        runs, linear = (results.get((arch, experiment.data, title)) for title in (next(iter(experiment.models)), TFIDF))
        if runs and linear:
            gain = 100 * np.subtract(*(np.mean([run[figure] for run in each]) for each in (runs, linear)))
            rows.append((f"`{arch}`", use, experiment.data, f"{gain:+.1f}", _speed(runs)))
    return table(["Family", "Use it for", "Measured on", "Points over TF-IDF", "Comments/s"], rows)


def _no_options(work: Path) -> list[str]:
    rows = []
    for arch, data in NO_OPTIONS:
        if (path := work / f"no-options-{arch}.json").exists():
            found = json.loads(path.read_text())
            rows.append(
                (f"`{arch}`", data, found["rows"], *(percent(found[name]) for name in ("accuracy", "f1", "roc_auc")))
            )
    return [
        "## With no options",
        "`moodvane train --arch FAMILY SET.parquet`, on the set's own split. Here the general vectors are the shipped "
        "model's, which learnt from these training rows and many others, but from no dev or test row. The English "
        "teacher toxic-bert did learn from Jigsaw's whole training set, which holds some of these test rows.",
        table(["Family", "Set", "Test rows", "Accuracy", "F1", "Mean ROC AUC"], rows),
    ]


def _section(experiment: Experiment, results: dict) -> list[str]:
    found = {title: runs for (*key, title), runs in results.items() if key == [experiment.arch, experiment.data]}
    first = next(iter(found.values()))[0]
    columns = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
    if "natural" in first:
        columns |= {"natural": "Accuracy, natural rate", "roc_auc": "Mean ROC AUC"}
    rows = [(title, *(_spread(runs, name) for name in columns), _speed(runs)) for title, runs in found.items()]
    rows.append(("Majority answer", *(percent(first["majority"].get(name)) for name in columns), ""))
    folds = f"{experiment.folds} folds of " * bool(experiment.folds)
    seeds = f", with {experiment.seeds} seeds for the first two models" * (experiment.seeds > 1)
    sizes = f"{folds}{first['train_rows']:,} training and {first['rows']:,} test rows{seeds}."
    parts = [
        f"### {experiment.data}",
        f"{sizes} {experiment.limits}",
        table(["Model", *columns.values(), "Comments/s"], rows),
    ]
    if "natural" in first:
        cells = [
            (
                title,
                *(
                    f"{percent(each['roc_auc'])} / {percent(each['average_precision'])}"
                    for each in runs[0]["labels"].values()
                ),
            )
            for title, runs in found.items()
        ]
        parts.append(table(["ROC AUC / average precision, first seed", *first["labels"]], cells))
    return parts


def _spread(runs: list[dict], name: str) -> str:
    values = [run[name] for run in runs]
    return percent(np.mean(values)) + (f" ± {percent(np.std(values, ddof=1))}" if len(values) > 1 else "")


def _speed(runs: list[dict]) -> str:
    speed = np.median([run["speed"] for run in runs])
    return f"{float(f'{speed:.2g}'):,.0f}"


def _verdict(claim: Claim, results: dict) -> tuple[str, ...]:
    experiment = next(each for each in EXPERIMENTS if (each.arch, each.data) == (claim.arch, claim.data))
    sides = [results.get((claim.arch, claim.data, title)) for title in filter(None, [claim.model, claim.other])]
    if not all(sides):
        return claim.text, claim.data, "", "not run"
    join = np.concatenate if experiment.folds else lambda runs: np.mean(runs, axis=0)
    right = [100 * join([run["right"] for run in runs]) for runs in sides]
    gains = right[0] - (right[1] if claim.other else 0)
    gain, noise = gains.mean(), 2 * gains.std() / len(gains) ** 0.5
    if claim.points is None:
        verdict = "held" if abs(gain) <= max(noise, 0.5) else "not held"
    elif gain + noise < claim.points:
        verdict = "not held"
    else:
        verdict = "held" if gain - noise > (0 if claim.other else claim.points) else "within noise"
    return claim.text, claim.data, f"{gain:{'+' if claim.other else ''}.1f} ± {noise:.1f}", verdict


def _figure_verdict(
    text: str, results: dict, arch: str, data: str, title: str, name: str, claimed: float, higher: bool
) -> tuple[str, ...]:
    if not (runs := results.get((arch, data, title))):
        return text, data, "", "not run"
    values = [run["seconds"] / 60 * 128_000 / run["train_rows"] if name == "minutes" else run[name] for run in runs]
    value = np.mean(values) * (100 if higher else 1)
    noise = 2 * (value * (100 - value) / runs[0]["rows"]) ** 0.5 if higher else 0
    lead = (value - claimed) * (1 if higher else -1)
    verdict = "held" if lead >= noise else "not held" if lead < -noise else "within noise"
    return text, data, f"{value:.{3 if name == 'loss' else 1}f}", verdict
