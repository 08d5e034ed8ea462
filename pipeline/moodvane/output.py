"""Writing a file or a folder whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moodvane.errors import MoodvaneError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file for --output to write to, which becomes `path` only if all goes well."""
    if path.is_dir():
        raise MoodvaneError(f"{path}: is a folder. Give --output a file name.")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    with staged(path.resolve()) as partial:
        yield partial


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A hidden name beside `target`. The file or folder made there takes its place if all goes well, or is removed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        else:
            partial.unlink(missing_ok=True)
