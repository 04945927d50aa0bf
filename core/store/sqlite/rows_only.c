/* SQLite with its optional groups hidden, as sqlite+rows:PATH. It has no SQL, transactions or
 * locks, so the tests can use it to stand for a target that has none. */
#include "job/url.h"
#include "store/driver.h"

static rs_status open_store(rs_store *store, rs_error *err)
{
    rs_store_options options = store->options;
    options.url = rs_arena_format(&store->arena, "sqlite:%s", rs_url_file(options.url));
    const rs_status status = rs_store_open(&store->inner, &options, err);
    if (status == RS_OK)
        store->properties = store->inner->properties;
    return status;
}

static rs_status describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    return rs_store_describe(out, store->inner, name, err);
}

/* A write commits by itself. */
static rs_status call_one(rs_store *inner, rs_call *call, rs_arena *arena, rs_error *err)
{
    rs_statement *statement = call->statement, *prepared = statement->prepared;
    rs_status status =
        prepared ? RS_OK : rs_store_prepare(&prepared, inner, &statement->query, err);
    const bool writes = statement->query.verb != RS_SELECT;
    statement->prepared = call->statement = prepared;
    if (status == RS_OK && writes)
        status = rs_store_begin(inner, err);
    if (status == RS_OK)
        status = rs_store_call(inner, call, 1, arena, err);
    call->statement = statement;
    if (status == RS_OK)
        return writes ? rs_store_commit(inner, err) : RS_OK;
    rs_store_rollback(inner);
    return status == RS_ELOST && call->refusal ? RS_OK : status;
}

static rs_status call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = call_one(store->inner, &calls[i], arena, err);
    return status;
}

static rs_status scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                      rs_scan_fn *visit, void *context, rs_error *err)
{
    return rs_store_scan(store->inner, query, parameters, visit, context, err);
}

static const rs_row_ops row_ops = {
    .list = rs_inner_list, .describe = describe, .call = call, .scan = scan};

const rs_driver rs_sqlite_rows_driver = {
    .store_size = sizeof(rs_store), .open = open_store, .rows = &row_ops};
