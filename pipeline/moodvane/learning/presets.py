"""A training run's settings, from named presets and single changes."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

from pydantic import TypeAdapter, ValidationError

from moodvane.errors import MoodvaneError
from moodvane.learning.vectors import has_bfloat16
from moodvane_models.config import NetworkConfig
from moodvane_models.training.optimiser import TrainingConfig


@dataclass(frozen=True)
class InputConfig:
    """How texts become vectors."""

    channels: tuple[str, ...] = ()  # corpus, general or random, with any -suffix; none reads the texts with a BERT
    vector_size: int = 96  # general vectors from a file or a shipped model keep their own
    max_tokens: int = 128
    min_count: int = 2
    max_words: int = 50_000
    word2vec_epochs: int = 0  # 0 chooses from the size of the corpus
    bert_layers: int = 0  # keep only so many; 0 keeps all
    tokenizer: str = "rjieba"


@dataclass(frozen=True)
class Plan:
    inputs: InputConfig
    network: NetworkConfig  # its vocabulary size, channels and BERT are filled in once the data is read
    training: TrainingConfig


_DERIVED = ("vocabulary_size", "bert")
_CHOICES = {
    "cell": ("gru", "lstm"),
    "merge": ("concatenate", "average", "shared"),
    "loss": ("cross-entropy", "margin"),
}
_SIZES = {"hidden", "widths", "filters", "hops", "routing_rounds", "vector_size", "max_tokens", "max_words"}
_AT_LEAST_ONE = {*_SIZES, "patience"}


def make_plan(arch: str, presets: Sequence[str] = (), changes: Mapping[str, Any] | None = None) -> Plan:
    table = tomllib.loads((files(__package__) / "presets.toml").read_text("utf-8"))
    values = {"arch": arch, "bfloat16": has_bfloat16(), **table.pop("common")}
    if arch not in table:
        raise MoodvaneError(f"--arch {arch}: no such family. Choose from {', '.join(table)}.")
    for preset in ("default", *presets):
        if preset not in table[arch]:
            raise MoodvaneError(f"--preset {preset}: not one of {arch}'s. Choose from {', '.join(table[arch])}.")
        values |= table[arch][preset]
    kinds = (InputConfig, NetworkConfig, TrainingConfig)
    known = {field.name for kind in kinds for field in fields(kind)} - {"arch", *_DERIVED}
    for name in changes or {}:
        if name not in known:
            raise MoodvaneError(f"--set {name}: no such setting. Choose from {', '.join(sorted(known))}.")
    values |= changes or {}
    inputs = _checked(InputConfig, values)
    plan = Plan(inputs, _checked(NetworkConfig, values | {"channels": ()}), _checked(TrainingConfig, values))
    _check_parts(plan)
    return plan


def parse_changes(settings: Sequence[str]) -> dict[str, Any]:
    """`hidden=128,100` or `dropout=0.1`, as given to --set."""
    changes: dict[str, Any] = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        name = name.strip().replace("-", "_")
        is_list = name in ("hidden", "widths", "channels", "frozen_channels")
        changes[name] = [item.strip() for item in value.strip("[]").split(",") if item.strip()] if is_list else value
    return changes


def _checked(kind: Any, values: dict[str, Any]) -> Any:
    try:
        config = TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise MoodvaneError(f"--set {fault['loc'][0]}: {fault['msg'].lower()}. Give another value.") from None
    for name, value in vars(config).items():
        numbers = [each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, int | float)]
        lowest, limit = int(name in _AT_LEAST_ONE), 1 if name.endswith("dropout") else float("inf")
        if not all(lowest <= number < limit for number in numbers) or value not in _CHOICES.get(name, [value]):
            allowed = " or ".join(_CHOICES.get(name, [f"a number from {lowest}" + ", below 1" * (limit == 1)]))
            raise MoodvaneError(f"--set {name}: {value} is not allowed. Give {allowed}.")
    return config


def _check_parts(plan: Plan) -> None:
    network, channels = plan.network, plan.inputs.channels
    if any(name.partition("-")[0] not in ("corpus", "general", "random") or "." in name for name in channels):
        raise MoodvaneError(f"--set channels: {', '.join(channels)} is not allowed. Use corpus, general or random.")
    needs = {
        "channels": network.arch != "bert-bigru-cnn" and not channels,
        "hidden": network.arch not in ("bert-bigru-cnn", "capsule") and not network.hidden,
        "attention": (network.arch == "multi-label" or network.word_attention) and not network.attention,
    }
    for name, missing in needs.items():
        if missing:
            raise MoodvaneError(f"--set {name}: {network.arch} cannot do without it. Give it a value.")
