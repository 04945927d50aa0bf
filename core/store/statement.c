/* Statements, the variants that they keep, and the calls and scans that are made with them. */
#include "base/text.h"
#include "store/driver.h"

/* Twenty columns that may each be absent make a million patterns. Few feeds show many. */
enum { MOST_VARIANTS_KEPT = 256 };

static void copy_columns(rs_columns *columns, rs_arena *arena)
{
    size_t *at = rs_arena_array(arena, columns->count, sizeof *at);
    for (size_t i = 0; i < columns->count; i++)
        at[i] = columns->at[i];
    columns->at = at;
}

rs_status rs_store_prepare(rs_statement **out, rs_store *store, const rs_query *query,
                           rs_error *err)
{
    *out = NULL;
    if (query->verb != RS_SELECT && query->table->is_view)
        return rs_fail(err, RS_EJOB, store->properties.name, "name the table behind it",
                       "\"%s\" is a view, which cannot be written", query->table->name);

    const rs_row_ops *ops = store->driver->rows;
    const rs_status status =
        ops && ops->check ? ops->check(query, store->properties.name, err) : RS_OK;
    if (status != RS_OK)
        return status;

    rs_arena *arena = &store->arena;
    rs_statement *statement = rs_arena_take(arena, sizeof *statement);
    *statement = (rs_statement){.next = store->statements, .store = store, .query = *query};
    statement->pattern = rs_arena_take(arena, rs_query_parameter_count(query));
    copy_columns(&statement->query.writes, arena);
    copy_columns(&statement->query.resets, arena);
    copy_columns(&statement->query.keys, arena);
    copy_columns(&statement->query.returns, arena);
    copy_columns(&statement->query.order, arena);
    *out = store->statements = statement;
    return RS_OK;
}

size_t rs_statement_parameter_count(const rs_statement *statement)
{
    return rs_query_parameter_count(&statement->query);
}

static void release(const rs_store *store, rs_statement_variant *variant)
{
    if (variant && RS_OPS(store, sql)->unprepare)
        RS_OPS(store, sql)->unprepare(variant);
    rs_statement_variant_free(variant);
}

void rs_store_forget_statements(rs_store *store)
{
    for (rs_statement *statement = store->statements; statement; statement = statement->next) {
        release(store, statement->passing);
        while (statement->variants) {
            rs_statement_variant *variant = statement->variants;
            statement->variants = variant->next;
            release(store, variant);
        }
    }
    store->statements = NULL;
}

/* Unlink and return the kept variant that has the statement's `pattern`, or NULL. */
static rs_statement_variant *take_variant(rs_statement *statement)
{
    const size_t count = rs_query_parameter_count(&statement->query);
    for (rs_statement_variant **link = &statement->variants; *link; link = &(*link)->next) {
        rs_statement_variant *variant = *link;
        if (memcmp(variant->pattern, statement->pattern, count) == 0) {
            *link = variant->next;
            return variant;
        }
    }
    return NULL;
}

rs_statement_variant *rs_statement_variant_for(rs_statement *statement, const rs_value *parameters)
{
    rs_query_pattern(statement->pattern, &statement->query, parameters);
    rs_statement_variant *variant = take_variant(statement);
    if (!variant) {
        variant = rs_statement_variant_new(RS_OPS(statement->store, sql)->dialect,
                                           &statement->query, parameters, NULL);
        variant->kept = statement->variant_count < MOST_VARIANTS_KEPT;
        statement->variant_count += variant->kept;
    }
    if (variant->kept) {
        variant->next = statement->variants;
        statement->variants = variant;
    } else {
        release(statement->store, statement->passing);
        statement->passing = variant;
    }
    return variant;
}

rs_reject_reason *rs_refusal_new(rs_arena *arena, rs_refused how, const char *words,
                                 const char *column)
{
    static const char *const causes[] = {
        [RS_REFUSED_OTHER] = "refused by the database",
        [RS_REFUSED_UNIQUE] = "must be unique",
        [RS_REFUSED_NULL] = "must not be empty",
        [RS_REFUSED_FOREIGN_KEY] = "breaks a foreign key",
        [RS_REFUSED_CHECK] = "fails a check constraint",
        [RS_REFUSED_TRIGGER] = "refused by a trigger",
        [RS_REFUSED_TYPE] = "does not fit its column",
    };
    rs_reject_reason *reason = rs_arena_take(arena, sizeof *reason);
    *reason = (rs_reject_reason){.cause = causes[how],
                                 .detail = rs_arena_strdup(arena, words),
                                 .column = rs_arena_strdup(arena, column)};
    return reason;
}

const rs_reject_reason *rs_refusal_of_empty(const rs_call *call, rs_arena *arena)
{
    const rs_query *query = &call->statement->query;
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_column *column = &query->table->columns[query->writes.at[i]];
        if (column->not_null && !column->automatic && call->parameters[i].kind == RS_NULL)
            return rs_refusal_new(arena, RS_REFUSED_NULL, NULL, column->name);
    }
    return NULL;
}

void rs_store_use_writers(rs_store *store, unsigned writers)
{
    assert(store->properties.request_per_call);
    store->writers = writers;
}

rs_status rs_store_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                        rs_error *err)
{
    for (size_t i = 0; i < count; i++)
        calls[i] = (rs_call){.statement = calls[i].statement, .parameters = calls[i].parameters};
    return count ? RS_OPS(store, rows)->call(store, calls, count, arena, err) : RS_OK;
}

rs_status rs_statement_run(rs_call *call, rs_statement *statement, const rs_value *parameters,
                           rs_arena *arena, rs_error *err)
{
    rs_call own = {.statement = statement, .parameters = parameters};
    const rs_status status = rs_store_call(statement->store, &own, 1, arena, err);
    if (call)
        *call = own;
    if (status != RS_OK || !own.refusal)
        return status;
    return rs_fail(err, RS_EDATA, statement->store->properties.name, NULL, "table \"%s\": %s",
                   statement->query.table->name,
                   own.refusal->detail ? own.refusal->detail : own.refusal->cause);
}

rs_status rs_store_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                        rs_scan_fn *visit, void *context, rs_error *err)
{
    const rs_status status =
        RS_OPS(store, rows)->scan(store, query, parameters, visit, context, err);
    return status == RS_DONE ? RS_OK : status;
}

rs_status rs_store_index_for(const char **name, rs_store *store, const rs_query *query,
                             rs_error *err)
{
    *name = NULL;
    return store->driver->sql ? store->driver->sql->index_for(name, store, query, err) : RS_OK;
}

typedef struct {
    rs_text prefix;
    uint64_t highest;
} numbering;

/* The number that `text` has after `prefix`; 0 if there is none, or it is beyond 64 bits. */
static uint64_t number_after(rs_text text, rs_text prefix)
{
    if (text.length < prefix.length || memcmp(text.bytes, prefix.bytes, prefix.length) != 0)
        return 0;
    uint64_t number = 0;
    for (size_t i = prefix.length; i < text.length; i++) {
        const unsigned digit = (unsigned)(text.bytes[i] - '0');
        if (digit > 9 || number > (UINT64_MAX - digit) / 10)
            return 0;
        number = number * 10 + digit;
    }
    return number;
}

static rs_status note_number(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    numbering *seen = context;
    uint64_t number = 0;
    if (row->kind == RS_TEXT)
        number = number_after(rs_value_bytes(row), seen->prefix);
    else if (row->kind == RS_INTEGER && row->integer > 0 && seen->prefix.length == 0)
        number = (uint64_t)row->integer;
    if (number > seen->highest)
        seen->highest = number;
    return RS_OK;
}

rs_status rs_store_highest(uint64_t *out, rs_store *store, const rs_table *table, size_t column,
                           const char *prefix, rs_error *err)
{
    numbering seen = {.prefix = rs_text_of(prefix ? prefix : "")};
    const rs_query query = {.verb = RS_SELECT, .table = table, .returns = {&column, 1}};
    const rs_status status = rs_store_scan(store, &query, NULL, note_number, &seen, err);
    *out = seen.highest;
    return status;
}

rs_status rs_store_normalize(rs_value *out, rs_store *store, const rs_column *column,
                             const rs_value *value, rs_arena *arena, rs_error *err)
{
    return RS_OPS(store, rows)->normalize(out, store, column, value, arena, err);
}

rs_status rs_store_number_past(rs_store *store, const rs_table *table, size_t column, int64_t used,
                               rs_error *err)
{
    if (!RS_OPS(store, rows)->number_past)
        return RS_OK;
    return RS_OPS(store, rows)->number_past(store, table, column, used, err);
}
