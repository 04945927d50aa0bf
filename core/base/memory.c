/* Heap allocation that aborts when memory is gone. */
#include "base/memory.h"

#include <string.h>

static void *or_abort(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *rs_alloc(size_t count, size_t size)
{
    return or_abort(calloc(rs_max(count, 1), rs_max(size, 1)));
}

void *rs_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    *capacity = rs_max(rs_max(needed, *capacity * 2), 8);
    return or_abort(reallocarray(items, *capacity, size));
}

char *rs_strdup(const char *text)
{
    return text ? or_abort(strdup(text)) : NULL;
}
