"""`train` and `evaluate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from moodvane.cli.common import DEFAULT_HOME, DeviceOption, HomeOption, JsonOption, console, print_json

Data = Annotated[
    list[str], typer.Argument(metavar="DATA...", help="Labelled files: CSV, JSON Lines, Parquet or Excel.")
]
TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of text.")]
LabelColumns = Annotated[
    list[str] | None,
    typer.Option("--label-column", metavar="NAME", help="The column of labels. Repeat it for a 0/1 column per label."),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The files' encoding, such as gbk.")]
SHOWN_TEXTS = 10


def train(
    data: Data,
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the model.")],
    arch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="dual-channel (default), multi-hop, bert-bigru-cnn, capsule or multi-label."),
    ] = None,
    preset: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Named settings, such as paper or ava. Repeatable.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="One setting, such as hidden=128.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="NAME", help="What to call the task, such as rating.")] = None,
    text_column: TextColumn = None,
    label_column: LabelColumns = None,
    encoding: Encoding = None,
    general_vectors: Annotated[
        str | None,
        typer.Option(metavar="FILE|BERT", help="A word2vec or GloVe file, or a BERT. Default: the shipped model's."),
    ] = None,
    bert: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="The encoder of bert-bigru-cnn.")] = None,
    base: Annotated[str | None, typer.Option("--from", metavar="DIR|zh|en", help="Fine-tune this model.")] = None,
    teacher: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR|zh|en", help="Distil this model, also on unlabelled rows. Repeatable."),
    ] = None,
    teacher_weight: Annotated[float, typer.Option(min=0, max=1, help="The teachers' share on labelled rows.")] = 0.5,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: by the number of rows.")] = None,
    folds: Annotated[int, typer.Option(min=0, help="Also cross-validate, in so many folds.")] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Train a model on labelled files. After an interruption, the same command resumes from the last whole epoch."""
    from moodvane.learning.presets import parse_changes
    from moodvane.learning.tables import figures_text, folds_text, left_out_text
    from moodvane.learning.train import Request, Training

    changes = {"seed": seed} | parse_changes(settings or ()) | ({"epochs": epochs} if epochs else {})
    training = Training(
        Request(
            data,
            output,
            arch,
            preset or (),
            changes,
            _columns(text_column, label_column, encoding),
            task=task,
            general_vectors=general_vectors,
            bert=bert,
            base=base,
            teachers=teacher or (),
            teacher_weight=teacher_weight,
            folds=folds,
            device=device or "auto",
        )
    )
    if training.data.left_out:
        typer.echo(left_out_text(training.data.left_out), err=True)
    if training.checkpoint.exists():
        typer.echo(f"Resuming from {training.checkpoint}.", err=True)
    with _progress() as report:
        result = training.run(report)
    if as_json:
        return print_json(result)
    split = "test" if result["test"] else "dev"
    parts = [f"On the {split} rows:", figures_text(result[split]), *result["notes"]]
    parts += [folds_text(result["folds"])] if result["folds"] else []
    parts.append(f"Saved {result['version']}, with the task {result['task']} and its card, in {output}.")
    return typer.echo("\n\n".join(parts))


def evaluate(
    data: Data,
    model: Annotated[str | None, typer.Option(metavar="DIR|zh|en", help="Default: the shipped models.")] = None,
    task: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the task that has these labels.")] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="A value of the split column, or all. Default: test, if any.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumns = None,
    encoding: Encoding = None,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Measure a model on labelled files, beside the answer that ignores the text."""
    from moodvane.learning.evaluate import evaluate as measure_files
    from moodvane.learning.tables import figures_text, left_out_text, percent, table

    if model is None and len(data) > 1 and Path(data[0]).is_dir():  # moodvane evaluate DIR DATA
        model, data = data[0], data[1:]
    result = measure_files(data, model, _columns(text_column, label_column, encoding), task, split, device or "auto")
    if as_json:
        return print_json(result)
    parts = [f"{' and '.join(result['models'])}: {result['task']}, {result['split']} rows", figures_text(result)]
    parts += result["notes"] + ([left_out_text(result["left_out"])] if result["left_out"] else [])
    if seen := result["trained_on"]:
        fresh = result["accuracy_on_new_texts"]
        parts.append(
            f"The model was trained on {len(seen):,} of these texts (--json lists them all)."
            + (f" Accuracy on the others: {percent(fresh)}." if fresh is not None else "")
        )
        rows = [(each["file"], each["row"], each["text"][:60]) for each in seen[:SHOWN_TEXTS]]
        parts.append(table(["File", "Row", "Text"], rows))
    return typer.echo("\n\n".join(parts))


def _columns(text_column: str | None, label_columns: list[str] | None, encoding: str | None) -> Any:
    from moodvane.learning.labelled import LabelOptions

    names = (name.strip() for given in label_columns or () for name in given.split(","))
    return LabelOptions(text_column, tuple(dict.fromkeys(names)), encoding)


@contextmanager
def _progress() -> Iterator[Callable[[Any], None]]:
    from rich.progress import Progress

    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        line = bar.add_task("Making word vectors", total=None)

        def report(progress: Any) -> None:
            bar.update(line, description=f"Epoch {progress.epoch}", completed=progress.step, total=progress.steps)
            if progress.dev_score is not None:
                errors.print(f"Epoch {progress.epoch}: loss {progress.loss:.3f}, dev loss {-progress.dev_score:.3f}")

        yield report
