/* Count how often each distinct text occurs, up to a number of them. */
#include "advise/profile/value_counts.h"

#include "base/memory.h"
#include "base/text.h"
#include "scratch/keymap.h"

/* The slot that holds `value`, or the empty one where it belongs. */
static uint32_t *slot_of(const rs_tallies *tallies, rs_text value)
{
    size_t mask = tallies->slot_count - 1;
    size_t at = rs_hash(value, 0) & mask;
    while (tallies->slots[at] &&
           !rs_text_equal(tallies->items[tallies->slots[at] - 1].value, value))
        at = (at + 1) & mask;
    return &tallies->slots[at];
}

static void widen(rs_tallies *tallies, rs_arena *arena)
{
    tallies->slot_count = rs_max(16, tallies->slot_count * 4);
    tallies->slots = rs_arena_array(arena, tallies->slot_count, sizeof *tallies->slots);
    for (size_t i = 0; i < tallies->count; i++)
        *slot_of(tallies, tallies->items[i].value) = (uint32_t)i + 1;
}

size_t rs_tallies_find(const rs_tallies *tallies, rs_text value)
{
    uint32_t slot = tallies->count > 0 ? *slot_of(tallies, value) : 0;
    return slot ? slot - 1 : RS_NO_TALLY;
}

size_t rs_tallies_count(rs_tallies *tallies, rs_text value, uint64_t line, size_t limit,
                        rs_arena *arena)
{
    size_t at = rs_tallies_find(tallies, value);
    if (at != RS_NO_TALLY) {
        tallies->items[at].rows++;
        return at;
    }
    if (tallies->count >= limit)
        return RS_NO_TALLY;
    if (tallies->count * 2 >= tallies->slot_count)
        widen(tallies, arena);
    at = tallies->count;
    tallies->items = rs_arena_append(arena, tallies->items, at, sizeof *tallies->items);
    value.bytes = rs_arena_copy(arena, value.bytes, value.length);
    tallies->items[at] = (rs_frequency){.value = value, .rows = 1, .first_line = line};
    *slot_of(tallies, value) = (uint32_t)++tallies->count;
    return at;
}

static int commonest_first(const void *left, const void *right)
{
    const rs_frequency *a = left, *b = right;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

rs_frequency *rs_tallies_sorted(const rs_tallies *tallies, rs_arena *arena)
{
    rs_frequency *sorted = rs_arena_array(arena, tallies->count, sizeof *sorted);
    for (size_t i = 0; i < tallies->count; i++)
        sorted[i] = tallies->items[i];
    qsort(sorted, tallies->count, sizeof *sorted, commonest_first);
    return sorted;
}
