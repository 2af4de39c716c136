/* yaml_tree.h: one YAML 1.1 document as a tree whose nodes know their place in the file. */
#ifndef WEAVER_YAML_TREE_H
#define WEAVER_YAML_TREE_H

#include "support/diagnostics.h"

enum yaml_kind {
    YAML_IS_NULL,
    YAML_IS_TEXT,
    YAML_IS_BOOLEAN,
    YAML_IS_INTEGER,
    YAML_IS_OTHER_SCALAR, /* A fraction or a date. */
    YAML_IS_LIST,
    YAML_IS_MAPPING,
};

struct yaml {
    enum yaml_kind kind;
    const char *text; /* A scalar as written, without quotes; NULL for a collection. */
    struct span span;
    const struct yaml *key; /* Set on the members of a mapping. */
    struct LIST_OF(struct yaml *) members;
};

struct yaml_input {
    struct span span; /* Where the text starts in its file. */
    const char *text;
    size_t length;
    size_t margin;      /* Columns removed from every line after the first. */
    bool last_key_wins; /* Otherwise a repeated key is an error. */
    bool is_generated;  /* Weaver wrote it, so it has no aliases, and may be longer and deeper. */
};

struct yaml_input yaml_whole_file(const struct source_file *file);

/* Empty input gives a null node. NULL comes with a diagnostic. */
const struct yaml *yaml_parse(struct arena *arena, struct yaml_input input,
                              struct diagnostics *diagnostics);

/* The member with this key, or NULL. `mapping` may be NULL. */
const struct yaml *yaml_member(const struct yaml *mapping, const char *key);

/* Reports each key of `mapping` that the NULL-terminated `known` lacks. */
bool yaml_check_keys(struct arena *arena, const struct yaml *mapping, const char *const *known,
                     struct diagnostics *diagnostics);

/* What an unquoted scalar means. */
enum yaml_kind yaml_scalar_kind(const char *text);
bool yaml_is_true(const struct yaml *node);
bool yaml_to_integer(const struct yaml *node, int64_t *value);

#endif
