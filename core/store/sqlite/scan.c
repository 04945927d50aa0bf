/* Read many rows: scans and cursors, and whether an index would spare the reading. */
#include "store/sqlite/driver.h"

/* A pass over a whole table reads each page once. Filling a large cache with them would only cost
 * fresh memory, where a small one stays in the processor's own. */
enum { PASS_CACHE_BYTES = 256 << 10 };

typedef struct rs_lite_visitor {
    rs_scan_fn *visit;
    void *context;
    rs_value *row;
    size_t width;
    rs_status status;
    rs_error *err;
} visitor;

/* As the step of an aggregate function, this gets each row without leaving SQLite's own loop,
 * which is cheaper than sqlite3_step() and a call for each column. */
static void visit_arguments(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    visitor *v = ((rs_lite *)sqlite3_user_data(context))->visitor;
    if (!v) {
        sqlite3_result_error(context, "rowsmith_visit() is for Rowsmith's own use", -1);
        return;
    }
    for (int i = 0; i < count; i++)
        v->row[i] = rs_lite_value(arguments[i]);
    v->status = v->visit(v->context, v->row, v->err);
    if (v->status != RS_OK)
        sqlite3_result_error(context, "the scan was ended", -1);
}

static void end_visits(sqlite3_context *context)
{
    sqlite3_result_null(context);
}

void rs_lite_enable_scans(rs_lite *lite)
{
    sqlite3_create_function(lite->db, "rowsmith_visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, lite,
                            NULL, visit_arguments, end_visits);
}

static void read_row(rs_value *row, size_t width, sqlite3_stmt *statement)
{
    for (size_t i = 0; i < width; i++)
        row[i] = rs_lite_value(sqlite3_column_value(statement, (int)i));
}

static int visit_rows(visitor *v, sqlite3_stmt *statement)
{
    int code = SQLITE_OK;
    while (v->status == RS_OK && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        read_row(v->row, v->width, statement);
        v->status = v->visit(v->context, v->row, v->err);
    }
    return code;
}

static rs_status judge_scan(rs_lite *lite, int code, rs_error *err)
{
    if (!lite->reason.cause)
        return rs_lite_check(lite, lite->db, code, err);
    const rs_text value = rs_value_show(&lite->scratch, &lite->reason.value);
    return rs_fail(err, RS_EDATA, lite->base.properties.name, NULL,
                   "a row of \"%s\" cannot be tested: %s%s%.*s", lite->variant->query->table->name,
                   lite->reason.cause, value.bytes ? ": " : "", (int)rs_min(value.length, 200),
                   value.bytes ? value.bytes : "");
}

rs_status rs_lite_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                       rs_scan_fn *visit, void *context, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    const bool aggregate =
        !query->order.count && !query->limit &&
        query->returns.count <= (size_t)sqlite3_limit(lite->db, SQLITE_LIMIT_FUNCTION_ARG, -1);
    rs_statement_variant *variant = rs_statement_variant_new(&rs_lite_dialect, query, parameters,
                                                             aggregate ? "rowsmith_visit" : NULL);
    visitor v = {.visit = visit, .context = context, .width = query->returns.count, .err = err};
    v.row = rs_arena_array(&variant->arena, v.width + 1, sizeof *v.row);

    const bool whole = aggregate && !query->keys.count && !query->condition;
    rs_status status = whole ? rs_lite_limit_cache(lite, PASS_CACHE_BYTES, err) : RS_OK;
    if (status == RS_OK)
        status = rs_lite_start(lite, variant, parameters, err);
    if (status == RS_OK) {
        lite->visitor = &v;
        const int code =
            aggregate ? sqlite3_step(variant->prepared) : visit_rows(&v, variant->prepared);
        status = v.status == RS_OK ? judge_scan(lite, code, err) : v.status;
    }
    rs_wait_end(store);
    lite->variant = NULL;
    lite->visitor = NULL;
    rs_lite_unprepare(variant);
    rs_statement_variant_free(variant);
    const rs_status restored =
        whole ? rs_lite_limit_cache(lite, SIZE_MAX, status == RS_OK ? err : &(rs_error){0}) : RS_OK;
    return status == RS_OK ? restored : status;
}

/* The index in a line of a plan such as "SEARCH t USING INDEX t_name (name=?)". */
static const char *index_in(const char *line, const rs_table *table)
{
    const char *found = "PRIMARY KEY";
    for (size_t i = 0; i < table->index_count; i++) {
        const char *name = table->indexes[i].name;
        const char *at = strstr(line, " INDEX ");
        if (at && strncmp(at += strlen(" INDEX "), name, strlen(name)) == 0 &&
            strncmp(at + strlen(name), " (", 2) == 0)
            found = name;
    }
    return found;
}

rs_status rs_lite_index_for(const char **name, rs_store *store, const rs_query *query,
                            rs_error *err)
{
    enum { DETAIL = 3 };
    rs_statement_variant *variant = rs_statement_variant_new(&rs_lite_dialect, query, NULL, NULL);
    rs_answer plan;
    const char *sql = rs_arena_format(&variant->arena, "EXPLAIN QUERY PLAN %s", variant->sql);
    const rs_status status = rs_lite_ask(&plan, store, sql, NULL, &variant->arena, err);
    for (size_t i = 0; i < plan.count && !*name; i++) {
        const char *line = rs_answer_row(&plan, i)[DETAIL];
        if (strncmp(line, "SEARCH ", strlen("SEARCH ")) == 0 && !strstr(line, " AUTOMATIC "))
            *name = index_in(line, query->table);
    }
    rs_statement_variant_free(variant);
    return status;
}

/* In a user's query, a misspelt "column" must not pass for a string. Elsewhere the old rule stays,
 * since the database's triggers and views may rest on it. */
static int prepare_query(sqlite3_stmt **out, sqlite3 *db, const char **sql, bool users)
{
    int lenient = 0;
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, -1, &lenient);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, lenient && !users, NULL);
    const int code = sqlite3_prepare_v2(db, *sql, -1, out, sql);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, lenient, NULL);
    return code;
}

static bool holds_statement(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    const bool holds = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK || statement;
    sqlite3_finalize(statement);
    return holds;
}

rs_status rs_lite_cursor_open(rs_cursor *cursor, const char *sql, bool users, rs_error *err)
{
    rs_lite *lite = rs_lite_of(cursor->store);
    sqlite3_stmt **statement = &((rs_lite_cursor *)cursor)->statement;
    const int code = prepare_query(statement, lite->db, &sql, users);
    if (code != SQLITE_OK)
        return rs_lite_fail(lite, lite->db, code, cursor->where, err);
    rs_wait_end(cursor->store);
    if (!sqlite3_stmt_readonly(*statement) || sqlite3_column_count(*statement) == 0 ||
        sqlite3_bind_parameter_count(*statement) || holds_statement(lite->db, sql))
        return rs_fail(err, RS_EJOB, cursor->where, "write one SELECT, with no parameters",
                       "a source's query may only read");

    rs_cursor_widen(cursor, (size_t)sqlite3_column_count(*statement));
    for (size_t i = 0; i < cursor->width; i++)
        cursor->names[i] = rs_arena_strdup(&cursor->arena, sqlite3_column_name(*statement, (int)i));
    return RS_OK;
}

rs_status rs_lite_cursor_next(rs_cursor *cursor, rs_error *err)
{
    rs_lite *lite = rs_lite_of(cursor->store);
    rs_lite_cursor *own = (rs_lite_cursor *)cursor;
    /* Another step would start the query again. */
    const int code = own->finished ? SQLITE_DONE : sqlite3_step(own->statement);
    own->finished = code != SQLITE_ROW;
    if (code == SQLITE_ERROR)
        return rs_fail(err, RS_EDATA, cursor->where, NULL, "%s", sqlite3_errmsg(lite->db));
    const rs_status status = rs_lite_check(lite, lite->db, code, err);
    if (status != RS_OK)
        return status;
    if (own->finished)
        return RS_DONE;
    read_row(cursor->row, cursor->width, own->statement);
    return RS_OK;
}

void rs_lite_cursor_close(rs_cursor *cursor)
{
    sqlite3_finalize(((rs_lite_cursor *)cursor)->statement);
}
