"""The tables and locations that a Spark SQL statement writes."""

from __future__ import annotations

from weaver.relations import name_parts, sql_tokens

_READERS = {"describe", "desc", "show", "cache", "uncache", "refresh", "explain"}
_VERBS = {"into", "overwrite", "update", "optimize", "vacuum", "restore", "truncate"}
_TABLE_VERBS = {"create", "replace", "alter", "drop", "reorg", "repair", "delete", "convert"}
_FILLERS = {"table", "from", "if", "not", "exists", "to", "delta", "local", "directory"}


def written_by(sql: str) -> tuple[list[list[str]], list[str]]:
    """The names, in their parts, and the paths."""
    tokens = sql_tokens(sql)
    words = [token[0].lower() for token in tokens]
    tables: list[list[str]] = []
    locations: list[str] = []
    if not words or words[0] in _READERS:
        return tables, locations
    is_target = False
    for token, word, following in zip(tokens, words, [*words[1:], ""], strict=True):
        if word in _VERBS or (word in _TABLE_VERBS and following in ("table", "from", "to")):
            is_target = True
        elif word == "location" and words[0] in _TABLE_VERBS:
            is_target = following[:1] in ("'", '"')
        elif is_target and word not in _FILLERS:
            if word[0] in "'\"":
                locations.append(token[0][1:-1])
            else:
                tables.append(name_parts(token[0]) or [""])
            is_target = False
    return tables, locations
