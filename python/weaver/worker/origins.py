"""Which authored line made a DataFrame.

Spark Connect finds a mistake only when a frame is used, by when read() has returned.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import sys
from collections import deque
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from weaver.worker.code import PACKAGE_PREFIX

Place = tuple[str, int]
REMEMBERED = 1000

_made: contextvars.ContextVar[deque[tuple[Any, Place]]] = contextvars.ContextVar("made")


def noting(construct: Callable[..., None]) -> Callable[..., None]:
    """Wraps DataFrame.__init__."""

    @functools.wraps(construct)
    def noted(frame: Any, *arguments: Any, **options: Any) -> None:
        construct(frame, *arguments, **options)
        made = _made.get(None)
        caller: FrameType | None = sys._getframe() if made is not None else None
        while caller and not caller.f_globals.get("__name__", "").startswith(PACKAGE_PREFIX):
            caller = caller.f_back
        if caller and made is not None:
            made.append((frame, (caller.f_code.co_filename, caller.f_lineno)))

    return noted


def _problem(frame: Any) -> str | None:
    try:
        frame.schema  # noqa: B018
    except Exception as error:
        return str(error)
    return None


@contextlib.contextmanager
def tracing(method: Any) -> Iterator[None]:
    """An exception gains the places of `method`, and of its `origin`: the first faulty frame."""
    made = deque[tuple[Any, Place]](maxlen=REMEMBERED)
    token = _made.set(made)
    try:
        yield
    except Exception as error:
        words = str(error).partition("\n")[0]
        is_sparks = type(error).__module__.startswith("pyspark")
        faulty = (p for frame, p in list(made) if is_sparks and words in (_problem(frame) or ""))
        code = getattr(method, "__code__", None)
        vars(error).update(
            origin=next(faulty, None), method=code and (code.co_filename, code.co_firstlineno)
        )
        raise
    finally:
        _made.reset(token)
