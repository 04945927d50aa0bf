/* What the files of the simulating store share. */
#ifndef RS_STORE_SIMULATE_SIMULATION_H
#define RS_STORE_SIMULATE_SIMULATION_H

#include "store/driver.h"
#include "store/simulate/written.h"

typedef struct {
    rs_store base;    /* Its `inner` is the target. */
    rs_driver driver; /* Has the groups that the target has. */
    rs_sql_ops sql;
    rs_store *created; /* Holds, empty, the tables that the simulation has created; or NULL. */
    rs_written *written;
    int64_t stand_ins; /* How many keys have been made up. */
    rs_arena passing;  /* For one batch of calls. */
} rs_simulation;

static inline rs_simulation *rs_simulation_of(rs_store *store)
{
    return (rs_simulation *)store;
}

/* The store that has the rows with which the table began. */
rs_store *rs_simulation_origin(const rs_simulation *simulation, const rs_table *table);

/* Whole rows. A zeroed list is empty. */
typedef struct {
    const rs_value **rows;
    size_t count;
} rs_row_list;

/* select.c */

/* The select that finds, whole and without a limit, the rows that `query` would reach. */
rs_query rs_simulation_select_for(const rs_query *query, rs_arena *arena);

/* A row with the query's keys in their columns, if they include the identity; else NULL. `keys`
 * here and below are a call's parameters without those that it writes. */
const rs_value *rs_simulation_identity(const rs_query *query, const rs_value *keys,
                                       rs_arena *arena);

/* The rows that the query reaches, in its order, given those that the target found. */
rs_status rs_simulation_find(rs_row_list *out, rs_written_table *table, const rs_query *query,
                             const rs_value *keys, const rs_call *stored, rs_arena *arena,
                             rs_error *err);

rs_status rs_simulation_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                             rs_scan_fn *visit, void *context, rs_error *err);

/* call.c */

rs_status rs_simulation_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                             rs_error *err);

/* new_row.c */

/* The column's default if that is a constant, and else NULL. */
rs_value rs_simulation_default(const rs_column *column, rs_arena *arena);

/* The row that an insert would make. */
rs_status rs_simulation_new_row(rs_value **out, rs_simulation *simulation, rs_written_table *table,
                                const rs_query *query, const rs_value *values, rs_error *err);

#endif
