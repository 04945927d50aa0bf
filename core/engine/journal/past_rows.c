/* A map from each row's table and identity to its old values in the earliest write seen so far. */
#include "engine/journal/past_rows.h"

#include "base/text.h"
#include "engine/bind/columns.h"
#include "scratch/keymap.h"

/* One of the layouts that a table has had. */
typedef struct {
    rs_past_table past;
    const rs_table *table; /* As it is now; NULL until it is fetched from, or if it is gone. */
    size_t *now;           /* Where each column is in `table`, or RS_NO_COLUMN. */
    bool *numeric;
    rs_statement *select; /* Gives whole rows of `table`. NULL if its key is gone. */
} layout;

struct rs_past_rows {
    rs_arena arena;
    rs_store *store;
    layout *layouts;
    size_t layout_count;
    rs_keymap *old; /* A layout's number and the packed values; empty for no row. */
    rs_buffer key, value;
};

rs_past_rows *rs_past_rows_new(rs_store *store, size_t memory_bytes)
{
    rs_past_rows *rows = rs_alloc(1, sizeof *rows);
    rows->store = store;
    rows->old = rs_keymap_new(memory_bytes, 0);
    return rows;
}

void rs_past_rows_free(rs_past_rows *rows)
{
    rs_keymap_free(rows->old);
    rs_buffer_free(&rows->key);
    rs_buffer_free(&rows->value);
    rs_arena_free(&rows->arena);
    free(rows);
}

static bool same_layout(const rs_past_table *a, const rs_past_table *b)
{
    bool same = strcmp(a->table, b->table) == 0 && a->column_count == b->column_count &&
                a->identity.count == b->identity.count &&
                rs_columns_within(a->identity, b->identity);
    for (size_t i = 0; same && i < a->column_count; i++)
        same = strcmp(a->columns[i], b->columns[i]) == 0;
    return same;
}

/* Borrowed until another layout is added. */
static layout *layout_of(rs_past_rows *rows, const rs_past_table *past)
{
    for (size_t i = 0; i < rows->layout_count; i++)
        if (same_layout(&rows->layouts[i].past, past))
            return &rows->layouts[i];
    rs_arena *arena = &rows->arena;
    rows->layouts = rs_arena_append(arena, rows->layouts, rows->layout_count, sizeof(layout));
    layout *added = &rows->layouts[rows->layout_count++];
    added->past = (rs_past_table){
        .table = rs_arena_strdup(arena, past->table),
        .columns = rs_arena_array(arena, past->column_count, sizeof(char *)),
        .column_count = past->column_count,
        .identity = rs_columns_join(past->identity, (rs_columns){0}, arena),
    };
    for (size_t i = 0; i < past->column_count; i++)
        added->past.columns[i] = rs_arena_strdup(arena, past->columns[i]);
    return added;
}

static rs_key key_of(rs_past_rows *rows, const rs_past_table *past, const rs_value *row)
{
    rows->key.length = 0;
    rs_buffer_add(&rows->key, past->table, strlen(past->table) + 1);
    for (size_t i = 0; i < past->identity.count; i++)
        rs_value_pack(&rows->key, &row[past->identity.at[i]]);
    return rs_key_of(rs_buffer_view(&rows->key));
}

rs_status rs_past_rows_step_back(rs_past_rows *rows, const rs_past_write *write, rs_error *err)
{
    const rs_past_table *past = write->layout;
    rows->value.length = 0;
    const layout *of = layout_of(rows, past);
    if (write->before)
        rs_buffer_varint(&rows->value, (uint64_t)(of - rows->layouts));
    for (size_t i = 0; write->before && i < past->column_count; i++)
        rs_value_pack(&rows->value, &write->before[i]);
    const rs_key key = key_of(rows, past, write->before ? write->before : write->after);
    return rs_keymap_put(rows->old, key, rs_buffer_view(&rows->value), err);
}

static rs_status bind_layout(rs_past_rows *rows, layout *of, rs_error *err)
{
    const rs_status status = rs_store_describe(&of->table, rows->store, of->past.table, err);
    of->now = rs_arena_array(&rows->arena, of->past.column_count, sizeof *of->now);
    of->numeric = rs_arena_array(&rows->arena, of->past.column_count, sizeof *of->numeric);
    if (status != RS_OK || !of->table)
        return status;
    for (size_t i = 0; i < of->past.column_count; i++) {
        of->now[i] = RS_NO_COLUMN;
        for (size_t at = 0; at < of->table->column_count; at++)
            if (strcmp(of->table->columns[at].name, of->past.columns[i]) == 0)
                of->now[i] = at;
        of->numeric[i] =
            of->now[i] != RS_NO_COLUMN && rs_column_holds_numbers(&of->table->columns[of->now[i]]);
    }
    rs_query query = {
        .verb = RS_SELECT, .table = of->table, .returns = rs_columns_all(of->table, &rows->arena)};
    for (size_t i = 0; i < of->past.identity.count; i++)
        rs_columns_add(&query.keys, of->now[of->past.identity.at[i]], &rows->arena);
    if (!query.keys.count || rs_columns_have(query.keys, RS_NO_COLUMN))
        return RS_OK;
    return rs_store_prepare(&of->select, rows->store, &query, err);
}

/* A column that the table has since lost is NULL. */
static const rs_value *as_it_was_laid_out(const layout *of, const rs_value *row, rs_arena *arena)
{
    rs_value *values = rs_arena_array(arena, of->past.column_count, sizeof *values);
    for (size_t i = 0; i < of->past.column_count; i++)
        if (of->now[i] != RS_NO_COLUMN)
            values[i] = row[of->now[i]];
    return values;
}

/* In one transaction, or SQLite would take and release its lock for each row. */
static rs_status select_all(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                            rs_error *err)
{
    rs_status status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = rs_store_call(store, calls, count, arena, err);
    rs_store_rollback(store);
    return status;
}

rs_status rs_past_rows_fetch(const rs_value **out, rs_past_rows *rows, const rs_past_write *writes,
                             size_t count, rs_arena *arena, rs_error *err)
{
    rs_call *calls = rs_arena_array(arena, count, sizeof *calls);
    size_t *askers = rs_arena_array(arena, count, sizeof *askers), call_count = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        layout *of = layout_of(rows, writes[i].layout);
        out[i] = NULL;
        if (!of->now)
            status = bind_layout(rows, of, err);
        if (!of->select || !writes[i].after)
            continue;
        askers[call_count] = i;
        calls[call_count++] =
            (rs_call){.statement = of->select,
                      .parameters = rs_values_at(writes[i].after, of->past.identity, arena)};
    }
    if (status == RS_OK && call_count)
        status = select_all(rows->store, calls, call_count, arena, err);
    for (size_t i = 0; status == RS_OK && i < call_count; i++)
        if (calls[i].row_count)
            out[askers[i]] =
                as_it_was_laid_out(layout_of(rows, writes[askers[i]].layout), calls[i].rows, arena);
    return status;
}

static const rs_value *unpack(const rs_past_rows *rows, rs_text packed, const rs_past_table *wanted,
                              rs_arena *arena)
{
    uint64_t number = 0;
    packed.bytes = rs_arena_copy(arena, packed.bytes, packed.length);
    if (!rs_text_varint(&number, &packed))
        return NULL;
    const rs_past_table *stored = &rows->layouts[number].past;
    const bool same = same_layout(stored, wanted);
    rs_value *values = rs_arena_array(arena, wanted->column_count, sizeof *values), value;
    for (size_t i = 0; i < stored->column_count && rs_value_unpack(&value, &packed); i++) {
        size_t at = same ? i : 0;
        while (at < wanted->column_count && strcmp(wanted->columns[at], stored->columns[i]) != 0)
            at++;
        if (at < wanted->column_count)
            values[at] = value;
    }
    return values;
}

/* The database gives a deleted row's place, or its generated key, to another. */
static bool is_same_row(const rs_past_write *write, const rs_value *row)
{
    const rs_columns names = write->layout->names;
    bool same = true;
    for (size_t i = 0; same && i < names.count; i++)
        same = rs_value_identical(&row[names.at[i]], &write->after[names.at[i]]);
    return same;
}

rs_status rs_past_rows_next(const rs_value **out, rs_past_rows *rows, const rs_past_write *write,
                            const rs_value *current, rs_arena *arena, rs_error *err)
{
    rs_text packed = {0};
    const rs_status status =
        rs_keymap_get(&packed, rows->old, key_of(rows, write->layout, write->after), err);
    const rs_value *row = packed.bytes ? unpack(rows, packed, write->layout, arena) : current;
    *out = row && is_same_row(write, row) ? row : NULL;
    return status;
}

const bool *rs_past_rows_numeric(rs_past_rows *rows, const rs_past_table *past)
{
    return layout_of(rows, past)->numeric;
}
