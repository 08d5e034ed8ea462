"""Rebuild a shipped model: python -m moodvane.learning.recipe zh|en DATA_FOLDER --output DIR"""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from moodvane.errors import MoodvaneError
from moodvane.learning.recipe.card import shipped_card
from moodvane.learning.recipe.second_student import second_student
from moodvane.learning.recipe.sets import SETS
from moodvane.learning.recipe.steps import Materials
from moodvane.learning.recipe.student import (
    EPOCHS,
    TRAINING,
    calibrate_student,
    train_student,
    training_targets,
)
from moodvane.scoring.model_folder import check_free


def rebuild(
    language: Literal["zh", "en"],
    data: Annotated[Path, typer.Argument(help="The folder of Parquet sets that docs/shipped-models.md lists.")],
    output: Annotated[Path, typer.Option(help="A new folder for the model.")],
    work: Annotated[Path, typer.Option(help="Keeps the slow steps' results; empty it if the data changes.")] = Path(
        "recipe-work"
    ),
    leave_out: Annotated[list[str] | None, typer.Option(help="A domain not to train on, to measure on later.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1)] = None,
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("moodvane").setLevel(logging.INFO)
    check_free(output)
    taught = {"offence", *(each.domain for each in SETS[language] if each.teacher_rows + each.second_rows)}
    unseen = {each.domain for each in SETS[language]} - taught
    if not set(leave_out or ()) <= unseen:
        raise MoodvaneError(f"--leave-out: the teacher trains on that domain. Choose from {', '.join(sorted(unseen))}.")
    epochs = epochs or EPOCHS[language]
    materials = Materials(data, language, work, leave_out or ())
    targets = training_targets(materials)
    model = train_student(materials, targets, replace(TRAINING, epochs=epochs))
    calibrate_student(model, materials)
    model = second_student(model, materials, epochs)
    calibrate_student(model, materials)
    model.card = shipped_card(materials, model.network.config.hidden[0], epochs)
    model.save(output, half=True)
    print(f"Saved {model.version} in {output}.")


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except MoodvaneError as error:
        sys.exit(f"error: {error}")
