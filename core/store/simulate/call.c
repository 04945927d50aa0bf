/* Carry out calls: first ask the target about all of them at once, then apply them in order. */
#include "store/simulate/simulation.h"

/* The target's statements behind one of ours, each prepared when it is first needed. */
typedef struct {
    rs_statement *as_given; /* For a table that has not been written. */
    rs_statement *whole;
} selects;

static const rs_value *keys_of(const rs_call *call)
{
    return call->parameters ? call->parameters + call->statement->query.writes.count : NULL;
}

static rs_status select_for(rs_statement **out, rs_simulation *simulation, rs_statement *statement,
                            bool whole, rs_error *err)
{
    if (!statement->prepared)
        statement->prepared = rs_arena_array(&simulation->base.arena, 1, sizeof(selects));
    selects *known = statement->prepared;
    rs_statement **slot = whole ? &known->whole : &known->as_given;
    rs_status status = RS_OK;
    if (!*slot) {
        rs_query query = whole ? rs_simulation_select_for(&statement->query, &simulation->passing)
                               : statement->query;
        query.for_update = false;
        assert(query.verb == RS_SELECT);
        status = rs_store_prepare(slot, rs_simulation_origin(simulation, query.table), &query, err);
    }
    *out = *slot;
    return status;
}

/* Fill in what to ask the target about `call`. Its statement stays NULL if there is nothing. */
static rs_status plan_question(rs_call *question, rs_simulation *simulation, const rs_call *call,
                               rs_error *err)
{
    const rs_query *query = &call->statement->query;
    rs_written_table *table = rs_written_find(simulation->written, query->table);
    if (query->verb == RS_INSERT ||
        rs_simulation_origin(simulation, query->table) == simulation->created)
        return RS_OK;
    question->parameters = keys_of(call);
    const rs_value *identity =
        table ? rs_simulation_identity(query, question->parameters, &simulation->passing) : NULL;
    bool known = false;
    const rs_status status =
        identity ? rs_written_get(&known, NULL, table, identity, NULL, err) : RS_OK;
    if (status != RS_OK || known)
        return status;
    return select_for(&question->statement, simulation, call->statement, table != NULL, err);
}

/* What the target holds does not depend on simulated writes, so one batch serves all the calls. */
static rs_status ask_target(rs_call *answers, rs_simulation *simulation, const rs_call *calls,
                            size_t count, rs_arena *arena, rs_error *err)
{
    rs_call *questions = rs_arena_array(&simulation->passing, count, sizeof *questions);
    size_t asked = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        status = plan_question(&answers[i], simulation, &calls[i], err);
        if (answers[i].statement)
            questions[asked++] = answers[i];
    }
    if (status == RS_OK)
        status = rs_store_call(simulation->base.inner, questions, asked, arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (answers[i].statement)
            answers[i] = *questions++;
    return status;
}

static const rs_value *updated(const rs_call *call, const rs_value *before, rs_arena *arena)
{
    const rs_query *query = &call->statement->query;
    const size_t size = query->table->column_count * sizeof *before;
    rs_value *row = memcpy(rs_arena_take(arena, size), before, size);
    for (size_t i = 0; i < query->writes.count; i++)
        if (call->parameters[i].kind != RS_ABSENT)
            row[query->writes.at[i]] = call->parameters[i];
    for (size_t i = 0; i < query->resets.count; i++) {
        const size_t at = query->resets.at[i];
        row[at] = rs_simulation_default(&query->table->columns[at], arena);
    }
    return row;
}

static rs_status insert(rs_row_list *out, rs_simulation *simulation, rs_written_table *table,
                        const rs_call *call, rs_error *err)
{
    rs_value *row = NULL;
    const rs_status status = rs_simulation_new_row(&row, simulation, table, &call->statement->query,
                                                   call->parameters, err);
    *out = (rs_row_list){rs_arena_take(&simulation->passing, sizeof *out->rows), 1};
    out->rows[0] = row;
    return status == RS_OK ? rs_written_put(table, NULL, row, err) : status;
}

static void give_back(rs_call *call, rs_row_list list, rs_arena *arena)
{
    const rs_columns returns = call->statement->query.returns;
    rs_value *values = rs_arena_array(arena, list.count * returns.count, sizeof *values);
    call->row_count = list.count;
    call->rows = values;
    for (size_t i = 0; i < list.count; i++)
        for (size_t j = 0; j < returns.count; j++)
            *values++ = rs_value_copy(arena, &list.rows[i][returns.at[j]]);
}

static rs_status apply(rs_simulation *simulation, rs_call *call, const rs_call *stored,
                       rs_arena *arena, rs_error *err)
{
    const rs_query *query = &call->statement->query;
    rs_written_table *table = rs_written_find(simulation->written, query->table);
    if (!table || stored->refusal) {
        *call = (rs_call){call->statement, call->parameters, stored->row_count, stored->rows,
                          stored->refusal};
        return RS_OK;
    }
    /* A driver without SQL makes this test itself before it writes. */
    if (!simulation->driver.sql && (call->refusal = rs_refusal_of_empty(call, arena)))
        return RS_OK;
    rs_arena *passing = &simulation->passing;
    rs_row_list list = {0};
    rs_status status =
        query->verb == RS_INSERT
            ? insert(&list, simulation, table, call, err)
            : rs_simulation_find(&list, table, query, keys_of(call), stored, passing, err);
    for (size_t i = 0; status == RS_OK && i < list.count; i++) {
        const rs_value *before = list.rows[i];
        if (query->verb == RS_UPDATE) {
            list.rows[i] = updated(call, before, passing);
            status = rs_written_put(table, before, list.rows[i], err);
        } else if (query->verb == RS_DELETE) {
            status = rs_written_put(table, before, NULL, err);
        }
    }
    if (status == RS_OK)
        give_back(call, list, arena);
    return status;
}

rs_status rs_simulation_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                             rs_error *err)
{
    rs_simulation *simulation = rs_simulation_of(store);
    rs_arena_reset(&simulation->passing);
    for (size_t i = 0; i < count; i++) {
        const rs_query *query = &calls[i].statement->query;
        if (query->verb == RS_SELECT || rs_written_find(simulation->written, query->table))
            continue;
        if (!query->table->identity.count)
            return rs_fail(err, RS_EJOB, store->properties.name, "give it a primary key",
                           "writes to \"%s\" cannot be simulated", query->table->name);
        rs_written_add(simulation->written, query->table);
    }
    rs_call *answers = rs_arena_array(&simulation->passing, count, sizeof *answers);
    rs_status status = ask_target(answers, simulation, calls, count, arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = apply(simulation, &calls[i], &answers[i], arena, err);
    return status;
}
