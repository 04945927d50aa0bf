/* Record which runs of its jobs made up a run of a sequence, and undo them together. */
#include "engine/journal/sequence_journal.h"

#include "engine/journal/journal.h"
#include "engine/journal/undo.h"
#include "state/journal.h"

/* No table has this name, so a job may be called what its sequence is. */
static const char no_table[] = "";

static void add_text(rs_buffer *page, const char *text)
{
    rs_buffer_add(page, text, strlen(text) + 1);
}

/* A journalled job may have written only Rowsmith's own tables, so the journal is asked. */
static rs_status list_part(rs_buffer *page, const rs_context *job, rs_sequence_part part,
                           rs_state *state, rs_arena *arena, rs_error *err)
{
    const rs_journal_summary *runs = NULL;
    size_t count = 0;
    const char *name = job->spec->name, *table = job->root->table->name;
    const rs_status status =
        part.number ? rs_journal_runs(&runs, &count, state, name, table, arena, err) : RS_OK;
    for (size_t i = 0; i < count; i++)
        part.wrote |= runs[i].run.number == part.number;
    if (status != RS_OK || !part.wrote)
        return status;
    rs_buffer_varint(page, (uint64_t)part.number);
    add_text(page, name);
    add_text(page, table);
    return RS_OK;
}

static rs_status add_record(const rs_sequence_binding *binding, rs_text page, size_t keep,
                            rs_state *state, rs_arena *arena, rs_error *err)
{
    const rs_sequence *sequence = binding->sequence;
    rs_journal_run run = {sequence->name, no_table, 0, sequence->path,
                          binding->contexts[0]->timestamp.bytes};
    const rs_journal_summary *runs = NULL;
    size_t count = 0;
    rs_status status = rs_journal_start(&run.number, binding->contexts[0], state, err);
    if (status == RS_OK)
        status = rs_journal_runs(&runs, &count, state, run.job, run.table, arena, err);
    for (size_t i = keep - 1; status == RS_OK && i < count; i++)
        status = rs_journal_remove(state, &runs[i].run, err);
    return status == RS_OK ? rs_journal_add(state, &run, RS_JOURNAL_WRITES, NULL, page, err)
                           : status;
}

rs_status rs_sequence_journal_add(const rs_sequence_binding *binding, const rs_sequence_part *parts,
                                  rs_error *err)
{
    rs_state *state = rs_state_new(binding->outer.store);
    rs_arena arena = {0};
    rs_buffer page = {0};
    size_t keep = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < binding->sequence->count; i++) {
        keep = rs_max(keep, binding->contexts[i]->spec->journal_keep);
        status = list_part(&page, binding->contexts[i], parts[i], state, &arena, err);
    }
    if (status == RS_OK && keep && page.length)
        status = add_record(binding, rs_buffer_view(&page), keep, state, &arena, err);
    rs_buffer_free(&page);
    rs_arena_free(&arena);
    rs_state_free(state);
    return status;
}

typedef struct {
    int64_t number;
    size_t job;
} listed_part;

typedef struct {
    rs_sequence_binding binding;
    rs_state *state;
    rs_arena arena;
    listed_part *parts;
    size_t part_count;
} undoing;

static const char *take_text(rs_text *page)
{
    const char *text = page->bytes, *end = memchr(text, '\0', page->length);
    if (end)
        *page = (rs_text){end + 1, page->length - (size_t)(end + 1 - text)};
    return end ? text : NULL;
}

static size_t find_job(const rs_sequence_binding *binding, const char *name, const char *table)
{
    size_t i = 0;
    while (i < binding->sequence->count &&
           (strcmp(binding->contexts[i]->spec->name, name) != 0 ||
            strcmp(binding->contexts[i]->root->table->name, table) != 0))
        i++;
    return i;
}

static rs_status read_parts(void *user_data, rs_text page, rs_error *err)
{
    undoing *undo = user_data;
    const rs_sequence *sequence = undo->binding.sequence;
    while (page.length) {
        uint64_t number = 0;
        const char *name = rs_text_varint(&number, &page) ? take_text(&page) : NULL;
        const char *table = name ? take_text(&page) : NULL;
        if (!table)
            return rs_fail(err, RS_EDATA, sequence->path, NULL,
                           "the run cannot be undone: its journal is damaged");
        const size_t job = find_job(&undo->binding, name, table);
        if (job == sequence->count)
            return rs_fail(err, RS_EDATA, sequence->path, "put the job back, and undo again",
                           "the run cannot be undone: its job \"%s\", on table \"%s\", is not in "
                           "the sequence",
                           name, table);
        if (!number)
            return rs_fail(err, RS_EDATA, sequence->path, NULL,
                           "the run cannot be undone: job \"%s\" kept no journal then", name);
        undo->parts =
            rs_arena_append(&undo->arena, undo->parts, undo->part_count, sizeof *undo->parts);
        undo->parts[undo->part_count++] = (listed_part){(int64_t)number, job};
    }
    return RS_OK;
}

static rs_status choose_run(const rs_journal_run **out, undoing *undo, rs_error *err)
{
    const rs_sequence *sequence = undo->binding.sequence;
    const rs_journal_summary *runs = NULL;
    size_t count = 0;
    const rs_status status =
        rs_journal_runs(&runs, &count, undo->state, sequence->name, no_table, &undo->arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        *out = &runs[i].run;
        if (!runs[i].undone)
            return rs_journal_read(undo->state, *out, RS_JOURNAL_WRITES, read_parts, undo, err);
    }
    if (status != RS_OK)
        return status;
    return rs_fail(err, RS_EDATA, sequence->path, NULL, "there is nothing to undo: %s",
                   count ? "each run in the journal has been undone"
                         : "no run of the sequence has written anything");
}

static rs_status check_journalled(const rs_sequence_binding *binding, rs_error *err)
{
    for (size_t i = 0; i < binding->sequence->count; i++) {
        const rs_spec *spec = binding->contexts[i]->spec;
        if (!spec->journal_keep)
            return rs_fail(err, RS_EJOB, spec->path,
                           "add <journal/> to the job, for the sequence's later runs",
                           "the sequence cannot be undone: this job keeps no journal");
    }
    return RS_OK;
}

static rs_status undo_newest(undoing *undo, const rs_undo_callbacks *callbacks, rs_error *err)
{
    rs_sequence_binding *binding = &undo->binding;
    const rs_journal_run *run = NULL;
    rs_status status = check_journalled(binding, err);
    if (status == RS_OK)
        status = rs_sequence_binding_lock(binding, err);
    if (status == RS_OK)
        status = rs_store_begin(binding->outer.store, err);
    if (status == RS_OK)
        status = choose_run(&run, undo, err);
    for (size_t i = undo->part_count; status == RS_OK && i-- > 0;) {
        binding->position = undo->parts[i].job;
        status = rs_undo_run(binding->contexts[binding->position], undo->parts[i].number, callbacks,
                             err);
    }
    if (status != RS_OK || binding->options.dry_run)
        return status;
    status = rs_journal_add(undo->state, run, RS_JOURNAL_UNDONE, NULL, (rs_text){0}, err);
    return status == RS_OK ? rs_store_commit(binding->outer.store, err) : status;
}

rs_status rs_sequence_undo(const rs_sequence *sequence, const rs_run_options *options,
                           rs_past_run_fn *on_run, rs_finding_fn *on_row, rs_error *err)
{
    if (!sequence->file)
        return rs_job_undo(sequence->entries->job, options, on_run, on_row, err);
    undoing undo = {0};
    const rs_access access = options && options->dry_run ? RS_ACCESS_PRIVATE : RS_ACCESS_WRITE;
    rs_status status = rs_sequence_binding_open(&undo.binding, sequence, options, access, err);
    if (status == RS_OK) {
        undo.state = rs_state_new(undo.binding.outer.store);
        status = undo_newest(
            &undo, &(rs_undo_callbacks){on_run, on_row, undo.binding.caller.context}, err);
    }
    rs_state_free(undo.state);
    rs_arena_free(&undo.arena);
    rs_sequence_binding_close(&undo.binding);
    return status;
}
