#include "ir/definition.h"

#include "support/hash.h"

const char *const object_kind_names[] = {"table",    "view",      "folder", "test", "assumption",
                                         "shortcut", "procedure", "schema", "item", NULL};
const char *const object_kind_titles[] = {"Table",      "View",     "Folder",           "Test",
                                          "Assumption", "Shortcut", "Stored procedure", "Schema",
                                          "Item",       NULL};
const char *const shortcut_type_names[] = {"view", "table", "folder", "schema", NULL};
static const char *const language_names[] = {"none", "tsql", "spark_sql", "python", NULL};

static const struct record_type prose_record = {
    sizeof(struct prose),
    (const struct field[]){
        FIELD(prose, column, FIELD_TEXT),
        REQUIRED_FIELD(prose, text, FIELD_TEXT, NULL),
        FIELD(prose, reference, FIELD_TEXT),
        {0},
    },
};

static const struct record_type foreign_key_record = {
    sizeof(struct foreign_key),
    (const struct field[]){
        FIELD(foreign_key, columns, FIELD_TEXTS),
        REQUIRED_FIELD(foreign_key, target, FIELD_TEXT, NULL),
        FIELD(foreign_key, target_columns, FIELD_TEXTS),
        {0},
    },
    .one_line = true,
};

static const struct record_type dependency_record = {
    sizeof(struct dependency),
    (const struct field[]){
        REQUIRED_FIELD(dependency, reference, FIELD_TEXT, NULL),
        FIELD(dependency, object, FIELD_TEXT),
        FIELD(dependency, source, FIELD_TEXT),
        {0},
    },
    .one_line = true,
};

static const struct record_type shortcut_record = {
    sizeof(struct shortcut),
    (const struct field[]){
        FIELD_OF(shortcut, type, FIELD_CHOICE, shortcut_type_names),
        FIELD(shortcut, physical, FIELD_FLAG),
        REQUIRED_FIELD(shortcut, target, FIELD_TEXT, NULL),
        FIELD(shortcut, workspace, FIELD_TEXT),
        {0},
    },
};

static const struct record_type column_rename_record = {
    sizeof(struct column_rename),
    (const struct field[]){
        REQUIRED_FIELD(column_rename, column, FIELD_TEXT, NULL),
        REQUIRED_FIELD(column_rename, former, FIELD_TEXT, NULL),
        {0},
    },
    .one_line = true,
};

static const struct record_type thresholds_record = {
    sizeof(struct thresholds),
    (const struct field[]){
        REQUIRED_FIELD(thresholds, delete_percentage, FIELD_INTEGER, NULL),
        REQUIRED_FIELD(thresholds, update_percentage, FIELD_INTEGER, NULL),
        REQUIRED_FIELD(thresholds, stability_rows, FIELD_INTEGER, NULL),
        {0},
    },
};

static const char *parse_identity(struct arena *arena, void *record)
{
    struct definition *definition = record;
    bool valid = identity_parse(arena, definition->id.text, &definition->id) &&
                 (definition->kind == OBJECT_SHORTCUT) == (definition->shortcut != NULL) &&
                 item_parse(definition->target, &(enum item_kind){0});
    return valid ? NULL : "does not describe a valid object";
}

const struct record_type definition_record = {
    sizeof(struct definition),
    (const struct field[]){
        {"id", FIELD_TEXT, offsetof(struct definition, id.text), .required = true},
        REQUIRED_FIELD(definition, kind, FIELD_CHOICE, object_kind_names),
        FIELD_OF(definition, language, FIELD_CHOICE, language_names),
        FIELD(definition, path, FIELD_TEXT),
        REQUIRED_FIELD(definition, target, FIELD_TEXT, NULL),
        FIELD_OF(definition, description, FIELD_RECORD, &prose_record),
        FIELD_OF(definition, lineage, FIELD_RECORD, &prose_record),
        FIELD_OF(definition, notes, FIELD_RECORDS, &prose_record),
        FIELD_OF(definition, columns, FIELD_RECORDS, &column_record),
        FIELD(definition, is_derived, FIELD_FLAG),
        FIELD(definition, renamed_from, FIELD_TEXT),
        FIELD_OF(definition, renamed_columns, FIELD_RECORDS, &column_rename_record),
        FIELD(definition, borrowed_from, FIELD_TEXT),
        FIELD(definition, borrowed_catalogue, FIELD_TEXT),
        FIELD(definition, identity_column, FIELD_TEXT),
        FIELD(definition, primary_key, FIELD_TEXTS),
        FIELD(definition, not_null, FIELD_TEXTS),
        FIELD(definition, comparison_columns, FIELD_TEXTS),
        FIELD(definition, unique_keys, FIELD_TEXTS),
        FIELD_OF(definition, foreign_keys, FIELD_RECORDS, &foreign_key_record),
        FIELD(definition, file_keys, FIELD_TEXTS),
        FIELD(definition, has_load, FIELD_FLAG),
        FIELD(definition, incremental, FIELD_FLAG),
        FIELD(definition, is_static, FIELD_FLAG),
        FIELD(definition, prohibit_rebuild, FIELD_FLAG),
        FIELD_OF(definition, thresholds, FIELD_RECORD, &thresholds_record),
        FIELD(definition, delta_reader_version, FIELD_INTEGER),
        FIELD(definition, delta_writer_version, FIELD_INTEGER),
        FIELD_OF(definition, shortcut, FIELD_RECORD, &shortcut_record),
        FIELD_OF(definition, dependencies, FIELD_RECORDS, &dependency_record),
        FIELD(definition, also_reads, FIELD_LINES),
        FIELD(definition, body_hash, FIELD_TEXT),
        FIELD(definition, shape, FIELD_TEXT),
        FIELD(definition, source, FIELD_CODE),
        FIELD_OF(definition, files, FIELD_RECORDS, &carried_file_record),
        FIELD_OF(definition, steps, FIELD_RECORDS, &step_record),
        {0},
    },
    .finish = parse_identity,
};

struct thresholds definition_thresholds(const struct definition *definition)
{
    return definition->thresholds ? *definition->thresholds : (struct thresholds){5, 20, 1000000};
}

bool definition_requires(const struct definition *definition, const char *column)
{
    return texts_contain(definition->primary_key, column) ||
           texts_contain(definition->not_null, column);
}

bool definition_has_rename(const struct definition *definition, const struct column_rename *rename)
{
    FOR_EACH(other, definition->renamed_columns) {
        if (text_equal(other->column, rename->column) &&
            text_equal(other->former, rename->former)) {
            return true;
        }
    }
    return false;
}

bool definitions_load_alike(const struct definition *left, const struct definition *right)
{
    return left->has_load == right->has_load && left->incremental == right->incremental &&
           texts_equal(left->primary_key, right->primary_key) &&
           texts_equal(left->unique_keys, right->unique_keys) &&
           texts_equal(left->not_null, right->not_null) &&
           texts_equal(left->comparison_columns, right->comparison_columns) &&
           texts_equal(left->file_keys, right->file_keys);
}

struct texts definition_compared(struct arena *arena, const struct definition *definition)
{
    struct texts names = {0};
    FOR_EACH(name, definition->comparison_columns) {
        if (!text_equal(*name, definition->identity_column)) {
            LIST_PUSH(arena, names, *name);
        }
    }
    FOR_EACH(column, definition->columns) {
        if (!definition->comparison_columns.count &&
            !texts_contain(definition->primary_key, column->name)) {
            LIST_PUSH(arena, names, column->name);
        }
    }
    return names;
}

struct column_list definition_stored_columns(struct arena *arena,
                                             const struct definition *definition)
{
    if (definition->kind != OBJECT_TABLE) {
        return definition->columns;
    }
    struct column_list columns = {.capacity = definition->columns.count + COLUMN_SIGNATURE};
    columns.items = ARENA_ARRAY(arena, struct column, columns.capacity);
    if (definition->identity_column) {
        LIST_PUSH(arena, columns,
                  (struct column){definition->identity_column, "bigint", type_of(TYPE_BIGINT), true,
                                  COLUMN_IDENTITY});
    }
    FOR_EACH(column, definition->columns) {
        LIST_PUSH(arena, columns, *column);
        if (definition->id.item_kind == ITEM_LAKEHOUSE) {
            LIST_LAST(columns)->type = type_of_spark(column->type_text);
        }
    }
    enum column_role last = definition->primary_key.count && definition->has_load
                                ? COLUMN_SIGNATURE
                                : COLUMN_DELETE_TIME;
    for (enum column_role role = COLUMN_INSERT_TIME; role <= last; role++) {
        LIST_PUSH(arena, columns, column_audit(definition->id.item_kind, role));
    }
    return columns;
}

struct texts definition_producers(struct arena *arena, const struct definition *definition)
{
    struct texts producers = {0};
    FOR_EACH(dependency, definition->dependencies) {
        if (dependency->object) {
            LIST_PUSH(arena, producers, dependency->object);
        }
    }
    texts_sort(&producers);
    return producers;
}

char *definition_write(struct arena *arena, const struct definition *definition)
{
    return record_text(arena, &definition_record, definition);
}

char *definition_hash(struct arena *arena, const struct definition *definition)
{
    struct buffer text = {0};
    struct definition declared = *definition;
    declared.shape = NULL;
    declared.columns.count = declared.is_derived ? 0 : declared.columns.count;
    record_write(&text, &definition_record, &declared);
    char *hash = hash_short(arena, text.data, text.length);
    buffer_release(&text);
    return hash;
}

struct definition *definition_read(struct arena *arena, const char *text, const char *origin,
                                   struct diagnostics *diagnostics)
{
    return record_parse(arena, &definition_record, text, origin, diagnostics);
}
