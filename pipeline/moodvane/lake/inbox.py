"""Finding dumps, and telling whether one has been seen before. Nothing here writes to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import xxhash

from moodvane.ingest.options import DUMP_SUFFIXES
from moodvane.storage import file_system


@dataclass(frozen=True)
class Dump:
    location: str
    size: int
    changed_at: float  # seconds since the epoch

    def digests(self, *sizes: int) -> dict[int, str]:
        """The hash of the file's first bytes, for each of these sizes."""
        fs, path = file_system(self.location)
        found, digest = {}, xxhash.xxh3_128()
        with fs.open(path, "rb") as file:
            for size in sorted(sizes):
                while block := file.read(min(2**22, size - file.tell())):
                    digest.update(block)
                found[size] = digest.hexdigest()
        return found


def find(location: str, leave_out: tuple[str, ...] = ()) -> Iterator[Dump]:
    """The file itself, or the dumps anywhere under a folder, oldest first."""
    fs, path = file_system(location)
    info = fs.info(path)
    found = _walk(fs, path, leave_out, set()) if info["type"] == "directory" else [info]
    dumps = [
        Dump(fs.unstrip_protocol(each["name"]).removeprefix("file://"), each["size"], _changed_at(each))
        for each in found
    ]
    return iter(sorted(dumps, key=lambda dump: (dump.changed_at, dump.location)))


def _walk(fs: Any, folder: str, leave_out: tuple[str, ...], visited: set[int]) -> Iterator[dict[str, Any]]:
    for info in fs.ls(folder, detail=True):
        name = info["name"].rpartition("/")[2]
        if not name or name.startswith((".", "~$", "__MACOSX")) or info["name"] in (folder, *leave_out):
            continue
        if info.get("islink") and fs.exists(info["name"]):
            info = fs.info(info["name"])
        if info["type"] != "directory":
            if name.lower().endswith(DUMP_SUFFIXES):
                yield info
        elif (identity := info.get("ino") or info["name"]) not in visited:  # a link may lead back up
            visited.add(identity)
            yield from _walk(fs, info["name"], leave_out, visited)


def _changed_at(info: dict[str, Any]) -> float:
    changed = info.get("mtime") or info.get("LastModified") or 0
    return changed if isinstance(changed, int | float) else changed.timestamp()
