"""Spark SQL that Sail would answer differently, put another way."""

from __future__ import annotations

import functools
import importlib
import re
import uuid
from typing import Any

from weaver.lakehouse import quote_name
from weaver.relations import name_parts, sql_tokens

# Outside ANSI mode, a cast to one of these gives NULL where Sail's fails. Decimals stay
# strict, since Sail's TRY_CAST would give NULL for 1.5E+3 too.
_STRICT_TYPE = re.compile(r"(double|float|real|boolean)\b", re.IGNORECASE)
_FORMATS = ("csv", "json", "parquet", "text", "binaryfile")
_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_FILE_VIEW = re.compile(
    r"CREATE\s+(?:OR\s+REPLACE\s+)?TEMP(?:ORARY)?\s+VIEW\s+(`[^`]*`|\w+)\s*(?:\((.*?)\))?\s*"
    r"USING\s+(\w+)\s+OPTIONS\s*\((.*)\)\s*",
    re.IGNORECASE | re.DOTALL,
)


def _is_ansi(client: Any) -> bool:
    return str(client.get_configs("spark.sql.ansi.enabled")[0]).lower() == "true"


def _with_lenient_casts(client: Any, sql: str) -> str:
    if not _STRICT_TYPE.search(sql):
        return sql
    tokens, starts = sql_tokens(sql), []
    openers: list[re.Match[str]] = []  # The token before each open parenthesis.
    for previous, token in zip(tokens, tokens[1:], strict=False):
        if token[0] == "(":
            openers.append(previous)
        elif token[0] == ")" and openers:
            openers.pop()
        elif previous[0].lower() == "as" and _STRICT_TYPE.fullmatch(token[0]) and openers:
            starts += [openers[-1].start()] * (openers[-1][0].lower() == "cast")
    for start in sorted(starts, reverse=True) if starts and not _is_ansi(client) else ():
        sql = f"{sql[:start]}TRY_{sql[start:]}"
    return sql


def _with_file_views(spark: Any, sql: str) -> str:
    """FROM csv.`path` goes through spark.read."""
    tokens = sql_tokens(sql) if "`" in sql else []
    for previous, token in reversed(list(zip(tokens, tokens[1:], strict=False))):
        parts = name_parts(token["name"] or "")
        is_file = len(parts) == 2 and parts[0].lower() in _FORMATS and "/" in parts[1]
        if is_file and previous[0].lower() in ("from", "join", ","):
            view = f"_weaver_{uuid.uuid4().hex}"
            spark.read.load(parts[1], parts[0]).createOrReplaceTempView(view)
            sql = sql[: token.start()] + quote_name(view) + sql[token.end() :]
    return sql


def _bare(text: str) -> str:
    if text[0] not in "'\"`":
        return text
    return re.sub(r"\\(.)", lambda m: {"t": "\t", "n": "\n"}.get(m[1], m[1]), text[1:-1])


def _stand_in(spark: Any, sql: str) -> str | None:
    """Does what Sail has no statement for, and returns what is left to run."""
    flags = re.IGNORECASE | re.DOTALL
    if setting := re.fullmatch(r"SET\s+`?([\w.]+)`?\s*=(.*)", sql, flags):
        spark.conf.set(setting[1], setting[2].strip())
    elif cache := re.match(r"CACHE\s+(?:LAZY\s+)?TABLE\s+(`[^`]*`|\w+)\s+AS\b(.*)", sql, flags):
        return f"CREATE OR REPLACE TEMPORARY VIEW {cache[1]} AS {cache[2]}"
    elif view := _FILE_VIEW.fullmatch(sql):
        words = list(map(_bare, re.findall(rf"{_TEXT}|`[^`]*`|[\w.]+", view[4])))
        reader = spark.read.options(**dict(zip(words[::2], words[1::2], strict=True)))
        reader.load(format=view[3], schema=view[2]).createOrReplaceTempView(view[1])
    elif not re.match(r"(CACHE|UNCACHE|CLEAR\s+CACHE|REFRESH)\b", sql, flags):
        return sql
    return None


def install() -> None:
    """Patches the PySpark client, which in this process speaks only to Sail."""
    session = importlib.import_module("pyspark.sql.connect.session").SparkSession
    expressions = importlib.import_module("pyspark.sql.connect.expressions")
    native_sql = session.sql
    native_text, native_cast = expressions.SQLExpression.to_plan, expressions.CastExpression.to_plan

    @functools.wraps(native_sql)
    def sql(spark: Any, sqlQuery: str, *arguments: Any, **options: Any) -> Any:
        if not (text := _stand_in(spark, sqlQuery.strip())):
            return spark.range(0).select()
        text = _with_file_views(spark, _with_lenient_casts(spark.client, text))
        return native_sql(spark, text, *arguments, **options)

    def text_plan(expression: Any, client: Any) -> Any:
        plan = native_text(expression, client)
        text = plan.expression_string
        text.expression = _with_lenient_casts(client, text.expression)
        return plan

    def cast_plan(expression: Any, client: Any) -> Any:
        plan = native_cast(expression, client)
        kind = plan.cast.type_str or plan.cast.type.WhichOneof("kind")
        if _STRICT_TYPE.match(kind) and not plan.cast.eval_mode and not _is_ansi(client):
            plan.cast.eval_mode = plan.cast.EVAL_MODE_TRY
        return plan

    session.sql = sql
    expressions.SQLExpression.to_plan, expressions.CastExpression.to_plan = text_plan, cast_plan
