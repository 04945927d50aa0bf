/* History and undo. An undo takes a run's writes back from the last to the first, so the tables
 * pass only through states that they were once in, and each constraint holds as it did then. */
#include "base/monitor.h"
#include "base/text.h"
#include "engine/bind/row_label.h"
#include "engine/journal/journal.h"
#include "engine/journal/key_conflicts.h"
#include "engine/journal/revert.h"
#include "state/journal.h"
#include "state/resume.h"
#include "state/search_path.h"

#include <inttypes.h>
#include <rowsmith/trust.h>

typedef struct {
    rs_setup *setup;
    rs_state *state;
    const rs_journal_summary *runs;
    size_t run_count;

    rs_finding_fn *on_row;
    bool tells_only_conflicts;
    rs_locator locator;
    rs_twins twins;
    rs_arena page, passing;
    rs_keymap *conflicts; /* A row that was written twice is named once. */
} undoing;

static rs_status list_runs(undoing *undo, rs_error *err)
{
    rs_setup *setup = undo->setup;
    return rs_journal_runs(&undo->runs, &undo->run_count, undo->state, setup->spec->name,
                           setup->root->table->name, &setup->arena, err);
}

static rs_status open_journal(undoing *undo, const rs_job *job, const rs_run_options *options,
                              rs_access access, rs_error *err)
{
    rs_status status = rs_setup_open(&undo->setup, job, options, access, err);
    if (status != RS_OK)
        return status;
    undo->state = rs_state_new(undo->setup->store);
    status = list_runs(undo, err);
    if (status != RS_OK || undo->run_count)
        return status;
    const rs_setup *setup = undo->setup;
    return rs_search_path_check_journal(setup->store, setup->root->table, setup->spec->name, err);
}

static void close_journal(undoing *undo)
{
    rs_keymap_free(undo->conflicts);
    rs_locator_free(&undo->locator);
    rs_twins_free(&undo->twins);
    rs_arena_free(&undo->page);
    rs_arena_free(&undo->passing);
    rs_state_free(undo->state);
    rs_setup_close(undo->setup);
}

static void tell_run(const undoing *undo, const rs_journal_summary *run, rs_past_run_fn *on_run)
{
    const rs_past_run past = {.started = run->run.started,
                              .source = run->run.source,
                              .inserted = run->counts.inserted,
                              .updated = run->counts.updated,
                              .deleted = run->counts.deleted,
                              .finished = run->finished,
                              .undone = run->undone};
    if (on_run)
        on_run(undo->setup->options.context, &past);
}

rs_status rs_job_history(const rs_job *job, const rs_run_options *options, rs_past_run_fn *on_run,
                         rs_error *err)
{
    undoing undo = {0};
    const rs_status status = open_journal(&undo, job, options, RS_ACCESS_READ, err);
    for (size_t i = 0; status == RS_OK && i < undo.run_count; i++)
        tell_run(&undo, &undo.runs[i], on_run);
    if (status == RS_OK && !undo.setup->spec->journal_keep)
        rs_setup_notice(undo.setup, RS_NOTICE_INFO,
                        "the job has no <journal/>, so its runs are not recorded");
    close_journal(&undo);
    return status;
}

static rs_status tell_row(undoing *undo, const rs_site *site, const rs_past_write *write,
                          const char *trouble, rs_error *err)
{
    const bool is_pair = rs_state_owns(site->view.name);
    if (!trouble && (is_pair || undo->tells_only_conflicts || !undo->on_row))
        return RS_OK;
    const rs_value *row = write->after ? write->after : write->before;
    rs_finding finding = {.kind = !write->before ? RS_FINDING_REMOVED
                                  : write->after ? RS_FINDING_REVERTED
                                                 : RS_FINDING_RESTORED,
                          .table = site->view.name,
                          .key = rs_naming_spell(&site->view, site->names, row, &undo->passing),
                          .reason = trouble};
    rs_text named = {0};
    rs_status status = RS_OK;
    if (trouble) {
        finding.kind = RS_FINDING_CONFLICT;
        const char *name = rs_arena_format(&undo->passing, "%s %s", finding.table, finding.key);
        status = rs_keymap_add(&named, undo->conflicts, rs_key_of(rs_text_of(name)), rs_text_of(""),
                               err);
    }
    if (status == RS_OK && !named.bytes && undo->on_row)
        undo->on_row(undo->setup->options.context, &finding);
    return status;
}

static rs_status revert_write(undoing *undo, const rs_past_write *write, rs_error *err)
{
    rs_arena_reset(&undo->passing);
    rs_site *site = NULL;
    const char *trouble = NULL;
    rs_status status = rs_locator_site(&site, &undo->locator, write->layout, err);
    if (status == RS_OK)
        status = rs_twins_follow(&trouble, &undo->twins, site, write, err);
    if (status != RS_OK)
        return status;
    if (!trouble)
        status = rs_revert(&trouble, &undo->locator, site, write, err);
    if (status == RS_OK)
        return tell_row(undo, site, write, trouble, err);
    /* The refusal took the transaction with it, so this is the last conflict that can be named. */
    if (status == RS_ELOST && trouble)
        (void)tell_row(undo, site, write, trouble, &(rs_error){0});
    return status;
}

static rs_status revert_page(void *context, rs_text page, rs_error *err)
{
    undoing *undo = context;
    const rs_past_write *writes = NULL;
    size_t left = 0;
    rs_arena_reset(&undo->page);
    if (!rs_page_read(&writes, &left, page, &undo->page))
        return rs_fail(err, RS_EDATA, rs_store_about(undo->setup->store)->name, NULL,
                       "the run cannot be undone: its journal is damaged");
    rs_status status = rs_monitor_check(undo->setup->options.monitor, err);
    while (status == RS_OK && left)
        status = revert_write(undo, &writes[--left], err);
    return status;
}

static rs_status revert_run(undoing *undo, const rs_journal_run *run, rs_error *err)
{
    rs_locator_free(&undo->locator);
    undo->locator = (rs_locator){undo->setup->store, undo->setup->options.memory_bytes / 4,
                                 &undo->passing, .sites = NULL};
    rs_twins_free(&undo->twins);
    undo->twins = (rs_twins){.setup = undo->setup};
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
    rs_store *store = undo->setup->store;
    const rs_flaw *refusal = NULL;
    undo->conflicts = rs_keymap_new(undo->setup->options.memory_bytes / 8, 0);
    rs_status status = rs_store_mark(store, err);
    if (status == RS_OK)
        status = revert_run(undo, run, err);
    if (status == RS_OK && !rs_keymap_count(undo->conflicts))
        status = rs_store_unmark(&refusal, store, true, &undo->setup->arena, err);
    undo->tells_only_conflicts = true;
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
                       rs_flaw_spell(&undo->passing, refusal));
    return status;
}

static rs_status choose_run(const rs_journal_summary **out, const undoing *undo, rs_error *err)
{
    for (size_t i = 0; i < undo->run_count; i++) {
        *out = &undo->runs[i];
        if (!(*out)->undone)
            return RS_OK;
    }
    const rs_spec *spec = undo->setup->spec;
    if (!undo->run_count && !spec->journal_keep)
        return rs_fail(err, RS_EJOB, spec->path, "add <journal/> to the job, for its later runs",
                       "there is nothing to undo: the job keeps no journal");
    return rs_fail(err, RS_EDATA, spec->path, NULL, "there is nothing to undo: %s",
                   undo->run_count ? "each run in the journal has been undone"
                                   : "no run of the job has written anything");
}

/* Claim the run and begin. Others may have run or undone the job until then, so choose twice. */
static rs_status seize_run(const rs_journal_summary **out, undoing *undo, rs_error *err)
{
    rs_store *store = undo->setup->store;
    const rs_journal_summary *first = NULL;
    rs_status status = choose_run(&first, undo, err);
    if (status == RS_OK)
        status = rs_journal_claim(store, first->run.number, err);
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

static rs_status undo_newest(undoing *undo, rs_past_run_fn *on_run, rs_error *err)
{
    const rs_journal_summary *run = NULL;
    rs_status status = seize_run(&run, undo, err);
    if (status != RS_OK)
        return status;
    tell_run(undo, run, on_run);
    const char *activity = rs_monitor_announce(undo->setup->options.monitor, "undoing the run");
    status = revert_whole(undo, &run->run, err);
    rs_monitor_announce(undo->setup->options.monitor, activity);
    if (status != RS_OK || undo->setup->options.dry_run)
        return status;
    status = rs_resume_clear_run(undo->state, run->run.number, err);
    if (status == RS_OK)
        status = rs_journal_add(undo->state, &run->run, RS_JOURNAL_UNDONE, NULL,
                                rs_buffer_view(&undo->locator.new_variants), err);
    return status == RS_OK ? rs_store_commit(undo->setup->store, err) : status;
}

rs_status rs_job_undo(const rs_job *job, const rs_run_options *options, rs_past_run_fn *on_run,
                      rs_finding_fn *on_row, rs_error *err)
{
    undoing undo = {.on_row = on_row};
    const bool dry_run = options && options->dry_run;
    rs_status status =
        open_journal(&undo, job, options, dry_run ? RS_ACCESS_PRIVATE : RS_ACCESS_WRITE, err);
    if (status == RS_OK)
        status = undo_newest(&undo, on_run, err);
    close_journal(&undo);
    return status;
}
