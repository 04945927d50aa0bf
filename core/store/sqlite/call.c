/* Carry out calls one by one, so that a refused one leaves no trace. */
#include "base/monitor.h"
#include "store/sqlite/driver.h"

rs_value rs_lite_value(sqlite3_value *value)
{
    const void *bytes = NULL;
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return rs_value_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return rs_value_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        bytes = sqlite3_value_text(value);
        return rs_value_text(bytes ? bytes : "", (size_t)sqlite3_value_bytes(value));
    case SQLITE_BLOB:
        bytes = sqlite3_value_blob(value);
        return rs_value_blob(bytes ? bytes : "", (size_t)sqlite3_value_bytes(value));
    default:
        return (rs_value){.kind = RS_NULL};
    }
}

static int bind_value(sqlite3_stmt *statement, int at, const rs_value *value)
{
    /* To SQLite, no pointer means NULL even where the length is 0. */
    const char *bytes = value->length ? value->bytes : "";
    switch (value->kind) {
    case RS_TEXT:
        return sqlite3_bind_text(statement, at, bytes, (int)value->length, SQLITE_STATIC);
    case RS_BLOB:
        return sqlite3_bind_blob(statement, at, bytes, (int)value->length, SQLITE_STATIC);
    case RS_INTEGER:
        return sqlite3_bind_int64(statement, at, value->integer);
    case RS_REAL:
        return sqlite3_bind_double(statement, at, value->real);
    case RS_NULL:
    case RS_FAULT:
    case RS_ABSENT:
        break;
    }
    return sqlite3_bind_null(statement, at);
}

static rs_status prepare(sqlite3_stmt **out, rs_lite *lite, const char *sql, rs_error *err)
{
    const int code = sqlite3_prepare_v3(lite->db, sql, -1, SQLITE_PREPARE_PERSISTENT, out, NULL);
    return rs_lite_check(lite, lite->db, code, err);
}

rs_status rs_lite_bind(rs_lite *lite, sqlite3_stmt *statement, size_t skipped,
                       const rs_statement_variant *variant, const rs_value *parameters,
                       rs_error *err)
{
    for (size_t i = 0; i < variant->binding_count; i++) {
        const rs_placeholder *binding = &variant->bindings[i];
        rs_value value = parameters[binding->parameter];
        /* SQLite would make a number of it too, but not always the nearest one. */
        if (rs_lite_column_of(binding->column)->affinity >= RS_AFFINITY_NUMERIC)
            value = rs_lite_numeric(&value);
        const int code = bind_value(statement, (int)(skipped + i) + 1, &value);
        if (code != SQLITE_OK)
            return rs_lite_check(lite, lite->db, code, err);
    }
    return RS_OK;
}

rs_status rs_lite_start(rs_lite *lite, rs_statement_variant *variant, const rs_value *parameters,
                        rs_error *err)
{
    sqlite3_stmt *statement = variant->prepared;
    if (!statement) {
        const rs_status status = prepare(&statement, lite, variant->sql, err);
        variant->prepared = statement;
        if (status != RS_OK)
            return status;
    }
    lite->variant = variant;
    lite->parameters = parameters;
    lite->reason.cause = NULL;
    return rs_lite_bind(lite, statement, 0, variant, parameters, err);
}

void rs_lite_unprepare(rs_statement_variant *variant)
{
    sqlite3_finalize(variant->prepared);
}

static rs_status savepoint(rs_lite *lite, rs_savepoint_step step, rs_error *err)
{
    static const char *const sql[RS_SAVEPOINT_STEPS] = {
        [RS_SAVE_CALL] = "SAVEPOINT one_call",
        [RS_UNDO_CALL] = "ROLLBACK TO one_call",
        [RS_RELEASE_CALL] = "RELEASE one_call",
        [RS_SAVEPOINT] = "SAVEPOINT one_mark",
        [RS_ROLLBACK_TO_SAVEPOINT] = "ROLLBACK TO one_mark",
        [RS_RELEASE_SAVEPOINT] = "RELEASE one_mark",
    };
    sqlite3_stmt **statement = &lite->savepoints[step];
    rs_status status = *statement ? RS_OK : prepare(statement, lite, sql[step], err);
    if (status != RS_OK)
        return status;
    status = rs_lite_check(lite, lite->db, sqlite3_step(*statement), err);
    sqlite3_reset(*statement);
    return status;
}

/* Why a commit would now be refused, or NULL. */
static const rs_reject_reason *deferred_refusal(const rs_lite *lite, rs_arena *arena)
{
    int unresolved = 0, unused = 0;
    sqlite3_db_status(lite->db, SQLITE_DBSTATUS_DEFERRED_FKS, &unresolved, &unused, 0);
    if (!unresolved)
        return NULL;
    return rs_refusal_new(arena, RS_REFUSED_FOREIGN_KEY, "FOREIGN KEY constraint failed", NULL);
}

static rs_refused refused_how(int code)
{
    switch (code) {
    case SQLITE_CONSTRAINT_UNIQUE:
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_ROWID:
        return RS_REFUSED_UNIQUE;
    case SQLITE_CONSTRAINT_NOTNULL:
        return RS_REFUSED_NULL;
    case SQLITE_CONSTRAINT_FOREIGNKEY:
        return RS_REFUSED_FOREIGN_KEY;
    case SQLITE_CONSTRAINT_CHECK:
        return RS_REFUSED_CHECK;
    case SQLITE_CONSTRAINT_TRIGGER:
        return RS_REFUSED_TRIGGER;
    case SQLITE_CONSTRAINT_DATATYPE:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
        return RS_REFUSED_TYPE;
    default:
        return RS_REFUSED_OTHER;
    }
}

/* The column of a message that ends in one "table.column", or NULL. */
static const char *column_named(const rs_table *table, const char *words, rs_arena *arena)
{
    const char *prefix = rs_arena_format(arena, " %s.", table->name);
    const char *named = strstr(words, prefix);
    const size_t place = named ? rs_table_find(table, named + strlen(prefix)) : RS_NO_COLUMN;
    return place == RS_NO_COLUMN ? NULL : table->columns[place].name;
}

/* Why the row is to blame for the result `code` of a step, or NULL if it is not. */
static const rs_reject_reason *refusal_for(const rs_lite *lite, int code, rs_arena *arena)
{
    const int primary = code & 0xff;
    if (primary != SQLITE_CONSTRAINT && primary != SQLITE_MISMATCH && primary != SQLITE_TOOBIG &&
        primary != SQLITE_ERROR)
        return NULL;
    if (lite->reason.cause) {
        rs_reject_reason *reason =
            rs_refusal_new(arena, RS_REFUSED_OTHER, lite->reason.detail, NULL);
        reason->cause = rs_arena_strdup(arena, lite->reason.cause);
        reason->value = rs_value_copy(arena, &lite->reason.value);
        return reason;
    }
    const char *words = sqlite3_errmsg(lite->db);
    /* The schema has changed under the statement, so every row would fail. */
    if (primary == SQLITE_ERROR && (strstr(words, "no such ") || strstr(words, "no column named")))
        return NULL;
    /* ON DELETE RESTRICT is carried out by a trigger. */
    if (strcmp(words, "FOREIGN KEY constraint failed") == 0)
        code = SQLITE_CONSTRAINT_FOREIGNKEY;
    return rs_refusal_new(arena, refused_how(code), words,
                          column_named(lite->variant->query->table, words, arena));
}

static void gather_row(rs_lite *lite, size_t row, rs_arena *arena)
{
    const rs_query *query = lite->variant->query;
    const size_t width = query->returns.count;
    if ((row + 1) * width > lite->row_capacity)
        lite->rows =
            rs_grow(lite->rows, &lite->row_capacity, (row + 1) * width, sizeof *lite->rows);
    for (size_t i = 0; i < width; i++) {
        rs_value value = rs_lite_value(sqlite3_column_value(lite->variant->prepared, (int)i));
        const rs_affinity affinity =
            rs_lite_column_of(&query->table->columns[query->returns.at[i]])->affinity;
        if (rs_value_has_bytes(&value))
            value = rs_value_copy(arena, &value);
        else if (query->verb != RS_SELECT && affinity >= RS_AFFINITY_NUMERIC)
            value = rs_lite_held_number(&value, affinity); /* RETURNING mixes up 1 and 1.0. */
        lite->rows[row * width + i] = value;
    }
}

static void hand_over(const rs_lite *lite, rs_call *call, size_t gathered, rs_arena *arena)
{
    const rs_query *query = lite->variant->query;
    const size_t size = gathered * query->returns.count * sizeof *call->rows;
    call->row_count = query->verb == RS_SELECT ? gathered : (size_t)sqlite3_changes(lite->db);
    if (size) {
        call->rows = memcpy(rs_arena_take(arena, size), lite->rows, size);
    } else if (call->row_count && rs_query_returns_rowid(query)) {
        rs_value *rowid = rs_arena_take(arena, sizeof *rowid);
        *rowid = rs_value_integer(sqlite3_last_insert_rowid(lite->db));
        call->rows = rowid;
    }
}

static rs_status execute(rs_lite *lite, rs_call *call, rs_arena *arena, rs_error *err)
{
    rs_statement_variant *variant = rs_statement_variant_for(call->statement, call->parameters);
    rs_status status = rs_lite_start(lite, variant, call->parameters, err);
    if (status != RS_OK)
        return status;
    size_t gathered = 0;
    int code = SQLITE_OK;
    while ((code = sqlite3_step(variant->prepared)) == SQLITE_ROW)
        gather_row(lite, gathered++, arena);
    if (code == SQLITE_DONE)
        hand_over(lite, call, gathered, arena);
    else
        call->refusal = refusal_for(lite, code, arena);
    status = rs_lite_check(lite, lite->db, call->refusal ? SQLITE_DONE : code, err);
    sqlite3_reset(variant->prepared);
    lite->variant = NULL;
    return status;
}

static rs_status write_row(rs_lite *lite, rs_call *call, rs_arena *arena, rs_error *err)
{
    /* Outside a transaction, each write would commit by itself. */
    if (sqlite3_get_autocommit(lite->db))
        return rs_store_fail_lost(&lite->base, NULL, err);
    const bool guarded =
        ((const rs_lite_table *)call->statement->query.table->traits)->needs_savepoint;
    rs_status status = guarded ? savepoint(lite, RS_SAVE_CALL, err) : RS_OK;
    if (status == RS_OK)
        status = execute(lite, call, arena, err);
    if (status == RS_OK && call->refusal && sqlite3_get_autocommit(lite->db))
        return rs_store_fail_lost(&lite->base, call->refusal, err);
    if (status != RS_OK || !guarded)
        return status;

    if (!call->refusal && !lite->in_savepoint)
        call->refusal = deferred_refusal(lite, arena);
    if (call->refusal)
        call->row_count = 0;
    /* A trigger may have written elsewhere before it had the row ignored. */
    if (call->row_count == 0)
        status = savepoint(lite, RS_UNDO_CALL, err);
    return status == RS_OK ? savepoint(lite, RS_RELEASE_CALL, err) : status;
}

rs_status rs_lite_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                       rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    rs_status status = rs_monitor_check(store->options.monitor, err);
    for (size_t first = 0; status == RS_OK && first < count; first += RS_BULK_ROWS) {
        const size_t end = rs_min(first + RS_BULK_ROWS, count);
        size_t done = 0;
        if (end - first == RS_BULK_ROWS)
            status = rs_lite_insert_bulk(&done, lite, calls + first, err);
        for (size_t i = first + done; status == RS_OK && i < end; i++)
            status = calls[i].statement->query.verb == RS_SELECT
                         ? execute(lite, &calls[i], arena, err)
                         : write_row(lite, &calls[i], arena, err);
    }
    return status;
}

rs_status rs_lite_savepoint(rs_store *store, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    /* Outside a transaction, releasing the savepoint would commit. */
    if (sqlite3_get_autocommit(lite->db))
        return rs_store_fail_lost(&lite->base, NULL, err);
    lite->in_savepoint = true;
    return savepoint(lite, RS_SAVEPOINT, err);
}

rs_status rs_lite_end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                                rs_arena *arena, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    lite->in_savepoint = false;
    if (sqlite3_get_autocommit(lite->db))
        return keep ? rs_store_fail_lost(&lite->base, NULL, err) : RS_OK;
    if (keep)
        *refusal = deferred_refusal(lite, arena);
    const rs_status status =
        keep && !*refusal ? RS_OK : savepoint(lite, RS_ROLLBACK_TO_SAVEPOINT, err);
    return status == RS_OK ? savepoint(lite, RS_RELEASE_SAVEPOINT, err) : status;
}
