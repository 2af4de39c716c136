/* Validations from outside the project. */
#include "frontend/reader.h"

void discover_stray(struct arena *arena, const struct project *project, const char *item,
                    const char *path, struct reader_list *files, struct diagnostics *diagnostics)
{
    struct reader stray = {text_ends_with(path, ".py") ? ROLE_PYTHON_DOCUMENT : ROLE_SQL_DOCUMENT,
                           path, map_get(&project->items_by_id, item),
                           .kinds = KIND(TEST) | KIND(ASSUMPTION), .location = path};
    if (!stray.item) {
        diagnostics_error(diagnostics, "unknown_item", NOWHERE, "name the project with --source",
                          "the project has no item %s", item);
        return;
    }
    if (stray.role == ROLE_PYTHON_DOCUMENT && stray.item->kind != ITEM_LAKEHOUSE) {
        diagnostics_error(diagnostics, "invalid_request", NOWHERE, "name a Lakehouse",
                          "%s is Python, which %s does not run", path, item);
        return;
    }
    FOR_EACH(reader, *files) {
        if (reader->item == stray.item && !reader->location && reader->kinds & stray.kinds &&
            text_equal(strrchr(reader->path, '/'), strrchr(path, '/'))) {
            *reader = stray;
            return;
        }
    }
    LIST_PUSH(arena, *files, stray);
}
