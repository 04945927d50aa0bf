/* A bound table on one connection: find, fetch and write its rows, many at a time. */
#ifndef RS_ENGINE_ACCESS_TABLE_IO_H
#define RS_ENGINE_ACCESS_TABLE_IO_H

#include "engine/bind/row.h"

/* What the writes of a run must bring back. */
typedef struct {
    bool identity; /* Of each inserted row. */
    bool before, after;
    bool of_unchanged; /* A matched row is fetched even if it is not written. */
} rs_images;

typedef struct rs_target {
    const rs_binding *binding;
    rs_store *store;
    rs_images images;
    struct rs_target *children; /* By the binding's. */
    struct rs_statements *statements;
} rs_target;

/* Targets for `binding` and all below it, in `arena`. Statements are prepared when first used. */
rs_target *rs_target_new(const rs_binding *binding, rs_store *store, rs_images images,
                         rs_arena *arena);

/* A statement that selects whole rows by the given columns, lowest primary key first. The
 * columns must outlive the target. */
rs_status rs_target_selector(rs_statement **out, rs_target *target, rs_columns keys, size_t limit,
                             rs_error *err);

/* A statement that selects whole rows by a child's links, if any, then the qualification. */
rs_status rs_target_matcher(rs_statement **out, rs_target *target, rs_error *err);

/* A statement that selects a whole row by its identity, from the written table or its alternate. */
rs_status rs_target_fetcher(rs_statement **out, rs_target *target, const rs_table *table,
                            rs_error *err);

/* Fill in `stored` for each match that lacks it. It stays NULL if the row has gone. */
rs_status rs_target_fetch(rs_target *target, rs_matched_row *const *matches, size_t count,
                          rs_arena *arena, rs_error *err);

/* Make the writes in order, filling in each one's identity, `after` or refusal. The caller
 * supplies `before`. One that changes no row is refused. */
rs_status rs_target_write(rs_target *target, rs_write *const *writes, size_t count, rs_arena *arena,
                          rs_error *err);

/* A write that is added to the end of `*list`, which is left pointing at the new end. */
rs_write *rs_write_add(rs_write ***list, const rs_binding *binding, rs_verb verb,
                       const rs_value *values, const rs_matched_row *matched, rs_arena *arena);

/* A match for a row that was selected whole. */
rs_matched_row rs_matched_row_of(const rs_binding *binding, const rs_value *stored,
                                 rs_arena *arena);

#endif
