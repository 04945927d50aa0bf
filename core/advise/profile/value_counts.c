/* Count how often each distinct text occurs, up to a number of them. */
#include "advise/profile/value_counts.h"

#include "base/memory.h"
#include "base/text.h"
#include "scratch/keymap.h"

/* The slot that holds `value`, or the empty one where it belongs. */
static uint32_t *slot_of(const rs_value_counts *counts, rs_text value)
{
    size_t mask = counts->slot_count - 1;
    size_t at = rs_hash(value, 0) & mask;
    while (counts->slots[at] && !rs_text_equal(counts->items[counts->slots[at] - 1].value, value))
        at = (at + 1) & mask;
    return &counts->slots[at];
}

static void widen(rs_value_counts *counts, rs_arena *arena)
{
    counts->slot_count = rs_max(16, counts->slot_count * 4);
    counts->slots = rs_arena_array(arena, counts->slot_count, sizeof *counts->slots);
    for (size_t i = 0; i < counts->count; i++)
        *slot_of(counts, counts->items[i].value) = (uint32_t)i + 1;
}

size_t rs_value_counts_find(const rs_value_counts *counts, rs_text value)
{
    uint32_t slot = counts->count > 0 ? *slot_of(counts, value) : 0;
    return slot ? slot - 1 : RS_NOT_COUNTED;
}

size_t rs_value_counts_count(rs_value_counts *counts, rs_text value, uint64_t line, size_t limit,
                             rs_arena *arena)
{
    size_t at = rs_value_counts_find(counts, value);
    if (at != RS_NOT_COUNTED) {
        counts->items[at].rows++;
        return at;
    }
    if (counts->count >= limit)
        return RS_NOT_COUNTED;
    if (counts->count * 2 >= counts->slot_count)
        widen(counts, arena);
    at = counts->count;
    counts->items = rs_arena_append(arena, counts->items, at, sizeof *counts->items);
    value.bytes = rs_arena_copy(arena, value.bytes, value.length);
    counts->items[at] = (rs_frequency){.value = value, .rows = 1, .first_line = line};
    *slot_of(counts, value) = (uint32_t)++counts->count;
    return at;
}

static int commonest_first(const void *left, const void *right)
{
    const rs_frequency *a = left, *b = right;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

rs_frequency *rs_value_counts_sorted(const rs_value_counts *counts, rs_arena *arena)
{
    rs_frequency *sorted = rs_arena_array(arena, counts->count, sizeof *sorted);
    for (size_t i = 0; i < counts->count; i++)
        sorted[i] = counts->items[i];
    qsort(sorted, counts->count, sizeof *sorted, commonest_first);
    return sorted;
}
