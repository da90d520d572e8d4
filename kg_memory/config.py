"""Settings, from arguments and from `KG_MEMORY_*` environment variables."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import UTC, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from kg_memory.errors import InvalidInputError


class Config(BaseSettings):
    """Every setting. One that is passed in, even as `None`, overrides the environment."""

    model_config = SettingsConfigDict(env_prefix="KG_MEMORY_", env_ignore_empty=True, extra="forbid", frozen=True)

    db_path: Path | None = None
    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str | None = None

    timezone: str = "UTC"
    user_timezones: dict[str, str] = Field(default_factory=dict)
    relations_file: Path | None = None

    redact: bool = True
    store_episodes: bool = True
    require_approval: bool = False

    cache_dir: Path | None = None
    spacy_model: str | None = None
    embedding_dir: Path | None = None
    embedding_model: str | None = None
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedder: Any = None  # an object with a `name`, and `embed(texts)` that returns one vector for each

    token_counter: Callable[[str], int] | None = None
    index_cache_mb: int = Field(default=1024, ge=1)
    hnsw_threshold: int = Field(default=20_000, ge=0)  # rows from which HNSW serves in place of an exact scan

    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout: float = Field(default=120, gt=0)  # seconds for one request
    llm_answers: bool = True
    llm_summaries: bool = True

    def __init__(self, **settings: Any) -> None:
        for name in settings.keys() - type(self).model_fields.keys():
            near = "".join(f" Did you mean {other}?" for other in get_close_matches(name, type(self).model_fields, 1))
            raise InvalidInputError(f"Setting {name}: there is no such setting.{near}")
        if settings.get("db_path") is not None:
            settings.setdefault("neo4j_uri", None)  # a file named here wins over a server in the environment
        try:
            super().__init__(**settings)
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ")
            raise InvalidInputError(f"Setting {first['loc'][0]}: {reason}.") from None  # the cause may hold a secret
        except ValueError as error:
            raise InvalidInputError(f"Settings: {error}") from None

    def zone(self, user_id: str) -> tzinfo:
        """The zone in which this user's times are read when they carry no offset."""
        name = self.user_timezones.get(user_id, self.timezone)
        return UTC if name == "UTC" else ZoneInfo(name)

    @field_validator("timezone", "user_timezones")
    @classmethod
    def _known_zones(cls, value: str | dict[str, str]) -> str | dict[str, str]:
        for name in [value] if isinstance(value, str) else value.values():
            try:
                ZoneInfo(name)
            except (ZoneInfoNotFoundError, ValueError, OSError) as error:
                raise ValueError(f"{name!r} is not a time zone; use a name such as Europe/Paris") from error
        return value

    @field_validator("db_path", "relations_file", "cache_dir", "embedding_dir")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        if path is not None and "\0" in str(path):
            raise ValueError("a path cannot hold a NUL")
        return path and Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for "~unknown"

    @field_validator("db_path", "neo4j_uri", mode="before")
    @classmethod
    def _not_blank(cls, value: object) -> object:
        if isinstance(value, str) and not value.strip():
            raise ValueError("it is empty; name a store, or pass None")
        return value

    @field_validator("embedder")
    @classmethod
    def _can_embed(cls, embedder: Any) -> Any:
        named = isinstance(getattr(embedder, "name", None), str)
        if embedder is not None and not (named and callable(getattr(embedder, "embed", None))):
            raise ValueError("it must have a `name` and an `embed(texts)` method")
        return embedder
