/* INSERT, UPDATE, DELETE and MERGE. An UPDATE or DELETE with a FROM, a TOP or a CTE for its target
 * first selects the rows that it means, each once, and then finds them again in the table. */
#include "backend/duckdb/statement.h"

static void lower_inserted(struct lowering *lowering, const struct sql_node *insert)
{
    const struct sql_node *rows = insert->child[CHANGE_SOURCE];
    if (rows->kind == SQL_DEFAULT) {
        EMIT(lowering, " DEFAULT VALUES");
        return;
    }
    if (!rows->source) {
        lowering_refuse(lowering, rows, "INSERT … EXEC");
        return;
    }
    FOR_NODES(name, insert->child[CHANGE_COLUMNS]) {
        EMIT(lowering, name == insert->child[CHANGE_COLUMNS] ? " (" : ", ");
        if (name->source) {
            emit_column_name(lowering, name->source->columns, name->index);
        }
        EMIT(lowering, name->next ? "" : ")");
    }
    emit_line(lowering);
    lower_query(lowering, rows);
}

static void lower_top_rows(struct lowering *lowering, const struct sql_node *top)
{
    if (top && top->flags & SQL_FLAG_PERCENT) {
        lowering_refuse(lowering, top, "TOP … PERCENT in a change");
    } else if (top) {
        EMIT(lowering, "\nLIMIT ");
        lower_count(lowering, top->child[0], 0);
    }
}

/* The table beneath any CTEs, where `*index` is then the position of the same column. */
static const struct sql_source *base_table(struct lowering *lowering, const struct sql_node *place,
                                           const struct sql_source *source, size_t *index)
{
    for (const struct sql_node *select; (select = sql_passing_select(source));) {
        const struct sql_node *item = select->child[SELECT_ITEMS];
        for (size_t skipped = 0; index && skipped < *index; skipped++) {
            item = item->next;
        }
        source = select->child[SELECT_FROM]->source;
        if (index && (item->kind != SQL_ITEM || item->child[0]->kind != SQL_COLUMN ||
                      item->child[0]->source != source)) {
            lowering_refuse(lowering, place, "an assignment to a computed column");
            return NULL;
        }
        if (index) {
            *index = item->child[0]->index;
        }
    }
    if ((source->kind != SOURCE_OBJECT && source->kind != SOURCE_TEMPORARY) || source->is_view ||
        source->target) {
        lowering_refuse(lowering, place, "a change to what is not one table of this Warehouse");
        return NULL;
    }
    if (source->is_open) {
        lowering_refuse(lowering, place, "a change to a table whose columns are not known");
        return NULL;
    }
    return source;
}

/* A column called RowId hides DuckDB's own. Rows are then told apart by their values, which serves
 * unless equal rows may be treated differently. */
static void emit_row(struct lowering *lowering, const char *label, const struct sql_source *table)
{
    if (!columns_hide_rowid(table->columns)) {
        emit_name(lowering, label);
        EMIT(lowering, ".rowid");
        return;
    }
    FOR_EACH(column, table->columns) {
        EMIT(lowering, column == table->columns.items ? "row(" : ", ");
        emit_name(lowering, label);
        EMIT(lowering, ".");
        emit_name(lowering, column->name);
    }
    EMIT(lowering, ")");
}

void lower_row_identity(struct lowering *lowering, const struct sql_source *source)
{
    if (sql_passing_select(source)) {
        emit_name(lowering, source->label);
        EMIT(lowering, "." ROW_IDENTITY);
    } else {
        emit_row(lowering, source->label, source);
    }
    EMIT(lowering, " AS " ROW_IDENTITY);
}

/* With `is_chosen`, each value is read from the rows that were selected. */
static void lower_assignments(struct lowering *lowering, const struct sql_node *assignments,
                              bool is_chosen)
{
    size_t position = 0;
    FOR_NODES(assignment, assignments) {
        const struct sql_node *column = assignment->child[0];
        size_t index = column->index;
        const struct sql_source *table =
            column->source ? base_table(lowering, column, column->source, &index) : NULL;
        if (!table) {
            lowering_refuse(lowering, column, "an assignment to a variable in an UPDATE");
            return;
        }
        EMIT(lowering, assignment == assignments ? " SET " : ", ");
        emit_column_name(lowering, table->columns, index);
        if (is_chosen && assignment->child[1]->kind != SQL_DEFAULT) {
            buffer_format(&lowering->output, " = chosen.c%zu", ++position);
        } else {
            lower_pattern(lowering, " = $1", assignment, assignment->child[1]);
        }
    }
}

static void lower_where(struct lowering *lowering, const struct sql_node *change)
{
    if (change->child[CHANGE_WHERE]) {
        EMIT(lowering, "\nWHERE ");
        lower_condition(lowering, change->child[CHANGE_WHERE]);
    }
}

static void lower_chosen(struct lowering *lowering, const struct sql_node *change,
                         const struct sql_source *table)
{
    struct sql_node *const *child = change->child;
    size_t position = 0;
    if (columns_hide_rowid(table->columns) &&
        (child[CHANGE_TOP] || child[CHANGE_TARGET]->source->query)) {
        lowering_refuse(lowering, change,
                        "this change, to a table that has a column called rowid,");
    }
    EMIT(lowering, change->kind == SQL_UPDATE ? "\nFROM" : "\nUSING",
         " (\nSELECT DISTINCT ON (" ROW_IDENTITY ") ");
    lower_row_identity(lowering, child[CHANGE_TARGET]->source);
    FOR_NODES(assignment, child[CHANGE_COLUMNS]) {
        if (assignment->child[1]->kind != SQL_DEFAULT) {
            lower_pattern(lowering, ", $1", assignment, assignment->child[1]);
            buffer_format(&lowering->output, " AS c%zu", ++position);
        }
    }
    EMIT(lowering, "\nFROM ");
    lower_sources(lowering, child[child[CHANGE_SOURCE] ? CHANGE_SOURCE : CHANGE_TARGET]);
    lower_where(lowering, change);
    lower_top_rows(lowering, child[CHANGE_TOP]);
    EMIT(lowering, "\n) AS chosen\nWHERE ");
    emit_row(lowering, "changed", table);
    EMIT(lowering, " IS NOT DISTINCT FROM chosen." ROW_IDENTITY);
}

static void lower_update_or_delete(struct lowering *lowering, const struct sql_node *change,
                                   const struct sql_source *table)
{
    struct sql_node *const *child = change->child;
    bool is_chosen =
        child[CHANGE_SOURCE] || child[CHANGE_TOP] || table != child[CHANGE_TARGET]->source;
    EMIT(lowering, change->kind == SQL_UPDATE ? "UPDATE " : "DELETE FROM ");
    emit_table(lowering, table);
    EMIT(lowering, " AS ");
    emit_name(lowering, is_chosen ? "changed" : table->label);
    lower_assignments(lowering, child[CHANGE_COLUMNS], is_chosen);
    if (is_chosen) {
        lower_chosen(lowering, change, table);
    } else {
        lower_where(lowering, change);
    }
}

static void lower_merge(struct lowering *lowering, const struct sql_node *merge,
                        const struct sql_source *table)
{
    struct sql_node *const *child = merge->child;
    bool joins = child[CHANGE_SOURCE]->kind == SQL_JOIN;
    EMIT(lowering, "MERGE INTO ");
    emit_table(lowering, table);
    EMIT(lowering, " AS ");
    emit_name(lowering, table->label);
    EMIT(lowering, "\nUSING ", joins ? "(" : "");
    lower_sources(lowering, child[CHANGE_SOURCE]);
    EMIT(lowering, joins ? ")" : "", "\nON ");
    lower_condition(lowering, child[CHANGE_WHERE]);
    FOR_NODES(clause, child[CHANGE_COLUMNS]) {
        const struct sql_node *action = clause->child[1];
        EMIT(lowering, "\nWHEN ", sql_operation_text(clause->operation));
        if (clause->child[0]) {
            EMIT(lowering, " AND (");
            lower_condition(lowering, clause->child[0]);
            EMIT(lowering, ")");
        }
        if (action->kind == SQL_INSERT) {
            EMIT(lowering, " THEN INSERT");
            lower_inserted(lowering, action);
        } else {
            EMIT(lowering, action->kind == SQL_UPDATE ? " THEN UPDATE" : " THEN DELETE");
            lower_assignments(lowering, action->child[CHANGE_COLUMNS], false);
        }
    }
}

void lower_change(struct lowering *lowering, struct step_list *steps, const struct sql_node *change)
{
    struct sql_node *const *child = change->child;
    const struct sql_node *target = child[CHANGE_TARGET];
    const struct sql_source *table = base_table(lowering, target, target->source, NULL);
    bool chooses_rows = change->kind == SQL_UPDATE || change->kind == SQL_DELETE;
    if (!table) {
        return;
    }
    if (child[CHANGE_OUTPUT]) {
        lowering_refuse(lowering, child[CHANGE_OUTPUT], "OUTPUT");
    } else if (!chooses_rows && (child[CHANGE_TOP] || table != target->source)) {
        lowering_refuse(lowering, change, "an INSERT or MERGE with TOP, or into a CTE,");
    }
    lower_ctes(lowering, child[CHANGE_WITH]);
    if (chooses_rows) {
        lower_update_or_delete(lowering, change, table);
    } else if (change->kind == SQL_MERGE) {
        lower_merge(lowering, change, table);
    } else {
        EMIT(lowering, "INSERT INTO ");
        emit_table(lowering, table);
        lower_inserted(lowering, change);
    }
    add_counted(lowering, steps, change);
}
