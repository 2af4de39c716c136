/* Conversions. DuckDB's own CAST serves only where it provably gives T-SQL's result. */
#include "backend/duckdb/scalar.h"
#include "support/clock.h"

static bool is_timestamp(struct sql_type type)
{
    return type_is_between(type, TYPE_SMALLDATETIME, TYPE_DATETIME2) && type.scale < 7;
}

static bool is_money(struct sql_type type)
{
    return type_is_between(type, TYPE_SMALLMONEY, TYPE_MONEY);
}

static bool changes_nothing(struct sql_type from, struct sql_type to)
{
    if (to.kind == TYPE_VARCHAR || to.kind == TYPE_NVARCHAR) {
        return TYPE_IS_TEXT(from) && type_holds_length(to, from);
    }
    if (to.kind == TYPE_VARBINARY) {
        return TYPE_IS_BINARY(from) && type_holds_length(to, from);
    }
    if (from.kind == TYPE_SMALLDATETIME) {
        return is_timestamp(to);
    }
    if (from.kind == TYPE_DATETIME && to.kind == TYPE_DATETIME2) {
        return to.scale == from.scale;
    }
    bool gains_digits = from.kind == to.kind && from.scale <= to.scale;
    return type_equal(from, to) || (gains_digits && to.kind == TYPE_DATETIMEOFFSET) ||
           (gains_digits && TYPE_IS_TEMPORAL(to) && to.scale < 7);
}

static bool casts_plainly(struct sql_type from, struct sql_type to)
{
    if (TYPE_IS_EXACT(from) && TYPE_IS_NUMBER(to)) {
        return !is_money(to) && to.kind != TYPE_REAL;
    }
    if (TYPE_IS_INTEGER(from) && (to.kind == TYPE_VARCHAR || to.kind == TYPE_NVARCHAR)) {
        return to.length == LENGTH_MAX || to.length > from.precision;
    }
    return from.kind == TYPE_NULL || (from.kind == TYPE_REAL && to.kind == TYPE_FLOAT) ||
           (from.kind == TYPE_DATE && to.kind == TYPE_DATETIME2 && is_timestamp(to)) ||
           (is_timestamp(from) && to.kind == TYPE_DATE);
}

const char *result_suffix(struct lowering *lowering, const struct sql_node *place,
                          struct sql_type type)
{
    if (TYPE_IS_INTEGER(type)) {
        return "bigint";
    }
    if (type_is_between(type, TYPE_SMALLMONEY, TYPE_FLOAT)) {
        return TYPE_IS_EXACT(type) ? "decimal" : "double";
    }
    return text_fold(lowering->arena, lowered_type(lowering, place, type));
}

static const char *typed(struct lowering *lowering, const struct sql_node *place,
                         struct sql_type type, const char *digits)
{
    /* Multiplying by .01 moves the point without touching the digits. */
    const char *shift = TYPE_IS_EXACT(type) && type.scale
                            ? text_format(lowering->arena, " * .%0*d", type.scale, 1)
                            : "";
    return TEXT_JOIN(lowering->arena, "CAST(", digits, shift, " AS ",
                     lowered_type(lowering, place, type), ")");
}

const char *scaled_pattern(struct lowering *lowering, const struct sql_node *node,
                           const char *digits)
{
    return typed(lowering, node, node->type, digits);
}

static const char *call_pattern(struct lowering *lowering, const struct sql_node *place,
                                struct sql_type from, struct sql_type to, const char *mode,
                                const char *style)
{
    struct arena *arena = lowering->arena;

    if ((TYPE_IS_BINARY(to) && from.kind > TYPE_MONEY) ||
        (TYPE_IS_BINARY(from) && to.kind > TYPE_MONEY)) {
        lowering_refuse(lowering, place, "a conversion from %s to %s", type_text(arena, from),
                        type_text(arena, to));
    }
    const char *call = text_format(arena, "tsql_convert_%s($1, '%s', '%s', '%s'%s)",
                                   result_suffix(lowering, place, to), type_text(arena, from),
                                   type_text(arena, to), mode, style);
    return type_is_between(to, TYPE_TINYINT, TYPE_REAL) ? typed(lowering, place, to, call) : call;
}

const char *conversion_pattern(struct lowering *lowering, const struct sql_node *place,
                               struct sql_type from, struct sql_type to, const char *mode)
{
    const char *opening = text_equal(mode, "try") ? "TRY_CAST(" : "CAST(";
    if (changes_nothing(from, to)) {
        return "$1";
    }
    if (TYPE_IS_INTEGER(to) && type_is_between(from, TYPE_DECIMAL, TYPE_FLOAT)) {
        return TEXT_JOIN(lowering->arena, opening, "trunc($1) AS ",
                         lowered_type(lowering, place, to), ")");
    }
    if (casts_plainly(from, to)) {
        return TEXT_JOIN(lowering->arena, opening, "$1 AS ", lowered_type(lowering, place, to),
                         ")");
    }
    return call_pattern(lowering, place, from, to, mode, "");
}

const char *converted_pattern(struct lowering *lowering, const struct sql_node *call,
                              const char *pattern, struct sql_type from, struct sql_type to)
{
    return pattern_nest(lowering, conversion_pattern(lowering, call, from, to, "cast"), pattern);
}

const char *fitted_pattern(struct lowering *lowering, const struct sql_node *node,
                           const char *pattern)
{
    struct sql_type type = node->type, unbounded = type_sized(type.kind, LENGTH_MAX);
    if (type.length != type_sized(type.kind, INT32_MAX).length) {
        return pattern;
    }
    unbounded.kind = TYPE_IS_TEXT(type) ? TYPE_VARCHAR : TYPE_VARBINARY;
    return pattern_nest(lowering, conversion_pattern(lowering, node, unbounded, type, "cast"),
                        pattern);
}

static bool is_iso_literal(struct lowering *lowering, const struct sql_node *value,
                           struct sql_type to)
{
    int64_t instant;
    if (value->kind != SQL_STRING || text_starts_with(value->text, "0000") ||
        !(to.kind == TYPE_DATE || (to.kind == TYPE_DATETIME2 && is_timestamp(to)))) {
        return false;
    }
    size_t length = strlen(value->text);
    if (length == strlen("YYYY-MM-DD")) {
        return clock_parse(TEXT_JOIN(lowering->arena, value->text, " 00:00"), &instant, NULL);
    }
    return length == strlen("YYYY-MM-DD hh:mm:ss") && to.kind != TYPE_DATE &&
           value->text[length - 3] == ':' && clock_parse(value->text, &instant, NULL);
}

void lower_cast(struct lowering *lowering, const struct sql_node *cast)
{
    const struct sql_node *value = cast->child[0], *style = cast->child[1];
    const char *mode = cast->flags & SQL_FLAG_STORING ? "store" : "cast", *pattern;
    mode = cast->flags & SQL_FLAG_TRY ? "try" : mode;
    if (!cast->type.kind && cast->text) {
        lowering_refuse(lowering, cast, "the type %s", cast->text);
    }
    if (style && style->kind == SQL_INTEGER && TEXT_IS_ONE_OF(style->text, "130", "131")) {
        lowering_refuse(lowering, style, "a style of the Hijri calendar");
    }
    if (style) {
        pattern = call_pattern(lowering, cast, value->type, cast->type, mode, ", $S");
    } else if (is_iso_literal(lowering, value, cast->type)) {
        pattern = "CAST($1 AS $T)";
    } else {
        pattern = conversion_pattern(lowering, cast, value->type, cast->type, mode);
    }
    lower_pattern(lowering, pattern, cast, value);
}
