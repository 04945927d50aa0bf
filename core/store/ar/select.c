/* Give the entries of a search in a query's order, and up to its limit. */
#include "store/ar/driver.h"

static bool is_in_search_order(const rs_query *query)
{
    return !query->order.count ||
           (*query->order.at == *query->table->identity.at && !query->descending);
}

static int by_order(const void *a, const void *b, void *query)
{
    return rs_rows_order(query, *(const rs_value *const *)a, *(const rs_value *const *)b);
}

rs_status rs_ar_select(const rs_value ***rows, size_t *count, rs_ar_store *store,
                       const rs_query *query, const rs_value *keys, rs_arena *arena, rs_error *err)
{
    const size_t most = query->limit ? query->limit : SIZE_MAX;
    const bool sorted = is_in_search_order(query);
    rs_ar_search search;
    rs_ar_search_open(&search, store, query, keys);
    *rows = NULL;
    *count = 0;
    rs_status status = rs_ar_check(query, store->url.name, err);
    while (status == RS_OK && (!sorted || *count < most) &&
           (status = rs_ar_search_next(&search, err)) == RS_OK) {
        rs_value *row = rs_arena_take(arena, query->table->column_count * sizeof *row);
        for (size_t i = 0; i < query->table->column_count; i++)
            row[i] = rs_value_copy(arena, &search.row[i]);
        *rows = rs_arena_append(arena, *rows, *count, sizeof **rows);
        (*rows)[(*count)++] = row;
    }
    rs_ar_search_close(&search);
    if (*rows && !sorted)
        qsort_r(*rows, *count, sizeof **rows, by_order, (void *)query);
    *count = rs_min(*count, most);
    return status == RS_DONE ? RS_OK : status;
}

typedef struct {
    const rs_query *query;
    rs_value *returned;
    rs_scan_fn *visit;
    void *context;
} visitor;

static rs_status emit(const visitor *v, const rs_value *row, rs_error *err)
{
    for (size_t i = 0; i < v->query->returns.count; i++)
        v->returned[i] = row[v->query->returns.at[i]];
    return v->visit(v->context, v->returned, err);
}

static rs_status stream(rs_ar_store *store, const visitor *v, const rs_value *keys, rs_error *err)
{
    const rs_query *query = v->query;
    rs_ar_search search;
    rs_ar_search_open(&search, store, query, keys);
    rs_status status = rs_ar_check(query, store->url.name, err);
    for (size_t given = 0; status == RS_OK && (!query->limit || given < query->limit); given++) {
        status = rs_ar_search_next(&search, err);
        if (status == RS_OK)
            status = emit(v, search.row, err);
    }
    rs_ar_search_close(&search);
    return status;
}

rs_status rs_ar_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err)
{
    rs_arena arena = {0};
    const visitor v = {query, rs_arena_array(&arena, query->returns.count, sizeof(rs_value)), visit,
                       context};
    const rs_value **rows = NULL;
    size_t count = 0;
    rs_status status =
        is_in_search_order(query)
            ? stream(rs_ar_store_of(store), &v, parameters, err)
            : rs_ar_select(&rows, &count, rs_ar_store_of(store), query, parameters, &arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = emit(&v, rows[i], err);
    rs_arena_free(&arena);
    return status;
}
