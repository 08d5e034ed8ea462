"""The user's sentiment labels, kept in the lake."""

from dataclasses import dataclass

import xxhash

from moodvane.storage import Folder

_FILE = "labels/labels.json"


@dataclass(frozen=True)
class Label:
    label: str
    source: str
    text: str  # as it stood when it was labelled


class Labels:
    def __init__(self, lake: Folder) -> None:
        self._lake = lake
        self.by_key = {key: Label(**label) for key, label in lake.read_json(_FILE, {}).items()}

    @property
    def digest(self) -> str:
        return xxhash.xxh3_64_hexdigest(repr(sorted(self.by_key.items())).encode())

    def add(self, labels: dict[str, Label]) -> None:
        """A comment labelled again keeps its newer label."""
        self.by_key |= labels
        self._lake.write_json(_FILE, {key: vars(label) for key, label in self.by_key.items()})
