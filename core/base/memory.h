/* Heap allocation that aborts when memory is gone. Check sizes that come from input first.
 * `errno` is then ENOMEM, by which a handler of SIGABRT can tell this from a broken invariant. */
#ifndef RS_BASE_MEMORY_H
#define RS_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define RS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RS_MIB          ((size_t)1 << 20)

/* `count` zeroed items, to be released with free(). */
void *rs_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Make room for `needed` items, growing *capacity geometrically. New room is not zeroed. */
void *rs_grow(void *items, size_t *capacity, size_t needed, size_t size);

/* A copy to be released with free(). NULL gives NULL. */
char *rs_strdup(const char *text);

static inline size_t rs_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t rs_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
