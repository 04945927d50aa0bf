/* <journal>: gather a writer's writes into pages, and keep the job's runs to `keep`. */
#include "engine/journal/journal.h"

#include "base/bounds.h"
#include "engine/bind/row_label.h"
#include "state/journal.h"
#include "state/page.h"
#include "state/resume.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { PAGE_BYTES = 256 << 10, LOCK_WAIT_MS = 5000 };

/* A pair is named by its label and its two keys. */
static const size_t pair_names[] = {0, 1, 2};

struct rs_journal {
    rs_arena arena;
    rs_journal_run run;
    size_t keep;
    rs_columns *names; /* By the bindings' numbers. */
    rs_page page;
    rs_table_count counts; /* Of the page. */
};

/* Whether the job deletes the rows of `table` itself, before it deletes the binding's. */
static bool deletes_first(const rs_binding *binding, const char *table)
{
    for (size_t i = 0; i < binding->child_count; i++) {
        const rs_binding *child = &binding->children[i];
        if (!child->spec->history &&
            (strcmp(child->table->name, table) == 0 || deletes_first(child, table)))
            return true;
    }
    return false;
}

static rs_status check_cascades(const rs_binding *binding, rs_error *err)
{
    const rs_table *table = binding->table;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (key->cascades_delete && strcmp(key->parent, table->name) == 0 &&
            !deletes_first(binding, key->child))
            return rs_fail(
                err, RS_EJOB, binding->spec->where,
                "remove <journal>, or mark rows instead of deleting them",
                "deletes from \"%s\" cascade to \"%s\", which the journal could not undo",
                table->name, key->child);
    }
    return RS_OK;
}

/* A row is read whole before it is changed, and SQLite gives no more columns than this. */
static rs_status check_width(const rs_binding *binding, rs_error *err)
{
    if (binding->whole.count <= RS_MAX_FIELDS)
        return RS_OK;
    return rs_fail(err, RS_EJOB, binding->spec->where, "remove <journal>",
                   "with its rowid, \"%s\" has more than a journal's limit of 2,000 columns",
                   binding->table->name);
}

rs_status rs_journal_check(const rs_context *context, rs_error *err)
{
    const bool deletes_roots = rs_context_deletes(context);
    const bool deletes_children = deletes_roots || context->spec->mode == RS_MODE_DELSERT;
    rs_status status = RS_OK;
    const rs_binding *binding = context->spec->journal_keep ? context->root : NULL;
    for (; binding && status == RS_OK; binding = rs_binding_next(binding)) {
        const bool deletes =
            binding->parent ? deletes_children && !binding->spec->history : deletes_roots;
        status = check_width(binding, err);
        if (status == RS_OK && deletes)
            status = check_cascades(binding, err);
    }
    return status;
}

rs_status rs_journal_lock(rs_store *store, int64_t run, rs_error *err)
{
    char name[48];
    (void)snprintf(name, sizeof name, "journal %" PRId64, run);
    bool held = false;
    const rs_status status = rs_store_advisory_lock(&held, store, name, LOCK_WAIT_MS, err);
    if (status != RS_OK || held)
        return status;
    return rs_fail(err, RS_EBUSY, rs_store_about(store)->name, "try again when it has ended",
                   "the job's latest run is still going, or is being undone");
}

/* *out is NULL if the run has written nothing. */
static rs_status find_run(const rs_journal_summary **out, const rs_journal_summary **all,
                          size_t *count, rs_state *state, const rs_journal_run *run,
                          rs_arena *arena, rs_error *err)
{
    const rs_status status = rs_journal_runs(all, count, state, run->job, run->table, arena, err);
    *out = NULL;
    for (size_t i = 0; status == RS_OK && i < *count; i++)
        if ((*all)[i].run.number == run->number)
            *out = &(*all)[i];
    return status;
}

/* An undo may have slipped in between the reading of the resume records and the lock. */
static rs_status check_not_undone(int64_t number, rs_context *context, rs_state *state,
                                  rs_error *err)
{
    const rs_journal_run run = {
        .job = context->spec->name, .table = context->root->table->name, .number = number};
    const rs_journal_summary *found = NULL, *all = NULL;
    size_t count = 0;
    const rs_status status = find_run(&found, &all, &count, state, &run, &context->arena, err);
    if (status != RS_OK || !found || !found->undone)
        return status;
    return rs_fail(err, RS_EBUSY, NULL, "run the job again",
                   "the interrupted run was undone while this one was starting");
}

rs_status rs_journal_start(int64_t *run, rs_context *context, rs_state *state, rs_error *err)
{
    const bool resumed = *run != 0;
    /* A random number needs no agreement between shards, and no write before the first row. */
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        return rs_fail_errno(err, RS_EIO, NULL, "number the run");
    if (!resumed)
        *run = (int64_t)(random >> 1 | 1);
    rs_status status = rs_state_make(state, RS_STATE_JOURNAL, err);
    if (status != RS_OK || context->options.dry_run)
        return status;
    status = rs_journal_lock(context->store, *run, err);
    return status == RS_OK && resumed ? check_not_undone(*run, context, state, err) : status;
}

rs_journal *rs_journal_new(const rs_context *context, int64_t run)
{
    rs_journal *journal = rs_alloc(1, sizeof *journal);
    rs_arena *arena = &journal->arena;
    journal->keep = context->spec->journal_keep;
    journal->run = (rs_journal_run){
        .job = context->spec->name,
        .table = context->root->table->name,
        .number = run,
        .source = rs_source_describe(context->source)->origin->name,
        .started = rs_arena_copy(arena, context->timestamp.bytes, context->timestamp.length),
    };
    journal->names = rs_arena_array(arena, context->binding_count, sizeof *journal->names);
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding))
        journal->names[binding->number] = rs_row_label_columns(binding, arena);
    return journal;
}

void rs_journal_free(rs_journal *journal)
{
    if (!journal)
        return;
    rs_page_free(&journal->page);
    rs_arena_free(&journal->arena);
    free(journal);
}

void rs_journal_discard(rs_journal *journal)
{
    rs_page_clear(&journal->page);
    journal->counts = (rs_table_count){0};
}

rs_status rs_journal_flush(rs_journal *journal, rs_state *state, rs_error *err)
{
    const rs_text page = rs_buffer_view(&journal->page.bytes);
    if (!page.length)
        return RS_OK;
    rs_status status = rs_state_make(state, RS_STATE_JOURNAL, err);
    if (status == RS_OK)
        status =
            rs_journal_add(state, &journal->run, RS_JOURNAL_WRITES, &journal->counts, page, err);
    rs_journal_discard(journal);
    return status;
}

static rs_status flush_if_full(rs_journal *journal, rs_state *state, rs_error *err)
{
    return journal->page.bytes.length < PAGE_BYTES ? RS_OK : rs_journal_flush(journal, state, err);
}

rs_status rs_journal_write(rs_journal *journal, rs_state *state, const rs_write *write,
                           rs_error *err)
{
    /* A trigger may have deleted the row as soon as it was written. */
    const rs_edit edit = {write->binding->table, write->verb == RS_INSERT ? NULL : write->before,
                          write->verb == RS_DELETE ? NULL : write->after};
    if (!edit.before && !edit.after)
        return RS_OK;
    journal->counts.inserted += !edit.before;
    journal->counts.updated += edit.before && edit.after;
    journal->counts.deleted += !edit.after;
    rs_page_add(&journal->page, &edit, journal->names[write->binding->number]);
    return flush_if_full(journal, state, err);
}

rs_status rs_journal_pairs(rs_journal *journal, rs_state *state, const rs_edits *edits,
                           rs_error *err)
{
    for (size_t i = 0; i < edits->count; i++)
        rs_page_add(&journal->page, &edits->items[i],
                    (rs_columns){pair_names, RS_COUNT(pair_names)});
    return flush_if_full(journal, state, err);
}

/* A run that can be resumed stays, or only its later part could be undone. */
static rs_status prune(const rs_journal_summary *run, rs_state *state, rs_error *err)
{
    bool resumable = false;
    const rs_status status =
        run->finished ? RS_OK : rs_resume_any_of_run(&resumable, state, run->run.number, err);
    return status == RS_OK && !resumable ? rs_journal_remove(state, &run->run, err) : status;
}

rs_status rs_journal_finish(rs_journal *journal, rs_state *state, size_t at_least, rs_error *err)
{
    const rs_journal_summary *own = NULL, *all = NULL;
    size_t count = 0;
    rs_status status = rs_journal_flush(journal, state, err);
    if (status == RS_OK)
        status = find_run(&own, &all, &count, state, &journal->run, &journal->arena, err);
    if (status != RS_OK || !own)
        return status;
    status = rs_journal_add(state, &journal->run, RS_JOURNAL_FINISHED, NULL, (rs_text){0}, err);
    for (size_t i = rs_max(journal->keep, at_least); status == RS_OK && i < count; i++)
        if (&all[i] != own)
            status = prune(&all[i], state, err);
    return status;
}
