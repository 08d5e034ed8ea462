"""The options that say how to read a dump, declared once for every command that ingests."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

import typer

from moodvane.ingest.options import ReadOptions

PathsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[PATH]...", help="Files, folders or s3:// URLs. Default: the inbox.")
]
TimezoneOption = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="The zone that days are counted in, such as Asia/Shanghai. A new home's is UTC."),
]
EncodingOption = Annotated[str | None, typer.Option(metavar="NAME", help="Such as gb18030, if it is not recognised.")]


def _text(metavar: str, help: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=help)]


_OPTIONS = {
    "source": _text("NAME", "What to file these comments under. Default: the platform, if recognised."),
    "source_timezone": _text("ZONE", "The zone of times that name none. Default: the platform's, else the home's."),
    "encoding": EncodingOption,
    "crawled_at": _text("TIME", "When the dump was made, for times such as '5天前' or dates with no year."),
    "date_order": Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2024.")],
    "profile": _text("NAME", "Read the dump as this crawler's."),
    **{
        f"{role}_column": _text("NAME", f"The column of {what}.")
        for role, what in (
            ("text", "the comment"),
            ("time", "the time of posting"),
            ("id", "the comment's id"),
            ("author", "the author, who is stored only within a hash"),
            ("likes", "the number of likes"),
            ("topic", "the keyword or topic"),
        )
    },
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's `options: ReadOptions` parameter into one command-line option for each field."""

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        options = ReadOptions(**{name: arguments.pop(name) for name in _OPTIONS})
        command(options=options, **arguments)

    kind = inspect.Parameter.KEYWORD_ONLY
    own = [each.replace(kind=kind) for each in inspect.signature(command).parameters.values() if each.name != "options"]
    added = [inspect.Parameter(name, kind, default=None, annotation=hint) for name, hint in _OPTIONS.items()]
    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return wrapper
