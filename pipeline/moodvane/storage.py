"""A folder on a local disk or in object storage, with writes that appear whole or not at all."""

import json
import os
from pathlib import Path
from typing import IO, Any

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from moodvane.errors import MoodvaneError
from moodvane.output import staged


def file_system(location: str) -> tuple[Any, str]:
    """The fsspec file system of a path or URL, and the path within it."""
    if "://" not in location:
        return LocalFileSystem(), Path(location).absolute().as_posix()
    scheme, _, rest = location.partition("://")
    if "@" in rest.split("/")[0]:
        raise MoodvaneError(f"A {scheme}:// URL holds credentials. Give them in the environment, as AWS_* variables.")
    try:
        return url_to_fs(location, use_listings_cache=False)
    except (ImportError, ValueError):
        raise MoodvaneError(f"{location}: cannot open {scheme}:// URLs. For S3, install the `s3` extra.") from None


class Folder:
    def __init__(self, location: str) -> None:
        self.location = location
        self._fs, self._root = file_system(location)
        self.is_local = isinstance(self._fs, LocalFileSystem)

    def path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def names(self, folder: str) -> list[str]:
        """What lies directly in `folder`, without files still being written."""
        try:
            found = os.listdir(self.path(folder)) if self.is_local else self._fs.ls(self.path(folder), detail=False)  # noqa: PTH208
        except FileNotFoundError:
            return []
        return sorted(name for path in found if (name := path.rpartition("/")[2]) and not name.startswith("."))

    def exists(self, name: str) -> bool:
        return self._fs.exists(self.path(name))

    def open(self, name: str) -> IO[bytes]:
        return self._fs.open(self.path(name), "rb")

    def read(self, name: str) -> bytes:
        return self._fs.cat_file(self.path(name))

    def read_json(self, name: str, default: Any = None) -> Any:
        try:
            return json.loads(self.read(name))
        except FileNotFoundError:
            return default
        except ValueError:
            raise MoodvaneError(f"{self.location}/{name}: the file is damaged. Restore it from a backup.") from None

    def write(self, name: str, data: bytes, *, replace: bool = True) -> None:
        """With `replace=False`, raises FileExistsError if another writer got there first."""
        if not self.is_local:
            self._fs.pipe_file(self.path(name), data, mode="overwrite" if replace else "create")
            return
        target = Path(self.path(name))
        try:
            with staged(target) as partial, partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                # Local writers hold the lake's lock. A hard link would not need that, but many mounted disks have none.
                if not replace and target.exists():
                    raise FileExistsError(target)
        except OSError as error:
            error.filename = error.filename or str(target)
            raise

    def write_json(self, name: str, value: Any, *, replace: bool = True) -> None:
        self.write(name, json.dumps(value, separators=(",", ":")).encode(), replace=replace)

    def remove(self, name: str) -> None:
        if self.exists(name):
            self._fs.rm_file(self.path(name))
