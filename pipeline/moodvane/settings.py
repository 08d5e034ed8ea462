"""`moodvane.toml`, checked. A MOODVANE_* environment variable wins over the file."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from moodvane.errors import MoodvaneError
from moodvane.ingest.profiles import Profile, known_zone

MAX_NAME = 100  # of a source, topic, task or label: they are keys in the database


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
TaskName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w{0,49}$")]
Share = Annotated[float, Field(gt=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Task(Section):
    model: str | list[str]  # a folder, or one for each language


class Topic(Section):
    include: list[Word] = Field(min_length=1)
    exclude: list[Word] = []


class Alerts(Section):
    notify: list[SecretStr] = []
    min_comments: int = Field(default=50, ge=10)
    min_change: Share = 0.05
    baseline_days: int = Field(default=28, ge=7, le=365)
    max_age_days: int = Field(default=3, ge=0)


class Refresh(Section):
    days: int = Field(default=90, ge=1)
    max_comments: int = Field(default=1_000_000, ge=1)
    max_share_change: Share = 0.1


class Report(Section):
    language: Literal["en", "zh"] = "en"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MOODVANE_", env_nested_delimiter="__", env_ignore_empty=True)

    timezone: Annotated[str, AfterValidator(known_zone)] | None = None
    database: SecretStr | None = None
    inbox: str = "inbox"
    lake: str = "lake"
    models: str = "models"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: int | None = Field(default=None, ge=1)
    stale_after_hours: float = Field(default=36, gt=0)
    dictionary: list[Word] = []
    tasks: dict[TaskName, Task] = {}
    topics: dict[Word, Topic] = {}
    profiles: dict[str, Profile] = {}
    alerts: Alerts = Alerts()
    refresh: Refresh = Refresh()
    report: Report = Report()

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return EnvSettingsSource(settings_cls), init_settings


def read_settings(path: Path) -> Settings:
    try:
        return Settings(**(tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}))
    except ValidationError as error:
        fault = error.errors()[0]  # its value is left out, since it may be a password
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        name = ".".join(map(str, fault["loc"]))
        raise MoodvaneError(
            f"{path}: {name}: {re.sub('^Value error, ', '', cause)}. Correct it there or in its MOODVANE_ variable."
        ) from None
    except ValueError as error:
        raise MoodvaneError(f"{path}: {error}. Correct it, and save the file as UTF-8.") from None
