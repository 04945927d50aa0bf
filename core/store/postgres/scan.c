/* Read many rows: cursors and scans, and whether an index would spare the reading. */
#include "base/monitor.h"
#include "store/postgres/driver.h"

#include <inttypes.h>

enum { FIRST_FETCH = 16, LARGEST_FETCH = 8192, FETCH_BYTES = 2 << 20, ROWS_BETWEEN_CHECKS = 4096 };

/* Fetches grow while they stay small in memory. */
static rs_status fetch(rs_pg_cursor *cursor, rs_error *err)
{
    rs_pg *pg = rs_pg_of(cursor->base.store);
    const size_t wanted = cursor->fetch_size;
    PQclear(cursor->rows);
    rs_arena_reset(&cursor->values);
    const char *sql = rs_arena_format(&cursor->values, "FETCH %zu FROM %s", wanted, cursor->name);
    cursor->rows = rs_pg_send(pg, sql, 0, NULL);
    cursor->next = 0;
    rs_status status = rs_pg_check(pg, cursor->rows, cursor->base.where, err);
    if (status == RS_OK)
        status = rs_monitor_check(pg->base.options.monitor, err);
    if (status != RS_OK || (size_t)PQntuples(cursor->rows) < wanted) {
        rs_pg_undo(pg, cursor->undo);
        cursor->undo = NULL;
        return status;
    }
    cursor->fetch_size = PQresultMemorySize(cursor->rows) < FETCH_BYTES
                             ? rs_min(wanted * 2, LARGEST_FETCH)
                             : rs_max(wanted / 2, 1);
    return RS_OK;
}

/* Being the server's cursor, it leaves the connection free between fetches. */
static rs_status declare(rs_pg_cursor *cursor, const char *sql, size_t count,
                         const char *const *values, rs_error *err)
{
    rs_pg *pg = rs_pg_of(cursor->base.store);
    rs_arena *arena = &cursor->base.arena;
    cursor->name = rs_arena_format(arena, "c%" PRIu64, ++pg->names);
    cursor->fetch_size = FIRST_FETCH;
    rs_status status = rs_pg_enclose(&cursor->undo, pg, err);
    if (status == RS_OK)
        status = rs_pg_exec(
            pg, "SET LOCAL transaction_read_only = on; SET LOCAL enable_seqscan = on", err);
    if (status != RS_OK)
        return status;
    sql = rs_arena_format(arena, "DECLARE %s NO SCROLL CURSOR FOR %s", cursor->name, sql);
    PGresult *result = rs_pg_send(pg, sql, count, values);
    status = rs_pg_check(pg, result, cursor->base.where, err);
    PQclear(result);
    if (status == RS_OK)
        status = fetch(cursor, err);
    if (status == RS_OK)
        rs_cursor_widen(&cursor->base, (size_t)PQnfields(cursor->rows));
    return status;
}

rs_status rs_pg_cursor_open(rs_cursor *cursor, const char *sql, bool users, rs_error *err)
{
    /* Sent with a list of parameters, though an empty one, it cannot be several statements. */
    const char *const none = NULL;
    rs_pg_cursor *own = (rs_pg_cursor *)cursor;
    const rs_status status = declare(own, sql, 0, &none, err);
    if (status == RS_EJOB && users && !*err->hint)
        return rs_fail(err, RS_EJOB, err->where,
                       "a source's query is one SELECT, which may only read", "%s", err->message);
    for (size_t i = 0; i < cursor->width; i++) {
        cursor->names[i] = rs_arena_strdup(&cursor->arena, PQfname(own->rows, (int)i));
        cursor->is_decimal[i] = rs_pg_type_of(PQftype(own->rows, (int)i)) >= RS_PG_BOOLEAN;
    }
    return status;
}

static rs_pg_type reading(const rs_query *query, size_t i)
{
    return rs_pg_reading(&query->table->columns[query->returns.at[i]]);
}

rs_status rs_pg_cursor_next(rs_cursor *cursor, rs_error *err)
{
    rs_pg_cursor *own = (rs_pg_cursor *)cursor;
    if (own->next == (size_t)PQntuples(own->rows) && own->undo) {
        const rs_status status = fetch(own, err);
        if (status != RS_OK)
            return status;
    }
    if (own->next == (size_t)PQntuples(own->rows))
        return RS_DONE;
    for (size_t i = 0; i < cursor->width; i++) {
        const rs_pg_type type = own->query && i < own->query->returns.count
                                    ? reading(own->query, i)
                                    : rs_pg_type_of(PQftype(own->rows, (int)i));
        cursor->row[i] = rs_pg_cell(own->rows, own->next, i, type, &own->values);
    }
    own->next++;
    return RS_OK;
}

void rs_pg_cursor_close(rs_cursor *cursor)
{
    rs_pg_cursor *own = (rs_pg_cursor *)cursor;
    rs_pg_undo(rs_pg_of(cursor->store), own->undo);
    PQclear(own->rows);
    rs_arena_free(&own->values);
}

typedef struct {
    rs_pg *pg;
    rs_statement_variant *variant;
    rs_scan_fn *visit;
    void *context;
} scan;

static rs_status scan_by_cursor(const scan *s, const rs_value *parameters, rs_error *err)
{
    rs_pg_cursor *cursor = rs_alloc(1, sizeof *cursor);
    cursor->base.store = &s->pg->base;
    cursor->query = s->variant->query;
    rs_status status = declare(cursor, s->variant->sql, s->variant->binding_count,
                               rs_pg_bind(s->pg, s->variant, parameters), err);
    while (status == RS_OK && (status = rs_pg_cursor_next(&cursor->base, err)) == RS_OK)
        status = s->visit(s->context, cursor->base.row, err);
    rs_cursor_close(&cursor->base);
    return status;
}

/* Undo COPY's escapes in place, and return the new length. */
static size_t unescape(char *text, size_t length)
{
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        const char *letter = text[i] == '\\' ? strchr(letters, text[++i]) : NULL;
        text[kept++] = (char)(letter ? meanings[letter - letters] : text[i]);
    }
    return kept;
}

static void split_line(rs_value *row, const rs_query *query, char *line, size_t length)
{
    char *const end = line + length - strlen("\n");
    const bool has_escapes = memchr(line, '\\', length);
    for (size_t i = 0; i < query->returns.count; i++) {
        char *tab = memchr(line, '\t', (size_t)(end - line));
        const size_t size = (size_t)((tab ? tab : end) - line);
        if (size == 2 && line[0] == '\\' && line[1] == 'N')
            row[i] = (rs_value){.kind = RS_NULL};
        else
            row[i] =
                rs_pg_decode(reading(query, i), line, has_escapes ? unescape(line, size) : size);
        line = tab ? tab + 1 : end;
    }
}

/* The length of the next line, or less than 0 at the end. */
static int next_line(char **line, rs_pg *pg)
{
    int length = 0;
    while ((length = PQgetCopyData(pg->conn, line, 1)) == 0)
        if (!rs_pg_pump(pg))
            return -1;
    return length;
}

static rs_status visit_lines(const scan *s, rs_error *err)
{
    const rs_query *query = s->variant->query;
    rs_value *row = rs_arena_array(&s->variant->arena, query->returns.count, sizeof *row);
    rs_status status = RS_OK;
    char *line = NULL;
    int length = 0;
    for (size_t count = 0; status == RS_OK && (length = next_line(&line, s->pg)) > 0; count++) {
        split_line(row, query, line, (size_t)length);
        status = s->visit(s->context, row, err);
        PQfreemem(line);
        if (status == RS_OK && count % ROWS_BETWEEN_CHECKS == 0)
            status = rs_monitor_check(s->pg->base.options.monitor, err);
    }
    if (status != RS_OK) {
        rs_pg_interrupt(s->pg);
        while (next_line(&line, s->pg) > 0)
            PQfreemem(line);
    }
    return status;
}

static rs_status scan_by_copy(const scan *s, rs_error *err)
{
    const char *undo = NULL;
    const char *sql = rs_arena_format(
        &s->variant->arena, "SET LOCAL enable_seqscan = on; COPY (%s) TO STDOUT", s->variant->sql);
    rs_status status = rs_pg_enclose(&undo, s->pg, err);
    if (status == RS_OK)
        status = rs_pg_exec(s->pg, sql, err);
    if (status == RS_OK) {
        status = visit_lines(s, err);
        PGresult *result = rs_pg_finish(s->pg);
        if (status == RS_OK)
            status = rs_pg_check(s->pg, result, NULL, err);
        PQclear(result);
    }
    rs_pg_undo(s->pg, undo);
    return status;
}

rs_status rs_pg_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err)
{
    const scan s = {rs_pg_of(store),
                    rs_statement_variant_new(&rs_pg_dialect, query, parameters, NULL), visit,
                    context};
    /* COPY is faster, but takes no parameters. */
    const rs_status status =
        s.variant->binding_count ? scan_by_cursor(&s, parameters, err) : scan_by_copy(&s, err);
    rs_statement_variant_free(s.variant);
    return status;
}

/* The index of the first step that has an "Index Cond", in a plan with no "Seq Scan". */
static const char *index_in(const rs_answer *plan, rs_arena *arena)
{
    static const char *const leads[] = {" Scan using ", " Backward using ", "Index Scan on "};
    const char *named = NULL, *found = NULL;
    for (size_t line = 0; line < plan->count; line++) {
        const char *text = plan->cells[line];
        if (strstr(text, "Seq Scan on "))
            return NULL;
        for (size_t i = 0; i < RS_COUNT(leads); i++)
            if (strstr(text, leads[i]))
                named = strstr(text, leads[i]) + strlen(leads[i]);
        if (!found && strstr(text, "Index Cond: "))
            found = named;
    }
    if (!found)
        return NULL;
    const bool quoted = *found == '"';
    return rs_arena_copy(arena, found + quoted, strcspn(found + quoted, quoted ? "\"" : " "));
}

rs_status rs_pg_index_for(const char **name, rs_store *store, const rs_query *query, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    rs_statement_variant *variant = rs_statement_variant_new(&rs_pg_dialect, query, NULL, NULL);
    const uint64_t number = ++pg->names;
    rs_buffer sql = {0};
    rs_buffer_format(
        &sql,
        "SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan;"
        " PREPARE s%" PRIu64 " AS %s; EXPLAIN (COSTS OFF) EXECUTE s%" PRIu64,
        number, variant->sql, number);
    for (size_t i = 0; i < variant->binding_count; i++)
        rs_buffer_format(&sql, "%sNULL%s", i ? ", " : " (",
                         i + 1 == variant->binding_count ? ")" : "");

    const char *undo = NULL;
    rs_answer plan = {0};
    rs_status status = rs_pg_enclose(&undo, pg, err);
    if (status == RS_OK)
        status = rs_pg_ask(&plan, store, rs_buffer_string(&sql), NULL, &variant->arena, err);
    rs_pg_undo(pg, undo);
    *name = index_in(&plan, &store->arena);
    rs_buffer_free(&sql);
    rs_statement_variant_free(variant);
    return status;
}
