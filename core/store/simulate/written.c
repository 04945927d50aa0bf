/* The rows that a simulation has written, kept in scratch space. */
#include "store/simulate/written.h"

#include "scratch/database.h"
#include "store/row_test.h"

/* Scratch space has no journal unless it is given one. A deleted row has no cells. */
static const char schema[] =
    "COMMIT; PRAGMA journal_mode = MEMORY;"
    "CREATE TABLE written (owner, identity, cells, UNIQUE (owner, identity));"
    "CREATE TABLE entry (owner, key, identity, PRIMARY KEY (owner, key, identity)) WITHOUT ROWID;"
    "BEGIN";

enum { GET, PUT, ALL, ORDERED, SEARCH, ADD_ENTRY, DROP_ENTRY, STATEMENT_COUNT };

static const char *const statement_sql[STATEMENT_COUNT] = {
    [GET] = "SELECT cells FROM written WHERE owner = ?1 AND identity = ?2",
    [PUT] = "INSERT INTO written VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET cells = ?3",
    [ALL] = "SELECT cells FROM written WHERE owner = ?1 AND cells NOTNULL",
    [ORDERED] = "SELECT cells FROM written WHERE owner = ?1 AND cells NOTNULL"
                " ORDER BY CAST(cells AS TEXT) COLLATE query_order, rowid",
    [SEARCH] = "SELECT cells FROM entry CROSS JOIN written USING (identity)"
               " WHERE entry.owner = ?1 AND key = ?2 AND written.owner = ?3",
    [ADD_ENTRY] = "INSERT OR IGNORE INTO entry VALUES (?1, ?2, ?3)",
    [DROP_ENTRY] = "DELETE FROM entry WHERE owner = ?1 AND key = ?2 AND identity = ?3",
};

typedef struct rs_written_index {
    struct rs_written_index *next;
    rs_written_table *table;
    rs_columns columns;
    int64_t number;
    uint64_t savepoint; /* How many had begun when it was filled. */
} search_index;

struct rs_written {
    rs_scratch *scratch;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    rs_arena arena;
    rs_written_table *tables;
    int64_t numbers; /* Given to tables and indexes so far. */
    uint64_t savepoints;
    rs_buffer identity, key, cells;
    const rs_query *reading; /* For rs_written_next(), with room for three rows. */
    rs_value *rows;
};

static rs_value *unpack(rs_value *row, const rs_table *table, rs_text cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        rs_value_unpack(&row[i], &cells);
    return row;
}

static int collate(void *context, int a_length, const void *a, int b_length, const void *b)
{
    const rs_written *written = context;
    const rs_table *table = written->reading->table;
    rs_value *left = written->rows + table->column_count, *right = left + table->column_count;
    return rs_rows_order(written->reading, unpack(left, table, (rs_text){a, (size_t)a_length}),
                         unpack(right, table, (rs_text){b, (size_t)b_length}));
}

rs_status rs_written_open(rs_written **out, size_t cache_bytes, rs_error *err)
{
    rs_written *written = rs_alloc(1, sizeof *written);
    rs_status status = rs_scratch_open(&written->scratch, schema, cache_bytes, err);
    for (size_t i = 0; status == RS_OK && i < STATEMENT_COUNT; i++) {
        if (i == ORDERED)
            sqlite3_create_collation(sqlite3_db_handle(written->statements[GET]), "query_order",
                                     SQLITE_UTF8, written, collate);
        status =
            rs_scratch_prepare(&written->statements[i], written->scratch, statement_sql[i], err);
    }
    *out = status == RS_OK ? written : NULL;
    if (status != RS_OK)
        rs_written_close(written);
    return status;
}

void rs_written_close(rs_written *written)
{
    if (!written)
        return;
    rs_scratch_close(written->scratch);
    rs_buffer_free(&written->identity);
    rs_buffer_free(&written->key);
    rs_buffer_free(&written->cells);
    rs_arena_free(&written->arena);
    free(written->rows);
    free(written);
}

rs_written_table *rs_written_find(const rs_written *written, const rs_table *table)
{
    rs_written_table *found = written->tables;
    while (found && strcmp(found->table->name, table->name) != 0)
        found = found->next;
    return found;
}

rs_written_table *rs_written_add(rs_written *written, const rs_table *table)
{
    rs_written_table *added = rs_arena_take(&written->arena, sizeof *added);
    *added = (rs_written_table){
        .next = written->tables, .written = written, .table = table, .number = ++written->numbers};
    added->highest = rs_arena_array(&written->arena, table->column_count, sizeof(int64_t));
    for (size_t i = 0; i < table->column_count; i++)
        added->highest[i] = -1;
    return written->tables = added;
}

static rs_text key_of(rs_buffer *out, const rs_table *table, rs_columns columns,
                      const rs_value *row)
{
    out->length = 0;
    for (size_t i = 0; i < columns.count; i++)
        rs_column_key(out, &table->columns[columns.at[i]], &row[columns.at[i]]);
    return rs_buffer_view(out);
}

static rs_text identity_of(const rs_written_table *table, const rs_value *row)
{
    return key_of(&table->written->identity, table->table, table->table->identity, row);
}

static sqlite3_stmt *start(const rs_written *written, int which, int64_t owner)
{
    sqlite3_stmt *statement = written->statements[which];
    sqlite3_reset(statement);
    sqlite3_bind_int64(statement, 1, owner);
    return statement;
}

static rs_status finish(sqlite3_stmt *statement, rs_error *err)
{
    const rs_status status = rs_scratch_step(statement, err);
    return status == RS_DONE ? RS_OK : status;
}

rs_status rs_written_get(bool *found, const rs_value **now, rs_written_table *table,
                         const rs_value *row, rs_arena *arena, rs_error *err)
{
    sqlite3_stmt *get = start(table->written, GET, table->number);
    rs_scratch_bind(get, 2, identity_of(table, row));
    const rs_status status = rs_scratch_step(get, err);
    const rs_text cells = status == RS_OK && now ? rs_scratch_column(get, 0) : (rs_text){0};
    *found = status == RS_OK;
    if (now)
        *now = NULL;
    if (cells.bytes)
        *now = unpack(rs_arena_take(arena, table->table->column_count * sizeof *row), table->table,
                      (rs_text){rs_arena_copy(arena, cells.bytes, cells.length), cells.length});
    sqlite3_reset(get);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status change_entry(const search_index *index, int how, const rs_value *row,
                              rs_error *err)
{
    rs_written *written = index->table->written;
    sqlite3_stmt *statement = start(written, how, index->number);
    rs_scratch_bind(statement, 2, key_of(&written->key, index->table->table, index->columns, row));
    rs_scratch_bind(statement, 3, identity_of(index->table, row));
    return finish(statement, err);
}

static rs_status put(rs_written_table *table, const rs_value *row, bool stands, rs_error *err)
{
    rs_written *written = table->written;
    written->cells.length = 0;
    for (size_t i = 0; stands && i < table->table->column_count; i++)
        rs_value_pack(&written->cells, &row[i]);
    sqlite3_stmt *statement = start(written, PUT, table->number);
    rs_scratch_bind(statement, 2, identity_of(table, row));
    rs_scratch_bind(statement, 3, stands ? rs_buffer_view(&written->cells) : (rs_text){0});
    rs_status status = finish(statement, err);
    for (const search_index *index = table->indexes; status == RS_OK && index; index = index->next)
        status = change_entry(index, stands ? ADD_ENTRY : DROP_ENTRY, row, err);
    return status;
}

rs_status rs_written_put(rs_written_table *table, const rs_value *before, const rs_value *after,
                         rs_error *err)
{
    const rs_status status = before ? put(table, before, false, err) : RS_OK;
    return status == RS_OK && after ? put(table, after, true, err) : status;
}

static rs_status visit_rows(sqlite3_stmt *statement, const rs_table *table, rs_scan_fn *visit,
                            void *context, rs_error *err)
{
    rs_value *row = rs_alloc(table->column_count, sizeof *row);
    rs_status status = RS_OK;
    while (status == RS_OK && (status = rs_scratch_step(statement, err)) == RS_OK) {
        const rs_text cells = rs_scratch_column(statement, 0);
        if (cells.bytes)
            status = visit(context, unpack(row, table, cells), err);
    }
    sqlite3_reset(statement);
    free(row);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status add_entry(void *index, const rs_value *row, rs_error *err)
{
    return change_entry(index, ADD_ENTRY, row, err);
}

static rs_status fill(search_index *index, rs_error *err)
{
    index->savepoint = index->table->written->savepoints;
    return rs_written_search(index->table, (rs_columns){0}, NULL, add_entry, index, err);
}

static rs_status index_on(search_index **out, rs_written_table *table, rs_columns columns,
                          rs_error *err)
{
    const size_t size = columns.count * sizeof *columns.at;
    for (*out = table->indexes; *out; *out = (*out)->next)
        if ((*out)->columns.count == columns.count &&
            memcmp((*out)->columns.at, columns.at, size) == 0)
            return RS_OK;
    rs_written *written = table->written;
    columns.at = memcpy(rs_arena_take(&written->arena, size), columns.at, size);
    *out = rs_arena_take(&written->arena, sizeof **out);
    **out = (search_index){table->indexes, table, columns, .number = ++written->numbers};
    table->indexes = *out;
    return fill(*out, err);
}

rs_status rs_written_search(rs_written_table *table, rs_columns columns, const rs_value *row,
                            rs_scan_fn *visit, void *context, rs_error *err)
{
    rs_written *written = table->written;
    if (!columns.count)
        return visit_rows(start(written, ALL, table->number), table->table, visit, context, err);
    search_index *index = NULL;
    const rs_status status = index_on(&index, table, columns, err);
    if (status != RS_OK)
        return status;
    sqlite3_stmt *search = start(written, SEARCH, index->number);
    rs_scratch_bind(search, 2, key_of(&written->key, table->table, columns, row));
    sqlite3_bind_int64(search, 3, table->number);
    return visit_rows(search, table->table, visit, context, err);
}

void rs_written_rewind(rs_written_table *table, const rs_query *query)
{
    rs_written *written = table->written;
    start(written, ORDERED, table->number);
    written->reading = query;
    free(written->rows);
    written->rows = rs_alloc(3 * table->table->column_count, sizeof *written->rows);
}

rs_status rs_written_next(const rs_value **row, rs_written_table *table, rs_error *err)
{
    const rs_written *written = table->written;
    sqlite3_stmt *ordered = written->statements[ORDERED];
    const rs_status status = rs_scratch_step(ordered, err);
    *row =
        status == RS_OK ? unpack(written->rows, table->table, rs_scratch_column(ordered, 0)) : NULL;
    return status == RS_DONE ? RS_OK : status;
}

static rs_status execute(const rs_written *written, const char *sql, rs_error *err)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_reset(written->statements[ORDERED]);
    rs_status status = rs_scratch_prepare(&statement, written->scratch, sql, err);
    if (status == RS_OK)
        status = finish(statement, err);
    sqlite3_finalize(statement);
    return status;
}

/* A rollback takes with it the entries of the indexes that were filled since savepoint `first`. */
static rs_status refill(const rs_written *written, uint64_t first, rs_error *err)
{
    rs_status status = RS_OK;
    for (const rs_written_table *table = written->tables; table; table = table->next)
        for (search_index *index = table->indexes; status == RS_OK && index; index = index->next)
            if (index->savepoint >= first)
                status = fill(index, err);
    return status;
}

rs_status rs_written_savepoint(rs_written *written, rs_error *err)
{
    written->savepoints++;
    return execute(written, "SAVEPOINT source_row", err);
}

rs_status rs_written_end_savepoint(rs_written *written, bool keep, rs_error *err)
{
    rs_status status = keep ? RS_OK : execute(written, "ROLLBACK TO source_row", err);
    if (status == RS_OK)
        status = execute(written, "RELEASE source_row", err);
    return status == RS_OK && !keep ? refill(written, written->savepoints, err) : status;
}

rs_status rs_written_end(rs_written *written, bool keep, rs_error *err)
{
    rs_status status = execute(written, keep ? "COMMIT" : "ROLLBACK", err);
    if (status == RS_OK)
        status = execute(written, "BEGIN", err);
    return status == RS_OK && !keep ? refill(written, 0, err) : status;
}
