/* Whether a job fits its source and target, and what its operator should know before a run. */
#include "engine/run/check.h"

#include "engine/bind/versioning.h"
#include "engine/journal/journal.h"
#include "engine/missing/cascade.h"
#include "engine/missing/missing.h"
#include "engine/run/inputs.h"
#include "engine/run/privileges.h"
#include "engine/run/replace.h"
#include "engine/run/resume.h"
#include "engine/run/source_paths.h"
#include "engine/transform/lookup.h"
#include "engine/write/xref_write.h"
#include "job/variables.h"
#include "state/search_path.h"

#include <inttypes.h>

/* Rows would be inserted a second time if what earlier runs recorded were not found. */
static rs_status check_search_path(const rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const rs_table *table = context->root->table;
    rs_status status = RS_OK;
    if (rs_context_inserts_blindly(context) && !context->options.restart)
        status = rs_search_path_check_resume(context->store, table, spec->name, err);
    for (size_t i = 0; status == RS_OK && i < spec->xref_count; i++)
        status = rs_search_path_check_pairs(context->store, table, &spec->xrefs[i], err);
    return status;
}

rs_status rs_check_fit(rs_plan *plan, rs_context *context, rs_error *err)
{
    rs_status status = rs_pairs_check(context, err);
    if (status == RS_OK)
        status = check_search_path(context, err);
    if (status == RS_OK)
        status = rs_replace_check(context, err);
    if (status == RS_OK)
        status = rs_cascade_check(context, err);
    if (status == RS_OK && context->spec->journal_keep)
        status = rs_journal_check(context, err);
    if (status == RS_OK)
        status = rs_context_open_source(context, err);
    if (status == RS_OK)
        status = rs_source_paths_check(context, err);
    return status == RS_OK ? rs_plan_make(plan, context, err) : status;
}

static void warn_of_required(rs_context *context, const rs_binding *binding)
{
    const rs_table *table = binding->table;
    if (!binding->parent && context->spec->mode == RS_MODE_UPDATE_ONLY)
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        const bool fills_itself = column->has_default || column->automatic || column->computed ||
                                  column->hidden || rs_versioning_fills(binding->versions, i);
        if (column->not_null && !fills_itself && !rs_columns_have(binding->written, i))
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "column \"%s\" of \"%s\" is required but not mapped, so every insert "
                              "will be rejected%s",
                              column->name, table->name,
                              rs_store_about(context->store)->request_per_call
                                  ? " unless the server's workflow or a default fills it"
                                  : "");
    }
}

static void warn_of_unmapped_keys(rs_context *context, const rs_binding *root)
{
    if (context->spec->mode == RS_MODE_UPDATE_ONLY || context->spec->alternate_table)
        return;
    for (size_t i = 0; i < root->match.keys.count; i++) {
        const rs_operand *operand = &root->match.operands[i];
        const rs_column *column = &root->table->columns[root->match.keys.at[i]];
        if (!operand->mapping && !column->has_default && !column->automatic && !column->computed)
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "column \"%s\" is in the match but not mapped, so a row that is "
                              "inserted will not be found again",
                              column->name);
    }
}

static void warn_of_idle_columns(rs_context *context, const rs_binding *root)
{
    const rs_spec *spec = context->spec;
    if (spec->checksum_column && root->checksum == RS_NO_COLUMN)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "\"%s\" has no column \"%s\", so no checksum is stored",
                          root->table->name, spec->checksum_column);
    if (!spec->missing || !spec->missing->mark)
        return;
    const rs_mapping *mapping =
        rs_binding_mapping(root, rs_table_find(root->table, spec->missing->column));
    const bool is_seen = root->compare != RS_COMPARE_FIELDS || (mapping && mapping->in_checksum);
    const bool is_written = mapping ? mapping->updated : spec->mode == RS_MODE_DELSERT;
    if (!is_seen || !is_written || spec->mode == RS_MODE_INSERT_ONLY)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "the job does not update the marked column \"%s\", so a row that returns "
                          "to the source keeps its mark",
                          spec->missing->column);
}

static rs_status warn_of_link(rs_context *context, const rs_table *table, rs_columns columns,
                              rs_error *err)
{
    const rs_query query = {
        .verb = RS_SELECT, .table = table, .keys = columns, .returns = table->identity};
    const char *index = NULL;
    const rs_status status = rs_store_index_for(&index, context->store, &query, err);
    if (status == RS_OK && !index)
        rs_context_notice(
            context, RS_NOTICE_WARNING,
            "no index serves the link column \"%s\" of \"%s\", so each document reads "
            "that whole table; `rowsmith prepare` adds one",
            table->columns[columns.at[0]].name, table->name);
    return status;
}

/* Over a REST API, only a search shows that the user may read entries, and how they come. */
static rs_status try_search(rs_context *context, rs_error *err)
{
    const rs_binding *root = context->root;
    if (!rs_store_about(context->store)->request_per_call || !root->match.condition)
        return RS_OK;
    const rs_table *table = root->search.table;
    const rs_query query = {.verb = RS_SELECT,
                            .table = table,
                            .returns = rs_columns_all(table, &context->arena),
                            .limit = 1};
    rs_statement *statement = NULL;
    const rs_status status = rs_store_prepare(&statement, context->store, &query, err);
    return status == RS_OK ? rs_statement_run(NULL, statement, NULL, &context->arena, err) : status;
}

static rs_status warn_of_tables(rs_context *context, const rs_plan *plan, rs_error *err)
{
    const rs_binding *root = context->root;
    if (root->match.condition && !plan->index_name && (context->capabilities & RS_CAN_RUN_SQL))
        rs_context_notice(context, RS_NOTICE_WARNING, "no index serves the match on \"%s\", so %s",
                          root->search.table->name,
                          plan->why_no_index
                              ? "each row reads the whole table"
                              : "each run reads the whole table; `rowsmith prepare` adds one");
    if (context->spec->xref_count && root->table->reuses_keys)
        rs_context_notice(
            context, RS_NOTICE_WARNING,
            "SQLite may reuse the key of a row deleted from \"%s\", and its cross "
            "reference would then point to another row; declare the key AUTOINCREMENT",
            root->table->name);
    warn_of_unmapped_keys(context, root);
    warn_of_idle_columns(context, root);
    rs_status status = try_search(context, err);
    for (const rs_binding *b = root; status == RS_OK && b; b = rs_binding_next(b)) {
        warn_of_required(context, b);
        if (b->parent && !b->spec->history)
            status = warn_of_link(context, b->table, b->links, err);
    }
    return status;
}

typedef struct {
    rs_keymap *keys;
    const rs_shape *shape;
    bool *filled; /* By slot: some row has a value there. */
    uint64_t rows;
    uint64_t repeats, malformed;
    uint64_t first_repeat, first_malformed; /* Their lines. */
} findings;

static rs_status count_row(void *user_data, rs_row *row, rs_error *err)
{
    findings *c = user_data;
    if (row->record->malformed && !c->malformed++)
        c->first_malformed = row->record->line;
    c->rows++;
    for (size_t i = 0; !row->record->malformed && i < c->shape->field_count; i++)
        c->filled[i] |= row->record->item.cells[i].kind != RS_NULL;
    if (row->decided || row->key_state != RS_KEY_READ || !c->keys)
        return RS_OK;
    rs_text earlier;
    const rs_status status = rs_keymap_add(&earlier, c->keys, row->key, (rs_text){"", 0}, err);
    if (status == RS_OK && earlier.bytes && !c->repeats++)
        c->first_repeat = row->record->line;
    return status;
}

/* A document has no header to check a path against, and a misspelt one is simply NULL. */
static void warn_of_paths(rs_context *context, const findings *c)
{
    const rs_source_type type = context->spec->source.type;
    if (!rs_source_has(type, RS_IS_DOCUMENT) || c->rows == c->malformed)
        return;
    for (size_t i = 0; i < c->shape->field_count; i++)
        if (!c->filled[i])
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "%s: no record has a value at \"%s\"; is the path correct?",
                              c->shape->wheres[i], c->shape->fields[i]);
}

/* Read the whole source, unless it is a pipe. */
static rs_status warn_of_rows(rs_context *context, const rs_plan *plan, rs_writer *writer,
                              rs_error *err)
{
    if (!rs_source_describe(context->source)->identity)
        return RS_OK;
    const rs_shape *shape = &context->spec->shape;
    findings c = {.keys = context->spec->unique ? NULL : rs_keymap_new(plan->share_bytes, 0),
                  .shape = shape,
                  .filled = rs_arena_array(&context->arena, shape->field_count, sizeof(bool))};
    const rs_status status = rs_read_ahead_survey(context, plan, &writer->converter,
                                                  "reading the source", count_row, &c, err);
    rs_keymap_free(c.keys);
    if (status == RS_OK)
        warn_of_paths(context, &c);
    if (c.malformed)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "the source has malformed rows, which will be rejected: %" PRIu64
                          ", the first on line %" PRIu64,
                          c.malformed, c.first_malformed);
    if (c.repeats)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "the source repeats keys (%" PRIu64
                          " more rows, the first on line %" PRIu64
                          ") and the job has no <unique>, so each is applied in turn on every run",
                          c.repeats, c.first_repeat);
    return status;
}

static rs_status warn_of_interruption(uint64_t *rows, rs_context *context, const rs_plan *plan,
                                      rs_error *err)
{
    rs_state *state = rs_state_new(context->store);
    rs_checkpoints *checkpoints = NULL;
    const rs_status status = rs_checkpoints_open(&checkpoints, context, plan, state, err);
    *rows = checkpoints ? rs_checkpoints_rows(checkpoints) : 0;
    if (*rows)
        rs_context_notice(context, RS_NOTICE_INFO,
                          "an interrupted run committed %" PRIu64 " rows; the next run resumes it",
                          *rows);
    rs_checkpoints_close(checkpoints);
    rs_state_free(state);
    return status;
}

static void warn_of_keywords(rs_context *context, const rs_job *job)
{
    for (const rs_element *e = rs_job_root(job); e; e = rs_element_following(e)) {
        const char *setting = NULL, *keyword = rs_stray_keyword(&setting, e);
        if (keyword)
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "%s in %s of <%s> is taken as those letters; a keyword has its value "
                              "only in an expression",
                              keyword, setting, rs_element_name(e));
    }
}

static void warn_of_boundary(rs_context *context)
{
    const rs_spec *spec = context->spec;
    if (spec->source.uses_queried && spec->mode == RS_MODE_APPEND)
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "the job appends from where it left off: >= doubles the rows at the "
                          "boundary, and > loses those that arrive late; use >= with a <match>");
}

/* A variable's query may need what <before> does, and only a run or a preview does that. */
static rs_status open_inputs(rs_inputs *inputs, rs_context *context, const rs_job *job,
                             rs_error *err)
{
    const rs_status status = rs_inputs_choose(inputs, context, false, err);
    if (status != RS_OK || inputs->nothing_new || context->spec->before)
        return status;
    return rs_query_values_bind(&inputs->variables, context, job, err);
}

static rs_status check(rs_context *context, rs_error *err)
{
    rs_plan plan;
    rs_missing *missing = NULL;
    rs_writer *writer = NULL;
    uint64_t rows = 0;
    rs_status status = rs_check_fit(&plan, context, err);
    if (status == RS_OK)
        status = rs_missing_open(&missing, context, &plan, err);
    if (status == RS_OK)
        status = rs_privileges_check(context, &plan, err);
    if (status == RS_OK)
        status = rs_writer_open(&writer, context, &plan, 0, err);
    if (status != RS_OK)
        goto done;
    rs_plan_report(&plan, context);
    status = warn_of_tables(context, &plan, err);
    if (status == RS_OK && writer->connection.lookups)
        status = rs_lookups_warn(writer->connection.lookups, err);
    if (status == RS_OK)
        status = warn_of_interruption(&rows, context, &plan, err);
    if (status == RS_OK)
        status = warn_of_rows(context, &plan, writer, err);
done:
    rs_writer_close(writer);
    rs_missing_close(missing);
    return status;
}

rs_status rs_job_check(const rs_job *job, const rs_run_options *options, rs_error *err)
{
    rs_context *context = NULL;
    rs_inputs inputs;
    const rs_access access = options && options->as_prepared ? RS_ACCESS_PRIVATE : RS_ACCESS_READ;
    rs_status status = rs_context_open(&context, job, options, access, err);
    if (status == RS_OK) {
        warn_of_keywords(context, job);
        warn_of_boundary(context);
        status = open_inputs(&inputs, context, job, err);
    }
    if (status == RS_OK && !inputs.nothing_new)
        status = check(context, err);
    rs_context_close(context);
    return status;
}

rs_status rs_job_interrupted(uint64_t *rows, const rs_job *job, const rs_run_options *options,
                             rs_error *err)
{
    rs_context *context = NULL;
    rs_inputs inputs;
    *rows = 0;
    rs_status status = rs_context_open(&context, job, options, RS_ACCESS_READ, err);
    if (status == RS_OK)
        status = open_inputs(&inputs, context, job, err);
    if (status == RS_OK && !inputs.nothing_new)
        status = rs_context_open_source(context, err);
    if (status == RS_OK && !inputs.nothing_new)
        status = warn_of_interruption(rows, context, &(const rs_plan){.writers = 1}, err);
    rs_context_close(context);
    return status;
}
