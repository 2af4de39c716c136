"""What an anchored object asks of its catalogue."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Any

from weaver import operations, sessions
from weaver.errors import ConfigError

INITIAL_BOOKMARK = datetime(1900, 1, 1, tzinfo=UTC)


def parse_bookmark(text: str | None) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else INITIAL_BOOKMARK


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Catalogue:
    """A catalogue that is reached through Weaver's operations, as from a notebook."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _column(self, sql: str) -> list[Any]:
        report = operations.execute("tsql", self.name, sql, catalogue=self.name).to_mapping()
        return [row[0] for row in report["result_sets"][0]["rows"]]

    def identify(self, lakehouse: str, local_name: str) -> str:
        """The identity of what is installed as `local_name` in a physical Lakehouse."""
        found = self._column(
            f"SELECT [Identity] FROM _.Definition WHERE Target = "
            f"{_literal('Lakehouse/' + lakehouse)} AND RIGHT([Identity], {len(local_name) + 1}) = "
            f"{_literal('/' + local_name)}"
        )
        found = [identity for identity in found if identity.split("/", 2)[2] == local_name]
        if len(found) != 1:
            times = "more than once" if found else "nowhere"
            raise ConfigError(f"{self.name} records {local_name} of Lakehouse/{lakehouse} {times}")
        return str(found[0])

    def bookmark(self, identity: str) -> datetime:
        kind, item, local_name = identity.split("/", 2)
        key = ":".join([kind, item, *local_name.split(".")])
        found = self._column(
            "SELECT [Bookmark datetime] FROM _.Bookmark WHERE CONCAT([Item type], ':', "
            f"[Item name], ':', [Schema name], ':', [Object name]) = {_literal(key)}"
        )
        return parse_bookmark(found[0] if found else None)

    def perform(self, operation: str, identity: str, **options: Any) -> Any:
        """Loads or tests one installed object, and returns its result."""
        kind, item, local_name = identity.split("/", 2)
        with sessions.workflow(catalogue=self.name):  # An ID of its own, even inside another.
            report = getattr(operations, operation)(
                f"{kind}/{item}", names=re.escape(local_name), **options
            )
        return report.nodes[0].result
