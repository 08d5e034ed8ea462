"""What `ingest --dry-run` prints."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import typer

from moodvane.cli.common import console, print_json
from moodvane.errors import MoodvaneError
from moodvane.ingest.options import ReadOptions

if TYPE_CHECKING:
    from moodvane.ingest.profiles import Profile


def show_preview(
    locations: Iterable[str], options: ReadOptions, profiles: Mapping[str, "Profile"], as_json: bool
) -> None:
    """Show how each file would be read, and its first rows. Exits with 1 if any would be refused."""
    from moodvane.ingest.preview import preview

    files: list[dict[str, Any]] = []
    for location in locations:
        try:
            files.append({"file": location, "tables": preview(location, options, profiles), "error": None})
        except MoodvaneError as error:
            files.append({"file": location, "tables": [], "error": str(error)})
            typer.echo(f"error: {error}", err=True)
        for table in () if as_json else files[-1]["tables"]:
            _show_table(table)
    if as_json:
        print_json({"files": files})
    else:
        console().print("Nothing was stored.")
    if any(file["error"] for file in files):
        raise typer.Exit(1)


def _show_table(found: dict[str, Any]) -> None:
    from rich.table import Table

    out = console()
    if found["note"]:
        out.print(_printable(found["note"]) + "\n")
        return
    out.print(_printable(found["name"]), style="bold", soft_wrap=True)
    facts = {name: found[name] for name in ("format", "encoding", "profile", "source", "source_timezone")}
    columns = {role: " or ".join(names) for role, names in found["columns"].items()}
    for pairs in (facts, columns):
        line = ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in pairs.items() if value)
        out.print(f"  {_printable(line)}", soft_wrap=True)
    table = Table("id", "posted", "likes", box=None, padding=(0, 0, 0, 2))
    table.add_column("text", no_wrap=True, max_width=max(20, out.width - 54))
    for row in found["rows"]:
        posted = ("~" if row["time_is_estimate"] else "") + row["posted_at"][:16].replace("T", " ")
        likes = "" if row["likes"] is None else str(row["likes"])
        table.add_row(_printable(row["id"] or "", 24), posted, likes, _printable(row["text"]))
    out.print(table)
    for reject in found["rejects"]:
        out.print(f"  line {reject['line']} would be rejected: {_printable(reject['cause'])}")
    out.print()


def _printable(text: str, limit: int = 1000) -> str:
    """Without the control characters by which a comment could steer the terminal."""
    text = "".join(character if character.isprintable() else " " for character in text[: limit + 1])
    return text if len(text) <= limit else text[: limit - 3] + "..."
