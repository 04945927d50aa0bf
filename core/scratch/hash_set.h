/* A set of 64-bit hashes in an arena, for decisions in which a false "yes" is harmless. */
#ifndef RS_SCRATCH_HASH_SET_H
#define RS_SCRATCH_HASH_SET_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed set is empty. */
typedef struct {
    uint64_t *slots;
    size_t capacity, count;
} rs_hash_set;

bool rs_hash_set_has(const rs_hash_set *set, uint64_t hash);

/* False if the set had it already. */
bool rs_hash_set_add(rs_hash_set *set, uint64_t hash, rs_arena *arena);

#endif
