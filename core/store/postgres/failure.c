/* Classify a server error: is a row, the job, another session or the machine at fault. */
#include "base/monitor.h"
#include "store/postgres/driver.h"

bool rs_pg_succeeded(const PGresult *result)
{
    const ExecStatusType status = PQresultStatus(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN ||
           status == PGRES_COPY_OUT;
}

static bool field_starts(const PGresult *result, int field, const char *prefix)
{
    const char *text = PQresultErrorField(result, field);
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool rs_pg_state_is(const PGresult *result, const char *prefix)
{
    return field_starts(result, PG_DIAG_SQLSTATE, prefix);
}

const char *rs_pg_complaint(rs_pg *pg)
{
    pg->bytes.length = 0;
    for (const char *rest = PQerrorMessage(pg->conn); *rest; rest += strspn(rest, "\n\t")) {
        const size_t length = strcspn(rest, "\n");
        rs_buffer_text(&pg->bytes, pg->bytes.length ? "; " : "");
        rs_buffer_add(&pg->bytes, rest, length);
        rest += length;
    }
    return rs_buffer_string(&pg->bytes);
}

static const struct verdict {
    const char *state; /* A prefix; the first that fits counts. */
    rs_status status;
    const char *hint;
} verdicts[] = {
    {"40", RS_ELOST, "another session wanted the same rows: run it again"},
    {"53100", RS_EIO, "free some disk space on the server and try again"},
    {"42501", RS_EJOB, "have the privilege granted, or connect as another user"},
    {"25006", RS_EJOB, "a source's query may only read, and a target must be writable"},
    {"42", RS_EJOB, NULL},
    {"3F", RS_EJOB, NULL},
    {"0A", RS_EJOB, NULL},
    {"21", RS_EDATA, NULL},
    {"22", RS_EDATA, NULL},
    {"23", RS_EDATA, NULL},
    {"P0", RS_EDATA, NULL},
    {"", RS_EIO, NULL},
};

rs_status rs_pg_check(rs_pg *pg, const PGresult *result, const char *where, rs_error *err)
{
    if (rs_pg_succeeded(result))
        return RS_OK;
    const char *name = pg->base.properties.name;
    const char *words = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const bool lost = PQstatus(pg->conn) != CONNECTION_OK ||
                      field_starts(result, PG_DIAG_SEVERITY_NONLOCALIZED, "FATAL");
    if (!pg->ending && (lost || rs_pg_state_is(result, "57014")) &&
        rs_monitor_check(pg->base.options.monitor, err) != RS_OK)
        return RS_ECANCELLED;
    if (lost)
        return rs_fail(err, RS_EIO, name, "run the job again once the server is back",
                       "the connection was lost: %s", words ? words : rs_pg_complaint(pg));
    if (!rs_pg_state_is(result, ""))
        return rs_fail(err, RS_EIO, name, NULL, "%s", rs_pg_complaint(pg));
    if (rs_pg_state_is(result, "55P03"))
        return rs_wait_fail(&pg->base, err);

    const struct verdict *verdict = verdicts;
    while (!rs_pg_state_is(result, verdict->state))
        verdict++;
    if (verdict->status == RS_ELOST)
        rs_store_rollback(&pg->base);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const bool is_ours = verdict->status == RS_EJOB || verdict->status == RS_EDATA;
    return rs_fail(err, verdict->status, where && is_ours ? where : name,
                   verdict->hint ? verdict->hint : hint, "%s%s%s", words, detail ? ": " : "",
                   detail ? detail : "");
}

static bool refused_how(rs_refused *how, const PGresult *result)
{
    static const struct {
        const char *state;
        rs_refused how;
    } refusals[] = {
        {"23505", RS_REFUSED_UNIQUE},      {"23502", RS_REFUSED_NULL},
        {"23503", RS_REFUSED_FOREIGN_KEY}, {"23001", RS_REFUSED_FOREIGN_KEY},
        {"23514", RS_REFUSED_CHECK},       {"23", RS_REFUSED_OTHER},
        {"22", RS_REFUSED_TYPE},           {"54000", RS_REFUSED_TYPE},
        {"P0", RS_REFUSED_TRIGGER},        {"27", RS_REFUSED_TRIGGER},
        {"21", RS_REFUSED_OTHER},
    };
    for (size_t i = 0; i < RS_COUNT(refusals); i++) {
        *how = refusals[i].how;
        if (rs_pg_state_is(result, refusals[i].state))
            return true;
    }
    /* A trigger may raise any state, and a row policy uses that of a missing privilege. */
    *how = RS_REFUSED_TRIGGER;
    if (field_starts(result, PG_DIAG_SOURCE_FUNCTION, "exec_stmt_raise"))
        return !rs_pg_state_is(result, "40");
    *how = RS_REFUSED_CHECK;
    return field_starts(result, PG_DIAG_SOURCE_FUNCTION, "ExecWithCheckOptions");
}

static const char *column_at_fault(const PGresult *result, const rs_table *table)
{
    const char *constraint = PQresultErrorField(result, PG_DIAG_CONSTRAINT_NAME);
    for (size_t i = 0; table && constraint && i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        if (strcmp(index->name, constraint) == 0 && index->columns.count == 1 &&
            index->columns.at[0] != RS_NO_COLUMN)
            return table->columns[index->columns.at[0]].name;
    }
    return PQresultErrorField(result, PG_DIAG_COLUMN_NAME);
}

const rs_reject_reason *rs_pg_refusal(const PGresult *result, const rs_table *table,
                                      rs_arena *arena)
{
    rs_refused how = RS_REFUSED_OTHER;
    if (!refused_how(&how, result))
        return NULL;
    const char *words = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    /* The others' detail is the whole row, which the caller has. */
    if (detail && how != RS_REFUSED_NULL && how != RS_REFUSED_CHECK)
        words = rs_arena_format(arena, "%s: %s", words, detail);
    return rs_refusal_new(arena, how, words, column_at_fault(result, table));
}
