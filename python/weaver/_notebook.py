"""The worker on the Spark session of the notebook that this process is."""

from __future__ import annotations

import sys
from typing import Any

from weaver import _library


def _active_session() -> Any:
    """A Python notebook has none, and neither does one that has yet to import PySpark."""
    if "pyspark.sql" not in sys.modules:
        return None
    try:
        return sys.modules["pyspark.sql"].SparkSession.active()
    except RuntimeError:
        return None


def spark_source() -> _library.SparkSource | None:
    if not (spark := _active_session()):
        return None
    bridge: Any = None

    def source(message: bytes | None) -> dict[str, Any]:
        nonlocal bridge
        if message:
            return dict(bridge.exchange(message))
        try:
            from weaver.worker import livy
        except ImportError as error:
            return {"error": str(error)}
        bridge = livy.Bridge(spark)
        return {"weaver": _library.version(), **livy.describe_runtime()}

    return source
