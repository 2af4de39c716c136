#include "ir/record.h"

struct reader {
    struct arena *arena;
    const char *code;
    struct diagnostics *diagnostics;
};

static bool refuse(struct reader *reader, const struct yaml *node, const char *key,
                   const char *problem)
{
    return diagnostics_error(reader->diagnostics, reader->code, node->span,
                             "make this file again with Weaver", "'%s' %s", key, problem);
}

static bool read_texts(struct reader *reader, struct texts *texts, const struct yaml *node)
{
    FOR_EACH(member, node->members) {
        if (!(*member)->text) {
            return false;
        }
        LIST_PUSH(reader->arena, *texts, text_copy(reader->arena, (*member)->text));
    }
    return node->kind == YAML_IS_LIST;
}

static bool read_parameters(struct reader *reader, struct parameter_list *parameters,
                            const struct yaml *node)
{
    if (node->kind != YAML_IS_MAPPING) {
        return false;
    }
    FOR_EACH(member, node->members) {
        struct parameter parameter = {text_copy(reader->arena, (*member)->key->text),
                                      text_copy(reader->arena, (*member)->text)};
        if (!parameter.text && !read_texts(reader, &parameter.items, *member)) {
            return false;
        }
        LIST_PUSH(reader->arena, *parameters, parameter);
    }
    return true;
}

static bool read_simple(struct reader *reader, const struct field *field, void *value,
                        const struct yaml *node)
{
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_CODE:
        *(const char **)value = text_copy(reader->arena, node->text);
        return node->text != NULL;
    case FIELD_FLAG:
        *(bool *)value = yaml_is_true(node);
        return node->kind == YAML_IS_BOOLEAN;
    case FIELD_INTEGER:
        return yaml_to_integer(node, value);
    case FIELD_CHOICE:
        *(int *)value = text_index(field->detail, node->text);
        return *(int *)value >= 0;
    case FIELD_TEXTS:
    case FIELD_LINES:
        return read_texts(reader, value, node);
    case FIELD_PARAMETERS:
        return read_parameters(reader, value, node);
    default:
        return false;
    }
}

static bool read_record(struct reader *reader, const struct record_type *type, char *record,
                        const struct yaml *node);

static bool read_field(struct reader *reader, const struct field *field, void *value,
                       const struct yaml *node)
{
    const struct record_type *type = field->detail;
    if (field->type == FIELD_RECORD) {
        *(void **)value = arena_allocate(reader->arena, type->size);
        return read_record(reader, type, *(void **)value, node);
    }
    if (field->type == FIELD_RECORDS && node->kind == YAML_IS_LIST) {
        struct record_list *list = value;
        list->count = list->capacity = node->members.count;
        list->items = arena_allocate(reader->arena, type->size * list->count);
        for (size_t index = 0; index < list->count; index++) {
            if (!read_record(reader, type, list->items + index * type->size,
                             node->members.items[index])) {
                return false;
            }
        }
        return true;
    }
    return read_simple(reader, field, value, node) ||
           refuse(reader, node, field->key, "has a value of the wrong form");
}

static bool read_record(struct reader *reader, const struct record_type *type, char *record,
                        const struct yaml *node)
{
    if (node->kind != YAML_IS_MAPPING) {
        return refuse(reader, node, type->fields->key, "is missing");
    }
    FOR_EACH(member, node->members) {
        const struct field *field = type->fields;
        while (field->key && !text_equal(field->key, (*member)->key->text)) {
            field++;
        }
        if (!field->key) {
            return refuse(reader, (*member)->key, (*member)->key->text,
                          "is not a key that this version of Weaver knows");
        }
        if (!read_field(reader, field, record + field->offset, *member)) {
            return false;
        }
    }
    for (const struct field *field = type->fields; field->key; field++) {
        if (field->required && !yaml_member(node, field->key)) {
            return refuse(reader, node, field->key, "is missing");
        }
    }
    const char *problem = type->finish ? type->finish(reader->arena, record) : NULL;
    return !problem || refuse(reader, node, type->fields->key, problem);
}

bool record_read(struct arena *arena, const struct record_type *type, void *record,
                 const struct yaml *node, const char *code, struct diagnostics *diagnostics)
{
    return read_record(&(struct reader){arena, code, diagnostics}, type, record, node);
}

void *record_parse(struct arena *arena, const struct record_type *type, const char *text,
                   const char *origin, struct diagnostics *diagnostics)
{
    struct source_file file = {origin, text, strlen(text)};
    struct yaml_input input = yaml_whole_file(&file);
    input.is_generated = true;
    struct arena *scratch = arena_create();
    const struct yaml *root = yaml_parse(scratch, input, diagnostics);
    void *record = arena_allocate(arena, type->size);
    bool is_read = root && record_read(arena, type, record, root, "invalid_catalogue", diagnostics);
    arena_destroy(scratch);
    return is_read ? record : NULL;
}
