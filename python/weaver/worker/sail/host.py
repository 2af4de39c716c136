"""Lakehouses on Sail, which serves the PySpark API from this process."""

from __future__ import annotations

import atexit
import functools
import importlib
import os
import re
import resource
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from weaver.worker.local import ConnectHost, require
from weaver.worker.sail import statements

_LACKING = r"Unsupported|NotImplemented|NOT_IMPLEMENTED|NOT_SUPPORTED|\b_metadata\b|named 'delta'"
_STRICTER = r"Can(no|')t cast|Cannot coerce|invalid argument: found|regex parse"
_STRICTER += r"|out of (bounds|range)|Json error"
_REMEDY = "to use Apache Spark, set 'spark: apache' in workspace-config.yml"


class SailHost(ConnectHost):
    def _start(self) -> None:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        require("pysail", "pyarrow")
        os.environ.setdefault("RUST_LOG", "off")
        checkpoints = (self.temporary_folder() / "checkpoints").as_uri()
        os.environ.setdefault("SAIL_EXECUTION__CHECKPOINT__PATH", checkpoints)
        server = importlib.import_module("pysail.spark").SparkConnectServer(ip="127.0.0.1", port=0)
        super()._start()
        reader = importlib.import_module("pyspark.sql.connect.readwriter").DataFrameReader
        readers = importlib.import_module("weaver.worker.sail.readers")
        reader.load = readers.reading_as_spark(reader.load, self.temporary_folder())
        statements.install()
        server.start()
        self._server, self._url = server, f"sc://127.0.0.1:{server.listening_address[1]}"

    def spark_location(self, path: Path) -> str:
        """Sail reads a bare path as a pattern, and finds nothing if it holds [ or *."""
        return path.as_uri()

    def files_location(self, path: Path) -> str:
        """A bare path, so that a file's name can be added to it as it is."""
        return str(self.alias(path, lambda name: quote(name) != name))

    def table_location(self, path: Path) -> str:
        """Sail finds no Delta log under a name that a URL must escape, as it must a space."""
        return Path(self.files_location(path)).as_uri()

    def parquet_options(self, *, is_temporary: bool) -> dict[str, str]:
        """Dictionaries of distinct values, and statistics for each page, take half of a write."""
        if is_temporary:
            return {
                "compression": "uncompressed",
                "dictionary_enabled": "false",
                "statistics_enabled": "none",
            }
        return {
            "compression": "snappy",
            "dictionary_page_size_limit": "65536",
            "statistics_enabled": "chunk",
        }

    def advice(self, error: BaseException) -> str | None:
        text = f"{type(error).__name__} {error}"
        if re.search(_LACKING, text):
            return f"Sail, which runs Lakehouses locally, lacks this; {_REMEDY}"
        if re.search(_STRICTER, text):
            return f"Sail, which runs Lakehouses locally, accepts less than Spark; {_REMEDY}"
        return super().advice(error)


@functools.cache
def notebook_host() -> SailHost:
    """Its temporary files are apart from any estate's, which each operation clears."""
    folder = tempfile.mkdtemp(prefix="weaver-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return SailHost(Path(folder))
