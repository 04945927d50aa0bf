/* Run the job on a list's rows, or check what that would do. */
#include "advise/rejects/list.h"

#include "base/text.h"

#include <rowsmith/trust.h>
#include <stdio.h>
#include <unistd.h>

enum { STEP_ROWS = 8192, TIME_BYTES = sizeof "2024-01-31 09:30:00" };

typedef struct {
    rs_reject_list *list;
    rs_run_options options;
    rs_reject_rows rows; /* Of one run, which reports each in turn. */
    size_t next;
    bool *was_taken; /* By those rows: it was not rejected. */

    /* For a dry run. */
    const char **keys;  /* By those rows: the key of each that would write; else NULL. */
    bool *replaces;     /* Likewise: it would change a stored row. */
    rs_keymap *written; /* By those keys: when the last run that wrote it started, or "". */
    char oldest_run[TIME_BYTES]; /* When the first journalled run started, or "". */
    rs_error trouble;            /* Of a callback. */
} loader;

static void note_key(loader *self, size_t at, const rs_report *report)
{
    self->replaces[at] = report->outcome == RS_UPDATED || report->outcome == RS_DELETED;
    if (!*report->key || !(self->replaces[at] || report->outcome == RS_INSERTED))
        return;
    self->keys[at] = rs_arena_strdup(&self->list->passing, report->key);
    if (self->trouble.status == RS_OK)
        rs_keymap_put(self->written, rs_key_of(rs_text_of(report->key)), rs_text_of(""),
                      &self->trouble);
}

static void take_report(void *context, const rs_report *report)
{
    loader *self = context;
    const size_t at = self->next++;
    if (at >= self->rows.count)
        return;
    self->was_taken[at] = report->outcome != RS_REJECTED;
    rs_reject_list_blame(self->list, self->rows.at[at],
                         self->was_taken[at] ? &(rs_report){0} : report);
    if (self->options.dry_run)
        note_key(self, at, report);
}

static rs_status run_rows(uint64_t *counts, loader *self, rs_error *err)
{
    const char *path = NULL;
    rs_status status = rs_reject_list_write(&path, self->list, self->rows, err);
    if (status != RS_OK)
        return status;
    rs_job *job = rs_job_copy(self->list->job);
    rs_job_use_source(job, path);
    rs_run *run = NULL;
    status = rs_run_open(&run, job, &self->options, err);
    while (status == RS_OK)
        status = rs_run_step(run, STEP_ROWS, err);
    for (size_t i = 0; status == RS_DONE && i < RS_OUTCOME_COUNT; i++)
        counts[i] += rs_run_summary(run)->counts[i];
    rs_run_close(run);
    rs_job_free(job);
    unlink(path);
    return status == RS_DONE ? RS_OK : status;
}

static void note_run(void *context, const rs_past_run *run)
{
    snprintf(((loader *)context)->oldest_run, TIME_BYTES, "%s", run->started);
}

/* The last write comes first. */
static void note_write(void *context, const rs_past_change *change)
{
    loader *self = context;
    const rs_key key = rs_key_of(rs_text_of(change->report.key));
    const bool was_undone = change->report.reason && strstr(change->report.reason, "was undone");
    rs_text known = {0};
    if (!was_undone && self->trouble.status == RS_OK &&
        rs_name_alike(change->table, self->list->context->root->table->name))
        rs_keymap_get(&known, self->written, key, &self->trouble);
    if (known.bytes && !known.length)
        rs_keymap_put(self->written, key, rs_text_of(change->started), &self->trouble);
}

static rs_status read_journal(loader *self, rs_error *err)
{
    const rs_run_options options = {.monitor = self->options.monitor,
                                    .memory_bytes = self->options.memory_bytes,
                                    .context = self};
    if (!self->list->context->spec->journal_keep || !rs_keymap_count(self->written))
        return RS_OK;
    const rs_status status = rs_job_history(self->list->job, &options, note_run, err);
    return status == RS_OK ? rs_job_changes(self->list->job, &options, 0, NULL, note_write, err)
                           : status;
}

static rs_status judge_overwrite(loader *self, size_t at, rs_error *err)
{
    rs_reject *reject = &self->rows.at[at]->public;
    reject->overwrite = RS_OVERWRITES_NOTHING;
    if (!self->keys[at])
        return RS_OK;
    const time_t when = (time_t)reject->rejected_unix;
    struct tm utc;
    char rejected[TIME_BYTES];
    strftime(rejected, sizeof rejected, "%Y-%m-%d %H:%M:%S", gmtime_r(&when, &utc));
    rs_text written = {0};
    const rs_status status =
        rs_keymap_get(&written, self->written, rs_key_of(rs_text_of(self->keys[at])), err);
    if (written.length && strncmp(written.bytes, rejected, written.length) >= 0)
        reject->overwrite = RS_OVERWRITES_LATER;
    else if (self->replaces[at] && (!*self->oldest_run || strcmp(self->oldest_run, rejected) > 0))
        reject->overwrite = RS_OVERWRITES_UNKNOWN;
    return status;
}

static rs_status check_rows(uint64_t *counts, loader *self, rs_error *err)
{
    self->keys = rs_arena_array(&self->list->passing, self->rows.count, sizeof *self->keys);
    self->replaces = rs_arena_array(&self->list->passing, self->rows.count, sizeof(bool));
    self->written = rs_keymap_new(self->list->context->options.memory_bytes / 8, 0);
    rs_status status = run_rows(counts, self, err);
    if (status == RS_OK)
        status = read_journal(self, err);
    if (status == RS_OK && self->trouble.status != RS_OK)
        status = (*err = self->trouble).status;
    for (size_t i = 0; status == RS_OK && i < self->rows.count; i++)
        status = judge_overwrite(self, i, err);
    rs_keymap_free(self->written);
    return status;
}

static rs_status load_rows(uint64_t *counts, loader *self, rs_error *err)
{
    const rs_status status = run_rows(counts, self, err);
    if (status != RS_OK)
        return status;
    if (self->next != self->rows.count)
        return rs_fail(err, RS_EDATA, NULL, "they all stay in the list",
                       "the run read %zu of the %zu rows", self->next, self->rows.count);
    for (size_t i = 0; i < self->rows.count; i++) {
        rs_reject_row *row = self->rows.at[i];
        row->is_loaded = self->was_taken[i];
        if (row->is_loaded)
            rs_reject_edits_set_closed(self->list->edits, row->id, true);
    }
    if (rs_reject_edits_save(self->list->edits, err) == RS_OK)
        return RS_OK;
    return rs_fail(err, RS_EIO, err->where, "they will be listed again: drop them then",
                   "the rows are loaded, but Rowsmith %s", err->message);
}

static void remove_loaded(rs_reject_rows *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (!rows->at[i]->is_loaded)
            rows->at[kept++] = rows->at[i];
    rows->count = kept;
}

rs_status rs_reject_list_load(uint64_t counts[RS_OUTCOME_COUNT], rs_reject_list *list,
                              const rs_run_options *options, rs_error *err)
{
    loader self = {.list = list, .options = *options};
    self.options.rejects_path = options->dry_run ? NULL : "/dev/null"; /* The list has them. */
    self.options.changes_path = NULL;
    self.options.reported = (1U << RS_VANISHED) - 1;
    self.options.on_report = take_report;
    self.options.on_notice = NULL;
    self.options.context = &self;
    memset(counts, 0, RS_OUTCOME_COUNT * sizeof *counts);
    rs_arena_reset(&list->passing);
    rs_status status = RS_OK;
    for (const rs_reject_group *group = list->groups; status == RS_OK && group;
         group = group->next) {
        self.rows = rs_reject_list_pick(list, list->rows, group);
        self.next = 0;
        self.was_taken = rs_arena_array(&list->passing, self.rows.count, sizeof(bool));
        if (self.rows.count)
            status = (options->dry_run ? check_rows : load_rows)(counts, &self, err);
    }
    remove_loaded(&list->rows);
    return status;
}
