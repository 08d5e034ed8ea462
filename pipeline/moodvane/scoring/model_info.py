"""What a model folder says about itself, read without importing torch or NumPy."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

import moodvane_models
from moodvane.errors import MoodvaneError
from moodvane_models.config import Task

FORMAT_VERSION = 1
MANIFEST = "model.json"
LANGUAGES = ("zh", "en")


class ModelInfo(NamedTuple):
    version: str
    languages: tuple[str, ...]
    tasks: dict[str, Task]


def shipped_path(language: str) -> Path:
    return Path(moodvane_models.__file__).parent / "shipped" / language


def model_path(name: str | Path) -> Path:
    """A folder, or `zh` or `en` for a shipped model."""
    return shipped_path(str(name)) if str(name) in LANGUAGES and not Path(name, MANIFEST).exists() else Path(name)


def read_info(path: str | Path) -> ModelInfo:
    manifest = read_manifest(Path(path))
    with reading(Path(path, MANIFEST)):
        tasks = {task.pop("name"): Task(**task) for task in map(as_tuples, manifest["tasks"])}
        return ModelInfo(version_of(manifest), tuple(manifest["languages"]), tasks)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise MoodvaneError(f"{folder}: not a model folder, as it has no {MANIFEST}. Name one made by moodvane train.")
    with reading(folder / MANIFEST):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found = manifest["format_version"]
    if found != FORMAT_VERSION:
        raise MoodvaneError(f"{folder}: model format {found}, but this Moodvane reads {FORMAT_VERSION}. Upgrade it.")
    return manifest


def version_of(manifest: dict[str, Any]) -> str:
    """The manifest holds the other files' checksums, so its hash covers everything that a score depends on."""
    return f"{manifest['name']}-{checksum(json.dumps(manifest, sort_keys=True).encode())[:8]}"


def read_checked(folder: Path, manifest: dict[str, Any], name: str) -> bytes:
    with reading(folder / name):
        content = (folder / name).read_bytes()
        if checksum(content) != manifest["files"][name]:
            raise ValueError("it has changed since the model was saved")
    return content


def checksum(content: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(content)


def as_tuples(value: Any) -> Any:
    """JSON's lists back into the tuples of a frozen dataclass."""
    if isinstance(value, dict):
        return {key: as_tuples(item) for key, item in value.items()}
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever goes wrong in parsing a model's file as damage to that file."""
    try:
        yield
    except MoodvaneError:
        raise
    except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:120]
        cause = f"no entry {cause}" if isinstance(error, KeyError) else cause
        raise MoodvaneError(f"{path}: damaged model ({cause}). Copy the folder again, or retrain it.") from None
