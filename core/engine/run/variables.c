/* Variables from a query: find their values, and keep them until a run finishes. */
#include "engine/run/variables.h"

#include "base/text.h"
#include "engine/journal/journal.h"
#include "job/tree.h"
#include "value/checksum.h"

static rs_status take_value(rs_kept_variable *out, const rs_variable_spec *variable,
                            rs_cursor *cursor, rs_arena *arena, rs_error *err)
{
    size_t width = 0;
    rs_cursor_names(cursor, &width);
    if (width != 1)
        return rs_fail(err, RS_EJOB, variable->where, "select one value",
                       "the query of ${%s} gives %zu columns", variable->name, width);
    const rs_value *row = NULL;
    rs_status status = rs_cursor_next(&row, cursor, err);
    if (status != RS_OK)
        return status == RS_DONE ? RS_OK : status;
    if (row->kind == RS_BLOB)
        return rs_fail(err, RS_EJOB, variable->where, "cast it to text or to a number",
                       "the query of ${%s} gives bytes", variable->name);
    if (row->kind != RS_NULL) {
        const rs_text text = rs_value_show(arena, row);
        out->value = rs_arena_copy(arena, text.bytes, text.length);
        out->is_text = row->kind == RS_TEXT && !rs_cursor_is_decimal(cursor, 0);
    }
    status = rs_cursor_next(&row, cursor, err);
    if (status == RS_OK)
        return rs_fail(err, RS_EJOB, variable->where, "use max(), or add LIMIT 1",
                       "the query of ${%s} gives several rows", variable->name);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status ask(rs_kept_variable *out, const rs_variable_spec *variable, rs_context *context,
                     rs_error *err)
{
    rs_store *store = NULL;
    rs_cursor *cursor = NULL;
    rs_status status = rs_context_store(&store, context, variable->connection, err);
    if (status == RS_OK)
        status = rs_cursor_open(&cursor, store, variable->query, NULL, variable->where, err);
    if (status == RS_OK)
        status = take_value(out, variable, cursor, &context->arena, err);
    /* Where columns have types, the default takes that of the query's. */
    if (status == RS_OK && !out->value && rs_store_about(store)->coerces_values)
        out->is_text = !rs_cursor_is_decimal(cursor, 0);
    rs_cursor_close(cursor);
    if (!out->value)
        out->value = variable->fallback;
    if (status == RS_OK && !out->value)
        return rs_fail(err, RS_EJOB, variable->where, "give the variable a default",
                       "the query of ${%s} gives no value", variable->name);
    return status;
}

static rs_kept_variable named(const rs_context *context, const char *name)
{
    return (rs_kept_variable){
        .job = context->spec->name, .table = context->root->table->name, .name = name};
}

/* A value that was kept for one ${REGION} would skip rows of another, so a digest of the query's
 * arguments is kept with it. */
static rs_status check_arguments(rs_query_values *values, const rs_variable_spec *variable,
                                 rs_context *context, rs_state *state, rs_error *err)
{
    rs_kept_variable *kept = &values->values[values->count++];
    *kept = named(context, rs_arena_format(&context->arena, "${%s} arguments", variable->name));
    const rs_status status = rs_kept_variable_find(kept, state, &context->arena, err);
    const char *earlier = kept->value;
    const rs_digest digest = rs_digest_of(rs_text_of(variable->arguments));
    char hex[RS_DIGEST_HEX];
    rs_digest_to_text(hex, &digest);
    kept->value = rs_arena_copy(&context->arena, hex, sizeof hex);
    if (status != RS_OK || !earlier || strcmp(earlier, kept->value) == 0)
        return status;
    return rs_fail(err, RS_EJOB, variable->where,
                   "finish or undo that run first, with the values that it had",
                   "${%s} is kept from a run that did not finish, in which the variables of its "
                   "query had other values",
                   variable->name);
}

/* The run is about to drop the kept value without having used it. */
static rs_status warn_if_kept(const rs_variable_spec *variable, rs_context *context,
                              rs_state *state, rs_error *err)
{
    rs_kept_variable kept = named(context, variable->name);
    const rs_status status = rs_kept_variable_find(&kept, state, &context->arena, err);
    if (kept.value)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "${%s} is given, but a run that did not finish had %.200s; that is "
                          "dropped when this run finishes, so see that no rows are skipped",
                          kept.name, kept.value);
    return status;
}

static rs_status find_value(rs_query_values *values, const rs_variable_spec *variable,
                            rs_context *context, rs_state *state, rs_error *err)
{
    rs_kept_variable *value = &values->values[values->count++];
    *value = named(context, variable->name);
    rs_status status = rs_kept_variable_find(value, state, &context->arena, err);
    const bool was_kept = value->value;
    if (status == RS_OK && !was_kept)
        status = ask(value, variable, context, err);
    if (status != RS_OK)
        return status;
    values->unsaved |= !was_kept;
    rs_context_notice(context, was_kept ? RS_NOTICE_INFO : RS_NOTICE_PLAN, "${%s} is %.200s%s",
                      value->name, value->value,
                      was_kept ? ", kept from a run that did not finish" : "");
    return RS_OK;
}

rs_status rs_query_values_bind(rs_query_values *values, rs_context *context, const rs_job *job,
                               rs_error *err)
{
    const size_t count = context->spec->variable_count;
    if (!count)
        return RS_OK;
    values->values = rs_arena_array(&context->arena, 2 * count, sizeof *values->values);
    rs_job *bound = rs_job_copy(job);
    rs_state *state = rs_state_new(context->store);
    rs_status status = RS_OK;
    /* The job is resolved again for each, as the next one's query may use it. */
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        const rs_variable_spec *variable = &context->spec->variables[i];
        if (variable->is_given) {
            status = warn_if_kept(variable, context, state, err);
            continue;
        }
        if (variable->arguments)
            status = check_arguments(values, variable, context, state, err);
        if (status == RS_OK)
            status = find_value(values, variable, context, state, err);
        if (status != RS_OK)
            break;
        const rs_kept_variable *found = &values->values[values->count - 1];
        rs_job_bind(bound, &(rs_variable_value){found->name, found->value, .from_query = true,
                                                .is_text = found->is_text});
        status = rs_context_rebind(context, bound, err);
    }
    rs_state_free(state);
    rs_job_free(bound);
    return status;
}

rs_status rs_query_values_save(rs_query_values *values, rs_writer *writer, int64_t journal_run,
                               rs_error *err)
{
    values->journal_run = journal_run;
    if (!values->unsaved)
        return RS_OK;
    values->unsaved = false;
    rs_status status = rs_writer_begin(writer, err);
    for (size_t i = 0; status == RS_OK && i < values->count; i++)
        status =
            rs_kept_variable_add(writer->connection.state, &values->values[i], journal_run, err);
    return status;
}

/* To undo this run leaves the earlier one unfinished again, so its values must come back. */
static rs_status journal_inherited(rs_writer *writer, int64_t journal_run, rs_error *err)
{
    const rs_context *context = writer->context;
    rs_state *state = writer->connection.state;
    rs_arena arena = {0};
    rs_edits deletes = {0};
    rs_status status = rs_kept_variables_inherited(
        &deletes, state, context->spec->name, context->root->table->name, journal_run, &arena, err);
    if (status == RS_OK)
        status = rs_journal_pairs(writer->journal, state, &deletes, err);
    rs_arena_free(&arena);
    return status;
}

rs_status rs_query_values_clear(const rs_query_values *values, rs_writer *writer, rs_error *err)
{
    const rs_context *context = writer->context;
    rs_status status = rs_writer_begin(writer, err);
    if (status == RS_OK && writer->journal)
        status = journal_inherited(writer, values->journal_run, err);
    if (status != RS_OK)
        return status;
    return rs_kept_variables_clear(writer->connection.state, context->spec->name,
                                   context->root->table->name, err);
}
