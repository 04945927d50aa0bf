/* Whether a job fits its source and target, and what its operator should know before a run. */
#include "engine/run/check.h"

#include "engine/journal/journal.h"
#include "engine/run/cascade.h"
#include "engine/run/missing.h"
#include "engine/run/privileges.h"
#include "engine/run/resume.h"
#include "engine/transform/lookup.h"
#include "engine/write/xref_write.h"
#include "job/variables.h"
#include "state/search_path.h"

#include <inttypes.h>

/* Rows would be inserted a second time if what earlier runs recorded were not found. */
static rs_status check_search_path(const rs_setup *setup, rs_error *err)
{
    const rs_spec *spec = setup->spec;
    const rs_table *table = setup->root->table;
    rs_status status = RS_OK;
    if (rs_setup_inserts_blindly(setup) && !setup->options.restart)
        status = rs_search_path_check_resume(setup->store, table, spec->name, err);
    for (size_t i = 0; status == RS_OK && i < spec->xref_count; i++)
        status = rs_search_path_check_pairs(setup->store, table, &spec->xrefs[i], err);
    return status;
}

rs_status rs_check_fit(rs_plan *plan, rs_setup *setup, rs_error *err)
{
    rs_status status = rs_pairs_check(setup, err);
    if (status == RS_OK)
        status = check_search_path(setup, err);
    if (status == RS_OK)
        status = rs_cascade_check(setup, err);
    if (status == RS_OK && setup->spec->journal_keep)
        status = rs_journal_check(setup, err);
    if (status == RS_OK)
        status = rs_setup_open_source(setup, err);
    return status == RS_OK ? rs_plan_make(plan, setup, err) : status;
}

static void warn_of_required(rs_setup *setup, const rs_binding *binding)
{
    const rs_table *table = binding->table;
    if (!binding->parent && setup->spec->mode == RS_MODE_UPDATE_ONLY)
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        const bool fills_itself =
            column->has_default || column->automatic || column->computed || column->hidden;
        if (column->not_null && !fills_itself && !rs_columns_have(binding->written, i))
            rs_setup_notice(setup, RS_NOTICE_WARNING,
                            "column \"%s\" of \"%s\" is required but not mapped, so every insert "
                            "will be rejected",
                            column->name, table->name);
    }
}

static void warn_of_unmapped_keys(rs_setup *setup, const rs_binding *root)
{
    if (setup->spec->mode == RS_MODE_UPDATE_ONLY || setup->spec->alternate_table)
        return;
    for (size_t i = 0; i < root->match.keys.count; i++) {
        const rs_operand *operand = &root->match.operands[i];
        const rs_column *column = &root->table->columns[root->match.keys.at[i]];
        if (!operand->mapping && !column->has_default && !column->automatic && !column->computed)
            rs_setup_notice(setup, RS_NOTICE_WARNING,
                            "column \"%s\" is in the match but not mapped, so a row that is "
                            "inserted will not be found again",
                            column->name);
    }
}

static void warn_of_idle_columns(rs_setup *setup, const rs_binding *root)
{
    const rs_spec *spec = setup->spec;
    if (spec->checksum_column && root->checksum == RS_NO_COLUMN)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "\"%s\" has no column \"%s\", so no checksum is stored", root->table->name,
                        spec->checksum_column);
    if (!spec->missing || !spec->missing->mark)
        return;
    const rs_mapping *mapping =
        rs_binding_mapping(root, rs_table_find(root->table, spec->missing->column));
    const bool is_seen = root->compare != RS_COMPARE_FIELDS || (mapping && mapping->summed);
    const bool is_written = mapping ? mapping->updated : spec->mode == RS_MODE_DELSERT;
    if (!is_seen || !is_written || spec->mode == RS_MODE_INSERT_ONLY)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "the job does not update the marked column \"%s\", so a row that returns "
                        "to the source keeps its mark",
                        spec->missing->column);
}

static rs_status warn_of_link(rs_setup *setup, const rs_table *table, rs_columns columns,
                              rs_error *err)
{
    const rs_query query = {
        .verb = RS_SELECT, .table = table, .keys = columns, .returns = table->identity};
    const char *index = NULL;
    const rs_status status = rs_store_index_for(&index, setup->store, &query, err);
    if (status == RS_OK && !index)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "no index serves the link column \"%s\" of \"%s\", so each document reads "
                        "that whole table; `rowsmith prepare` adds one",
                        table->columns[columns.at[0]].name, table->name);
    return status;
}

static rs_status warn_of_tables(rs_setup *setup, const rs_plan *plan, rs_error *err)
{
    const rs_binding *root = setup->root;
    if (root->match.condition && !plan->index_name)
        rs_setup_notice(setup, RS_NOTICE_WARNING, "no index serves the match on \"%s\", so %s",
                        root->search.table->name,
                        plan->why_no_index
                            ? "each row reads the whole table"
                            : "each run reads the whole table; `rowsmith prepare` adds one");
    if (setup->spec->xref_count && root->table->reuses_keys)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "SQLite may reuse the key of a row deleted from \"%s\", and its cross "
                        "reference would then name a stranger; declare the key AUTOINCREMENT",
                        root->table->name);
    warn_of_unmapped_keys(setup, root);
    warn_of_idle_columns(setup, root);
    rs_status status = RS_OK;
    for (const rs_binding *b = root; status == RS_OK && b; b = rs_binding_next(b)) {
        warn_of_required(setup, b);
        if (b->parent && !b->spec->history)
            status = warn_of_link(setup, b->table, b->links, err);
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

static rs_status count_row(void *context, rs_row *row, rs_error *err)
{
    findings *c = context;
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
static void warn_of_paths(rs_setup *setup, const findings *c)
{
    const rs_source_type type = setup->spec->source.type;
    if ((type != RS_SOURCE_JSON && type != RS_SOURCE_XML) || c->rows == c->malformed)
        return;
    for (size_t i = 0; i < c->shape->field_count; i++)
        if (!c->filled[i])
            rs_setup_notice(setup, RS_NOTICE_WARNING,
                            "%s: no record has a value at \"%s\"; is the path spelt right?",
                            c->shape->wheres[i], c->shape->fields[i]);
}

/* Read the whole source, unless it is a pipe. */
static rs_status warn_of_rows(rs_setup *setup, const rs_plan *plan, rs_writer *writer,
                              rs_error *err)
{
    if (!rs_source_describe(setup->source)->identity)
        return RS_OK;
    const rs_shape *shape = &setup->spec->shape;
    findings c = {.keys = setup->spec->unique ? NULL : rs_keymap_new(plan->share_bytes, 0),
                  .shape = shape,
                  .filled = rs_arena_array(&setup->arena, shape->field_count, sizeof(bool))};
    const rs_status status =
        rs_feed_survey(setup, plan, &writer->converter, "reading the source", count_row, &c, err);
    rs_keymap_free(c.keys);
    if (status == RS_OK)
        warn_of_paths(setup, &c);
    if (c.malformed)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "the source has malformed rows, which will be rejected: %" PRIu64
                        ", the first on line %" PRIu64,
                        c.malformed, c.first_malformed);
    if (c.repeats)
        rs_setup_notice(setup, RS_NOTICE_WARNING,
                        "the source repeats keys (%" PRIu64 " more rows, the first on line %" PRIu64
                        ") and the job has no <unique>, so each is applied in turn on every run",
                        c.repeats, c.first_repeat);
    return status;
}

static rs_status warn_of_interruption(uint64_t *rows, rs_setup *setup, const rs_plan *plan,
                                      rs_error *err)
{
    rs_state *state = rs_state_new(setup->store);
    rs_trail *trail = NULL;
    const rs_status status = rs_trail_open(&trail, setup, plan, state, err);
    *rows = trail ? rs_trail_rows(trail) : 0;
    if (*rows)
        rs_setup_notice(setup, RS_NOTICE_INFO,
                        "an interrupted run committed %" PRIu64 " rows; the next run resumes it",
                        *rows);
    rs_trail_close(trail);
    rs_state_free(state);
    return status;
}

static void warn_of_keywords(rs_setup *setup, const rs_job *job)
{
    for (const rs_element *e = rs_job_root(job); e; e = rs_element_following(e)) {
        const char *setting = NULL, *keyword = rs_stray_keyword(&setting, e);
        if (keyword)
            rs_setup_notice(setup, RS_NOTICE_WARNING,
                            "%s in %s of <%s> is taken as those letters; a keyword has its value "
                            "only in an expression",
                            keyword, setting, rs_element_name(e));
    }
}

static rs_status check(rs_setup *setup, rs_error *err)
{
    rs_plan plan;
    rs_missing *missing = NULL;
    rs_writer *writer = NULL;
    uint64_t rows = 0;
    rs_status status = rs_check_fit(&plan, setup, err);
    if (status == RS_OK)
        status = rs_missing_open(&missing, setup, &plan, err);
    if (status == RS_OK)
        status = rs_privileges_check(setup, &plan, err);
    if (status == RS_OK)
        status = rs_writer_open(&writer, setup, &plan, 0, err);
    if (status != RS_OK)
        goto done;
    rs_plan_tell(&plan, setup);
    status = warn_of_tables(setup, &plan, err);
    if (status == RS_OK && writer->lookups)
        status = rs_lookups_warn(writer->lookups, err);
    if (status == RS_OK)
        status = warn_of_interruption(&rows, setup, &plan, err);
    if (status == RS_OK)
        status = warn_of_rows(setup, &plan, writer, err);
done:
    rs_writer_close(writer);
    rs_missing_close(missing);
    return status;
}

rs_status rs_job_check(const rs_job *job, const rs_run_options *options, rs_error *err)
{
    rs_setup *setup = NULL;
    const rs_access access = options && options->as_prepared ? RS_ACCESS_PRIVATE : RS_ACCESS_READ;
    rs_status status = rs_setup_open(&setup, job, options, access, err);
    if (status == RS_OK) {
        warn_of_keywords(setup, job);
        status = check(setup, err);
    }
    rs_setup_close(setup);
    return status;
}

rs_status rs_job_interrupted(uint64_t *rows, const rs_job *job, const rs_run_options *options,
                             rs_error *err)
{
    rs_setup *setup = NULL;
    *rows = 0;
    rs_status status = rs_setup_open(&setup, job, options, RS_ACCESS_READ, err);
    if (status == RS_OK)
        status = rs_setup_open_source(setup, err);
    if (status == RS_OK)
        status = warn_of_interruption(rows, setup, &(const rs_plan){.writers = 1}, err);
    rs_setup_close(setup);
    return status;
}
