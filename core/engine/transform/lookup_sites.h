/* What the files of the lookups share. */
#ifndef RS_ENGINE_TRANSFORM_LOOKUP_SITES_H
#define RS_ENGINE_TRANSFORM_LOOKUP_SITES_H

#include "engine/transform/lookup.h"
#include "expr/lookup_call.h"
#include "scratch/hash_set.h"

/* Calls that differ only in their key share a call site. */
typedef struct {
    const rs_expr *call;
    uint64_t age; /* Answers remembered at another age are void. Never 0. */
    rs_store *store;
    rs_lookup_source source;
    rs_query query; /* Of a table. */
    size_t result;
    size_t width; /* How many values a key has. */
    bool locks, wants_one;
    const rs_value **queued; /* Keys, in the lookups' `queue`. */
    size_t queued_count;
} rs_lookup_site;

struct rs_lookups {
    rs_context *context;
    rs_state *state;
    rs_arena arena;
    rs_lookup_site **sites;
    size_t count;
    rs_keymap *answers; /* By site and key: the age, how many were found, and the first. */
    rs_buffer key, answer;
    bool in_transaction;
    rs_arena queue;
    rs_hash_set queued;
    struct {
        bool listing, queueing, incomplete;
        const rs_lookup_use *uses;
    } row;
    rs_status status; /* Of binding. */
    rs_error *err;
};

/* lookup_bind.c: the number of the call's site, or `count` if it has none. */
size_t rs_lookups_site_of(const rs_lookups *lookups, const rs_expr *call);

/* lookup_cache.c: what site `number` remembers a key's answer under. It lasts until the next call.
 */
rs_key rs_lookups_key(rs_lookups *lookups, size_t number, const rs_value *values);

/* *answer is copied into `arena`. RS_DONE if none is remembered. */
rs_status rs_lookups_recall(rs_value *answer, size_t *found, rs_lookups *lookups,
                            const rs_lookup_site *s, rs_key key, rs_arena *arena, rs_error *err);
rs_status rs_lookups_remember(rs_lookups *lookups, const rs_lookup_site *s, rs_key key,
                              const rs_value *answer, size_t found, rs_error *err);
void rs_lookups_forget_all(rs_lookups *lookups);

#endif
