"""The files that a path means to Spark.

Sail would read a missing path as no rows, which would empty a table, and would read into folders
that Spark leaves alone.
"""

from __future__ import annotations

import bz2
import fnmatch
import glob
import gzip
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from weaver.worker.failure import Failure

_COMPRESSIONS = {".gz": gzip.decompress, ".bz2": bz2.decompress}
_MARKS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


class Options:
    """A reader's options, whose names ignore case."""

    def __init__(self, given: Mapping[str, str | None]) -> None:
        self._given = {key.lower(): value for key, value in given.items() if value is not None}

    def text(self, name: str, default: str = "") -> str:
        return self._given.get(name.lower(), default)

    def flag(self, name: str, default: bool = False) -> bool:
        return self.text(name, str(default)).lower() == "true"

    def refuse(self, names: str) -> None:
        """Sail would ignore these without a word."""
        for name in names.split():
            if name.lower() in self._given:
                raise Failure(f"Unsupported: the reader option {name}")


@dataclass(frozen=True)
class SourceFile:
    path: Path
    partitions: dict[str, str | None]

    def text(self, options: Options) -> str:
        content = _COMPRESSIONS.get(self.path.suffix, bytes)(self.path.read_bytes())
        encoding = options.text("encoding") or options.text("charset")
        if not encoding and content[:2] in _MARKS:
            raise Failure(f"{self.path} is UTF-16; read it with encoding='UTF-16', multiLine=True")
        return content.decode(encoding or "utf-8", "replace").removeprefix("\ufeff")


def is_local(location: str) -> bool:
    return location.startswith("file:") or "://" not in location


def _alternatives(pattern: str) -> list[str]:
    if not (choice := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [found for c in choice[1].split(",") for found in _alternatives(before + c + after)]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def matches(location: str) -> list[Path]:
    spellings = [location]
    if location.startswith("file:"):
        spellings = [unquote(urlsplit(location).path), re.sub("^file:/*", "/", location)]
    for spelling in filter(os.path.exists, spellings):
        return [Path(spelling).absolute()]
    found = [name for pattern in _alternatives(spellings[0]) for name in glob.glob(pattern)]
    if not found:
        raise FileNotFoundError(f"[PATH_NOT_FOUND] Path does not exist: {location}")
    paths = (Path(name).absolute() for name in sorted(found))
    return [path for path in paths if not _is_hidden(path.name)]


def _within(path: Path, partitions: dict[str, str | None], recurses: bool) -> Iterator[SourceFile]:
    if not path.is_dir():
        yield SourceFile(path, partitions)
        return
    for entry in sorted(path.iterdir()):
        name, is_partition, value = entry.name.partition("=")
        if _is_hidden(entry.name):
            continue
        if recurses or not entry.is_dir():
            yield from _within(entry, partitions, recurses)
        elif is_partition:
            text = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            yield from _within(entry, partitions | {unquote(name): text}, recurses)


def source_files(locations: list[str], options: Options) -> list[SourceFile]:
    options.refuse("modifiedBefore modifiedAfter basePath")
    recurses, pattern = options.flag("recursiveFileLookup"), options.text("pathGlobFilter", "*")
    return [
        file
        for location in locations
        for path in matches(location)
        for file in _within(path, {}, recurses)
        if any(fnmatch.fnmatchcase(file.path.name, p) for p in _alternatives(pattern))
    ]
