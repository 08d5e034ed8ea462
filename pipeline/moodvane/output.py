"""Files that the user asked for."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moodvane.errors import MoodvaneError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write to, which becomes `path` only if all goes well."""
    if path.is_dir():
        raise MoodvaneError(f"{path}: is a folder. Give --output a file name.")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
