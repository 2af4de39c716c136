"""Plans, builds and statements."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weaver.results.load import LoadRunReport
from weaver.results.record import Record
from weaver.results.validation import ValidationRunReport


@dataclass(frozen=True)
class BuildFailure(Record):
    _keys = {"action_id": "id", "error_type": "type", "source_path": "source"}

    action_id: str
    error_type: str | None = None
    message: str | None = None
    artefact: str | None = None
    source_path: str | None = None


@dataclass(frozen=True)
class BuildResult(Record):
    _nested = {"errors": BuildFailure}

    source: str | None = None
    items: tuple[str, ...] = ()
    bundle_id: str | None = None
    installation: bool = False
    bundle_path: str | None = None
    status: str = "succeeded"
    errors: tuple[BuildFailure, ...] = ()
    selection: Any = None  # These three are always None: the plan and _.Log are the record.
    installation_report: Any = None
    report_path: str | None = None
    dry_run: bool = False
    preview: Mapping[str, Any] | None = field(default=None, repr=False)
    actions: Mapping[str, int] | None = None

    @property
    def succeeded(self) -> bool:
        return self.status == "succeeded"


@dataclass(frozen=True)
class Plan(Record):
    """A sealed plan file. It stands for its path wherever one is needed."""

    path: str
    seal: str
    losses: tuple[Mapping[str, Any], ...] = ()
    actions: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)

    def __fspath__(self) -> str:
        return self.path


@dataclass(frozen=True)
class ExecReport(Record):
    """Each step's report, or None for a step that the plan lacks."""

    _nested = {"build": BuildResult, "load": LoadRunReport, "test": ValidationRunReport}

    status: str
    seal: str
    build: BuildResult | None = None
    load: LoadRunReport | None = None
    test: ValidationRunReport | None = None

    @property
    def succeeded(self) -> bool:
        return self.status == "succeeded"


@dataclass(frozen=True)
class ResultSet(Record):
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    truncated: bool = False


@dataclass(frozen=True)
class ExecuteResult(Record):
    _nested = {"result_sets": ResultSet}

    status: str
    engine: str
    item: str
    target: str
    limit: int
    seconds: float
    result_sets: tuple[ResultSet, ...] = ()
    output: str | None = None


@dataclass(frozen=True)
class PlanDiff(Record):
    """True when the plans differ. `report()` says how."""

    differ: bool

    def __bool__(self) -> bool:
        return self.differ
