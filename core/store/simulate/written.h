/* The rows that a simulation has written, kept in scratch space. */
#ifndef RS_STORE_SIMULATE_WRITTEN_H
#define RS_STORE_SIMULATE_WRITTEN_H

#include "store/store.h"

typedef struct rs_written rs_written;

/* One table's share of them. Each row holds every column. */
typedef struct rs_written_table {
    struct rs_written_table *next;
    rs_written *written;
    const rs_table *table;
    int64_t number;
    struct rs_written_index *indexes;
    int64_t *highest; /* By column: the highest number in use, or -1 until that is asked. */
} rs_written_table;

rs_status rs_written_open(rs_written **out, size_t cache_bytes, rs_error *err);

/* NULL is allowed. */
void rs_written_close(rs_written *written);

/* NULL if the table has not been added. */
rs_written_table *rs_written_find(const rs_written *written, const rs_table *table);
rs_written_table *rs_written_add(rs_written *written, const rs_table *table);

/* Whether the row whose identity `row` has was written. *now, unless `now` is NULL, is the row as
 * it stands, in `arena`, or NULL if it was deleted. */
rs_status rs_written_get(bool *found, const rs_value **now, rs_written_table *table,
                         const rs_value *row, rs_arena *arena, rs_error *err);

/* Record an insert (`before` is NULL), an update, or a delete (`after` is NULL). */
rs_status rs_written_put(rs_written_table *table, const rs_value *before, const rs_value *after,
                         rs_error *err);

/* Visit the rows that equal `row` in `columns`, or with no columns all of them. The first search
 * by some columns builds an index on them. */
rs_status rs_written_search(rs_written_table *table, rs_columns columns, const rs_value *row,
                            rs_scan_fn *visit, void *context, rs_error *err);

/* Start reading all the rows of the query's table in the query's order. One reading at a time. */
void rs_written_rewind(rs_written_table *table, const rs_query *query);

/* *row is borrowed until the next call, and NULL after the last. */
rs_status rs_written_next(const rs_value **row, rs_written_table *table, rs_error *err);

rs_status rs_written_savepoint(rs_written *written, rs_error *err);
rs_status rs_written_end_savepoint(rs_written *written, bool keep, rs_error *err);

/* End the transaction, and begin the next. */
rs_status rs_written_end(rs_written *written, bool keep, rs_error *err);

#endif
