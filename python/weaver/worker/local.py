"""Lakehouses in a local estate, on Sail, Apache Spark or a Spark Connect cluster."""

from __future__ import annotations

import copy
import importlib
import importlib.metadata
import importlib.util
import os
import re
import shutil
import socket
import sys
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from weaver.lakehouse import Lakehouse, Store
from weaver.worker import origins
from weaver.worker.failure import Failure
from weaver.worker.host import Host, Share

# As in a session of Fabric's Runtime 1.3.
SETTINGS = {"spark.sql.ansi.enabled": "false", "spark.sql.session.timeZone": "UTC"}

APACHE_SETTINGS = SETTINGS | {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": str(os.cpu_count()),
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
DELTA_PACKAGE = "io.delta:delta-spark_4.2_2.13:4.4.1"


SPARK_EXTRA = "pysail==0.7.2 pyspark-client==4.2.0 'pandas<3' 'deltalake>=1.8' PyYAML"


def _installing(packages: str | None = None) -> str:
    """Where pip did not install Weaver, it would look for the extra in a registry."""
    is_installed = any(importlib.metadata.distributions(name="weaver"))
    extra = "'weaver[spark]'" if is_installed else SPARK_EXTRA
    return f"{sys.executable} -m pip install {packages or extra}"


def require(*modules: str, packages: str | None = None) -> None:
    needed = "Apache Spark" if packages else "the extra weaver[spark]"
    for module in modules:
        if not importlib.util.find_spec(module):
            raise Failure(
                f"Lakehouses need {needed}, and this Python lacks {module}; "
                f"install it with: {_installing(packages)}",
                "spark_missing",
            )


class LocalStore(Store):
    def __init__(self, host: LocalHost, share: Share | None) -> None:
        self._host, self._share = host, share
        self._shared: set[Path] = set()

    def root(self, lakehouse: Lakehouse) -> Path:
        return self._host.estate / "Lakehouse" / lakehouse.name

    def location(self, lakehouse: Lakehouse, *parts: str) -> str:
        path = lakehouse.root().joinpath(*parts).resolve()
        if self._share and path.is_relative_to(self._host.estate / "Warehouse"):
            item, _, schema, name = path.parts[-4:]
            if path not in self._shared:
                self._share(f"Warehouse/{item}", schema, name)
            self._shared.add(path)
        if not path.exists() and lakehouse.root() not in path.parents:
            raise Failure(f"the shortcut {'/'.join(parts)} leads to {path}, which does not exist")
        is_table = parts[0] == "Tables" or (path / "_delta_log").is_dir()
        locate = self._host.table_location if is_table else self._host.files_location
        return locate(path)

    def sibling(self, lakehouse: Lakehouse, name: str) -> Lakehouse | None:
        root = self._host.estate / "Lakehouse" / name
        if "/" in name or not root.is_dir():
            return None
        return Lakehouse(name, self._host.spark_location(root), store=copy.copy(self))


class LocalHost(Host):
    """Shortcuts are relative symbolic links, so the estate's folder can be moved."""

    def __init__(self, estate: Path) -> None:
        self.estate = estate.resolve()
        self._starting = threading.Lock()
        self._started = False
        self._thread = threading.local()
        self._latest: Any = None
        self._descriptors: dict[tuple[int, int], int] = {}

    def alias(self, path: Path, is_awkward: Callable[[str], Any]) -> Path:
        """The path, with its last awkwardly named folder named by an open descriptor instead."""
        awkward = [f for f in (path, *path.parents) if is_awkward(f.name) and f.is_dir()]
        if not awkward:
            return path
        status = awkward[0].stat()
        if (key := (status.st_dev, status.st_ino)) not in self._descriptors:
            self._descriptors[key] = os.open(awkward[0], os.O_PATH)
        return Path(
            f"/proc/{os.getpid()}/fd/{self._descriptors[key]}", path.relative_to(awkward[0])
        )

    def spark_location(self, path: Path) -> str:
        return str(path)

    def files_location(self, path: Path) -> str:
        return self.spark_location(path)

    def table_location(self, path: Path) -> str:
        return self.spark_location(path)

    def lakehouse(self, target: str, share: Share | None = None) -> Lakehouse:
        root = self.spark_location(self.estate / target)
        return Lakehouse(target.split("/")[1], root, store=LocalStore(self, share))

    def start(self) -> None:
        with self._starting:
            if not self._started:
                self._start()
                self._lend_sessions()
            self._started = True

    def _start(self) -> None:
        raise NotImplementedError

    def _new_session(self) -> Any:
        raise NotImplementedError

    def open_session(self) -> Any:
        self.start()
        self._thread.session = self._latest = self._new_session()
        return self._thread.session

    def _lend_sessions(self) -> None:
        """Code that asks PySpark for the session gets that of the action that it runs in."""

        def own(_: Any) -> Any:
            return getattr(self._thread, "session", self._latest)

        sessions = importlib.import_module("pyspark.sql").SparkSession
        sessions.Builder.getOrCreate = own
        sessions.getActiveSession = sessions.active = classmethod(own)

    def create_file(self, path: Path, content: bytes) -> None:
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        partial.write_bytes(content)
        try:
            path.hardlink_to(partial)
        finally:
            partial.unlink()

    def link(self, lakehouse: Lakehouse, path: str, target: str, workspace: str | None) -> None:
        link = lakehouse.root() / path
        home = self.estate.with_name(f"workspace-{workspace}") if workspace else self.estate
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(home / target, link.parent))

    def unlink(self, lakehouse: Lakehouse, path: str) -> bool:
        link = lakehouse.root() / path
        if is_link := link.is_symlink():
            link.unlink()
        return is_link

    def advice(self, error: BaseException) -> str | None:
        if isinstance(error, ModuleNotFoundError) and error.name == "deltalake":
            return f"It is in the extra weaver[spark]; install it with: {_installing()}"
        if isinstance(error, ModuleNotFoundError) and error.name in (
            "notebookutils",
            "mssparkutils",
        ):
            return "Only Fabric has it; self.lakehouse gives paths that work in both places"
        return None

    def temporary_folder(self) -> Path:
        return self.estate / "code"


class ConnectHost(LocalHost):
    def __init__(self, estate: Path, url: str = "") -> None:
        super().__init__(estate)
        self._url = url

    def _start(self) -> None:
        require("pyspark", "deltalake", "yaml")
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        self._sessions = importlib.import_module("pyspark.sql.connect.session").SparkSession
        frames = importlib.import_module("pyspark.sql.connect.dataframe").DataFrame
        frames.__init__ = origins.noting(frames.__init__)

    def _new_session(self) -> Any:
        spark = self._sessions.builder.remote(self._url).create()
        for key, value in SETTINGS.items():
            spark.conf.set(key, value)
        return spark

    def close_session(self, spark: Any) -> None:
        spark.stop()


class ClusterHost(ConnectHost):
    def _start(self) -> None:
        """PySpark would retry for ten minutes. The URL may hold a token, so it is never shown."""
        address = urlsplit(self._url.split(";")[0])
        try:
            socket.create_connection((address.hostname or "", address.port or 15002), 30).close()
        except (OSError, ValueError) as error:
            raise Failure(
                f"the cluster that SPARK_REMOTE names cannot be reached: {error}"
            ) from None
        super()._start()


class ApacheHost(LocalHost):
    def spark_location(self, path: Path) -> str:
        """Hadoop reads a path as a pattern."""
        return str(self.alias(path, re.compile(r"[][{}*?\\:]").search))

    def _start(self) -> None:
        packages = "pyspark==4.2.0 delta-spark==4.4.1 deltalake pyarrow PyYAML"
        require("pyspark", "py4j", "deltalake", "pyarrow", "yaml", packages=packages)
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise Failure(
                "Apache Spark needs Java 17 or 21; install it, or set JAVA_HOME", "spark_missing"
            )
        os.environ["PYSPARK_PYTHON"] = sys.executable
        os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
        jars = os.environ.get("WEAVER_SPARK_JARS")
        settings = {"spark.jars": jars} if jars else {"spark.jars.packages": DELTA_PACKAGE}
        settings["spark.sql.warehouse.dir"] = str(self.estate / "spark")
        builder = importlib.import_module("pyspark.sql").SparkSession.builder
        self._spark = builder.config(map=APACHE_SETTINGS | settings).getOrCreate()

    def _new_session(self) -> Any:
        spark = self._spark.newSession()
        spark._jvm.SparkSession.setActiveSession(spark._jsparkSession)
        return spark
