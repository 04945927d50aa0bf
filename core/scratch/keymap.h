/* A map from byte strings to short byte strings: in memory up to a budget, and on disk beyond. */
#ifndef RS_SCRATCH_KEYMAP_H
#define RS_SCRATCH_KEYMAP_H

#include "base/error.h"

/* A hash for tables in memory and for sharing out keys; the same on every machine. */
uint64_t rs_hash(rs_text bytes, uint64_t seed);

/* A key with its rs_hash() under seed 0, so that another thread can have done the hashing. */
typedef struct {
    rs_text bytes;
    uint64_t hash;
} rs_key;

static inline rs_key rs_key_of(rs_text bytes)
{
    return (rs_key){bytes, rs_hash(bytes, 0)};
}

typedef struct rs_keymap rs_keymap;

/* `expected` keys, if known, spare it from growing. One thread at a time may use it. */
rs_keymap *rs_keymap_new(size_t memory_bytes, uint64_t expected);

/* NULL is allowed. */
void rs_keymap_free(rs_keymap *map);

/* *value is the NULL text if the key is not there, else borrowed until the next call. */
rs_status rs_keymap_get(rs_text *value, rs_keymap *map, rs_key key, rs_error *err);

/* Set the key's value. */
rs_status rs_keymap_put(rs_keymap *map, rs_key key, rs_text value, rs_error *err);

/* Set it only if the key is new; *earlier is what rs_keymap_get() would have given before. */
rs_status rs_keymap_add(rs_text *earlier, rs_keymap *map, rs_key key, rs_text value, rs_error *err);

/* Start fetching a key's memory: its slot, or, some keys later, the entry that the slot names. */
void rs_keymap_prefetch_slot(const rs_keymap *map, uint64_t hash);
void rs_keymap_prefetch_entry(const rs_keymap *map, uint64_t hash);

uint64_t rs_keymap_count(const rs_keymap *map);

/* Whether some keys have gone to disk. */
bool rs_keymap_spilled(const rs_keymap *map);

#endif
