#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(WEAVER_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
enum {
    RED_ZONE = 8
};
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum {
    RED_ZONE = 0
};
#endif

enum {
    FIRST_BLOCK = 8 << 10,
    LARGEST_PAGE = 64 << 10, /* Of the ordinary kind, on any processor. */
    LARGEST_BLOCK = 2 << 20  /* One huge page. */
};

struct block {
    struct block *previous;
    size_t size; /* With this header. */
    char bytes[];
};

struct arena {
    struct block *newest, *oldest;
    char *cursor;
    size_t remaining, block_size;
};

static void *required(void *memory)
{
    if (memory == NULL) {
        fputs("error: out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

void *memory_resize(void *memory, size_t size)
{
    return required(realloc(memory, size ? size : 1));
}

static bool is_mapped(size_t size)
{
    return size >= LARGEST_BLOCK && !RED_ZONE;
}

/* Faulting memory in by small pages takes about as long as compiling into it does. A huge page must
 * be aligned, so more is mapped than is wanted, and the ends are given back. */
static void *map_pages(size_t size)
{
    char *start = mmap(NULL, size + LARGEST_BLOCK, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    required(start == MAP_FAILED ? NULL : start);
    size_t lead = -(uintptr_t)start % LARGEST_BLOCK;
    if (lead) {
        munmap(start, lead);
    }
    munmap(start + lead + size, LARGEST_BLOCK - lead);
#ifdef MADV_HUGEPAGE
    madvise(start + lead, size, MADV_HUGEPAGE);
#endif
    return start + lead;
}

struct arena *arena_create(void)
{
    struct arena *arena = required(calloc(1, sizeof *arena));
    arena->block_size = FIRST_BLOCK;
    return arena;
}

void arena_destroy(struct arena *arena)
{
    while (arena->newest) {
        struct block *block = arena->newest;
        arena->newest = block->previous;
        if (is_mapped(block->size)) {
            munmap(block, block->size);
        } else {
            free(block);
        }
    }
    free(arena);
}

static char *add_block(struct arena *arena, size_t size)
{
    size += sizeof(struct block);
    if (is_mapped(size)) {
        size += -size % LARGEST_PAGE;
    }
    struct block *block = is_mapped(size) ? map_pages(size) : required(calloc(1, size));
    block->size = size;
    block->previous = arena->newest;
    arena->newest = block;
    if (!arena->oldest) {
        arena->oldest = block;
    }
    return block->bytes;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size_t padded = (size + RED_ZONE + 7) & ~(size_t)7;
    if (padded >= arena->remaining) {
        if (padded > arena->block_size / 4) {
            return add_block(arena, size);
        }
        arena->remaining = arena->block_size - sizeof(struct block);
        arena->cursor = add_block(arena, arena->remaining);
        ASAN_POISON_MEMORY_REGION(arena->cursor, arena->remaining);
        if (arena->block_size < LARGEST_BLOCK) {
            arena->block_size *= 2;
        }
    }
    char *memory = arena->cursor;
    arena->cursor += padded;
    arena->remaining -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *memory = arena_allocate(arena, size);
    return size ? memcpy(memory, data, size) : memory;
}

bool arena_owns(const struct arena *arena, const void *memory)
{
    for (const struct block *block = arena->newest; block; block = block->previous) {
        if ((uintptr_t)memory - (uintptr_t)block < block->size) {
            return true;
        }
    }
    return false;
}

/* Each thread of each parallel pass would otherwise keep the rest of its last block. */
static void release_unused(const struct arena *arena)
{
    size_t lead = -(uintptr_t)arena->cursor % LARGEST_PAGE;
    if (arena->remaining >= lead + LARGEST_PAGE) {
        madvise(arena->cursor + lead, (arena->remaining - lead) / LARGEST_PAGE * LARGEST_PAGE,
                MADV_DONTNEED);
    }
}

void arena_adopt(struct arena *arena, struct arena *child)
{
    release_unused(child);
    if (child->oldest) {
        child->oldest->previous = arena->newest;
        arena->newest = child->newest;
        if (!arena->oldest) {
            arena->oldest = child->oldest;
        }
    }
    free(child);
}
