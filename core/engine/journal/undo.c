/* History and undo. An undo takes a run's writes back from the last to the first, so the tables
 * pass only through states that they were once in, and each constraint holds as it did then. */
#include "engine/journal/undo.h"

#include "base/monitor.h"
#include "base/text.h"
#include "engine/bind/row_label.h"
#include "engine/journal/journal.h"
#include "engine/journal/key_conflicts.h"
#include "engine/journal/revert.h"
#include "state/journal.h"
#include "state/resume.h"
#include "state/search_path.h"
#include "state/variables.h"

#include <inttypes.h>

enum { LONGEST_GROUP = 2048 };

typedef struct {
    rs_context *context;
    rs_state *state;
    const rs_journal_summary *runs;
    size_t run_count;

    rs_undo_callbacks callbacks;
    bool reports_only_conflicts;
    size_t group_limit; /* How many writes to try together next. */
    rs_locator locator;
    rs_key_conflicts key_conflicts;
    rs_arena page, passing;
    rs_keymap *conflicts; /* A row that was written twice is named once. */
} undoing;

static rs_status list_runs(undoing *undo, rs_error *err)
{
    rs_context *context = undo->context;
    return rs_journal_runs(&undo->runs, &undo->run_count, undo->state, context->spec->name,
                           context->root->table->name, &context->arena, err);
}

static rs_status open_journal(undoing *undo, const rs_job *job, const rs_run_options *options,
                              rs_access access, rs_error *err)
{
    rs_status status = rs_context_open(&undo->context, job, options, access, err);
    if (status != RS_OK)
        return status;
    undo->state = rs_state_new(undo->context->store);
    status = list_runs(undo, err);
    if (status != RS_OK || undo->run_count)
        return status;
    const rs_context *context = undo->context;
    return rs_search_path_check_journal(context->store, context->root->table, context->spec->name,
                                        err);
}

static void close_journal(undoing *undo)
{
    rs_keymap_free(undo->conflicts);
    rs_locator_free(&undo->locator);
    rs_key_conflicts_free(&undo->key_conflicts);
    rs_arena_free(&undo->page);
    rs_arena_free(&undo->passing);
    rs_state_free(undo->state);
    rs_context_close(undo->context);
}

static void report_run(const undoing *undo, const rs_journal_summary *run)
{
    const rs_past_run past = {.started = run->run.started,
                              .source = run->run.source,
                              .inserted = run->counts.inserted,
                              .updated = run->counts.updated,
                              .deleted = run->counts.deleted,
                              .finished = run->finished,
                              .undone = run->undone,
                              .id = (uint32_t)run->run.number};
    if (undo->callbacks.on_run)
        undo->callbacks.on_run(undo->callbacks.context, &past);
}

rs_status rs_job_history(const rs_job *job, const rs_run_options *options, rs_past_run_fn *on_run,
                         rs_error *err)
{
    undoing undo = {.callbacks = {on_run, NULL, options ? options->context : NULL}};
    const rs_status status = open_journal(&undo, job, options, RS_ACCESS_READ, err);
    for (size_t i = 0; status == RS_OK && i < undo.run_count; i++)
        report_run(&undo, &undo.runs[i]);
    if (status == RS_OK && !undo.context->spec->journal_keep)
        rs_context_notice(undo.context, RS_NOTICE_INFO,
                          "the job has no <journal/>, so its runs are not recorded");
    close_journal(&undo);
    return status;
}

static rs_status report_row(undoing *undo, const rs_journal_table *journal_table,
                            const rs_past_write *write, const char *trouble, rs_error *err)
{
    const bool is_pair = rs_state_owns(journal_table->view.name);
    if (!trouble && (is_pair || undo->reports_only_conflicts || !undo->callbacks.on_row))
        return RS_OK;
    const rs_value *row = write->after ? write->after : write->before;
    rs_finding finding = {
        .kind = !write->before ? RS_FINDING_REMOVED
                : write->after ? RS_FINDING_REVERTED
                               : RS_FINDING_RESTORED,
        .table = journal_table->view.name,
        .key = rs_row_label(&journal_table->view, journal_table->names, row, &undo->passing),
        .reason = trouble};
    rs_text named = {0};
    rs_status status = RS_OK;
    if (trouble) {
        finding.kind = RS_FINDING_CONFLICT;
        const char *name = rs_arena_format(&undo->passing, "%s %s", finding.table, finding.key);
        status = rs_keymap_add(&named, undo->conflicts, rs_key_of(rs_text_of(name)), rs_text_of(""),
                               err);
    }
    if (status == RS_OK && !named.bytes && undo->callbacks.on_row)
        undo->callbacks.on_row(undo->callbacks.context, &finding);
    return status;
}

static rs_status revert_write(undoing *undo, const rs_past_write *write, rs_error *err)
{
    rs_arena_reset(&undo->passing);
    rs_journal_table *journal_table = NULL;
    const char *trouble = NULL;
    rs_status status = rs_locator_table(&journal_table, &undo->locator, write->layout, err);
    if (status == RS_OK)
        status = rs_key_conflicts_follow(&trouble, &undo->key_conflicts, journal_table, write, err);
    if (status != RS_OK)
        return status;
    if (!trouble)
        status = rs_revert(&trouble, &undo->locator, journal_table, write, err);
    if (status == RS_OK)
        return report_row(undo, journal_table, write, trouble, err);
    /* The refusal took the transaction with it, so this is the last conflict that can be named. */
    if (status == RS_ELOST && trouble)
        (void)report_row(undo, journal_table, write, trouble, &(rs_error){0});
    return status;
}

/* List the steps for as many of the last `left` writes, from the end, as could go together. */
static rs_status list_steps(rs_undo_step *steps, size_t *count, undoing *undo,
                            const rs_past_write *writes, size_t left, rs_error *err)
{
    for (*count = 0; *count < rs_min(left, undo->group_limit); ++*count) {
        rs_undo_step *step = &steps[*count];
        *step = (rs_undo_step){.write = &writes[left - 1 - *count]};
        const rs_status status =
            rs_locator_table(&step->table, &undo->locator, step->write->layout, err);
        if (status != RS_OK || !rs_revert_can_group(step->table) ||
            (!step->write->after && rs_key_conflicts_apply(undo->context, step->table)))
            return status;
    }
    return RS_OK;
}

/* Take back *count of the last `left` writes in two round trips; it is 0 if the last must go alone.
 */
static rs_status revert_group(size_t *count, undoing *undo, const rs_past_write *writes,
                              size_t left, rs_error *err)
{
    rs_arena_reset(&undo->passing);
    rs_undo_step *steps = rs_arena_take(&undo->passing, undo->group_limit * sizeof *steps);
    rs_status status = list_steps(steps, count, undo, writes, left, err);
    if (status == RS_OK)
        status = rs_locator_find_all(&undo->locator, steps, count, err);
    if (status == RS_OK)
        status = rs_revert_all(&undo->locator, steps, *count, err);
    for (size_t i = 0; status == RS_OK && i < *count; i++) {
        const rs_undo_step *step = &steps[i];
        const char *none = NULL;
        status =
            rs_key_conflicts_follow(&none, &undo->key_conflicts, step->table, step->write, err);
        assert(!none);
        if (status == RS_OK)
            status = report_row(undo, step->table, step->write, step->trouble, err);
    }
    if (*count < left)
        undo->group_limit = rs_min(4 * *count + 1, LONGEST_GROUP);
    return status;
}

static rs_status revert_page(void *user_data, rs_text page, rs_error *err)
{
    undoing *undo = user_data;
    const rs_past_write *writes = NULL;
    size_t left = 0;
    rs_arena_reset(&undo->page);
    if (!rs_page_read(&writes, &left, page, &undo->page))
        return rs_fail(err, RS_EDATA, rs_store_about(undo->context->store)->name, NULL,
                       "the run cannot be undone: its journal is damaged");
    rs_status status = rs_monitor_check(undo->context->options.monitor, err);
    const bool groups =
        rs_store_about(undo->context->store)->round_trips && !undo->context->options.plain;
    while (status == RS_OK && left) {
        size_t count = 0;
        status = groups ? revert_group(&count, undo, writes, left, err) : RS_OK;
        left -= count;
        if (status == RS_OK && !count)
            status = revert_write(undo, &writes[--left], err);
    }
    return status;
}

static rs_status revert_run(undoing *undo, const rs_journal_run *run, rs_error *err)
{
    rs_locator_free(&undo->locator);
    undo->locator = (rs_locator){undo->context->store, undo->context->options.memory_bytes / 4,
                                 &undo->passing, .tables = NULL};
    rs_key_conflicts_free(&undo->key_conflicts);
    undo->key_conflicts = (rs_key_conflicts){.context = undo->context};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < undo->run_count; i++)
        if (undo->runs[i].undone)
            status = rs_journal_read(undo->state, &undo->runs[i].run, RS_JOURNAL_UNDONE,
                                     rs_locator_learn, &undo->locator, err);
    if (status != RS_OK)
        return status;
    return rs_journal_read(undo->state, run, RS_JOURNAL_WRITES, revert_page, undo, err);
}

/* Deferred constraints are judged at the end, as a document needs. If one fails there, a second
 * pass, which judges them write by write, finds the rows to name. */
static rs_status revert_whole(undoing *undo, const rs_journal_run *run, rs_error *err)
{
    rs_store *store = undo->context->store;
    const rs_reject_reason *refusal = NULL;
    undo->conflicts = rs_keymap_new(undo->context->options.memory_bytes / 8, 0);
    rs_status status = rs_store_savepoint(store, err);
    if (status == RS_OK)
        status = revert_run(undo, run, err);
    if (status == RS_OK && !rs_keymap_count(undo->conflicts))
        status = rs_store_end_savepoint(&refusal, store, true, &undo->context->arena, err);
    undo->reports_only_conflicts = true;
    if (status == RS_OK && refusal)
        status = revert_run(undo, run, err);

    const uint64_t count = rs_keymap_count(undo->conflicts);
    if (count && (status == RS_OK || status == RS_ELOST))
        return rs_fail(err, RS_EDATA, NULL,
                       "put those rows back as the run left them, and undo again",
                       "the run cannot be undone: %" PRIu64 " row%s in the way", count,
                       count == 1 ? " is" : "s are");
    if (status == RS_OK && refusal)
        return rs_fail(err, RS_EDATA, NULL, NULL, "the run cannot be undone: %s",
                       rs_reject_reason_to_text(&undo->passing, refusal));
    return status;
}

static rs_status choose_run(const rs_journal_summary **out, const undoing *undo, rs_error *err)
{
    for (size_t i = 0; i < undo->run_count; i++) {
        *out = &undo->runs[i];
        if (!(*out)->undone)
            return RS_OK;
    }
    const rs_spec *spec = undo->context->spec;
    if (!undo->run_count && !spec->journal_keep)
        return rs_fail(err, RS_EJOB, spec->path, "add <journal/> to the job, for its later runs",
                       "there is nothing to undo: the job keeps no journal");
    return rs_fail(err, RS_EDATA, spec->path, NULL, "there is nothing to undo: %s",
                   undo->run_count ? "each run in the journal has been undone"
                                   : "no run of the job has written anything");
}

/* Lock the run and begin. Others may have run or undone the job until then, so choose twice. */
static rs_status lock_run(const rs_journal_summary **out, undoing *undo, rs_error *err)
{
    rs_store *store = undo->context->store;
    const rs_journal_summary *first = NULL;
    rs_status status = choose_run(&first, undo, err);
    if (status == RS_OK)
        status = rs_journal_lock(store, first->run.number, err);
    if (status == RS_OK)
        status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = list_runs(undo, err);
    if (status == RS_OK)
        status = choose_run(out, undo, err);
    if (status != RS_OK || (*out)->run.number == first->run.number)
        return status;
    return rs_fail(err, RS_EBUSY, NULL, "look at `rowsmith history` before you undo again",
                   "the job has just been run or undone by someone else");
}

static rs_status undo_run(undoing *undo, const rs_journal_summary *run, rs_error *err)
{
    report_run(undo, run);
    if (undo->context->spec->before || undo->context->spec->after)
        rs_context_notice(undo->context, RS_NOTICE_WARNING,
                          "what the job's <before> and <after> did is not undone");
    const char *activity = rs_monitor_announce(undo->context->options.monitor, "undoing the run");
    rs_status status = revert_whole(undo, &run->run, err);
    rs_monitor_announce(undo->context->options.monitor, activity);
    if (status != RS_OK || undo->context->options.dry_run)
        return status;
    status = rs_resume_clear_run(undo->state, run->run.number, err);
    if (status == RS_OK)
        status = rs_kept_variables_clear_run(undo->state, run->run.number, err);
    if (status == RS_OK)
        status = rs_journal_add(undo->state, &run->run, RS_JOURNAL_UNDONE, NULL,
                                rs_buffer_view(&undo->locator.new_variants), err);
    return status;
}

static rs_status find_run(const rs_journal_summary **out, undoing *undo, int64_t number,
                          rs_error *err)
{
    rs_status status = rs_journal_lock(undo->context->store, number, err);
    if (status == RS_OK)
        status = list_runs(undo, err);
    if (status != RS_OK)
        return status;
    for (size_t i = 0; i < undo->run_count; i++) {
        *out = &undo->runs[i];
        if ((*out)->run.number == number)
            return RS_OK;
    }
    return rs_fail(err, RS_EDATA, undo->context->spec->path, "raise keep in <journal>",
                   "the run cannot be undone: this job's journal has dropped its part");
}

/* An interrupted run skips the rows that it has seen, even those that it found already loaded. */
static rs_status check_later_runs(undoing *undo, const rs_journal_summary *run, rs_error *err)
{
    bool interrupted = false;
    rs_status status = RS_OK;
    for (const rs_journal_summary *later = undo->runs;
         status == RS_OK && !interrupted && later < run; later++)
        status = rs_resume_any_of_run(&interrupted, undo->state, later->run.number, err);
    if (status != RS_OK || !interrupted)
        return status;
    return rs_fail(err, RS_EDATA, undo->context->spec->path, "undo the job by itself first",
                   "the run cannot be undone: a later run of this job was interrupted, and would "
                   "resume past the rows that are taken back");
}

rs_status rs_undo_run(rs_context *context, int64_t number, const rs_undo_callbacks *callbacks,
                      rs_error *err)
{
    undoing undo = {.context = context,
                    .state = rs_state_new(context->store),
                    .callbacks = *callbacks,
                    .group_limit = LONGEST_GROUP};
    const rs_journal_summary *run = NULL;
    rs_status status = find_run(&run, &undo, number, err);
    if (status == RS_OK && run->undone)
        rs_context_notice(context, RS_NOTICE_INFO, "its part has been undone already");
    else if (status == RS_OK && (status = check_later_runs(&undo, run, err)) == RS_OK)
        status = undo_run(&undo, run, err);
    undo.context = NULL;
    close_journal(&undo);
    return status;
}

rs_status rs_job_undo(const rs_job *job, const rs_run_options *options, rs_past_run_fn *on_run,
                      rs_finding_fn *on_row, rs_error *err)
{
    undoing undo = {.callbacks = {on_run, on_row, options ? options->context : NULL},
                    .group_limit = LONGEST_GROUP};
    const rs_journal_summary *run = NULL;
    const bool dry_run = options && options->dry_run;
    rs_status status =
        open_journal(&undo, job, options, dry_run ? RS_ACCESS_PRIVATE : RS_ACCESS_WRITE, err);
    if (status == RS_OK)
        status = lock_run(&run, &undo, err);
    if (status == RS_OK)
        status = undo_run(&undo, run, err);
    if (status == RS_OK && !dry_run)
        status = rs_store_commit(undo.context->store, err);
    close_journal(&undo);
    return status;
}
