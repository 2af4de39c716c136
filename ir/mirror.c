#include "ir/mirror.h"

struct mirror_place mirror_split(struct arena *arena, const char *source)
{
    const char *slash = strchr(source, '/');
    return slash && strchr(slash + 1, '/')
               ? (struct mirror_place){text_slice(arena, source, (size_t)(slash - source)),
                                       slash + 1}
               : (struct mirror_place){NULL, source};
}

const char *mirror_shorten(struct arena *arena, const char *source, const char *workspace)
{
    struct mirror_place place = mirror_split(arena, source);
    return place.workspace && workspace && text_equal_folded(place.workspace, workspace)
               ? place.target
               : source;
}

/* No engine opens another workspace's targets, so the item's own stands in for them. */
void mirror_add_reads(struct arena *arena, struct definition *item)
{
    bool is_foreign = mirror_split(arena, item->borrowed_catalogue).workspace;
    LIST_PUSH(arena, item->also_reads, is_foreign ? item->target : item->borrowed_from);
    LIST_PUSH(arena, item->also_reads, is_foreign ? item->target : item->borrowed_catalogue);
    texts_sort(&item->also_reads);
}

/* A mirrored item always reads other targets, which saves parsing the definitions of most. */
const struct definition *mirrored_item(struct arena *arena, struct installed *item,
                                       struct diagnostics *diagnostics)
{
    const struct definition *definition =
        item && item->kind == OBJECT_ITEM && item->also_reads.count
            ? installed_definition(arena, item, diagnostics)
            : NULL;
    return definition && definition->borrowed_from ? definition : NULL;
}

struct texts borrowed_sources(struct arena *arena, const struct state *state,
                              struct diagnostics *diagnostics)
{
    struct texts sources = {0};
    FOR_EACH(object, state->objects) {
        const struct definition *item = mirrored_item(arena, *object, diagnostics);
        if (item) {
            texts_add(arena, &sources, item->borrowed_from);
            texts_add(arena, &sources, item->borrowed_catalogue ? item->borrowed_catalogue : "");
        }
    }
    return sources;
}

const char *borrowed_catalogue(struct arena *arena, const struct state *state,
                               struct diagnostics *diagnostics)
{
    FOR_EACH(object, state->objects) {
        const struct definition *item = mirrored_item(arena, *object, diagnostics);
        if (item) {
            return item->borrowed_catalogue;
        }
    }
    return NULL;
}

const struct definition *borrowed_object(struct arena *arena, struct installed *object,
                                         struct diagnostics *diagnostics)
{
    bool may_be =
        object && !object->has_load &&
        (object_kind_is_data(object->kind) || object->id.item_kind == ITEM_SEMANTIC_MODEL);
    const struct definition *definition =
        may_be ? installed_definition(arena, object, diagnostics) : NULL;
    return definition && definition->borrowed_from ? definition : NULL;
}
