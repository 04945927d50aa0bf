/* MariaDB and MySQL as a store: the driver table. */
#include "store/mysql/driver.h"

static rs_status estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err)
{
    (void)store, (void)err;
    *rows = rs_my_table_of(table)->rows;
    return RS_OK;
}

static const rs_row_ops row_ops = {
    .list = rs_sql_list,
    .describe = rs_my_describe,
    .call = rs_my_call,
    .scan = rs_my_scan,
    .normalize = rs_my_normalize,
};

static const rs_sql_ops sql_ops = {
    .dialect = &rs_my_dialect,
    .ask = rs_my_ask,
    .list_sql = rs_my_list_sql,
    .estimate = estimate,
    .index_for = rs_my_index_for,
    .execute = rs_my_execute,
    .define = rs_my_define,
};

const rs_driver rs_mysql_driver = {
    .store_size = sizeof(rs_my),
    .open = rs_my_open,
    .close = rs_my_close,
    .rows = &row_ops,
    .cursors = &rs_my_cursor_ops,
    .sql = &sql_ops,
    .transactions = &rs_my_transaction_ops,
    .locks = &rs_my_lock_ops,
    .two_phase = &rs_my_two_phase_ops,
};
