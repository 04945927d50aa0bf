/* Open addressing, at most half full. An empty slot is 0, so hashes are kept with a bit set. */
#include "scratch/hash_set.h"

enum { FIRST_CAPACITY = 16 };

static uint64_t *slot_for(const rs_hash_set *set, uint64_t hash)
{
    size_t at = (hash >> 1) & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] != (hash | 1))
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

bool rs_hash_set_has(const rs_hash_set *set, uint64_t hash)
{
    return set->count && *slot_for(set, hash);
}

static void grow(rs_hash_set *set, rs_arena *arena)
{
    const rs_hash_set old = *set;
    set->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
    set->slots = rs_arena_array(arena, set->capacity, sizeof *set->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *slot_for(set, old.slots[i]) = old.slots[i];
}

bool rs_hash_set_add(rs_hash_set *set, uint64_t hash, rs_arena *arena)
{
    if (2 * set->count >= set->capacity)
        grow(set, arena);
    uint64_t *slot = slot_for(set, hash);
    if (*slot)
        return false;
    *slot = hash | 1;
    set->count++;
    return true;
}
