/* mirror.h: what an estate borrows from the one that it mirrors. */
#ifndef WEAVER_MIRROR_H
#define WEAVER_MIRROR_H

#include "ir/state.h"

/* A mirror writes what it borrows from as Kind/Name, or as Workspace/Kind/Name. */
struct mirror_place {
    const char *workspace; /* NULL for the estate's own. */
    const char *target;
};

struct mirror_place mirror_split(struct arena *arena, const char *source);

/* Leaves out the workspace if it is `workspace`, which may be NULL. */
const char *mirror_shorten(struct arena *arena, const char *source, const char *workspace);

/* Adds what a mirrored item borrows from to the targets that it reads. */
void mirror_add_reads(struct arena *arena, struct definition *item);

/* The definition of an item that a mirror installed, or NULL. `item` may be NULL. */
const struct definition *mirrored_item(struct arena *arena, struct installed *item,
                                       struct diagnostics *diagnostics);

/* The catalogue and targets that this estate's mirror reads, and nothing may write. */
struct texts borrowed_sources(struct arena *arena, const struct state *state,
                              struct diagnostics *diagnostics);

/* The catalogue that this estate mirrors, or NULL. */
const char *borrowed_catalogue(struct arena *arena, const struct state *state,
                               struct diagnostics *diagnostics);

/* The definition of an object whose rows are the source's, or NULL. `object` may be NULL. */
const struct definition *borrowed_object(struct arena *arena, struct installed *object,
                                         struct diagnostics *diagnostics);

#endif
