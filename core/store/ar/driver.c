/* AR System's forms, over its REST API. It has no SQL, transactions or locks. */
#include "store/ar/driver.h"

static rs_status normalize(rs_value *out, rs_store *store, const rs_column *column,
                           const rs_value *value, rs_arena *arena, rs_error *err)
{
    (void)store, (void)err;
    rs_value held;
    *out = rs_ar_held(&held, column, value, arena, &(rs_reject_reason){0}) ? held : *value;
    return RS_OK;
}

static const rs_row_ops row_ops = {
    .list = rs_ar_list,
    .describe = rs_ar_describe,
    .call = rs_ar_call,
    .scan = rs_ar_scan,
    .check = rs_ar_check,
    .normalize = normalize,
};

const rs_driver rs_ar_driver = {
    .store_size = sizeof(rs_ar_store),
    .open = rs_ar_open,
    .close = rs_ar_close,
    .rows = &row_ops,
    .cursors = &rs_ar_cursor_ops,
};
