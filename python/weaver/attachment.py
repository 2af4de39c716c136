"""A Spark session with a default Lakehouse, whose tables it knows by name, as on Fabric."""

from __future__ import annotations

from typing import Any

from weaver.lakehouse import Lakehouse
from weaver.relations import resolve


def attach(spark: Any, lakehouse: Lakehouse) -> Any:
    class SparkSession(type(spark)):  # type: ignore[misc]
        attached_lakehouse = lakehouse

        def sql(self, sqlQuery: str, *arguments: Any, **options: Any) -> Any:
            return super().sql(resolve(lakehouse, sqlQuery), *arguments, **options)

        def table(self, tableName: str) -> Any:
            return self.sql(f"SELECT * FROM {tableName}")

        @property
        def read(self) -> Any:
            reader = super().read
            reader.table = self.table
            return reader

        @property
        def catalog(self) -> Any:
            catalog = super().catalog

            def exists(tableName: str, dbName: str | None = None) -> bool:
                query = f"SELECT * FROM {dbName + '.' if dbName else ''}{tableName}"
                is_ours = resolve(lakehouse, query) != query
                return is_ours or bool(type(catalog).tableExists(catalog, tableName, dbName))

            catalog.tableExists = exists
            return catalog

    spark.__class__ = SparkSession
    return spark
