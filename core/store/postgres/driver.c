/* PostgreSQL as a store: its transactions, locks and sequences, and the driver table. */
#include "store/postgres/driver.h"

#include "base/monitor.h"

#include <inttypes.h>

/* Constraints are judged after each call, but inside a savepoint at its end.
 *
 * A prepared statement keeps its plan. One made while a table was small would go on reading all of
 * it for each row as we fill it, hence no sequential scan where an index would do. */
static rs_status begin(rs_store *store, rs_error *err)
{
    return rs_pg_exec(rs_pg_of(store),
                      "BEGIN ISOLATION LEVEL READ COMMITTED; SET CONSTRAINTS ALL IMMEDIATE;"
                      " SET LOCAL enable_seqscan = off",
                      err);
}

/* A transaction that has failed answers even COMMIT with success, and the tag ROLLBACK. */
static rs_status end(rs_pg *pg, const char *sql, rs_error *err)
{
    if (!rs_pg_in_transaction(pg))
        return rs_store_fail_lost(&pg->base, NULL, err);
    rs_status status = rs_pg_advance_sequence(pg, err);
    if (status != RS_OK)
        return status;
    pg->ending = true;
    PGresult *result = rs_pg_send(pg, sql, 0, NULL);
    status = rs_pg_check(pg, result, NULL, err);
    pg->ending = false;
    if (status == RS_OK && strcmp(PQcmdStatus(result), "ROLLBACK") == 0)
        status = rs_store_fail_lost(&pg->base, NULL, err);
    PQclear(result);
    return status;
}

static rs_status note_snapshot(rs_pg *pg, rs_error *err)
{
    rs_answer answer;
    const rs_status status =
        rs_pg_ask(&answer, &pg->base, "SELECT pg_current_snapshot()", NULL, &pg->scratch, err);
    if (status == RS_OK)
        pg->snapshot = rs_advisory_lock_number("snapshot", answer.cells[0]);
    pg->snapshot_at = rs_clock_seconds();
    return status;
}

static rs_status commit(rs_store *store, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const rs_status status = end(pg, "COMMIT", err);
    /* Our own commit is not a change by others. If this fails, it was made all the same. */
    rs_error ignored;
    if (status == RS_OK && pg->snapshot_at != 0)
        note_snapshot(pg, &ignored);
    return status;
}

static void rollback(rs_store *store)
{
    rs_pg *pg = rs_pg_of(store);
    if (rs_pg_in_transaction(pg))
        rs_pg_undo(pg, "ROLLBACK");
}

static rs_status savepoint(rs_store *store, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    if (!rs_pg_in_transaction(pg))
        return rs_store_fail_lost(store, NULL, err);
    if (store->savepoint == RS_SAVEPOINT_IMMEDIATE)
        return rs_pg_exec(pg, "SAVEPOINT mark", err);
    return rs_pg_exec(pg, "SAVEPOINT mark; SET CONSTRAINTS ALL DEFERRED", err);
}

static rs_status end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                               rs_arena *arena, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    if (!rs_pg_in_transaction(pg))
        return keep ? rs_store_fail_lost(store, NULL, err) : RS_OK;
    if (keep) {
        PGresult *result = rs_pg_send(pg, "SET CONSTRAINTS ALL IMMEDIATE; RELEASE mark", 0, NULL);
        *refusal = rs_pg_refusal(result, NULL, arena);
        const rs_status status = *refusal ? RS_OK : rs_pg_check(pg, result, NULL, err);
        PQclear(result);
        if (!*refusal)
            return status;
    }
    return rs_pg_exec(pg, "ROLLBACK TO mark; RELEASE mark", err);
}

static const char *literal(rs_pg *pg, const char *text)
{
    pg->bytes.length = 0;
    rs_buffer_quoted(&pg->bytes, (rs_text){text, strlen(text)}, '\'');
    return rs_buffer_string(&pg->bytes);
}

static rs_status prepare_transaction(rs_store *store, const char *name, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    return end(pg, rs_arena_format(&pg->scratch, "PREPARE TRANSACTION %s", literal(pg, name)), err);
}

static rs_status finish_prepared(rs_store *store, const char *name, bool to_commit, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const char *sql = rs_arena_format(&pg->scratch, "%s PREPARED %s",
                                      to_commit ? "COMMIT" : "ROLLBACK", literal(pg, name));
    pg->ending = true;
    PGresult *result = rs_pg_send(pg, sql, 0, NULL);
    /* It is gone, or another session is finishing it. */
    const bool finished = rs_pg_state_is(result, "42704") || rs_pg_state_is(result, "55000");
    const rs_status status = finished ? RS_OK : rs_pg_check(pg, result, NULL, err);
    pg->ending = false;
    PQclear(result);
    return status;
}

static rs_status list_prepared(rs_answer *out, rs_store *store, const char *prefix, rs_arena *arena,
                               rs_error *err)
{
    return rs_pg_ask(out, store,
                     "SELECT gid, (extract(epoch FROM clock_timestamp() - prepared) * 1000)::bigint"
                     " FROM pg_prepared_xacts WHERE database = current_database()"
                     " AND starts_with(gid, $1) ORDER BY gid",
                     prefix, arena, err);
}

static rs_status ask_whether(bool *out, rs_pg *pg, const char *sql, const char *argument,
                             rs_error *err)
{
    rs_answer answer;
    const rs_status status = rs_pg_ask(&answer, &pg->base, sql, argument, &pg->scratch, err);
    *out = status == RS_OK && answer.count && rs_cell_is_true(answer.cells[0]);
    rs_arena_reset(&pg->scratch);
    return status;
}

#define LOCKS_HERE                                                                                 \
    "SELECT true FROM pg_locks WHERE granted"                                                      \
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"

/* A write straight into a partition or an inheriting table locks only that. */
static rs_status others_write(bool *out, rs_pg *pg, rs_error *err)
{
    const rs_store *store = &pg->base;
    pg->bytes.length = 0;
    rs_buffer_byte(&pg->bytes, '{');
    for (size_t i = 0; i < store->table_count; i++)
        rs_buffer_format(&pg->bytes, "%s%s", i ? "," : "", rs_pg_table_of(store->tables[i])->oid);
    rs_buffer_byte(&pg->bytes, '}');
    return ask_whether(
        out, pg,
        "WITH RECURSIVE family (oid) AS (SELECT unnest($1::oid[]) UNION"
        " SELECT inhrelid FROM pg_inherits, family WHERE inhparent = family.oid) " LOCKS_HERE
        " AND mode = 'RowExclusiveLock' AND relation IN (TABLE family)"
        " AND pid NOT IN (SELECT pid FROM pg_stat_get_activity(NULL) WHERE"
        "  application_name = current_setting('application_name'))",
        rs_buffer_string(&pg->bytes), err);
}

/* A snapshot changes with any commit on the whole server. Between batches that follow one another
 * at once that would be all noise, so it counts only after a pause. */
static rs_status changed_by_others(bool *out, rs_store *store, rs_error *err)
{
    static const double pause_seconds = 0.02;
    rs_pg *pg = rs_pg_of(store);
    const int64_t earlier = pg->snapshot;
    const double since = pg->snapshot_at;
    const rs_status status = note_snapshot(pg, err);
    if (status != RS_OK || since == 0)
        return status;
    *out = pg->snapshot != earlier && pg->snapshot_at - since > pause_seconds;
    return *out ? RS_OK : others_write(out, pg, err);
}

static const char *number_text(rs_pg *pg, int64_t number)
{
    return rs_arena_format(&pg->scratch, "%" PRId64, number);
}

static rs_status try_lock(bool *held, rs_store *store, int64_t lock_number, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    return ask_whether(held, pg, "SELECT pg_try_advisory_lock($1::bigint)",
                       number_text(pg, lock_number), err);
}

static rs_status share_lock(rs_store *store, int64_t lock_number, bool holder, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    bool unused = false;
    const rs_status status = ask_whether(&unused, pg, "SELECT pg_advisory_lock_shared($1::bigint)",
                                         number_text(pg, lock_number), err);
    if (status != RS_OK || !holder)
        return status;
    return ask_whether(&unused, pg, "SELECT pg_advisory_unlock($1::bigint)",
                       number_text(pg, lock_number), err);
}

static rs_status is_locked(bool *out, rs_store *store, int64_t lock_number, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    return ask_whether(out, pg,
                       LOCKS_HERE " AND locktype = 'advisory' AND objsubid = 1"
                                  " AND (classid::bigint << 32 | objid::bigint) = $1",
                       number_text(pg, lock_number), err);
}

/* Wait until nobody else's transaction holds the lock `name` of `scope`. */
static rs_status transaction_lock(rs_pg *pg, const char *scope, const char *name, rs_error *err)
{
    bool unused = false;
    return ask_whether(&unused, pg, "SELECT pg_advisory_xact_lock($1::bigint)",
                       number_text(pg, rs_advisory_lock_number(scope, name)), err);
}

static rs_status named_transaction_lock(rs_store *store, const char *name, rs_error *err)
{
    return transaction_lock(rs_pg_of(store), "rowsmith", name, err);
}

/* IF NOT EXISTS does not see what another transaction is still creating. */
static rs_status define(rs_store *store, const rs_definition *definition, const char *sql,
                        rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const rs_table *table = NULL;
    rs_status status = transaction_lock(pg, "schema", "", err);
    if (status == RS_OK)
        status = rs_pg_describe(&table, store, definition->table, err);
    if (status != RS_OK || rs_definition_is_met(definition, table))
        return status;
    return rs_pg_exec(pg, sql, err);
}

/* Writers take turns, or one could move the sequence back. Undoing lets the next one in at once,
 * and does not undo setval(). */
rs_status rs_pg_advance_sequence(rs_pg *pg, rs_error *err)
{
    const char *sequence = pg->sequence, *undo = NULL;
    bool unused = false;
    if (!sequence)
        return RS_OK;
    pg->sequence = NULL;
    rs_status status = rs_pg_enclose(&undo, pg, err);
    if (status == RS_OK)
        status = transaction_lock(pg, "sequence", sequence, err);
    if (status == RS_OK) {
        const char *sql = rs_arena_format(
            &pg->scratch,
            "SELECT setval(seqrelid::regclass, $1) FROM %s s, pg_sequence WHERE seqrelid ="
            " s.tableoid AND seqincrement > 0 AND $1 BETWEEN last_value AND seqmax",
            sequence);
        status = ask_whether(&unused, pg, sql, number_text(pg, pg->used), err);
    }
    rs_pg_undo(pg, undo);
    return status;
}

/* Only noted here, so that a batch of explicit numbers moves the sequence once. */
static rs_status number_past(rs_store *store, const rs_table *table, size_t column, int64_t used,
                             rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const char *sequence = rs_pg_column_of(&table->columns[column])->sequence;
    const rs_status status = sequence == pg->sequence ? RS_OK : rs_pg_advance_sequence(pg, err);
    if (!pg->sequence || used > pg->used)
        pg->used = used;
    pg->sequence = sequence;
    return status;
}

/* Inside a DO block, the server itself refuses whatever would end the transaction or talk to the
 * client. The user's statements are planned as they would be anywhere else. What they set must not
 * change how rows are written afterwards, or where. */
static rs_status execute(rs_store *store, const char *sql, const char *where, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const char *block =
        rs_arena_format(&pg->scratch,
                        "DECLARE path pg_catalog.text := "
                        "pg_catalog.current_setting('search_path'); BEGIN EXECUTE %s;"
                        " PERFORM pg_catalog.set_config('search_path', path, false); END",
                        literal(pg, sql));
    const char *command = rs_arena_format(
        &pg->scratch,
        "SET LOCAL enable_seqscan TO DEFAULT; DO %s; SET LOCAL enable_seqscan = off; %s",
        literal(pg, block), rs_pg_session_sql);
    PGresult *result = rs_pg_send(pg, command, 0, NULL);
    const rs_status status = rs_pg_check(pg, result, where, err);
    PQclear(result);
    return status;
}

static const rs_row_ops row_ops = {
    .list = rs_sql_list,
    .describe = rs_pg_describe,
    .call = rs_pg_call,
    .scan = rs_pg_scan,
    .normalize = rs_pg_normalize,
    .number_past = number_past,
};

static const rs_cursor_ops cursor_ops = {
    .cursor_size = sizeof(rs_pg_cursor),
    .open = rs_pg_cursor_open,
    .open_table = rs_sql_open_table,
    .next = rs_pg_cursor_next,
    .close = rs_pg_cursor_close,
};

static const rs_sql_ops sql_ops = {
    .dialect = &rs_pg_dialect,
    .ask = rs_pg_ask,
    .list_sql = rs_pg_list_sql,
    .estimate = rs_pg_estimate,
    .index_for = rs_pg_index_for,
    .define = define,
    .execute = execute,
};

static const rs_transaction_ops transaction_ops = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .savepoint = savepoint,
    .end_savepoint = end_savepoint,
    .changed_by_others = changed_by_others,
};

static const rs_lock_ops lock_ops = {
    .try_lock = try_lock,
    .is_locked = is_locked,
    .share_lock = share_lock,
    .transaction_lock = named_transaction_lock,
};

static const rs_two_phase_ops two_phase_ops = {
    .prepare_transaction = prepare_transaction,
    .finish_prepared = finish_prepared,
    .list = list_prepared,
};

const rs_driver rs_postgres_driver = {
    .store_size = sizeof(rs_pg),
    .open = rs_pg_open,
    .close = rs_pg_close,
    .rows = &row_ops,
    .cursors = &cursor_ops,
    .sql = &sql_ops,
    .transactions = &transaction_ops,
    .locks = &lock_ops,
    .two_phase = &two_phase_ops,
};
