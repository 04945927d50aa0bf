/* Transactions, savepoints, and two-phase commit through XA.
 *
 * An XA transaction's global ID is its name. The server lists those of all databases and does not
 * know their ages, so the branch ID is a hash of the database's name, and when it began. */
#include "base/monitor.h"
#include "base/text.h"
#include "store/mysql/driver.h"

#include <inttypes.h>
#include <mysqld_error.h>
#include <time.h>

static const char *branch_prefix(rs_my *my)
{
    return rs_arena_format(&my->scratch, "%016" PRIx64 ":",
                           (uint64_t)rs_advisory_lock_number("database", my->database));
}

static const char *xa(rs_my *my, const char *verb)
{
    return rs_arena_format(&my->scratch, "XA %s %s", verb, rs_buffer_string(&my->xid));
}

/* MySQL lets go of a prepared transaction only under a setting that forbids temporary tables. */
static const char *xa_start(rs_my *my)
{
    return rs_arena_format(&my->scratch,
                           "SET autocommit = 1 /*!80029 , xa_detach_on_prepare = %d */; %s",
                           *my->base.transaction_name != '\0', xa(my, "START"));
}

static rs_status begin(rs_store *store, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    /* Beginning again would commit. */
    if (my->in_transaction)
        return RS_OK;
    my->xid.length = 0;
    if (*store->transaction_name) {
        rs_my_add_text(&my->xid, rs_text_of(store->transaction_name));
        rs_buffer_format(&my->xid, ", '%s%lld'", branch_prefix(my), (long long)time(NULL));
    } else if (store->options.executes) {
        rs_buffer_format(&my->xid, "'rowsmith %lu'", mysql_thread_id(my->conn));
    }
    const rs_status status = rs_my_exec(my, my->xid.length ? xa_start(my) : "BEGIN", err);
    my->in_transaction = status == RS_OK;
    return status;
}

static void note_end(rs_my *my)
{
    my->in_transaction = my->failed = my->called = my->executed = false;
    if (my->unlocks.length)
        rs_my_clean_up(my, rs_buffer_string(&my->unlocks));
    my->unlocks.length = 0;
    if (my->counted_at != 0)
        my->counted_at = rs_clock_seconds();
    rs_arena_reset(&my->scratch);
}

static void rollback(rs_store *store)
{
    rs_my *my = rs_my_of(store);
    if (!my->in_transaction)
        return;
    if (my->xid.length)
        rs_my_clean_up(my, xa(my, "END"));
    rs_my_clean_up(my, my->xid.length ? xa(my, "ROLLBACK") : "ROLLBACK");
    note_end(my);
}

static rs_status end(rs_my *my, const char *sql, rs_error *err)
{
    if (!my->in_transaction || my->failed)
        return rs_store_fail_lost(&my->base, NULL, err);
    my->ending = true;
    const rs_status status = rs_my_exec(my, sql, err);
    my->ending = false;
    if (status == RS_OK)
        note_end(my);
    return status;
}

static rs_status commit(rs_store *store, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    if (!my->xid.length)
        return end(my, "COMMIT", err);
    return end(my,
               rs_arena_format(&my->scratch, "%s; %s ONE PHASE", xa(my, "END"), xa(my, "COMMIT")),
               err);
}

static rs_status savepoint(rs_store *store, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    return my->in_transaction ? rs_my_exec(my, "SAVEPOINT mark", err)
                              : rs_store_fail_lost(store, NULL, err);
}

/* No constraint is deferred, and the next savepoint replaces this one, so keeping costs nothing. */
static rs_status end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                               rs_arena *arena, rs_error *err)
{
    (void)refusal, (void)arena;
    rs_my *my = rs_my_of(store);
    if (!my->in_transaction)
        return keep ? rs_store_fail_lost(store, NULL, err) : RS_OK;
    return keep ? RS_OK : rs_my_exec(my, "ROLLBACK TO mark", err);
}

static rs_status count_writes(uint64_t *out, rs_my *my, const char *scope, rs_error *err)
{
    const char *sql = rs_arena_format(
        &my->scratch,
        "SHOW %s STATUS WHERE variable_name IN ('Com_insert', 'Com_insert_select', 'Com_update',"
        " 'Com_update_multi', 'Com_delete', 'Com_delete_multi', 'Com_replace', 'Com_load',"
        " 'Com_replace_select', 'Com_truncate', 'Com_commit')",
        scope);
    rs_answer answer;
    const rs_status status = rs_my_ask(&answer, &my->base, sql, NULL, &my->scratch, err);
    *out = 0;
    for (size_t i = 0; status == RS_OK && i < answer.count; i++)
        *out += strtoull(rs_answer_row(&answer, i)[1], NULL, 10);
    return status;
}

/* The counts are the whole server's. Between batches that follow one another at once they would be
 * all noise, so they matter only after a pause. */
static rs_status changed_by_others(bool *out, rs_store *store, rs_error *err)
{
    static const double pause_seconds = 0.02;
    rs_my *my = rs_my_of(store);
    const bool is_first = my->counted_at == 0;
    rs_status status = RS_OK;
    if (is_first || rs_clock_seconds() - my->counted_at > pause_seconds) {
        uint64_t all = 0, ours = 0;
        status = count_writes(&all, my, "GLOBAL", err);
        if (status == RS_OK)
            status = count_writes(&ours, my, "SESSION", err);
        *out = !is_first && all - ours != my->others_writes;
        my->others_writes = all - ours;
    }
    my->counted_at = rs_clock_seconds();
    return status;
}

/* The session must release it, or no other could finish it and this one could do nothing else.
 * MariaDB does that only in the mode in which it replays a log. */
static rs_status prepare_transaction(rs_store *store, const char *name, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    assert(strcmp(name, store->transaction_name) == 0);
    (void)name;
    const char *sql =
        rs_arena_format(&my->scratch, "%s; %s%s", xa(my, "END"),
                        my->is_mariadb ? "SET pseudo_slave_mode = 1; " : "", xa(my, "PREPARE"));
    const rs_status status = end(my, sql, err);
    if (my->is_mariadb)
        rs_my_clean_up(my, "SET pseudo_slave_mode = 0");
    return status;
}

/* Rows of name, age in milliseconds, and branch ID. */
static rs_status list(rs_answer *out, rs_store *store, const char *prefix, rs_arena *arena,
                      rs_error *err)
{
    enum { FORMAT, NAME_LENGTH, BRANCH_LENGTH, BOTH };
    const char *here = branch_prefix(rs_my_of(store));
    rs_answer all;
    const rs_status status = rs_my_ask(&all, store, "XA RECOVER", NULL, arena, err);
    *out = (rs_answer){.cells = rs_arena_array(arena, all.count, 3 * sizeof(char *)), .width = 3};
    for (size_t i = 0; status == RS_OK && i < all.count; i++) {
        const char *const *row = rs_answer_row(&all, i);
        const size_t length = rs_min(strtoul(row[NAME_LENGTH], NULL, 10), strlen(row[BOTH]));
        const char *name = rs_arena_copy(arena, row[BOTH], length), *branch = row[BOTH] + length;
        if (strncmp(name, prefix, strlen(prefix)) != 0 || strncmp(branch, here, strlen(here)) != 0)
            continue;
        const double age = difftime(time(NULL), strtoll(branch + strlen(here), NULL, 10));
        const char **cells = out->cells + out->count++ * out->width;
        cells[0] = name;
        cells[1] = rs_arena_format(arena, "%.0f", age > 0 ? age * 1000 : 0);
        cells[2] = branch;
    }
    return status;
}

static rs_status finish(rs_my *my, const char *const *listed, bool to_commit, rs_error *err)
{
    const char *sql = rs_arena_format(
        &my->scratch, "XA %s %s, %s", to_commit ? "COMMIT" : "ROLLBACK",
        rs_my_quoted(&my->scratch, listed[0]), rs_my_quoted(&my->scratch, listed[2]));
    const rs_status status = rs_my_exec(my, sql, err);
    /* MariaDB says that it has rolled back one that wrote nothing. */
    return mysql_errno(my->conn) == ER_XA_RBROLLBACK ? RS_OK : status;
}

/* One that is listed but unknown still belongs to a session, which is about to release it. */
static rs_status finish_prepared(rs_store *store, const char *name, bool to_commit, rs_error *err)
{
    enum { NAP_US = 20000 };
    rs_my *my = rs_my_of(store);
    rs_status status = RS_OK;
    my->ending = true;
    for (bool again = true; again;) {
        rs_answer listed;
        status = list(&listed, store, name, &my->scratch, err);
        for (size_t i = 0; status == RS_OK && i < listed.count; i++)
            if (strcmp(rs_answer_row(&listed, i)[0], name) == 0)
                status = finish(my, rs_answer_row(&listed, i), to_commit, err);
        again = mysql_errno(my->conn) == ER_XAER_NOTA &&
                rs_wait_continue(store) < RS_LOCK_PATIENCE_SECONDS;
        if (again)
            rs_wait_nap(NAP_US);
    }
    rs_wait_end(store);
    my->ending = false;
    return status;
}

const rs_transaction_ops rs_my_transaction_ops = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .savepoint = savepoint,
    .end_savepoint = end_savepoint,
    .changed_by_others = changed_by_others,
};

const rs_two_phase_ops rs_my_two_phase_ops = {
    .prepare_transaction = prepare_transaction,
    .finish_prepared = finish_prepared,
    .list = list,
};
