/* Insert many rows with one statement, which opens its cursors once and stays at the table's end.
 *
 * With OR FAIL, SQLite keeps the rows before one that breaks a constraint, and counts them. So it
 * needs no statement journal, whose cost would undo the gain, and the guilty row is known. */
#include "store/sqlite/driver.h"

/* Before this version, a function that fails can leave the earlier rows in place, uncounted. */
enum { FIRST_VERSION = 3040000 };

static bool suits(const rs_call *call, const rs_call *first, const rs_statement_variant *variant)
{
    const rs_query *query = variant->query;
    if (call->statement != first->statement)
        return false;
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_kind kind = call->parameters[i].kind;
        /* A rowid that is no integer ends the statement without the count. */
        if (query->table->columns[query->writes.at[i]].automatic && kind != RS_INTEGER &&
            kind != RS_ABSENT)
            return false;
        /* Another processor wrote the bytes; SQLite is about to copy them. */
        if (kind == RS_TEXT)
            __builtin_prefetch(call->parameters[i].bytes);
        if ((kind == RS_ABSENT) != (variant->pattern[i] == RS_ABSENT))
            return false;
    }
    return true;
}

static rs_status prepare(rs_lite *lite, const rs_statement_variant *variant, rs_error *err)
{
    if (lite->bulk_variant == variant)
        return RS_OK;
    rs_buffer sql = {0};
    rs_buffer_format(&sql, "INSERT OR FAIL%s", variant->sql + strlen("INSERT"));
    for (size_t row = 1; row < RS_BULK_ROWS; row++) {
        for (size_t i = 0; i < variant->binding_count; i++)
            rs_buffer_text(&sql, i ? ", ?" : ", (?");
        rs_buffer_byte(&sql, ')');
    }
    sqlite3_finalize(lite->bulk);
    const int code = sqlite3_prepare_v3(lite->db, rs_buffer_string(&sql), -1,
                                        SQLITE_PREPARE_PERSISTENT, &lite->bulk, NULL);
    lite->bulk_variant = code == SQLITE_OK ? variant : NULL;
    rs_buffer_free(&sql);
    return rs_lite_check(lite, lite->db, code, err);
}

/* A statement that fails leaves AUTOINCREMENT's high-water mark behind the rows that it kept. */
static rs_status repair_sequence(rs_lite *lite, const rs_table *table, rs_error *err)
{
    const rs_column *key =
        table->primary_key.count == 1 ? &table->columns[table->primary_key.at[0]] : NULL;
    if (!key || !key->automatic || table->reuses_keys)
        return RS_OK;
    char *sql = sqlite3_mprintf(
        "INSERT INTO sqlite_sequence SELECT %Q, 0 "
        "WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = %Q);"
        "UPDATE sqlite_sequence SET seq = max(seq, (SELECT max(%s) FROM %s)) WHERE name = %Q",
        table->name, table->name, key->traits->target, table->traits->sql, table->name);
    if (!sql)
        abort();
    const rs_status status = rs_lite_exec(lite, sql, err);
    sqlite3_free(sql);
    return status;
}

/* The variant that all of the calls share, if they can go in one statement. */
static const rs_statement_variant *shared_variant(const rs_lite *lite, const rs_call *calls)
{
    const rs_query *query = &calls->statement->query;
    if (query->verb != RS_INSERT || query->returns.count || query->skip_if_duplicate ||
        !((const rs_lite_table *)query->table->traits)->takes_bulk ||
        sqlite3_get_autocommit(lite->db) || sqlite3_libversion_number() < FIRST_VERSION)
        return NULL;
    const rs_statement_variant *variant =
        rs_statement_variant_for(calls->statement, calls->parameters);
    const size_t most = (size_t)sqlite3_limit(lite->db, SQLITE_LIMIT_VARIABLE_NUMBER, -1);
    if (!variant->kept || !variant->binding_count || variant->binding_count * RS_BULK_ROWS > most)
        return NULL;
    for (size_t i = 0; i < RS_BULK_ROWS; i++)
        if (!suits(&calls[i], calls, variant))
            return NULL;
    return variant;
}

rs_status rs_lite_insert_bulk(size_t *done, rs_lite *lite, rs_call *calls, rs_error *err)
{
    *done = 0;
    const rs_statement_variant *variant = shared_variant(lite, calls);
    if (!variant)
        return RS_OK;
    rs_status status = prepare(lite, variant, err);
    for (size_t i = 0; status == RS_OK && i < RS_BULK_ROWS; i++)
        status = rs_lite_bind(lite, lite->bulk, i * variant->binding_count, variant,
                              calls[i].parameters, err);
    if (status != RS_OK)
        return status;

    const int code = sqlite3_step(lite->bulk);
    /* A function that fails, in a CHECK or an index, undoes the whole statement and counts none. */
    const bool by_a_row = (code & 0xff) == SQLITE_CONSTRAINT || code == SQLITE_ERROR;
    status = rs_lite_check(lite, lite->db, by_a_row ? SQLITE_DONE : code, err);
    sqlite3_reset(lite->bulk);
    if (status != RS_OK)
        return status;
    *done = (size_t)sqlite3_changes(lite->db);
    for (size_t i = 0; i < *done; i++)
        calls[i].row_count = 1;
    return by_a_row && *done ? repair_sequence(lite, variant->query->table, err) : RS_OK;
}
