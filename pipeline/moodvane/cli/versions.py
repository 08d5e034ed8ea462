"""`refresh` and `models list|promote|rollback`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from moodvane.cli.account import counted
from moodvane.cli.common import DEFAULT_HOME, HomeOption, JsonOption, print_json, print_table, printable, progress_bars
from moodvane.errors import MoodvaneError

if TYPE_CHECKING:
    from moodvane.vectors.refresh import Outcome

app = typer.Typer(help="Manage the home's model versions.", no_args_is_help=True)
LanguageOption = Annotated[Literal["zh", "en"] | None, typer.Option(help="Only this language.")]

_WORDS_SHOWN = 30
_HISTORY = "Days already scored keep their scores; `moodvane backfill --rescore` redoes them."


def refresh(
    language: LanguageOption = None,
    promote: Annotated[bool, typer.Option(help="Put a version to use if it passes the gate.")] = True,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Exit with 0 even if it is refused.")] = False,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Teach the models the new words in recent comments."""
    from moodvane.home import Home

    place = Home.existing(home)

    from moodvane.scoring.model_info import LANGUAGES
    from moodvane.vectors import refresh as stage

    with progress_bars() as progress:
        outcomes = stage.refresh(place, [language] if language else LANGUAGES, promote, progress)
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    else:
        for outcome in outcomes:
            _print_outcome(outcome)
    if not keep_going and all(outcome.result == "refused" for outcome in outcomes):
        raise MoodvaneError("Refused, and nothing was changed. Run it again when the lake has more ordinary comments.")


def _print_outcome(outcome: "Outcome") -> None:
    if not outcome.gate:
        print(f"{outcome.language}: {outcome.result}: {outcome.reason}.")
        return
    print(
        f"{outcome.language}: {counted(len(outcome.new_words), 'new word')} in {counted(outcome.comments, 'comment')}."
    )
    shown = outcome.new_words[:_WORDS_SHOWN]
    print_table([{"word": word.word, "count": word.count, "nearest": " ".join(word.nearest)} for word in shown])
    for name, (before, after) in outcome.gate.accuracy.items():
        print(f"Accuracy on {name}: {before:.1%} before, {after:.1%} after.")
    print(f"Recent shares move by at most {outcome.gate.share_change * 100:.1f} points.")
    if outcome.result == "promoted":
        print(f"{outcome.version} is now in use. {_HISTORY}")
    else:
        print(printable(f"Not put to use: {outcome.reason}. To use it: moodvane models promote {outcome.version}"))


@app.command("list")
def list_versions(home: HomeOption = DEFAULT_HOME, as_json: JsonOption = False) -> None:
    """Show every version, and which are in use."""
    from moodvane.home import Home
    from moodvane.scoring.store import ModelStore

    store = ModelStore(Home.create(home))
    heads = store.lineup().heads
    found = [
        {
            "version": version,
            "languages": entry["languages"],
            "in_use": list(dict.fromkeys(head.task for head in heads if head.version == version)),
            **{name: entry.get(name) for name in ("origin", "parent", "added_at")},
        }
        for version, entry in store.versions.items()
    ]
    if as_json:
        print_json(found)
    else:
        print_table(
            [
                {
                    "version": row["version"],
                    "in use for": " ".join(row["in_use"]),
                    "from": row["parent"] or row["origin"],
                    "added": row["added_at"][:10],
                }
                for row in found
            ]
        )


@app.command()
def promote(
    version: Annotated[
        str, typer.Argument(metavar="VERSION|DIR|zh|en", help="zh or en: this release's shipped model.")
    ],
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Score new comments with this version or model folder."""
    from moodvane.home import Home
    from moodvane.scoring.model_info import LANGUAGES, model_path
    from moodvane.scoring.store import ModelStore

    store = ModelStore(Home.create(home))
    if version not in store.versions and model_path(version).is_dir():
        origin = "shipped" if version in LANGUAGES and not Path(version).exists() else "promoted"
        version = store.install(model_path(version), origin)
    store.promote(version)
    print_json({"promoted": version}) if as_json else print(f"{version} is now in use. {_HISTORY}")


@app.command()
def rollback(language: LanguageOption = None, home: HomeOption = DEFAULT_HOME, as_json: JsonOption = False) -> None:
    """Undo the latest promotion."""
    from moodvane.home import Home
    from moodvane.scoring.store import ModelStore

    store = ModelStore(Home.existing(home))
    version, in_use = store.rollback(language), store.lineup().versions
    if as_json:
        print_json({"rolled_back": version, "in_use": in_use})
    else:
        print(f"{version} is out of use. In use: {', '.join(in_use)}. {_HISTORY}")
