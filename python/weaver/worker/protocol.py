"""The Delta protocol that a table needs. deltalake's own choice is one that Spark may refuse."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from weaver.worker.columns import nested_fields, nested_types
from weaver.worker.layout import Layout

READER_LISTS, WRITER_LISTS = 3, 7  # From these versions on, features are listed by name.

_WRITER_VERSIONS = {
    "appendOnly": 2,
    "invariants": 2,
    "checkConstraints": 3,
    "changeDataFeed": 4,
    "generatedColumns": 4,
    "columnMapping": 5,
    "identityColumns": 6,
}
_WRITABLE = {*_WRITER_VERSIONS, "timestampNtz", "deletionVectors", "v2Checkpoint", "domainMetadata"}
_WRITABLE |= {"inCommitTimestamp", "variantType", "variantType-preview", "vacuumProtocolCheck"}


def unwritable_features(table: Any) -> list[str]:
    return sorted(set(table.protocol().writer_features or ()) - _WRITABLE)


def _action(reader: int, writer: int, reads: Any, writes: Any) -> dict[str, Any]:
    action: dict[str, Any] = {"minReaderVersion": reader, "minWriterVersion": writer}
    if reader == READER_LISTS:
        action["readerFeatures"] = sorted(reads or ())
    if writer == WRITER_LISTS:
        action["writerFeatures"] = sorted(writes or ())
    return action


def protocol_of(table: Any) -> dict[str, Any]:
    if table is None:
        return _action(1, 2, None, None)
    found = table.protocol()
    versions = found.min_reader_version, found.min_writer_version
    return _action(*versions, found.reader_features, found.writer_features)


def needed_protocol(
    present: dict[str, Any], layout: Layout, least: Sequence[int]
) -> dict[str, Any]:
    """Weaver numbers an Identity column itself, so Delta's own numbering is switched off."""
    reader, writer = present["minReaderVersion"], present["minWriterVersion"]
    implied = [name for name, version in _WRITER_VERSIONS.items() if version <= writer]
    writes = set(present.get("writerFeatures", implied)) - {"identityColumns"}
    reads = set(present.get("readerFeatures", ["columnMapping"] * (reader == 2)))
    reader, writer = max(reader, least[0], 2 if layout.mapping else 1), max(writer, least[1], 2)
    if "timestamp_ntz" in nested_types(layout.schema):
        reader, reads = READER_LISTS, reads | {"timestampNtz"}
    if reader == 2:
        writer, reads = max(writer, _WRITER_VERSIONS["columnMapping"]), {"columnMapping"}
    if reader == READER_LISTS or writer == _WRITER_VERSIONS["identityColumns"]:
        writer = WRITER_LISTS
    if not all(field["nullable"] for field in nested_fields(layout.schema)):
        writes.add("invariants")
    if layout.mapping:
        reads.add("columnMapping")
    if reader == 1:
        writes.discard("columnMapping")
    return _action(reader, writer, reads, writes | reads)
