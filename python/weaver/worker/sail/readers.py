"""spark.read for local files.

Sail refuses ragged CSV and JSON that spans lines, and ignores options such as encoding and
nullValue. So these files are first put in a clean form, and Sail reads that.
"""

from __future__ import annotations

import functools
import importlib
import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from weaver.lakehouse import quote_name, quote_text
from weaver.worker.columns import Column, columns_of, nested_fields, nested_types
from weaver.worker.failure import Failure
from weaver.worker.sail.csv_text import Dialect
from weaver.worker.sail.files import Options, SourceFile, is_local, matches, source_files

_INFERRED = ("int", "bigint", "double", "date", "timestamp", "boolean")
_WHOLE_NUMBERS = ("tinyint", "smallint", "int", "bigint")
_JSON_GAP = re.compile(r"[\s,]*")


def _converted(text: str, kind: str, options: Options, *, infers: bool = False) -> str:
    """NULL where the text is no such value."""
    shape = None
    if kind == "string":
        return text
    if kind in _WHOLE_NUMBERS:
        shape = "^[+-]?[0-9]+$"
    elif kind == "boolean":
        shape = "(?i)^(true|false)$"
    elif kind.startswith("decimal"):
        plain = f"replace({text}, ',', '')"
        with_exponent = f"TRY_CAST(TRY_CAST({plain} AS double) AS {kind})"
        value = f"coalesce(TRY_CAST({plain} AS {kind}), {with_exponent})"
        return f"CASE WHEN {text} NOT LIKE '% %' THEN {value} END"
    elif kind in ("date", "timestamp", "timestamp_ntz"):
        if form := options.text(kind.replace("_", "") + "Format"):
            text = f"try_to_timestamp({text}, {quote_text(form)})"
        elif infers:
            shape = "^[0-9]{4}-[0-9]{2}-[0-9]{2}" + "$" * (kind == "date")
        elif kind == "date":
            text = f"regexp_replace(trim({text}), '[T ].*', '')"
    cast = f"TRY_CAST({text} AS {kind})"
    return f"CASE WHEN {text} RLIKE '{shape}' THEN {cast} END" if shape else cast


def _inferred(frame: Any, texts: Sequence[str], options: Options) -> list[str]:
    tried = (
        _converted(text, kind, options, infers=True)
        for text in texts
        for kind in ("string", *_INFERRED)
    )
    values = {f"v{index}": value for index, value in enumerate(tried)}
    frame = frame.selectExpr(*(f"{value} AS {name}" for name, value in values.items()))
    found = iter(frame.selectExpr(*(f"count({name})" for name in values)).first())
    kinds = []
    for _ in texts:
        present = next(found)
        fitting = [kind for kind in _INFERRED if next(found) == present > 0]
        kinds.append(fitting[0] if fitting else "string")
    return kinds


def _header_names(fields: Sequence[str]) -> list[str]:
    folded = [field.lower() for field in fields]
    return [
        (field + str(index) * (folded.count(field.lower()) > 1)) if field else f"_c{index}"
        for index, field in enumerate(fields)
    ]


def _csv_table(file: SourceFile, dialect: Dialect, width: int, options: Options) -> Any:
    """Columns c0, c1… of text, and `ragged`, the text of a record with the wrong number of them."""
    text, first = file.text(options), int(options.flag("header"))
    keeps_text = options.text("keepsText")
    if not keeps_text and (columns := dialect.regular_columns(text, width)):
        columns = [column[first:] for column in columns]
        lines = ragged = pyarrow.nulls(len(columns[0]), pyarrow.string())
    else:
        records = list(dialect.records(text))[first:]
        columns = [
            pyarrow.array([f[index] if index < len(f) else None for f, _ in records], "string")
            for index in range(width)
        ]
        lines = pyarrow.array([line for _, line in records], "string")
        ragged = pyarrow.array([None if len(f) == width else line for f, line in records], "string")
    nulls = pyarrow.array(["", options.text("nullValue")])
    named = {
        f"c{index}": pyarrow.compute.if_else(pyarrow.compute.is_in(column, nulls), None, column)
        for index, column in enumerate(columns)
    }
    for name, value in file.partitions.items():
        named[f"p_{name}"] = pyarrow.repeat(pyarrow.scalar(value, "string"), len(lines))
    return pyarrow.table(named | {"ragged": ragged, "line": lines})


def _json_texts(text: str) -> Iterator[str]:
    """The objects of one JSON value, as written but each on one line."""
    decoder, text = json.JSONDecoder(), text.strip()
    value, end = decoder.raw_decode(text)
    place = int(isinstance(value, list))
    for member in value if isinstance(value, list) else [value]:
        if not isinstance(member, dict):
            raise ValueError("a record is not an object")
        gap = _JSON_GAP.match(text, place)
        start = gap.end() if gap else place
        place = end if member is value else decoder.raw_decode(text, start)[1]
        yield text[start:place].replace("\n", " ").replace("\r", " ")


def _as_spark_infers(schema: dict[str, Any]) -> dict[str, Any]:
    for field in nested_fields(schema):
        field["type"] = "string" if field["type"] == "void" else field["type"]
    for kind in list(nested_types(schema)):
        if isinstance(kind, dict):
            kind.get("fields", []).sort(key=lambda field: field["name"])
            if kind.get("elementType") == "void":
                kind["elementType"] = "string"
    return schema


class _Read:
    """One call of load(). `native` is PySpark's own."""

    def __init__(self, reader: Any, native: Callable[..., Any], folder: Path) -> None:
        self.reader, self.native, self.folder = reader, native, folder
        self.spark, self.options = reader._client, Options(reader._options)
        self.mode = self.options.text("mode", "PERMISSIVE").upper()
        self.corrupt = self.options.text("columnNameOfCorruptRecord", "_corrupt_record")

    def temporary(self, suffix: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / (uuid.uuid4().hex + suffix)

    def declared(self) -> list[Column] | None:
        schema = self.reader._schema
        if schema and not schema.startswith("{"):
            schema = self.spark.createDataFrame([], schema).schema.json()
        return columns_of(json.loads(schema)) if schema else None

    def csv(self, files: list[SourceFile]) -> Any:
        self.options.refuse("emptyValue nanValue positiveInf negativeInf locale timeZone")
        self.options.refuse("unescapedQuoteHandling charToEscapeQuoteEscaping")
        dialect, declared = Dialect(self.options), self.declared()
        partitions = list(dict.fromkeys(name for file in files for name in file.partitions))
        names = [c.name for c in declared or () if c.name not in (self.corrupt, *partitions)]
        keeps_text = any(column.name == self.corrupt for column in declared or ())
        options = Options(self.reader._options | {"keepsText": "true" * keeps_text})
        for file in files:
            if not names and (record := next(dialect.records(file.text(options)), None)):
                names = _header_names([f * options.flag("header") for f in record[0]])
        if not files or not names:
            return self.nothing("CSV", files)
        tables = [_csv_table(file, dialect, len(names), options) for file in files]
        path = self.temporary(".parquet")
        table = pyarrow.concat_tables(tables, promote_options="default")
        pyarrow.parquet.write_table(table, path, compression="none", use_dictionary=False)
        frame = self.native(self.spark.read, path.as_uri(), "parquet")
        texts = {name: f"c{index}" for index, name in enumerate(names)}
        texts |= {name: quote_name(f"p_{name}") for name in partitions}
        kinds = {column.name: column.type for column in declared or ()}
        unknown = list(texts) if options.flag("inferSchema") else partitions
        if unknown := [name for name in unknown if name not in kinds]:
            inferred = _inferred(frame, [texts[name] for name in unknown], options)
            kinds |= dict(zip(unknown, inferred, strict=True))
        return self.typed(frame, texts, kinds)

    def typed(self, frame: Any, texts: dict[str, str], kinds: dict[str, str]) -> Any:
        values = {
            name: _converted(text, kinds.get(name, "string"), self.options)
            for name, text in texts.items()
        }
        faults = (f" OR ({texts[n]} IS NOT NULL AND {v} IS NULL)" for n, v in values.items())
        malformed = f"(ragged IS NOT NULL{''.join(faults)})"
        if self.mode == "DROPMALFORMED":
            frame = frame.where(f"NOT {malformed}")
        elif self.mode == "FAILFAST" and (found := frame.where(malformed).first()):
            record = found["ragged"] or list(found[: len(texts)])
            raise Failure(f"[MALFORMED_RECORD_IN_PARSING] the CSV record {record} does not fit")
        if self.corrupt in kinds and self.corrupt not in texts:
            values[self.corrupt] = f"CASE WHEN {malformed} THEN line END"
            values = {name: values[name] for name in kinds} | values
        return frame.selectExpr(*(f"{v} AS {quote_name(name)}" for name, v in values.items()))

    def nothing(self, form: str, files: list[SourceFile]) -> Any:
        if columns := self.declared():
            values = (f"CAST(NULL AS {c.type}) AS {quote_name(c.name)}" for c in columns)
            return self.spark.range(0).selectExpr(*values)
        if files:
            return self.spark.range(0).select()
        raise Failure(f"[UNABLE_TO_INFER_SCHEMA] there are no {form} files, so give a schema")

    def json_lines(self, file: SourceFile) -> Iterator[str]:
        text = file.text(self.options)
        for part in [text] if self.options.flag("multiLine") else re.split("\r\n|\r|\n", text):
            try:
                yield from list(_json_texts(part)) if part.strip() else ()
            except ValueError as error:
                if self.mode == "FAILFAST":
                    raise Failure(f"[MALFORMED_RECORD_IN_PARSING] {file.path}: {error}") from None
                if self.mode != "DROPMALFORMED":
                    yield json.dumps({self.corrupt: part})

    def json(self, files: list[SourceFile]) -> Any:
        self.options.refuse("dateFormat timestampFormat primitivesAsString prefersDecimal lineSep")
        self.options.refuse("allowComments allowUnquotedFieldNames dropFieldIfAllNull timeZone")
        if any(file.partitions for file in files):
            raise Failure("Unsupported: JSON files in partition folders")
        path, count = self.temporary(".json"), 0
        with path.open("w", encoding="utf-8") as lines:
            for line in (line for file in files for line in self.json_lines(file)):
                count += bool(lines.write(line + "\n"))
        if not count:
            return self.nothing("JSON", files)
        read = functools.partial(self.native, path=path.as_uri(), format="json")
        if not (schema := self.reader._schema):
            found = read(self.spark.read, schemaInferMaxRecords=count).schema
            if found.names == [self.corrupt]:
                raise Failure(
                    f"no line of {files[0].path} is a JSON record; it may need multiLine=True"
                )
            schema = found.fromJson(_as_spark_infers(found.jsonValue()))
        elif schema.startswith("{"):
            schema = importlib.import_module("pyspark.sql.types").StructType.fromJson(
                json.loads(schema)
            )
        return read(self.spark.read, schema=schema)

    def load(self, locations: list[str]) -> Any:
        form = (self.reader._format or "parquet").lower()
        if form in ("csv", "json"):
            return getattr(self, form)(source_files(locations, self.options))
        if form in ("text", "binaryfile"):
            paths = [file.path for file in source_files(locations, self.options)]
        else:
            paths = [path for location in locations for path in matches(location)]
        if form == "delta" or not paths:
            return self.native(self.reader, locations)
        return self.native(self.reader, [path.as_uri() + "/" * path.is_dir() for path in paths])


def reading_as_spark(native: Callable[..., Any], folder: Path) -> Callable[..., Any]:
    """Wraps DataFrameReader.load. The clean copies are kept in `folder`."""

    @functools.wraps(native)
    def load(
        reader: Any, path: Any = None, format: Any = None, schema: Any = None, **options: Any
    ) -> Any:
        if format:
            reader.format(format)
        if schema is not None:
            reader.schema(schema)
        path = path or reader.options(**options)._options.pop("path", None)
        reader.options(**options)
        locations = [path] if isinstance(path, str) else list(path or [])
        if not locations or not all(map(is_local, locations)):
            return native(reader, path)
        return _Read(reader, native, folder).load(locations)

    return load
