/* Statements on Rowsmith's own tables, for the files of this folder. */
#ifndef RS_STATE_QUERY_H
#define RS_STATE_QUERY_H

#include "state/schema.h"
#include "value/checksum.h"

/* A column's place in a set of columns. */
#define RS_BIT(column) (1U << (column))

/* The columns before `end`. */
#define RS_BITS_BELOW(end) (RS_BIT(end) - 1)

/* Every column, the hidden ones too. */
#define RS_WHOLE_ROW UINT32_MAX

/* An rs_query whose lists are sets, each taken in the table's order. Its address is what finds
 * the prepared statement again, so it must be static. */
typedef struct {
    rs_own table;
    rs_verb verb;
    uint32_t writes, keys, returns, order;
    size_t limit;
    bool skip_if_duplicate;
} rs_own_query;

rs_store *rs_state_store(const rs_state *state);
rs_store *rs_state_target(const rs_state *state);

/* *out is NULL if the table is absent. */
rs_status rs_own_table(const rs_table **out, rs_state *state, rs_own own, rs_error *err);

/* Make one call; `call` may be NULL, and so may `arena` if no rows are to be read. A select or a
 * delete on an absent table has no rows. */
rs_status rs_own_run(rs_call *call, rs_state *state, const rs_own_query *query,
                     const rs_value *parameters, rs_arena *arena, rs_error *err);

/* The same for many calls, of which the caller gives the parameters. One may be refused. */
rs_status rs_own_run_all(rs_call *calls, size_t count, rs_state *state, const rs_own_query *query,
                         rs_arena *arena, rs_error *err);

rs_status rs_own_scan(rs_state *state, const rs_own_query *query, const rs_value *parameters,
                      rs_scan_fn *visit, void *context, rs_error *err);

/* Whether one of the user's tables has a row with this primary key. */
rs_status rs_state_has_row(bool *out, rs_state *state, const rs_table *table, const rs_value *key,
                           rs_error *err);

/* A stored text as a string in `arena`; NULL for anything else. */
const char *rs_own_string(rs_arena *arena, const rs_value *value);

/* A damaged digest reads as zeros, which are the digest of nothing that a run will meet. */
static inline rs_digest rs_own_digest(const rs_value *value)
{
    rs_digest digest;
    const bool sound = value->kind == RS_TEXT && rs_digest_parse(&digest, rs_value_bytes(value));
    return sound ? digest : (rs_digest){0};
}

/* A stored count; 0 for anything else. */
static inline uint64_t rs_own_number(const rs_value *value)
{
    return value->kind == RS_INTEGER ? (uint64_t)value->integer : 0;
}

#endif
