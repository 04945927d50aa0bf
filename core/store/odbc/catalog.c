/* List and describe tables, as far as reading them needs. */
#include "base/text.h"
#include "store/odbc/driver.h"

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

rs_status rs_odbc_list(const char *const **names, size_t *count, rs_store *store, rs_error *err)
{
    enum { TABLE_NAME = 2 };
    rs_odbc_result result = {.odbc = rs_odbc_of(store)};
    rs_status status = rs_odbc_result_open(&result, &result.odbc->connection, err);
    if (status == RS_OK)
        status = rs_odbc_result_describe(
            &result,
            SQLTables(result.handle, NULL, 0, NULL, 0, NULL, 0, (SQLCHAR *)"TABLE,VIEW", SQL_NTS),
            err);
    rs_value *row = rs_arena_array(&result.arena, result.width, sizeof *row);
    const char **found = NULL;
    *count = 0;
    while (status == RS_OK &&
           (status = rs_odbc_result_next(row, &result, &result.arena, err)) == RS_OK) {
        if (result.width <= TABLE_NAME || row[TABLE_NAME].kind != RS_TEXT)
            continue;
        found = rs_arena_append(&store->arena, found, *count, sizeof *found);
        found[(*count)++] = rs_arena_strdup(&store->arena, row[TABLE_NAME].bytes);
    }
    if (found)
        qsort(found, *count, sizeof *found, by_name);
    *names = found;
    rs_odbc_result_free(&result);
    return status == RS_DONE ? RS_OK : status;
}

/* *out is NULL if no table has the name, in any letter case. */
static rs_status find_name(const char **out, rs_store *store, const char *name, rs_error *err)
{
    const char *const *names = NULL;
    size_t count = 0;
    const rs_status status = rs_odbc_list(&names, &count, store, err);
    *out = NULL;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (*out ? strcmp(names[i], name) == 0 : rs_name_alike(names[i], name))
            *out = names[i];
    return status;
}

static const char *quoted(rs_odbc *odbc, const char *name)
{
    return rs_sql_quoted(&odbc->base.arena, &(rs_dialect){.quote = odbc->quote}, name);
}

/* Nothing tells how the database compares, so only identical values count as the same. */
static void add_packed(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    (void)column;
    rs_value_pack(out, value);
}

static void set_columns(rs_table *table, rs_odbc *odbc, const rs_odbc_result *result)
{
    static const rs_column_rules rules = {.canonical = add_packed, .key = add_packed};
    rs_arena *arena = &odbc->base.arena;
    rs_column *columns = rs_arena_array(arena, result->width, sizeof *columns);
    rs_column_traits *traits = rs_arena_array(arena, result->width, sizeof *traits);
    for (size_t i = 0; i < result->width; i++) {
        traits[i] = (rs_column_traits){.rules = &rules, .value = quoted(odbc, result->names[i])};
        columns[i] = (rs_column){.name = rs_arena_strdup(arena, result->names[i]),
                                 .declared = rs_type_name(result->types[i]),
                                 .type = result->types[i],
                                 .traits = &traits[i]};
    }
    table->columns = columns;
    table->column_count = result->width;
}

static rs_status find_columns(rs_table *table, rs_odbc *odbc, rs_error *err)
{
    rs_odbc_result result = {.odbc = odbc, .where = odbc->base.properties.name};
    const rs_bound_query query = {
        .sql = rs_arena_format(&result.arena, "SELECT * FROM %s WHERE 1 = 0", table->traits->sql)};
    rs_status status = rs_odbc_result_open(&result, &odbc->connection, err);
    if (status == RS_OK)
        status = rs_odbc_result_run(&result, &query, err);
    if (status == RS_OK)
        set_columns(table, odbc, &result);
    rs_odbc_result_free(&result);
    return status;
}

/* It only gives the rows an order, so a driver that cannot tell is no failure. */
static void find_primary_key(rs_table *table, rs_odbc *odbc)
{
    enum { COLUMN_NAME = 3 };
    rs_odbc_result result = {.odbc = odbc};
    rs_error ignored;
    rs_status status = rs_odbc_result_open(&result, &odbc->connection, &ignored);
    if (status == RS_OK)
        status =
            rs_odbc_result_describe(&result,
                                    SQLPrimaryKeys(result.handle, NULL, 0, (SQLCHAR *)table->schema,
                                                   SQL_NTS, (SQLCHAR *)table->bare_name, SQL_NTS),
                                    &ignored);
    rs_value *row = rs_arena_array(&result.arena, result.width, sizeof *row);
    size_t *places = rs_arena_array(&odbc->base.arena, table->column_count, sizeof *places);
    size_t count = 0;
    while (status == RS_OK && result.width > COLUMN_NAME && count < table->column_count &&
           rs_odbc_result_next(row, &result, &result.arena, &ignored) == RS_OK &&
           row[COLUMN_NAME].kind == RS_TEXT) {
        places[count] = rs_table_find(table, row[COLUMN_NAME].bytes);
        bool is_new = places[count] != RS_NO_COLUMN;
        for (size_t i = 0; i < count; i++)
            is_new &= places[i] != places[count];
        count += is_new;
    }
    table->primary_key = table->identity = (rs_columns){places, count};
    rs_odbc_result_free(&result);
}

rs_status rs_odbc_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    rs_odbc *odbc = rs_odbc_of(store);
    rs_arena *arena = &store->arena;
    const char *listed = NULL, *dot = strchr(name, '.');
    rs_status status = find_name(&listed, store, name, err);
    if (status != RS_OK || (!listed && !dot))
        return status;
    rs_table *table = rs_arena_array(arena, 1, sizeof *table);
    rs_table_traits *traits = rs_arena_take(arena, sizeof *traits);
    table->traits = traits;
    table->name = table->bare_name = listed ? listed : rs_arena_strdup(arena, name);
    *traits = (rs_table_traits){.sql = quoted(odbc, table->name), .rowid = RS_NO_COLUMN};
    if (!listed) {
        table->schema = rs_arena_copy(arena, name, (size_t)(dot - name));
        table->bare_name = rs_arena_strdup(arena, dot + 1);
        traits->sql = rs_arena_format(arena, "%s.%s", quoted(odbc, table->schema),
                                      quoted(odbc, table->bare_name));
    }
    status = find_columns(table, odbc, err);
    if (status != RS_OK)
        return status;
    find_primary_key(table, odbc);
    *out = table;
    return RS_OK;
}
