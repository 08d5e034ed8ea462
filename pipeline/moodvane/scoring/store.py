"""A home's model versions: immutable folders, and an index that says which are in use."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.output import staged
from moodvane.scoring.lineup import BUILT_IN, Head, Lineup, heads_of
from moodvane.scoring.model_info import LANGUAGES, read_checked, read_info, read_manifest, shipped_path

FORMAT_VERSION = 1


def describe(folder: Path) -> tuple[str, dict[str, Any]]:
    """A model folder's version, and its entry for the index."""
    version, languages, tasks = read_info(folder)
    outputs = {name: {"labels": list(task.labels), "exclusive": task.exclusive} for name, task in tasks.items()}
    return version, {"languages": list(languages), "tasks": outputs}


class ModelStore:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._load()

    def _load(self) -> None:
        index = self._home.models.read_json("index.json", {})
        if index.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise MoodvaneError(f"{self._home.models.location}: written by a newer Moodvane. Upgrade this one.")
        self.versions: dict[str, dict[str, Any]] = index.get("versions", {})
        self.promoted: dict[str, list[str]] = index.get("promoted", {})  # language -> versions, the one in use last

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._home.lock("models"):
            self._load()
            yield
            index = {"format_version": FORMAT_VERSION, "versions": self.versions, "promoted": self.promoted}
            self._home.models.write_json("index.json", index)

    def lineup(self) -> Lineup:
        """The models in use. A new home gets its own copy of the shipped ones, so an upgrade cannot bend its trend."""
        for language in LANGUAGES:
            if language not in self.promoted:
                version = self.install(shipped_path(language), origin="shipped")
                with self._changing():
                    self.promoted.setdefault(language, [version])
        heads = [
            head
            for language in LANGUAGES
            for version in self.promoted[language]
            for head in self.heads(version)
            if head.task in BUILT_IN and head.language == language
        ]
        for name, task in self._home.settings.tasks.items():
            for folder in [task.model] if isinstance(task.model, str) else task.model:
                version = folder if folder in self.versions else self.install(Path(self._home.locate(folder)), "task")
                heads += self.heads(version, name)
        return Lineup.of(heads)

    def heads(self, version: str, task: str | None = None) -> list[Head]:
        return heads_of(version, self.versions[version]["languages"], self.versions[version]["tasks"], task)

    def install(self, folder: Path, origin: str, **notes: Any) -> str:
        """Copy a model folder in, without putting it to use. It is there once the index names it."""
        version, entry = describe(folder)
        if version not in self.versions:
            for name in (manifest := read_manifest(folder))["files"]:
                read_checked(folder, manifest, name)  # a damaged copy would stay under the sound one's version
            names = sorted(file.name for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))
            for name in names:
                self._home.models.write(f"{version}/{name}", (folder / name).read_bytes())
            entry |= {"files": names, "origin": origin, "added_at": datetime.now(UTC).isoformat(timespec="seconds")}
            with self._changing():
                self.versions.setdefault(version, entry | notes)
        return version

    def folder(self, version: str) -> Path:
        """A version's folder on this machine."""
        if self._home.models.is_local:
            return Path(self._home.models.path(version))
        cached = self._home.path / "cache" / "models" / version
        with self._home.lock("model-cache"):
            if not cached.exists():
                with staged(cached) as partial:
                    partial.mkdir()
                    for name in self.versions[version]["files"]:
                        (partial / Path(name).name).write_bytes(self._home.models.read(f"{version}/{name}"))
        return cached

    def folders(self, lineup: Lineup) -> dict[str, Path]:
        return {version: self.folder(version) for version in lineup.versions}

    def promote(self, version: str) -> None:
        if version not in self.versions:
            raise MoodvaneError(f"No model version {version}. `moodvane models list` shows those in this home.")
        if not any(head.task in BUILT_IN for head in self.heads(version)):
            raise MoodvaneError(f"Model {version} has no sentiment or toxicity task. Add it under [tasks] instead.")
        self.lineup()
        with self._changing():
            for language in self.versions[version]["languages"]:
                if self.promoted[language][-1] != version:
                    self.promoted[language].append(version)
            self.versions[version]["promoted_at"] = datetime.now(UTC).isoformat()

    def rollback(self, language: str | None = None) -> str:
        """Undo the latest promotion, or the latest for one language. Returns the version taken out of use."""
        with self._changing():
            tops = {each: history[-1] for each, history in self.promoted.items() if len(history) > 1}
            tops = {each: version for each, version in tops.items() if language in (None, each)}
            if not tops:
                raise MoodvaneError("No promotion to undo. `moodvane models list` shows what is in use.")
            latest = max(tops.values(), key=lambda version: self.versions[version]["promoted_at"])
            for each, version in tops.items():
                if version == latest:
                    self.promoted[each].pop()
        return latest

    def is_shipped(self, version: str) -> bool:
        """Whether its network is a shipped one, whatever words it has learnt since."""
        entry = self.versions[version]
        return self.is_shipped(entry["parent"]) if "parent" in entry else entry["origin"] == "shipped"

    def lineage(self, version: str) -> str:
        """The version that this one comes from by refreshes that hardly moved any share."""
        while (entry := self.versions.get(version, {})).get("comparable"):
            version = entry["parent"]
        return version
