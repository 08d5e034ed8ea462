"""A model on disk: model.json, weights.safetensors, its vocabulary, hashes of its training texts, and card.md."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.torch

from moodvane.errors import MoodvaneError
from moodvane.output import staged
from moodvane.scoring.model_info import (
    FORMAT_VERSION,
    MANIFEST,
    as_tuples,
    checksum,
    read_checked,
    read_manifest,
    reading,
)
from moodvane_models.config import NetworkConfig, Task
from moodvane_models.networks.base import Network
from moodvane_models.networks.families import build_network

if TYPE_CHECKING:
    from moodvane.scoring.model import TextModel

WEIGHTS, TRAINED_ON, CARD = "weights.safetensors", "trained_on.npy", "card.md"


def read(folder: Path, tasks: dict[str, Task]) -> tuple[Network, str, np.ndarray]:
    """The network, the card and the training texts' hashes. Scores need neither of the last two."""
    manifest = read_manifest(folder)
    with reading(folder / MANIFEST):
        network = build_network(NetworkConfig(**as_tuples(manifest["network"])), tasks)
        network.load_state_dict(safetensors.torch.load(read_checked(folder, manifest, WEIGHTS)))
    with reading(folder):
        card = (folder / CARD).read_text("utf-8") if (folder / CARD).exists() else ""
        hashes = np.load(folder / TRAINED_ON) if (folder / TRAINED_ON).exists() else np.zeros(0, np.uint64)
    return network.eval(), card, hashes


def check_free(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise MoodvaneError(f"{folder}: already exists, and a model is never overwritten. Name a new folder.")


def write(model: "TextModel", folder: Path, half: bool) -> None:
    check_free(folder)
    weights = {name: value.detach().cpu() for name, value in model.network.state_dict().items()}
    weights = {name: value.half() if half and value.is_floating_point() else value for name, value in weights.items()}
    files = {WEIGHTS: safetensors.torch.save(weights), **model.reader.files()}
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "languages": model.languages,
        "tasks": [{"name": name, **asdict(task)} for name, task in model.tasks.items()],
        "network": asdict(model.network.config),
        "reader": model.reader.settings(),
        "files": {name: checksum(content) for name, content in files.items()},
    }
    files |= {MANIFEST: (json.dumps(manifest, ensure_ascii=False, indent=1) + "\n").encode(), CARD: model.card.encode()}
    with staged(folder.resolve()) as partial:
        partial.mkdir()
        for name, content in files.items():
            (partial / name).write_bytes(content)
        np.save(partial / TRAINED_ON, model.trained_on)
        if folder.exists():
            folder.resolve().rmdir()
