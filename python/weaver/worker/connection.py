"""One action's Spark session, work tables and transaction."""

from __future__ import annotations

import copy
import dataclasses
import functools
import shutil
import uuid
from typing import Any

from weaver.attachment import attach
from weaver.lakehouse import join_location, quote_name
from weaver.worker.code import ItemCode
from weaver.worker.delta import DeltaStorage, change_of
from weaver.worker.host import Host, Share
from weaver.worker.layout import PARTITION, Layout
from weaver.worker.transaction import SCRATCH, Transaction

# DuckDB and Fabric's SQL endpoint read these alike, whichever Spark wrote them.
_WRITER_SETTINGS = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}


# A file's name, size, number of rows and partition values.
DataFile = tuple[str, int, int, dict[str, str | None]]


class Connection:
    def __init__(self, host: Host, target: str, share: Share | None) -> None:
        self.host, self.target = host, target
        lakehouse = host.lakehouse(target, share)
        self.lakehouse = dataclasses.replace(lakehouse, store=copy.copy(lakehouse.files_store()))
        self.root = lakehouse.root()
        self.transaction = Transaction(host, self.lakehouse)
        self.code: ItemCode | None = None
        self.frames: dict[str, Any] = {}  # What the body gave: rows, deletes, expected, actual.
        self._scratch = f"{SCRATCH}/{uuid.uuid4().hex}"

    @functools.cached_property
    def spark(self) -> Any:
        """Its sql() and table() know the Lakehouse's tables by name."""
        spark = self.host.open_session()
        for key, value in _WRITER_SETTINGS.items():
            spark.conf.set(key, value)
        self._plain_sql = spark.sql
        return attach(spark, self.lakehouse)

    def sql(self, text: str) -> Any:
        """Generated SQL, whose names need no resolving."""
        return self.spark and self._plain_sql(text)

    @functools.cached_property
    def delta(self) -> DeltaStorage:
        return DeltaStorage(self.host, self.lakehouse)

    def location(self, path: str) -> str:
        return join_location(self.lakehouse.spark_root, *path.split("/"))

    def table(self, path: str) -> str:
        """How generated SQL names the Delta table at `path`."""
        store = self.lakehouse.files_store()
        return "delta." + quote_name(store.location(self.lakehouse, *path.split("/")))

    def scratch(self) -> str:
        """A new path that is removed with the connection."""
        return f"{self._scratch}/{uuid.uuid4().hex}"

    def _write_parquet(self, frame: Any, path: str, layout: Layout | None = None) -> list[DataFile]:
        """Without a table's layout the files are temporary. Returns those that have rows."""
        import pyarrow.parquet

        writer = frame.write.options(**self.host.parquet_options(is_temporary=not layout))
        if layout and layout.partitions:
            writer = writer.partitionBy(PARTITION)
        writer.parquet(self.location(path))
        files = []
        for file in sorted((self.root / path).rglob("*.parquet")):
            with pyarrow.parquet.ParquetFile(file) as parquet:
                if not (rows := parquet.metadata.num_rows):
                    continue
                if layout:
                    layout.check_file(parquet)
                values = layout.partition_values(parquet) if layout else {}
            name = file.relative_to((self.root / path).parent).as_posix()
            files.append((name, file.stat().st_size, rows, values))
        return files

    def write_data(self, frame: Any, table: str, layout: Layout) -> list[DataFile]:
        """Writes files into a table's folder, where they mean nothing until they are committed."""
        folder = f"{table}/{uuid.uuid4().hex[:16]}"
        layout.check_rows(frame)
        self.transaction.discard_unless_committed(folder)
        return self._write_parquet(layout.to_stored(frame), folder, layout)

    def replace_table(self, frame: Any, path: str, layout: Layout, **details: Any) -> None:
        """A new table is built aside, and takes its place with the commit."""
        aside = self.scratch()
        files = self.write_data(frame, aside, layout)
        self.delta.commit(aside, change_of("create", layout, add=files, **details), [])
        self.transaction.add("remove", path)
        self.transaction.add("move", path, source=aside)

    def materialise(self, frame: Any, view: str) -> int:
        """Evaluates a frame once, names the result, and returns its number of rows."""
        path = self.scratch()
        files = self._write_parquet(frame, path)
        if files:
            kept = self.spark.read.parquet(self.location(path) + "/")
        else:
            kept = self.spark.createDataFrame([], frame.schema)
        kept.createOrReplaceTempView(view)
        return sum(rows for _, _, rows, _ in files)

    def close(self, *, keeps_scratch: bool) -> None:
        self.transaction.roll_back()
        if not keeps_scratch:
            shutil.rmtree(self.root / self._scratch, ignore_errors=True)
        if "spark" in vars(self):
            self.host.close_session(self.spark)
