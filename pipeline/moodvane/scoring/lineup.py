"""A line-up: which model version answers each task in each language. A run uses one line-up throughout."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import xxhash

from moodvane.errors import MoodvaneError

SENTIMENTS = ("negative", "neutral", "positive")
TOXICITIES = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")
BUILT_IN = {"sentiment": SENTIMENTS, "toxicity": TOXICITIES}


@dataclass(frozen=True)
class Head:
    """One output of one model version, answering `task` for comments in `language`."""

    task: str
    language: str
    version: str
    output: str  # the model's own name for it
    labels: tuple[str, ...]
    exclusive: bool

    def __post_init__(self) -> None:
        expected = BUILT_IN.get(self.task)
        if expected and not (set(self.labels) <= set(expected) and self.exclusive == (self.task == "sentiment")):
            raise MoodvaneError(
                f"Model {self.version} has the labels {', '.join(self.labels)}, but {self.task} needs "
                f"{', '.join(expected)}. Train it on those, or give it its own task under [tasks] in moodvane.toml."
            )

    @property
    def columns(self) -> list[str]:
        return [f"{self.task}_{label}" for label in self.labels]


@dataclass(frozen=True)
class Lineup:
    heads: tuple[Head, ...]

    @classmethod
    def of(cls, candidates: Iterable[Head]) -> "Lineup":
        """A later candidate for a task and language replaces an earlier one."""
        return cls(tuple({(head.task, head.language): head for head in candidates}.values()))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Lineup":
        return cls(tuple(Head(**head | {"labels": tuple(head["labels"])}) for head in json.loads(text)))

    def to_json(self) -> str:
        return json.dumps([asdict(head) for head in self.heads])

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(head.version for head in self.heads))

    @property
    def columns(self) -> list[str]:
        """`<task>_<label>` for every label that some language has, task by task."""
        tasks = list(dict.fromkeys(head.task for head in self.heads))
        heads = sorted(self.heads, key=lambda head: (tasks.index(head.task), -len(head.labels)))
        return list(dict.fromkeys(column for head in heads for column in head.columns))

    @property
    def tasks_digest(self) -> str:
        """Scores with another one answer other questions, and are out of date."""
        return _digest(sorted((head.task, head.language) for head in self.heads))

    @property
    def versions_digest(self) -> str:
        """Scores with another one stand until they are rescored on purpose."""
        return _digest(sorted((head.task, head.language, head.version) for head in self.heads))


def heads_of(version: str, languages: Sequence[str], outputs: Mapping[str, Any], task: str | None = None) -> list[Head]:
    """A model's heads under their own names, or the one that is to answer `task`."""
    names = {name: name for name in outputs}
    if task is not None:
        if task not in outputs and len(outputs) > 1:
            raise MoodvaneError(f"Model {version} has the tasks {', '.join(outputs)}. Name [tasks.{task}] after one.")
        names = {task: task if task in outputs else next(iter(outputs))}
    return [
        Head(name, language, version, output, tuple(outputs[output]["labels"]), outputs[output]["exclusive"])
        for name, output in names.items()
        for language in languages
    ]


def _digest(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(repr(value).encode())[:10]
