"""Turns the work tables that the load template leaves into one Delta commit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from weaver.lakehouse import quote_name, quote_text
from weaver.objects.data import AUDIT_COLUMNS, SIGNATURE_COLUMN
from weaver.worker.columns import Column
from weaver.worker.connection import Connection
from weaver.worker.delta import change_of, last_identity
from weaver.worker.layout import Layout
from weaver.worker.request import Reply, Request

INSERT_TIME, UPDATE_TIME, DELETE_TIME = AUDIT_COLUMNS
END_OF_TIME = "9999-12-31T23:59:59.999999"

# Files are searched for changed keys in at most this many groups, each rewritten whole or kept.
GROUPS = 16
# Once a table has this many files under this size, a load merges them.
MANY_FILES, SMALL_BYTES = 32, 8 << 20


def instant(text: str) -> str:
    return f"CAST({quote_text(text + 'Z')} AS timestamp)"


def signature(columns: Sequence[Column], compared: Sequence[str]) -> str:
    parts = ["''"]
    for column in columns:
        if column.name in compared:
            value = f"s.{quote_name(column.name)}"
            if "<" in column.type:
                value = f"to_json(named_struct('value', {value}))"
            value = f"hex({value})" if column.type == "binary" else f"CAST({value} AS string)"
            parts.append(f"coalesce(concat(CAST(length({value}) AS string), ':', {value}), '~')")
    return f"sha2(concat({', '.join(parts)}), 256)"


class _Write:
    def __init__(self, connection: Connection, request: Request) -> None:
        self.connection, self.request, self.path = connection, request, request.path
        self.table = connection.delta.open_to_write(self.path)
        self.layout = Layout.of(self.table)
        self.columns = self.layout.columns
        self.identity: str = request.definition.get("identity_column", "")
        self.last_identity = self._last_identity() if self.identity else 0
        listing = self.table.get_add_actions()
        names, sizes = (listing.column(key).to_pylist() for key in ("path", "size_bytes"))
        self.sizes = dict(zip(map(unquote, names), sizes, strict=True))
        # Only Delta's own reader knows a file's partition, and its rows that are deleted in place.
        has_deletions = "deletion_vector" in listing.column_names and any(
            listing.column("deletion_vector").to_pylist()
        )
        self.is_plain = not (has_deletions or self.layout.partitions or self.layout.mapping == "id")

    def _whole(self) -> Any:
        return self.connection.sql(f"SELECT * FROM {self.connection.table(self.path)}")

    def _last_identity(self) -> int:
        """A number is never given twice, even after its row is deleted."""
        largest = self._whole().selectExpr(f"max({quote_name(self.identity)})").collect()[0][0]
        return max(largest or 0, last_identity(self.table, self.identity))

    def read(self, files: Sequence[str]) -> Any:
        if len(files) == len(self.sizes):
            return self._whole()
        paths = [self.connection.location(f"{self.path}/{name}") for name in files]
        return self.layout.read_files(self.connection.spark, paths)

    def new_rows(self, source: str, *, is_update: bool = False) -> Any:
        now = instant(self.request.values["now"])
        order = ", ".join(f"s.{quote_name(key)}" for key in self.request.names("keys")) or "1"
        managed = {
            INSERT_TIME: "s._weaver_inserted" if is_update else now,
            UPDATE_TIME: now,
            DELETE_TIME: instant(END_OF_TIME),
            SIGNATURE_COLUMN: signature(self.columns, self.request.names("compared")),
            self.identity: "s._weaver_identity"
            if is_update
            else f"CAST(row_number() OVER (ORDER BY {order}) AS bigint) + {self.last_identity}",
        }
        values = (
            f"{managed.get(c.name) or 's.' + quote_name(c.name)} AS {quote_name(c.name)}"
            for c in self.columns
        )
        return self.connection.sql(f"SELECT {', '.join(values)} FROM {source}")

    def _join_changed(self, rows: Any, how: str) -> Any:
        rows.createOrReplaceTempView("_weaver_old")
        keys = map(quote_name, self.request.names("keys"))
        return self.connection.sql(
            f"SELECT t.* FROM _weaver_old AS t LEFT {how} JOIN "
            "(SELECT * FROM _weaver_changes WHERE _weaver_change <> 'insert') AS s "
            f"ON {' AND '.join(f's.{key} = t.{key}' for key in keys)}"
        )

    def touched_files(self) -> list[str]:
        files = sorted(self.sizes)
        if not self.is_plain or len(files) == 1 or sum(self.sizes.values()) < SMALL_BYTES:
            return files
        groups = [files[start::GROUPS] for start in range(min(GROUPS, len(files)))]
        keys = list(map(quote_name, self.request.names("keys")))
        labelled = None
        for number, group in enumerate(groups):
            part = self.read(group).selectExpr(*keys, f"{number} AS _weaver_group")
            labelled = labelled.union(part) if labelled else part
        found = self._join_changed(labelled, "SEMI").select("_weaver_group").distinct().collect()
        return [name for row in found for name in groups[row[0]]]

    def commit(self, parts: list[Any], removed: list[str], *, is_overwrite: bool = False) -> None:
        small = [name for name, size in self.sizes.items() if size < SMALL_BYTES]
        merged = sorted(set(small) - set(removed))
        if not is_overwrite and self.is_plain and len(merged) >= MANY_FILES:
            parts, removed = [*parts, self.read(merged)], removed + merged
        is_overwrite |= len(removed) == len(self.sizes) > 0
        rows = parts[0]
        for part in parts[1:]:
            rows = rows.union(part)
        inserted = int(self.request.values.get("rows_inserted") or 0)
        change = change_of(
            "overwrite" if is_overwrite else "append",
            self.layout,
            add=self.connection.write_data(rows, self.path, self.layout),
            remove=[] if is_overwrite else removed,
            identity=self.identity and self.last_identity + inserted,
        )
        self.connection.transaction.add_first("delta", self.path, **change)

    def without_changed(self, files: Sequence[str]) -> Any:
        return self._join_changed(self.read(files), "ANTI")


def apply(connection: Connection, request: Request) -> Reply:
    """Writes the work table `changes`. Files that hold no changed row stay as they are."""
    if not any(map(request.holds, ("rows_inserted", "rows_updated", "rows_deleted"))):
        return None
    write, changes = _Write(connection, request), "_weaver_changes AS s WHERE s._weaver_change ="
    parts, touched = [], []
    if request.holds("rows_updated") or request.holds("rows_deleted"):
        touched = write.touched_files()
        parts.append(write.without_changed(touched))
    if request.holds("rows_updated"):
        parts.append(write.new_rows(f"{changes} 'update'", is_update=True))
    if request.holds("rows_inserted"):
        parts.append(write.new_rows(f"{changes} 'insert'"))
    write.commit(parts, touched)
    return None


def write_staged(connection: Connection, request: Request) -> Reply:
    """Writes the work table `staged`, in place of the table's rows if `emptying`."""
    if request.holds("rows_inserted") or request.holds("emptying"):
        write = _Write(connection, request)
        rows = write.new_rows("_weaver_staged AS s")
        write.commit([rows], [], is_overwrite=request.holds("emptying"))
    return None
