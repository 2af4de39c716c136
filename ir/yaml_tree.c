#include "ir/yaml_tree.h"

#include "support/map.h"

#include <sys/param.h>
#include <yaml.h>

enum {
    KEYS_SEARCHED_IN_TURN = 12,
    MOST_REPEATS_NAMED = 100,
    DEEPEST_AUTHORED = 400,
    DEEPEST_GENERATED = 10000, /* Steps nest twice as deep as the statements that they come from. */
    MOST_VALUES = 1000000,
    MOST_BYTES = 64 << 20
};

/* How much there is once aliases are expanded. They never are here, but a tree's readers follow
 * them. */
struct extent {
    size_t values, bytes;
    int depth;
};

struct anchor {
    const struct yaml *node;
    struct extent extent;
};

struct reader {
    struct arena *arena;
    struct diagnostics *diagnostics;
    struct yaml_input input;
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchors;
    size_t line, column, offset; /* The last mark turned into a file offset. */
    struct extent extent;        /* So far. Its depth is the greatest within the node being read. */
    size_t repeated_keys;
};

/* libyaml counts characters. Its marks only move forwards, so one cursor serves them all. */
static uint32_t offset_of(struct reader *reader, yaml_mark_t mark)
{
    const struct source_file *file = reader->input.span.file;
    while (reader->line < mark.line) {
        const char *end = memchr(file->text + reader->offset, '\n', file->length - reader->offset);
        reader->offset = end ? (size_t)(end - file->text) + 1 : file->length;
        reader->column = 0;
        reader->line++;
    }
    size_t column = mark.column + (mark.line ? reader->input.margin : 0);
    for (; reader->column < column && reader->offset < file->length &&
           file->text[reader->offset] != '\n';
         reader->column++) {
        while ((file->text[++reader->offset] & 0xC0) == 0x80) {
        }
    }
    return (uint32_t)reader->offset;
}

static struct span span_at(struct reader *reader, yaml_mark_t start, yaml_mark_t end)
{
    uint32_t offset = offset_of(reader, start);
    return (struct span){reader->input.span.file, offset, offset_of(reader, end) - offset};
}

/* Characters that come with pasted text are invisible, so they are named before anything else. */
static const char *remedy_for(const struct yaml_input *input, const char *problem)
{
    if (memmem(input->text, input->length, "\xC2\xA0", 2)) {
        return "this YAML holds a no-break space, as pasted text often does; replace it with a "
               "plain one";
    }
    if (text_starts_with(input->text, "```")) {
        return "remove the ``` lines, which belong to Markdown";
    }
    if (strstr(problem, "control characters")) {
        return "remove the control character, such as a terminal's colour code";
    }
    if (strstr(problem, "mapping values")) {
        return "put quotes around text that holds ': '";
    }
    if (strstr(problem, "tab") || strstr(problem, "cannot start any token")) {
        return "indent with spaces, not tabs, and quote text that starts with @, % or `";
    }
    return "check the indentation, and quote text that starts with a symbol such as * or [";
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event)) {
        return true;
    }
    const char *problem = reader->parser.problem ? reader->parser.problem : "unreadable";
    yaml_mark_t mark = reader->parser.problem_mark;
    if (reader->parser.error == YAML_READER_ERROR) {
        /* libyaml gives only an offset for these. */
        struct span place = {&(struct source_file){.text = reader->input.text},
                             (uint32_t)reader->parser.problem_offset};
        mark = (yaml_mark_t){.line = span_line(place) - 1, .column = span_column(place) - 1};
    }
    return diagnostics_error(reader->diagnostics, "syntax_error", span_at(reader, mark, mark),
                             remedy_for(&reader->input, problem), "this is not valid YAML: %s",
                             problem);
}

static struct yaml *refuse(struct reader *reader, struct span span, const char *message,
                           const char *remedy)
{
    diagnostics_error(reader->diagnostics, "syntax_error", span, remedy, "%s", message);
    return NULL;
}

static bool grow(struct reader *reader, struct span span, struct extent extra)
{
    struct extent *extent = &reader->extent;
    int deepest = reader->input.is_generated ? DEEPEST_GENERATED : DEEPEST_AUTHORED;
    extent->values += extra.values;
    extent->bytes += extra.bytes;
    extent->depth = MAX(extent->depth, extra.depth);
    if (extent->depth > deepest) {
        return refuse(
            reader, span,
            text_format(reader->arena, "this YAML nests more than %d levels deep", deepest),
            "flatten it");
    }
    if (!reader->input.is_generated &&
        (extent->values > MOST_VALUES || extent->bytes > MOST_BYTES)) {
        return refuse(reader, span, "this YAML holds over a million values or 64 MB of text",
                      "shorten it; an alias or a merge counts as all that it stands for");
    }
    return true;
}

static struct yaml *read_node(struct reader *reader, int depth);

static struct yaml *find_member(struct reader *reader, struct yaml *mapping, struct map *index,
                                const char *key)
{
    if (mapping->members.count < KEYS_SEARCHED_IN_TURN) {
        return (struct yaml *)yaml_member(mapping, key);
    }
    while (index->count < mapping->members.count) {
        struct yaml *member = mapping->members.items[index->count];
        map_set(reader->arena, index, member->key->text, member);
    }
    return map_get(index, key);
}

static void add_member(struct reader *reader, struct yaml *mapping, struct map *index,
                       struct yaml *value)
{
    struct yaml *earlier = find_member(reader, mapping, index, value->key->text);
    if (!earlier) {
        LIST_PUSH(reader->arena, mapping->members, value);
    } else if (reader->input.last_key_wins) {
        *earlier = *value;
    } else if (reader->repeated_keys++ < MOST_REPEATS_NAMED) {
        diagnostics_error(reader->diagnostics, "duplicate_key", value->key->span,
                          "keep one of the two", "'%s' is given twice; it is first on line %zu",
                          value->key->text, span_line(earlier->key->span));
    }
}

static bool merge(struct reader *reader, struct yaml *mapping, struct map *index,
                  const struct yaml *source)
{
    if (source->kind != YAML_IS_MAPPING) {
        return refuse(reader, source->span, "'<<' merges only mappings",
                      "give it a mapping, or a list of mappings");
    }
    if (!grow(reader, source->span, (struct extent){source->members.count})) {
        return false;
    }
    FOR_EACH(member, source->members) {
        if (!find_member(reader, mapping, index, (*member)->key->text)) {
            LIST_PUSH(reader->arena, mapping->members, *member);
        }
    }
    return true;
}

static struct yaml *read_mapping(struct reader *reader, struct yaml *mapping, int depth)
{
    struct map index = {0};
    struct yaml merged = {0};
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            FOR_EACH(source, merged.members) {
                if (!merge(reader, mapping, &index, *source)) {
                    return NULL;
                }
            }
            return mapping;
        }
        struct yaml *key = read_node(reader, depth);
        struct yaml *value = key && advance(reader) ? read_node(reader, depth) : NULL;
        if (!value) {
            return NULL;
        }
        if (!key->text) {
            return refuse(reader, key->span, "a key must be plain text", "put quotes around it");
        }
        value->key = key;
        if (value->span.length == 0 && value->text) {
            value->span = key->span;
        }
        if (!text_equal(key->text, "<<")) {
            add_member(reader, mapping, &index, value);
        } else if (value->kind == YAML_IS_LIST) {
            FOR_EACH(source, value->members) {
                LIST_PUSH(reader->arena, merged.members, *source);
            }
        } else {
            LIST_PUSH(reader->arena, merged.members, value);
        }
    }
    return NULL;
}

static struct yaml *read_list(struct reader *reader, struct yaml *list, int depth)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            return list;
        }
        struct yaml *member = read_node(reader, depth);
        if (!member) {
            return NULL;
        }
        LIST_PUSH(reader->arena, list->members, member);
    }
    return NULL;
}

static struct yaml *read_scalar(struct reader *reader, struct yaml *node)
{
    const yaml_event_t *event = &reader->event;
    const char *tag = (const char *)event->data.scalar.tag;
    node->text = text_slice(reader->arena, (const char *)event->data.scalar.value,
                            event->data.scalar.length);
    if (strlen(node->text) != event->data.scalar.length) {
        return refuse(reader, node->span, "text cannot hold a zero character", "remove the escape");
    }
    if (tag && tag[0] == '!') {
        return refuse(reader, node->span, "YAML reads a leading '!' as a tag",
                      "put quotes around the text");
    }
    bool is_text =
        tag ? text_equal(tag, YAML_STR_TAG) : event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    node->kind = is_text ? YAML_IS_TEXT : yaml_scalar_kind(node->text);
    return node;
}

static struct yaml *read_alias(struct reader *reader, struct yaml *node, int depth)
{
    const struct anchor *anchor =
        map_get(&reader->anchors, (const char *)reader->event.data.alias.anchor);
    if (!anchor || reader->input.is_generated) {
        return refuse(reader, node->span, "this alias names no anchor",
                      "put quotes around text that starts with *");
    }
    const struct yaml *anchored = anchor->node;
    struct extent extra = anchor->extent;
    extra.depth += depth;
    *node = (struct yaml){anchored->kind, anchored->text, node->span, NULL, anchored->members};
    return grow(reader, node->span, extra) ? node : NULL;
}

static struct yaml *read_content(struct reader *reader, struct yaml *node, int depth)
{
    const yaml_event_t *event = &reader->event;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    if (!grow(reader, node->span,
              (struct extent){1, is_scalar ? event->data.scalar.length : 0, depth})) {
        return NULL;
    }
    if (is_scalar) {
        return read_scalar(reader, node);
    }
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = YAML_IS_LIST;
        return read_list(reader, node, depth + 1);
    }
    node->kind = YAML_IS_MAPPING;
    return read_mapping(reader, node, depth + 1);
}

static struct yaml *read_node(struct reader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    struct yaml *node = ARENA_NEW(reader->arena, struct yaml);
    node->span = span_at(reader, event->start_mark, event->end_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(reader, node, depth);
    }
    /* Scalars, sequences and mappings all start with their anchor. */
    const char *name = text_copy(reader->arena, (const char *)event->data.scalar.anchor);
    struct extent before = reader->extent, *after = &reader->extent;
    after->depth = 0;
    node = read_content(reader, node, depth);
    if (node && name) {
        struct anchor anchor = {
            node,
            {after->values - before.values, after->bytes - before.bytes, after->depth - depth}};
        map_set(reader->arena, &reader->anchors, name,
                arena_copy(reader->arena, &anchor, sizeof anchor));
    }
    after->depth = MAX(after->depth, before.depth);
    return node;
}

static bool advance_twice(struct reader *reader)
{
    return advance(reader) ? advance(reader) : false;
}

static struct yaml *read_document(struct reader *reader)
{
    if (!advance_twice(reader)) {
        return NULL;
    }
    if (reader->event.type == YAML_STREAM_END_EVENT) {
        return arena_copy(reader->arena, &(struct yaml){.text = "", .span = reader->input.span},
                          sizeof(struct yaml));
    }
    struct yaml *root = advance(reader) ? read_node(reader, 0) : NULL;
    if (!root || !advance_twice(reader)) {
        return NULL;
    }
    if (reader->event.type != YAML_STREAM_END_EVENT) {
        return refuse(reader, span_at(reader, reader->event.start_mark, reader->event.end_mark),
                      "a second YAML document starts here", "remove the '---'");
    }
    return reader->repeated_keys ? NULL : root;
}

struct yaml_input yaml_whole_file(const struct source_file *file)
{
    return (struct yaml_input){{file}, file->text, file->length};
}

const struct yaml *yaml_parse(struct arena *arena, struct yaml_input input,
                              struct diagnostics *diagnostics)
{
    struct reader reader = {arena, diagnostics, input, .offset = input.span.offset};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)input.text, input.length);
    const struct yaml *root = read_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

const struct yaml *yaml_member(const struct yaml *mapping, const char *key)
{
    if (mapping && mapping->kind == YAML_IS_MAPPING) {
        FOR_EACH(member, mapping->members) {
            if (text_equal((*member)->key->text, key)) {
                return *member;
            }
        }
    }
    return NULL;
}

bool yaml_check_keys(struct arena *arena, const struct yaml *mapping, const char *const *known,
                     struct diagnostics *diagnostics)
{
    struct texts keys = {(const char **)known};
    while (known[keys.count]) {
        keys.count++;
    }
    bool valid = true;
    FOR_EACH(member, mapping->members) {
        const struct yaml *key = (*member)->key;
        if (!texts_contain(keys, key->text)) {
            const char *choices =
                TEXT_JOIN(arena, "the keys here are: ", texts_join(arena, keys, ", "));
            valid = diagnostics_error(diagnostics, "unknown_key", key->span,
                                      diagnostics_suggest(arena, key->text, keys, choices),
                                      "unknown key '%s'", key->text);
        }
    }
    return valid;
}
