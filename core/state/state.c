/* Find, make and version Rowsmith's own tables, and keep their prepared statements. */
#include "state/query.h"

#include <assert.h>
#include <inttypes.h>

typedef struct prepared {
    const rs_own_query *query;
    rs_statement *statement;
    struct prepared *next;
} prepared;

typedef struct {
    bool sought;
    bool made;             /* By this store, and so perhaps not committed. */
    const rs_table *table; /* NULL if it is absent. */
    prepared *statements;
} sighting;

struct rs_state {
    rs_store *store;  /* Has the tables. */
    rs_store *target; /* Has the user's; it is often the same. */
    rs_arena arena;
    rs_arena passing; /* For the results that nobody reads. */
    sighting tables[RS_OWN_COUNT];
    const rs_table *probed; /* The user's table that `probe` searches. */
    rs_statement *probe;
};

static const rs_own_query read_version = {RS_OWN_FORMAT, RS_SELECT, .keys = RS_BIT(FORMAT_TABLE),
                                          .returns = RS_BIT(FORMAT_VERSION)};
static const rs_own_query write_version = {RS_OWN_FORMAT, RS_INSERT,
                                           .writes = RS_BIT(FORMAT_TABLE) | RS_BIT(FORMAT_VERSION),
                                           .skip_if_duplicate = true};

rs_state *rs_state_new(rs_store *store)
{
    rs_state *state = rs_alloc(1, sizeof *state);
    state->store = rs_store_for_state(store);
    state->target = store;
    return state;
}

void rs_state_free(rs_state *state)
{
    if (!state)
        return;
    rs_arena_free(&state->arena);
    rs_arena_free(&state->passing);
    free(state);
}

rs_store *rs_state_store(const rs_state *state)
{
    return state->store;
}

rs_store *rs_state_target(const rs_state *state)
{
    return state->target;
}

bool rs_state_owns(const char *table)
{
    for (unsigned own = 0; own < RS_OWN_COUNT; own++)
        if (strcmp(table, rs_own_schema_of(own)->table.table) == 0)
            return true;
    return false;
}

void rs_state_forget(rs_state *state)
{
    for (size_t i = 0; i < RS_OWN_COUNT; i++)
        if (state->tables[i].made || !state->tables[i].table)
            state->tables[i] = (sighting){0};
}

static rs_status check_version(rs_state *state, const rs_own_schema *schema, rs_error *err)
{
    const rs_value name = rs_value_string(schema->table.table);
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &read_version, &name, &state->arena, err);
    if (status != RS_OK || !call.row_count || rs_own_number(call.rows) <= (uint64_t)schema->version)
        return status;
    return rs_fail(err, RS_EJOB, rs_store_about(state->store)->name, "upgrade Rowsmith",
                   "table \"%s\" has format version %" PRId64 ", from a newer Rowsmith; this one "
                   "knows version %" PRId64,
                   schema->table.table, call.rows->integer, schema->version);
}

static rs_status check_columns(const rs_state *state, const rs_table *table,
                               const rs_definition *wanted, rs_error *err)
{
    for (size_t i = 0; i < wanted->column_count; i++)
        if (rs_table_find(table, wanted->columns[i].name) != i)
            return rs_fail(err, RS_EJOB, rs_store_about(state->store)->name,
                           "names that start with rowsmith_ are Rowsmith's own: rename the table",
                           "table \"%s\" is not as Rowsmith made it: column %zu is not \"%s\"",
                           table->name, i + 1, wanted->columns[i].name);
    return RS_OK;
}

rs_status rs_own_table(const rs_table **out, rs_state *state, rs_own own, rs_error *err)
{
    sighting *seen = &state->tables[own];
    *out = seen->table;
    if (seen->sought)
        return RS_OK;
    const rs_own_schema *schema = rs_own_schema_of(own);
    rs_status status = rs_store_describe(out, state->store, schema->table.table, err);
    if (status == RS_OK && *out && own != RS_OWN_FORMAT)
        status = check_version(state, schema, err);
    if (status == RS_OK && *out)
        status = check_columns(state, *out, &schema->table, err);
    if (status == RS_OK)
        *seen = (sighting){.sought = true, .made = seen->made, .table = *out};
    return status;
}

static rs_status make(rs_state *state, rs_own own, rs_error *err)
{
    const rs_own_schema *schema = rs_own_schema_of(own);
    const rs_table *table = NULL;
    rs_definition definition = schema->table;
    definition.with_index = schema->index.index ? &schema->index : NULL;
    rs_status status = rs_store_define(state->store, &definition, err);
    if (status == RS_OK && schema->index.index)
        status = rs_store_define(state->store, &schema->index, err);
    state->tables[own] = (sighting){.made = true};
    if (status == RS_OK)
        status = rs_own_table(&table, state, own, err);
    const rs_value row[] = {rs_value_string(schema->table.table),
                            rs_value_integer(schema->version)};
    return status == RS_OK ? rs_own_run(NULL, state, &write_version, row, NULL, err) : status;
}

/* Someone else may have made the table since it was found absent. */
static rs_status look_again(const rs_table **out, rs_state *state, rs_own own, rs_error *err)
{
    if (!state->tables[own].table)
        state->tables[own].sought = false;
    return rs_own_table(out, state, own, err);
}

static rs_status need(rs_state *state, rs_own own, rs_error *err)
{
    const rs_table *format = NULL, *table = state->tables[own].table;
    if (table)
        return RS_OK;
    rs_status status = look_again(&format, state, RS_OWN_FORMAT, err);
    if (status == RS_OK)
        status = look_again(&table, state, own, err);
    if (status == RS_OK && !table && !format)
        status = make(state, RS_OWN_FORMAT, err);
    return status == RS_OK && !table ? make(state, own, err) : status;
}

rs_status rs_state_make(rs_state *state, unsigned parts, rs_error *err)
{
    rs_status status = RS_OK;
    for (unsigned own = 0; own < RS_OWN_COUNT && status == RS_OK; own++)
        if (parts & rs_own_schema_of(own)->part)
            status = need(state, own, err);
    return status;
}

static rs_columns list(const rs_table *table, uint32_t set, rs_arena *arena)
{
    size_t *at = rs_arena_array(arena, table->column_count, sizeof *at), count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (set == RS_WHOLE_ROW || (i < 32 && set & RS_BIT(i)))
            at[count++] = i;
    return (rs_columns){at, count};
}

static rs_query bind_query(const rs_own_query *query, const rs_table *table, rs_arena *arena)
{
    return (rs_query){.verb = query->verb,
                      .table = table,
                      .writes = list(table, query->writes, arena),
                      .keys = list(table, query->keys, arena),
                      .returns = list(table, query->returns, arena),
                      .order = list(table, query->order, arena),
                      .limit = query->limit,
                      .skip_if_duplicate = query->skip_if_duplicate};
}

static rs_status prepare(rs_statement **out, rs_state *state, const rs_own_query *query,
                         rs_error *err)
{
    sighting *seen = &state->tables[query->table];
    for (const prepared *known = seen->statements; known; known = known->next) {
        *out = known->statement;
        if (known->query == query)
            return RS_OK;
    }
    const rs_query bound = bind_query(query, seen->table, &state->arena);
    const rs_status status = rs_store_prepare(out, state->store, &bound, err);
    if (status != RS_OK)
        return status;
    prepared *added = rs_arena_array(&state->arena, 1, sizeof *added);
    *added = (prepared){query, *out, seen->statements};
    seen->statements = added;
    return RS_OK;
}

rs_status rs_own_run(rs_call *call, rs_state *state, const rs_own_query *query,
                     const rs_value *parameters, rs_arena *arena, rs_error *err)
{
    if (call)
        *call = (rs_call){0};
    const rs_table *table = NULL;
    rs_status status = rs_own_table(&table, state, query->table, err);
    if (status != RS_OK)
        return status;
    assert(table || query->verb != RS_INSERT);
    if (!table)
        return RS_OK;
    rs_statement *statement = NULL;
    status = prepare(&statement, state, query, err);
    if (status != RS_OK)
        return status;
    rs_arena_reset(&state->passing);
    return rs_statement_run(call, statement, parameters, arena ? arena : &state->passing, err);
}

rs_status rs_own_run_all(rs_call *calls, size_t count, rs_state *state, const rs_own_query *query,
                         rs_arena *arena, rs_error *err)
{
    const rs_table *table = NULL;
    rs_statement *statement = NULL;
    rs_status status = rs_own_table(&table, state, query->table, err);
    if (status == RS_OK && table)
        status = prepare(&statement, state, query, err);
    for (size_t i = 0; i < count; i++)
        calls[i] = (rs_call){.statement = statement, .parameters = calls[i].parameters};
    return statement ? rs_store_call(state->store, calls, count, arena, err) : status;
}

rs_status rs_own_scan(rs_state *state, const rs_own_query *query, const rs_value *parameters,
                      rs_scan_fn *visit, void *context, rs_error *err)
{
    const rs_table *table = NULL;
    const rs_status status = rs_own_table(&table, state, query->table, err);
    if (status != RS_OK || !table)
        return status;
    rs_arena_reset(&state->passing);
    const rs_query bound = bind_query(query, table, &state->passing);
    return rs_store_scan(state->store, &bound, parameters, visit, context, err);
}

rs_status rs_state_has_row(bool *out, rs_state *state, const rs_table *table, const rs_value *key,
                           rs_error *err)
{
    const rs_query query = {.verb = RS_SELECT,
                            .table = table,
                            .keys = table->primary_key,
                            .returns = table->primary_key};
    rs_status status = RS_OK;
    if (state->probed != table)
        status = rs_store_prepare(&state->probe, state->target, &query, err);
    state->probed = status == RS_OK ? table : NULL;
    rs_call call = {0};
    rs_arena_reset(&state->passing);
    if (status == RS_OK)
        status = rs_statement_run(&call, state->probe, key, &state->passing, err);
    *out = call.row_count > 0;
    return status;
}

const char *rs_own_string(rs_arena *arena, const rs_value *value)
{
    return value->kind == RS_TEXT ? rs_arena_copy(arena, value->bytes, value->length) : NULL;
}
