/* T-SQL's regular expressions are RE2's, as DuckDB's are. Only a search from the start is matched.
 */
#include "backend/duckdb/scalar.h"

struct search {
    const struct sql_node *replacement, *start, *occurrence, *flags, *group;
};

static const struct sql_node *take(const struct sql_node **arguments, bool is_taken)
{
    const struct sql_node *taken = is_taken ? *arguments : NULL;
    *arguments = taken ? taken->next : *arguments;
    return taken;
}

static struct search read_search(const struct sql_node *call)
{
    const struct sql_node *rest = call->child[CALL_ARGUMENTS]->next->next;
    bool tests = text_equal(call->text, "REGEXP_LIKE");
    struct search search = {.replacement = take(&rest, text_equal(call->text, "REGEXP_REPLACE"))};
    search.start = take(&rest, !tests);
    search.occurrence = take(&rest, !tests && !text_equal(call->text, "REGEXP_COUNT"));
    search.flags = take(&rest, true);
    search.group = rest;
    return search;
}

/* The expression with its flags in front, or NULL. Of c and i, the last one counts. */
static const char *flagged(struct lowering *lowering, const struct sql_node *flags)
{
    if (!flags) {
        return "$2";
    }
    if (flags->kind != SQL_STRING || flags->text[strspn(flags->text, "cims")]) {
        return NULL;
    }
    const char *ignoring = strrchr(flags->text, 'i');
    const char *modes =
        TEXT_JOIN(lowering->arena, ignoring && !strchr(ignoring, 'c') ? "i" : "",
                  strchr(flags->text, 'm') ? "m" : "", strchr(flags->text, 's') ? "s" : "");
    return modes[0] ? TEXT_JOIN(lowering->arena, "'(?", modes, ")' || $2") : "$2";
}

/* The reference is unclear on what & inserts. */
static const char *replacing(struct lowering *lowering, struct search search, const char *wanted)
{
    int64_t occurrence = search.occurrence ? literal_count(search.occurrence) : 0;
    const struct sql_node *replacement = search.replacement;
    if (occurrence < 0 || occurrence > 1 ||
        (replacement && (replacement->kind != SQL_STRING || strchr(replacement->text, '&')))) {
        return NULL;
    }
    return TEXT_JOIN(lowering->arena, "regexp_replace($1, ", wanted, replacement ? ", $3" : ", ''",
                     occurrence ? ")" : ", 'g')");
}

const char *regular_expression_pattern(struct lowering *lowering, const struct sql_node *call)
{
    struct search search = read_search(call);
    const char *wanted = flagged(lowering, search.flags);
    if (!wanted || (search.start && literal_count(search.start) != 1)) {
        return NULL;
    }
    if (text_equal(call->text, "REGEXP_REPLACE")) {
        return replacing(lowering, search, wanted);
    }
    if (text_equal(call->text, "REGEXP_LIKE")) {
        return TEXT_JOIN(lowering->arena, "regexp_matches($1, ", wanted, ")");
    }
    if (text_equal(call->text, "REGEXP_COUNT")) {
        return TEXT_JOIN(lowering->arena, "CAST(len(regexp_extract_all($1, ", wanted, ")) AS $T)");
    }
    long long occurrence = search.occurrence ? literal_count(search.occurrence) : 1;
    long long group = search.group ? literal_count(search.group) : 0;
    return occurrence > 0 && group >= 0
               ? text_format(lowering->arena, "regexp_extract_all($1, %s, %lld)[%lld]", wanted,
                             group, occurrence)
               : NULL;
}
