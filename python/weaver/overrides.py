"""The settings that a workflow lays over the configuration."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from weaver.errors import ConfigError


@dataclass(frozen=True)
class BuildConcurrency:
    warehouse_concurrency: int = 2
    spark_concurrency: int = 4
    onelake_concurrency: int = 8
    shortcut_concurrency: int = 2


@dataclass(frozen=True)
class RunConcurrency:
    warehouse_concurrency: int = 4
    spark_concurrency: int = 4


@dataclass(frozen=True)
class ExecutionSettings:
    """Every limit at once, where a mapping changes only those that it names."""

    build: BuildConcurrency = BuildConcurrency()
    run: RunConcurrency = RunConcurrency()


class Overrides(TypedDict, total=False):
    """These mean what the keys of workspace-config.yml do."""

    mirror: str | None
    catalogue_dashboard: str | None
    execution: ExecutionSettings | Mapping[str, Any] | None
    targets: Mapping[str, Any] | None
    data_sources: Mapping[str, str] | None


def _plain(value: Any) -> Any:
    if isinstance(value, ExecutionSettings):
        return dataclasses.asdict(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise ConfigError(f"a setting is text, a number or a mapping, not {type(value).__name__}")


def take_overrides(options: dict[str, Any]) -> list[str]:
    """Removes those settings from `options`, and returns them as values of --override."""
    taken = {name: options.pop(name, None) for name in Overrides.__annotations__}
    given = {name: value for name, value in taken.items() if value is not None}
    return [json.dumps(given, default=_plain, ensure_ascii=False)] if given else []
