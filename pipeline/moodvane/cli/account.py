"""How an ingest or a run is summed up for a person."""

import sys
from typing import Any

import typer

from moodvane.cli.common import printable

_REJECTS_SHOWN = 5


def print_account(account: dict[str, Any]) -> None:
    if not account["files"]:
        print("No files to read.")
        return
    if "scored" in account:
        reasons = ", ".join(
            f"{count:,} {why.replace('_', ' ')}" for why, count in sorted(account["skip_reasons"].items())
        )
        outcomes = {"scored": "", "duplicate": "", "skipped": reasons, "rejected": ""}
        outcomes |= {"pending": "outside these days"} if account["pending"] else {}
    else:
        outcomes = {"stored": "", "duplicate": "", "rejected": ""}
    if account["updated"]:
        outcomes[next(iter(outcomes))] = f"{account['updated']:,} replace an earlier copy"
    if account["unchanged_files"]:
        outcomes["duplicate"] = f"{counted(account['unchanged_files'], 'file')} unchanged"
    if lists := account["reject_lists"]:
        outcomes["rejected"] = f"listed in {lists[0]}" + (f" and {len(lists) - 1} more" if len(lists) > 1 else "")
    print(
        f"{counted(account['rows'], 'row')} in {counted(account['files'], 'file')}; days are in {account['timezone']}."
    )
    for name, remark in outcomes.items():
        print(f"  {name:<10}{account[name]:>12,}" + (f"  ({remark})" if remark else ""))
    for reject in account["rejects"][:_REJECTS_SHOWN]:
        print(printable(f"    {reject['file']}, line {reject['line']}: {reject['cause']}"))
    for note in account["notes"]:
        print(printable(note))


def finish(result: dict[str, Any]) -> None:
    """A file that failed makes the command fail, once the others have been dealt with."""
    for failure in result.get("send_failures", ()):
        print(f"warning: {failure}", file=sys.stderr)
    for failure in result.get("failed", ()):
        print(printable(f"error: {failure}"), file=sys.stderr)
    if result.get("failed"):
        raise typer.Exit(1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
