/* Many small allocations with one lifetime. A zeroed arena is ready for use. */
#ifndef RS_BASE_ARENA_H
#define RS_BASE_ARENA_H

#include "base/error.h"

typedef struct {
    struct rs_chunk *chunks;
    char *next;
    size_t left;
    struct rs_deferred *deferred;
} rs_arena;

/* The slow half of rs_arena_take(). */
void rs_arena_extend(rs_arena *arena, size_t size);

/* `size` bytes, aligned to 8 and not zeroed. Never NULL. */
__attribute__((returns_nonnull)) static inline void *rs_arena_take(rs_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->left)
        rs_arena_extend(arena, size);
    char *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

/* `count` zeroed items. */
void *rs_arena_array(rs_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Room for one more item after the `count` in `items`, an array made only by this function.
 * Returns the array, perhaps moved, with the new item zeroed. */
void *rs_arena_append(rs_arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* A copy with a NUL after it. */
char *rs_arena_copy(rs_arena *arena, const void *bytes, size_t length)
    __attribute__((returns_nonnull));

/* NULL gives NULL. */
char *rs_arena_strdup(rs_arena *arena, const char *text);

char *rs_arena_format(rs_arena *arena, const char *format, ...) RS_PRINTF(2, 3);

/* Have `release` called with `item` when the arena is next reset or freed. */
void rs_arena_defer(rs_arena *arena, void (*release)(void *item), void *item);

/* Forget every allocation, but keep memory for the next ones. */
void rs_arena_reset(rs_arena *arena);

/* Release everything. The arena may be used again. */
void rs_arena_free(rs_arena *arena);

#endif
