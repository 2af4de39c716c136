"""Columns and their types, as Spark SQL spells them and as a Delta schema does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from weaver.lakehouse import quote_name

_DELTA_NAMES = {"tinyint": "byte", "smallint": "short", "int": "integer", "bigint": "long"}
_SPARK_NAMES = {delta: spark for spark, delta in _DELTA_NAMES.items()}


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # As Spark SQL spells it.
    not_null: bool = False


def _field(name: str, kind: Any, nullable: bool = True) -> dict[str, Any]:
    return {"name": name, "type": kind, "nullable": nullable, "metadata": {}}


def _parse_type(tokens: list[str]) -> Any:
    name = tokens.pop()
    if name not in ("array", "map", "struct"):
        return "string" if "char" in name else _DELTA_NAMES.get(name, name)
    members = []
    while tokens.pop() != ">":
        label = tokens.pop() if name == "struct" else ""
        label = label[1:-1].replace("``", "`") if label.startswith("`") else label
        members.append(_field(label, _parse_type(tokens)))
    kinds = [member["type"] for member in members]
    if name == "array":
        return {"type": name, "elementType": kinds[0], "containsNull": True}
    if name == "map":
        return {"type": name, "keyType": kinds[0], "valueType": kinds[1], "valueContainsNull": True}
    return {"type": name, "fields": members}


def delta_type(text: str) -> Any:
    return _parse_type(re.findall(r"`(?:[^`]|``)*`|\w+(?:\([\d,]*\))?|[<>,]", text)[::-1])


def type_text(kind: Any) -> str:
    """The reverse of delta_type. It reads Spark's JSON too, which is the same."""
    if isinstance(kind, str):
        return (
            "string" if re.match(r"string|(var)?char|void", kind) else _SPARK_NAMES.get(kind, kind)
        )
    if kind["type"] == "array":
        return f"array<{type_text(kind['elementType'])}>"
    if kind["type"] == "map":
        return f"map<{type_text(kind['keyType'])},{type_text(kind['valueType'])}>"
    members = [f"{_label(field['name'])}:{type_text(field['type'])}" for field in kind["fields"]]
    return f"struct<{','.join(members)}>"


def _label(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else quote_name(name)


def schema_of(columns: Iterable[Column]) -> dict[str, Any]:
    fields = [_field(c.name, delta_type(c.type), not c.not_null) for c in columns]
    return {"type": "struct", "fields": fields}


def columns_of(schema: dict[str, Any]) -> list[Column]:
    return [Column(f["name"], type_text(f["type"]), not f["nullable"]) for f in schema["fields"]]


def nested_types(kind: Any) -> Iterator[Any]:
    """The type, and every type within it."""
    yield kind
    if not isinstance(kind, str):
        members = [field["type"] for field in kind.get("fields", [])]
        members += [kind[key] for key in ("elementType", "keyType", "valueType") if key in kind]
        for member in members:
            yield from nested_types(member)


def nested_fields(kind: Any) -> list[dict[str, Any]]:
    structs = (inner for inner in nested_types(kind) if not isinstance(inner, str))
    return [field for struct in structs for field in struct.get("fields", [])]
