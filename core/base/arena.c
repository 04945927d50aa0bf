/* Many small allocations with one lifetime. */
#include "base/arena.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_KEPT = 4 << 20 };

struct rs_chunk {
    struct rs_chunk *older;
    size_t size;
    char memory[];
};

struct rs_deferred {
    struct rs_deferred *older;
    void (*release)(void *item);
    void *item;
};

void rs_arena_extend(rs_arena *arena, size_t size)
{
    const size_t doubled = arena->chunks ? rs_min(arena->chunks->size * 2, LARGEST_KEPT) : 0;
    const size_t room = rs_max(rs_max(doubled, FIRST_CHUNK), size + 8);
    struct rs_chunk *chunk = malloc(sizeof *chunk + room);
    if (!chunk)
        abort();
    chunk->older = arena->chunks;
    chunk->size = room;
    *arena = (rs_arena){
        .chunks = chunk, .next = chunk->memory, .left = room, .deferred = arena->deferred};
}

void *rs_arena_array(rs_arena *arena, size_t count, size_t size)
{
    return memset(rs_arena_take(arena, count * size), 0, count * size);
}

void *rs_arena_append(rs_arena *arena, void *items, size_t count, size_t size)
{
    /* Capacity is implied: an array is full whenever its count is a power of two. */
    if (count & (count - 1))
        return items;
    void *grown = rs_arena_array(arena, rs_max(count * 2, 1), size);
    return count ? memcpy(grown, items, count * size) : grown;
}

char *rs_arena_copy(rs_arena *arena, const void *bytes, size_t length)
{
    char *copy = rs_arena_take(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *rs_arena_strdup(rs_arena *arena, const char *text)
{
    return text ? rs_arena_copy(arena, text, strlen(text)) : NULL;
}

char *rs_arena_format(rs_arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    char *copy = rs_arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

void rs_arena_defer(rs_arena *arena, void (*release)(void *item), void *item)
{
    struct rs_deferred *deferred = rs_arena_take(arena, sizeof *deferred);
    *deferred = (struct rs_deferred){arena->deferred, release, item};
    arena->deferred = deferred;
}

static void release_deferred(rs_arena *arena)
{
    for (; arena->deferred; arena->deferred = arena->deferred->older)
        arena->deferred->release(arena->deferred->item);
}

void rs_arena_reset(rs_arena *arena)
{
    release_deferred(arena);
    struct rs_chunk *newest = arena->chunks;
    if (!newest || newest->size > LARGEST_KEPT) {
        rs_arena_free(arena);
        return;
    }
    arena->chunks = newest->older;
    rs_arena_free(arena);
    newest->older = NULL;
    *arena = (rs_arena){.chunks = newest, .next = newest->memory, .left = newest->size};
}

void rs_arena_free(rs_arena *arena)
{
    release_deferred(arena);
    while (arena->chunks) {
        struct rs_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        free(chunk);
    }
    *arena = (rs_arena){0};
}
