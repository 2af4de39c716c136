/* The keys of temporary tables, which T-SQL enforces. A Warehouse's own tables have none. */
#include "backend/duckdb/statement.h"

/* In a key, one NULL repeats another, and DuckDB's index would let it. */
static void emit_key_part(struct lowering *lowering, const struct sql_source *table,
                          const struct sql_node *name)
{
    FOR_EACH(column, table->columns) {
        if (text_equal_folded(column->name, name->text)) {
            struct buffer quoted = {0};
            buffer_add_quoted(&quoted, '"', column->name, '"');
            EMIT(lowering, "coalesce(CAST(", comparable_form(lowering, quoted.data, column->type),
                 " AS VARCHAR) || '.', '')");
            buffer_release(&quoted);
            return;
        }
    }
    lowering_refuse(lowering, name, "a key on a column that its table lacks");
}

static void lower_key(struct lowering *lowering, const struct sql_source *table,
                      const struct sql_node *names, size_t number)
{
    EMIT(lowering, "CREATE UNIQUE INDEX IF NOT EXISTS ");
    emit_name(lowering, text_format(lowering->arena, "%s key %zu", table->label, number));
    EMIT(lowering, " ON ");
    emit_table(lowering, table);
    FOR_NODES(name, names) {
        EMIT(lowering, name == names ? " (" : ", ");
        emit_key_part(lowering, table, name);
    }
    EMIT(lowering, ")");
}

static bool is_name(const struct sql_node *node, const void *name)
{
    return text_equal_folded(node->text, name);
}

bool is_in_primary_key(const struct sql_node *definitions, const struct sql_node *column)
{
    FOR_NODES(definition, definitions) {
        const struct sql_node *key = sql_option(definition->child[0], "primary key");
        if (key && (key->child[0] ? sql_find(key->child[0], is_name, column->text) != NULL
                                  : definition == column)) {
            return true;
        }
    }
    return false;
}

void lower_keys(struct lowering *lowering, struct step_list *steps, const struct sql_source *table,
                const struct sql_node *definitions)
{
    size_t count = 0;
    FOR_NODES(definition, definitions) {
        FOR_NODES(option, definition->child[0]) {
            if (text_equal(option->text, "check")) {
                lowering_refuse(lowering, option, "a CHECK constraint");
            } else if (TEXT_IS_ONE_OF(option->text, "primary key", "unique")) {
                lower_key(lowering, table,
                          option->child[0] ? option->child[0]
                                           : sql_copy_one(lowering->arena, definition),
                          ++count);
                add_step(lowering, steps, STEP_RUN, option);
            }
        }
    }
}
