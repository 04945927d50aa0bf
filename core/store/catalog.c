/* Remember tables' descriptions, and build the parts of them that all databases give alike. */
#include "base/text.h"
#include "store/driver.h"

static const rs_table *remembered(const rs_store *store, const char *name)
{
    for (size_t i = 0; i < store->table_count; i++)
        if (strcmp(store->tables[i]->name, name) == 0)
            return store->tables[i];
    return NULL;
}

rs_status rs_store_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    *out = remembered(store, name);
    if (*out)
        return RS_OK;
    if (!store->driver->rows)
        return rs_fail(err, RS_EJOB, store->options.where, "use it only in a source with a query",
                       "%s cannot be a target or serve a lookup", store->properties.name);
    const rs_table *table = NULL;
    const rs_status status = RS_OPS(store, rows)->describe(&table, store, name, err);
    if (status != RS_OK || !table)
        return status;

    /* It may be known under its proper spelling. */
    *out = remembered(store, table->name);
    if (!*out) {
        store->tables = rs_arena_append(&store->arena, store->tables, store->table_count,
                                        sizeof *store->tables);
        *out = store->tables[store->table_count++] = table;
    }
    return RS_OK;
}

rs_status rs_store_need(const rs_table **out, rs_store *store, const char *name, const char *where,
                        rs_error *err)
{
    rs_status status = rs_store_describe(out, store, name, err);
    if (status != RS_OK || *out)
        return status;
    const char *const *names = NULL;
    size_t count = 0;
    status = rs_store_list(&names, &count, store, err);
    if (status != RS_OK)
        return status;

    rs_nearest nearest = {.typed = name};
    for (size_t i = 0; i < count; i++)
        rs_nearest_offer(&nearest, names[i]);
    const char *hint = store->driver->sql
                           ? "check its name; `rowsmith prepare` creates a job's missing target"
                           : "check its name and its letter case";
    if (nearest.best)
        hint = rs_arena_format(&store->arena, "did you mean \"%s\"?", nearest.best);
    return rs_fail(err, RS_EJOB, where, hint, "there is no table \"%s\" in %s", name,
                   store->properties.name);
}

rs_status rs_store_list(const char *const **names, size_t *count, rs_store *store, rs_error *err)
{
    return RS_OPS(store, rows)->list(names, count, store, err);
}

rs_status rs_inner_list(const char *const **names, size_t *count, rs_store *store, rs_error *err)
{
    return rs_store_list(names, count, store->inner, err);
}

rs_status rs_sql_list(const char *const **names, size_t *count, rs_store *store, rs_error *err)
{
    rs_answer answer = {0};
    const rs_status status =
        RS_OPS(store, sql)
            ->ask(&answer, store, RS_OPS(store, sql)->list_sql, NULL, &store->arena, err);
    *names = answer.cells;
    *count = status == RS_OK ? answer.count : 0;
    return status;
}

rs_status rs_store_schemas_with(const char *const **schemas, size_t *count, rs_store *store,
                                const char *name, rs_error *err)
{
    rs_answer answer = {0};
    const char *sql = store->driver->sql ? store->driver->sql->dialect->schemas_sql : NULL;
    const rs_status status =
        sql ? RS_OPS(store, sql)->ask(&answer, store, sql, name, &store->arena, err) : RS_OK;
    *schemas = answer.cells;
    *count = status == RS_OK ? answer.count : 0;
    return status;
}

rs_status rs_store_may_create(bool *out, rs_store *store, rs_error *err)
{
    rs_answer answer = {0};
    const char *sql = RS_OPS(store, sql)->dialect->may_create_sql;
    const rs_status status =
        sql ? RS_OPS(store, sql)->ask(&answer, store, sql, NULL, &store->arena, err) : RS_OK;
    *out = !answer.count || rs_cell_is_true(answer.cells[0]);
    return status;
}

rs_status rs_store_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err)
{
    *rows = 0;
    return store->driver->sql ? store->driver->sql->estimate(rows, store, table, err) : RS_OK;
}

/* How many rows from `first` on have the same first cell. */
static size_t group_size(const rs_answer *answer, size_t first)
{
    size_t end = first + 1;
    while (end < answer->count &&
           strcmp(rs_answer_row(answer, end)[0], rs_answer_row(answer, first)[0]) == 0)
        end++;
    return end - first;
}

void rs_table_set_indexes(rs_table *table, const rs_answer *answer, rs_arena *arena)
{
    enum { NAME, COLUMN, UNIQUE, EXACT, PRIMARY };
    rs_index *indexes = rs_arena_array(arena, answer->count, sizeof *indexes);
    size_t *places = rs_arena_array(arena, answer->count, sizeof *places);
    table->indexes = indexes;
    for (size_t first = 0, size = 0; first < answer->count; first += size) {
        const char *const *head = rs_answer_row(answer, first);
        size = group_size(answer, first);
        rs_index index = {head[NAME], {places + first, size}, rs_cell_is_true(head[UNIQUE]), true};
        for (size_t i = first; i < first + size; i++) {
            const char *const *row = rs_answer_row(answer, i);
            places[i] = row[COLUMN] ? rs_table_find(table, row[COLUMN]) : RS_NO_COLUMN;
            index.exact &= places[i] != RS_NO_COLUMN && rs_cell_is_true(row[EXACT]);
        }
        if (rs_cell_is_true(head[PRIMARY]))
            table->primary_key = index.columns;
        indexes[table->index_count++] = index;
    }
}

void rs_table_set_foreign_keys(rs_table *table, const rs_answer *answer, rs_arena *arena)
{
    enum {
        NAME,
        CHILD,
        PARENT,
        CHILD_COLUMN,
        PARENT_COLUMN,
        ON_DELETE,
        DELETES,
        ON_UPDATE,
        DEFERRED
    };
    rs_foreign_key *keys = rs_arena_array(arena, answer->count, sizeof *keys);
    const char **from = rs_arena_array(arena, answer->count, sizeof *from);
    const char **to = rs_arena_array(arena, answer->count, sizeof *to);
    table->foreign_keys = keys;
    for (size_t i = 0; i < answer->count; i++) {
        from[i] = rs_answer_row(answer, i)[CHILD_COLUMN];
        to[i] = rs_answer_row(answer, i)[PARENT_COLUMN];
    }
    for (size_t first = 0, size = 0; first < answer->count; first += size) {
        const char *const *row = rs_answer_row(answer, first);
        size = group_size(answer, first);
        keys[table->foreign_key_count++] = (rs_foreign_key){
            .child = row[CHILD],
            .parent = row[PARENT],
            .child_columns = from + first,
            .parent_columns = to + first,
            .count = size,
            .cascades_delete = rs_cell_is_true(row[ON_DELETE]),
            .deletes_children = rs_cell_is_true(row[DELETES]),
            .cascades_update = rs_cell_is_true(row[ON_UPDATE]),
            .deferred = rs_cell_is_true(row[DEFERRED]),
        };
    }
}
