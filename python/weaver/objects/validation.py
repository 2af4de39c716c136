"""Tests and Assumptions."""

from __future__ import annotations

from typing import Any

from weaver.errors import ValidationError
from weaver.lakehouse import quote_name
from weaver.objects.base import WeaverObject

SIDE, PAIR = "_weaver_side", "_weaver_sk"


def check_sides(expected: list[str], actual: list[str], key: tuple[str, ...]) -> None:
    """Refuses columns that cannot be compared by position."""
    if len(expected) != len(actual):
        raise ValidationError(f"expected has {len(expected)} columns, and actual {len(actual)}")
    if expected != actual and sorted(expected) == sorted(actual):
        raise ValidationError(
            "expected and actual have the same columns in another order, and columns are "
            f"compared by position: {', '.join(expected)} against {', '.join(actual)}"
        )
    if reserved := {SIDE, PAIR} & {name.lower() for name in expected + actual}:
        raise ValidationError(f"the column {min(reserved)} is reserved for a Test's diagnostics")
    if absent := [name for name in key if name not in expected]:
        raise ValidationError(f"expected lacks the Primary key column {absent[0]}")


def _check_key(frame: Any, key: list[str], side: str) -> None:
    blank = " OR ".join(f"coalesce(trim(CAST({name} AS string)), '') = ''" for name in key)
    if frame.where(blank).take(1):
        raise ValidationError(f"{side} has a blank primary key")
    if frame.groupBy(*key).count().toDF(*key, PAIR).where(f"{PAIR} > 1").take(1):
        raise ValidationError(f"{side} repeats a primary key")


class _Validation(WeaverObject):
    def run(self) -> Any:
        """Runs the installed validation, records it, and returns its result."""
        result = self._anchor("run").perform("test", str(self.installed))
        if result.error_message:
            raise ValidationError(result.error_message, result=result)
        return result


class Test(_Validation):
    """Define expected() and actual(), which return DataFrames."""

    __test__ = False  # pytest would collect it from any module that imports it.

    def __init_subclass__(cls) -> None:
        if "read" in vars(cls):
            raise TypeError(f"{cls.__name__} is a Test: define expected() and actual(), not read()")

    def expected(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define expected()")

    def actual(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define actual()")

    def _sides(self) -> list[Any]:
        return [self.expected(), self.actual()]

    def read(self) -> Any:
        """The rows that only one side has, for looking at in a notebook."""
        (expected, actual), key = self._sides(), self._header_names("Primary key")
        check_sides(expected.columns, actual.columns, key)
        actual = actual.toDF(*expected.columns)
        names, pairing = list(map(quote_name, expected.columns)), list(map(quote_name, key))
        if key:
            _check_key(expected, pairing, "expected")
            _check_key(actual, pairing, "actual")
        missing = expected.exceptAll(actual).selectExpr(f"'expected' AS {SIDE}", *names)
        unexpected = actual.exceptAll(expected).selectExpr(f"'actual' AS {SIDE}", *names)
        number = "dense_rank" if key else "row_number"
        pair = f"{number}() OVER (ORDER BY {', '.join(pairing or [SIDE])}) AS {PAIR}"
        return missing.union(unexpected).selectExpr(SIDE, pair, *names)


class Assumption(_Validation):
    """Define read(), which returns the violating rows as a DataFrame."""
