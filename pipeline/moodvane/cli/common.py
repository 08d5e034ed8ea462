"""Options and output that every command shares."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from rich.console import Console

DEFAULT_HOME = Path("moodvane-home")

HomeOption = Annotated[
    Path, typer.Option("--home", envvar="MOODVANE_HOME", metavar="DIR", help="Folder of the settings, lake and models.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DeviceOption = Annotated[Literal["auto", "cpu", "cuda"] | None, typer.Option(help="Where the models run.")]


def console(*, stderr: bool = False) -> "Console":
    """A console that prints users' text as it is, without reading markup or emoji codes in it."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Any) -> None:
    print(json.dumps(result, ensure_ascii=False, indent=2, default=str))
