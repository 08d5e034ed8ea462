"""A home: its settings, and every place that follows from them."""

from functools import cached_property
from importlib.resources import files
from pathlib import Path

from filelock import BaseFileLock, FileLock

from moodvane.errors import MoodvaneError
from moodvane.settings import read_settings
from moodvane.storage import Folder


class Home:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().absolute()
        self.settings_file = self.path / "moodvane.toml"
        self.settings = read_settings(self.settings_file)

    @classmethod
    def create(cls, path: Path | str) -> "Home":
        """Open a home, making it first if need be."""
        home = cls(path)
        home.path.mkdir(parents=True, exist_ok=True)
        if not home.settings_file.exists():
            Folder(str(home.path)).write("moodvane.toml", files("moodvane").joinpath("moodvane.toml").read_bytes())
        if home.settings.inbox == "inbox":
            Path(home.inbox).mkdir(exist_ok=True)
        return home

    @classmethod
    def existing(cls, path: Path | str) -> "Home":
        """Open a home that has been used, so that a mistyped path is not taken for an empty one."""
        home = cls(path)
        if not home.settings_file.exists() and not home.lake.names("manifest"):
            raise MoodvaneError(f"{home.path}: not a Moodvane home. Pass --home, or start with `moodvane run FILE`.")
        return home

    def locate(self, location: str) -> str:
        """A URL as it is; a path relative to the home."""
        return location if "://" in location else str(self.path / Path(location).expanduser())

    @property
    def inbox(self) -> str:
        return self.locate(self.settings.inbox)

    @cached_property
    def lake(self) -> Folder:
        return Folder(self.locate(self.settings.lake))

    @cached_property
    def models(self) -> Folder:
        return Folder(self.locate(self.settings.models))

    def lock(self, name: str) -> BaseFileLock:
        """Held by one process at a time, and let go by the system if that process dies."""
        # In the lake where it can be, so that homes that share a lake share its locks.
        folder = Path(self.lake.path("") if self.lake.is_local else self.path) / ".locks"
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / name)
