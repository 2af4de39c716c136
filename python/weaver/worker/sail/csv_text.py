"""Splits CSV text into fields as Spark does, which is more forgiving than Sail, and odder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.csv

from weaver.worker.sail.files import Options

_BLANKS = "".join(map(chr, range(33)))


class Dialect:
    def __init__(self, options: Options) -> None:
        separator = options.text("sep") or options.text("delimiter") or ","
        self.separator = separator.replace("\\t", "\t")
        self.quote = options.text("quote", '"') or "\0"
        self.escape = options.text("escape", "\\") or "\0"
        self.comment = options.text("comment")
        self.spans_lines = options.flag("multiLine")
        self.line_end = "" if "\n" in options.text("lineSep") else options.text("lineSep")
        self._trims = [options.flag(f"ignore{end}WhiteSpace") for end in ("Leading", "Trailing")]
        quote, escape = re.escape(self.quote), re.escape(self.escape)
        end = rf"(?={re.escape(self.separator)}|[\r\n]|\Z)"
        blanks = rf"(?:(?!{re.escape(self.separator)})[ \t])*"
        breaks = "" if self.spans_lines else r"\r\n"
        body = rf"(?:[^{quote}{escape}{breaks}]++|{escape}[{quote}{escape}]|(?!{quote}){escape})*+"
        # A quoted field with a stray quote is kept as it was written, up to the next separator.
        self._field = re.compile(
            rf"{blanks * self._trims[0]}(?:{quote}(?P<quoted>{body})(?:{quote}{blanks})?{end}"
            rf"|(?P<plain>(?:{quote}{body})?.*?){end})"
        )
        self._escaped = re.compile(rf"{escape}([{quote}{escape}])")
        self._skipped = re.compile(
            rf"(?:[ \t]*(?:[\r\n]|\Z)|{re.escape(self.comment) or '(?!)'}[^\r\n]*)*+"
        )

    def records(self, text: str) -> Iterator[tuple[list[str], str]]:
        """The fields and the text of each record that is neither blank nor a comment."""
        text, place = text.replace(self.line_end, "\n") if self.line_end else text, 0
        while (place := self._end_of(self._skipped, text, place)) < len(text):
            start, fields = place, []
            while field := self._field.match(text, place):
                fields.append(self._value(field))
                place = field.end()
                if not text.startswith(self.separator, place):
                    break
                place += len(self.separator)
            yield fields, text[start:place]

    @staticmethod
    def _end_of(pattern: re.Pattern[str], text: str, place: int) -> int:
        found = pattern.match(text, place)
        return found.end() if found else place

    def _value(self, field: re.Match[str]) -> str:
        if field["quoted"] is not None:
            return self._escaped.sub(r"\1", field["quoted"]).replace("\r\n", "\n")
        return field["plain"].rstrip(_BLANKS) if self._trims[1] else field["plain"]

    def regular_columns(self, text: str, width: int) -> list[Any] | None:
        """Arrow is many times as fast, and agrees when every record is whole and unremarkable."""
        is_special = self.comment or self.line_end or any(self._trims) or width == 1
        if is_special or len(self.separator.encode()) != 1 or not self._is_simply_quoted(text):
            return None
        names = list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pyarrow.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, quote_char=self.quote != "\0" and self.quote
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string())),
            )
        except pyarrow.ArrowInvalid:
            return None
        return list(table.columns)

    def _is_simply_quoted(self, text: str) -> bool:
        if self.quote not in text:
            return True
        quote, escape, separator = map(re.escape, (self.quote, self.escape, self.separator))
        edge = rf"[^{separator}\r\n]"
        quoted = rf"(?<!{edge}){quote}[^{quote}{escape}\r\n]*+{quote}(?!{edge})"
        return bool(re.fullmatch(rf"(?:[^{quote}]++|{quoted})*+", text))
