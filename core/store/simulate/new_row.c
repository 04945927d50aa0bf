/* Work out the values that the database would give an inserted row: defaults and keys. */
#include "store/simulate/simulation.h"

#include <inttypes.h>

/* The text of 'it''s', or of 'it''s'::type. NULL if more than that follows. */
static rs_value unquote(const char *sql, rs_arena *arena)
{
    char *text = rs_arena_take(arena, strlen(sql));
    size_t length = 0;
    for (sql++; *sql && (*sql != '\'' || *++sql == '\''); sql++)
        text[length++] = *sql;
    return !*sql || *sql == ':' ? rs_value_text(text, length) : (rs_value){.kind = RS_NULL};
}

rs_value rs_simulation_default(const rs_column *column, rs_arena *arena)
{
    const char *sql = column->default_sql;
    rs_value given = {.kind = RS_NULL}, converted;
    if (sql && *sql == '\'')
        given = unquote(sql, arena);
    else if (sql && (!strcasecmp(sql, "true") || !strcasecmp(sql, "false")))
        given = rs_value_integer(!strcasecmp(sql, "true"));
    else if (sql && !sql[strspn(sql, "+-.0123456789")])
        given = rs_value_string(sql);
    rs_reject_reason unfit = {0};
    const rs_conversion conversion = {.type = column->type};
    if (given.kind == RS_NULL || column->type == RS_TYPE_TEXT)
        return given;
    return rs_convert(&converted, &given, &conversion, arena, &unfit) ? converted : given;
}

static rs_status note_highest(void *highest, const rs_value *row, rs_error *err)
{
    (void)err;
    if (row->kind == RS_INTEGER && row->integer > *(int64_t *)highest)
        *(int64_t *)highest = row->integer;
    return row->kind == RS_INTEGER ? RS_DONE : RS_OK;
}

/* Number the row after the highest so far, unless it has a number. */
static rs_status number(rs_value *value, rs_simulation *simulation, rs_written_table *table,
                        size_t column, rs_error *err)
{
    int64_t *highest = &table->highest[column];
    rs_status status = RS_OK;
    if (*highest < 0) {
        const rs_column *about = &table->table->columns[column];
        const rs_query query = {.verb = RS_SELECT,
                                .table = table->table,
                                .returns = {&column, 1},
                                .order = {&column, 1},
                                .descending = true,
                                .limit = about->not_null || about->hidden};
        *highest = 0;
        status = rs_store_scan(rs_simulation_origin(simulation, table->table), &query, NULL,
                               note_highest, highest, err);
    }
    if (value->kind == RS_NULL)
        *value = rs_value_integer(*highest + (*highest < INT64_MAX));
    note_highest(highest, value, err);
    return status;
}

/* A key that no stored row has. It is written as a UUID, which such keys often are. */
static rs_value stand_in(rs_simulation *simulation)
{
    return rs_value_string(rs_arena_format(
        &simulation->passing, "ffffffff-ffff-4fff-bfff-%012" PRId64, ++simulation->stand_ins));
}

static bool lists(rs_columns columns, size_t column)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.at[i] == column)
            return true;
    return false;
}

static rs_status generate(rs_value *row, rs_simulation *simulation, rs_written_table *written,
                          size_t at, rs_error *err)
{
    const rs_table *table = written->table;
    const rs_column *column = &table->columns[at];
    const bool is_key = lists(table->identity, at) || lists(table->primary_key, at);
    if (column->hidden && table->identity_moves) {
        row[at] = stand_in(simulation);
    } else if (column->hidden && column->computed) {
        /* SQLite's copy of a key column, under the key's collation. */
        for (size_t i = 0; i < table->primary_key.count; i++)
            if (table->identity.at[i] == at)
                row[at] = row[table->primary_key.at[i]];
    } else if (column->automatic || column->hidden || (is_key && column->has_default)) {
        if (column->type == RS_TYPE_INTEGER)
            return number(&row[at], simulation, written, at, err);
        if (row[at].kind == RS_NULL)
            row[at] = stand_in(simulation);
    }
    return RS_OK;
}

rs_status rs_simulation_new_row(rs_value **out, rs_simulation *simulation, rs_written_table *table,
                                const rs_query *query, const rs_value *values, rs_error *err)
{
    const size_t width = query->table->column_count;
    rs_value *row = *out = rs_arena_take(&simulation->passing, width * sizeof *row);
    for (size_t i = 0; i < width; i++)
        row[i] = rs_simulation_default(&query->table->columns[i], &simulation->passing);
    for (size_t i = 0; i < query->writes.count; i++)
        if (values[i].kind != RS_ABSENT)
            row[query->writes.at[i]] = values[i];
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < width; i++)
        status = generate(row, simulation, table, i, err);
    return status;
}
