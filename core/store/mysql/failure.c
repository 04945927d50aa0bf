/* Classify a server error: is a row, the job, another session or the machine at fault. */
#include "base/monitor.h"
#include "store/mysql/driver.h"

#include <errmsg.h>
#include <mysqld_error.h>

/* Where MySQL's numbers are not MariaDB's. */
enum { MYSQL_CHECK_FAILED = 3819, MYSQL_CANNOT_CONVERT = 3988 };

typedef struct {
    unsigned number;
    const char *state, *words;
} complaint;

static bool is(complaint c, unsigned number, const char *state)
{
    return number ? c.number == number : strncmp(c.state, state, strlen(state)) == 0;
}

static const char privilege_hint[] = "have the privilege granted, or connect as another user";
static const char rival_hint[] = "another session wanted the same rows: run it again";
static const char disk_hint[] = "free some disk space on the server and try again";

static const struct verdict {
    unsigned number;
    const char *state; /* A prefix, where there is no number. The first that fits counts. */
    rs_status status;
    const char *hint;
} verdicts[] = {
    {ER_LOCK_DEADLOCK, NULL, RS_ELOST, rival_hint},
    {ER_XA_RBDEADLOCK, NULL, RS_ELOST, rival_hint},
    {ER_CHECKREAD, NULL, RS_ELOST, rival_hint},
    {ER_RECORD_FILE_FULL, NULL, RS_EIO, disk_hint},
    {ER_DISK_FULL, NULL, RS_EIO, disk_hint},
    {ER_DBACCESS_DENIED_ERROR, NULL, RS_EJOB, privilege_hint},
    {ER_TABLEACCESS_DENIED_ERROR, NULL, RS_EJOB, privilege_hint},
    {ER_COLUMNACCESS_DENIED_ERROR, NULL, RS_EJOB, privilege_hint},
    {ER_OPTION_PREVENTS_STATEMENT, NULL, RS_EJOB, "a target must be writable"},
    {ER_XAER_RMFAIL, NULL, RS_EJOB,
     "the job's own SQL cannot commit, and here TRUNCATE, CREATE, ALTER and DROP would: "
     "use DELETE, or run the statement outside the job"},
    {ER_NON_UNIQ_ERROR, NULL, RS_EJOB, NULL},
    {0, "25006", RS_EJOB, "a source's query may only read, and a target must be writable"},
    {0, "42", RS_EJOB, NULL},
    {0, "0A", RS_EJOB, NULL},
    {0, "21", RS_EDATA, NULL},
    {0, "22", RS_EDATA, NULL},
    {0, "23", RS_EDATA, NULL},
    {0, "45", RS_EDATA, NULL},
    {MYSQL_CHECK_FAILED, NULL, RS_EDATA, NULL},
    {MYSQL_CANNOT_CONVERT, NULL, RS_EDATA, NULL},
    {ER_NO_DEFAULT_FOR_FIELD, NULL, RS_EDATA, NULL},
    {ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, NULL, RS_EDATA, NULL},
    {WARN_DATA_TRUNCATED, NULL, RS_EDATA, NULL},
    {0, "", RS_EIO, NULL},
};

static rs_status fail(rs_my *my, complaint c, const char *where, rs_error *err)
{
    const char *name = my->base.properties.name;
    const bool lost = c.number == CR_SERVER_GONE_ERROR || c.number == CR_SERVER_LOST ||
                      c.number == ER_CONNECTION_KILLED || is(c, 0, "08");
    my->failed = my->in_transaction && !lost;
    if (!my->ending && (lost || c.number == ER_QUERY_INTERRUPTED) &&
        rs_monitor_check(my->base.options.monitor, err) != RS_OK)
        return RS_ECANCELLED;
    if (lost)
        return rs_fail(err, RS_EIO, name, "run the job again once the server is back",
                       "the connection was lost: %s", c.words);
    if (c.number == ER_LOCK_WAIT_TIMEOUT)
        return rs_wait_fail(&my->base, err);

    const struct verdict *verdict = verdicts;
    while (!is(c, verdict->number, verdict->state))
        verdict++;
    const bool is_ours = verdict->status == RS_EJOB || verdict->status == RS_EDATA;
    rs_error_set(err, verdict->status, where && is_ours ? where : name, verdict->hint, "%s",
                 c.words);
    if (verdict->status == RS_ELOST)
        rs_store_rollback(&my->base);
    return verdict->status;
}

static complaint last_complaint(rs_my *my)
{
    return (complaint){mysql_errno(my->conn), mysql_sqlstate(my->conn), mysql_error(my->conn)};
}

rs_status rs_my_fail(rs_my *my, const char *where, rs_error *err)
{
    return fail(my, last_complaint(my), where, err);
}

rs_status rs_my_fail_statement(rs_my *my, MYSQL_STMT *statement, const char *where, rs_error *err)
{
    const complaint c = {mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
                         mysql_stmt_error(statement)};
    return fail(my, c, where, err);
}

/* What stands in quotes after the last `lead` in the message, or NULL. */
static const char *named_after(const char *words, const char *lead, rs_arena *arena)
{
    const char *name = NULL;
    for (const char *at = words; (at = strcasestr(at, lead));)
        name = at += strlen(lead);
    return name ? rs_arena_copy(arena, name, strcspn(name, "'")) : NULL;
}

static const char *column_of_key(const char *key, const rs_table *table)
{
    const char *dot = key ? strrchr(key, '.') : NULL;
    for (size_t i = 0; key && i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        if (strcmp(index->name, dot ? dot + 1 : key) == 0 && index->columns.count == 1 &&
            index->columns.at[0] != RS_NO_COLUMN)
            return table->columns[index->columns.at[0]].name;
    }
    return NULL;
}

static const char *column_at_fault(complaint c, rs_refused how, const rs_table *table,
                                   rs_arena *arena)
{
    if (how == RS_REFUSED_UNIQUE)
        return column_of_key(named_after(c.words, "for key '", arena), table);
    if (how != RS_REFUSED_NULL && how != RS_REFUSED_TYPE)
        return NULL;
    return named_after(c.words, c.number == ER_NO_DEFAULT_FOR_FIELD ? "field '" : "column '",
                       arena);
}

const rs_reject_reason *rs_my_refusal(rs_my *my, const rs_table *table, rs_arena *arena)
{
    static const struct {
        unsigned number;
        const char *state;
        rs_refused how;
    } refusals[] = {
        {ER_SIGNAL_EXCEPTION, NULL, RS_REFUSED_TRIGGER},
        {0, "45", RS_REFUSED_TRIGGER},
        {ER_DUP_ENTRY, NULL, RS_REFUSED_UNIQUE},
        {ER_BAD_NULL_ERROR, NULL, RS_REFUSED_NULL},
        {ER_NO_DEFAULT_FOR_FIELD, NULL, RS_REFUSED_NULL},
        {ER_NO_REFERENCED_ROW, NULL, RS_REFUSED_FOREIGN_KEY},
        {ER_NO_REFERENCED_ROW_2, NULL, RS_REFUSED_FOREIGN_KEY},
        {ER_ROW_IS_REFERENCED, NULL, RS_REFUSED_FOREIGN_KEY},
        {ER_ROW_IS_REFERENCED_2, NULL, RS_REFUSED_FOREIGN_KEY},
        {ER_CONSTRAINT_FAILED, NULL, RS_REFUSED_CHECK},
        {MYSQL_CHECK_FAILED, NULL, RS_REFUSED_CHECK},
        {WARN_DATA_TRUNCATED, NULL, RS_REFUSED_TYPE},
        {ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, NULL, RS_REFUSED_TYPE},
        {ER_INVALID_CHARACTER_STRING, NULL, RS_REFUSED_TYPE},
        {MYSQL_CANNOT_CONVERT, NULL, RS_REFUSED_TYPE},
        {ER_TOO_BIG_ROWSIZE, NULL, RS_REFUSED_TYPE},
        {ER_NO_PARTITION_FOR_GIVEN_VALUE, NULL, RS_REFUSED_OTHER},
        {0, "22", RS_REFUSED_TYPE},
        {0, "23", RS_REFUSED_OTHER},
        {0, "21", RS_REFUSED_OTHER},
    };
    const complaint c = last_complaint(my);
    for (size_t i = 0; i < RS_COUNT(refusals); i++)
        if (is(c, refusals[i].number, refusals[i].state))
            return rs_refusal_new(arena, refusals[i].how, c.words,
                                  column_at_fault(c, refusals[i].how, table, arena));
    return NULL;
}
