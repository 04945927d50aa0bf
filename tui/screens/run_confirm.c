/* The steps from asking for a run to starting it. */
#include "screens/run_confirm.h"

#include "forms/job_file.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/runner.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/preview_lists.h"
#include "screens/run_state.h"
#include "shell/dialog.h"
#include "shell/screen.h"

enum { WIDEST_TITLE = 66, BATCH_ROWS = 50000 };

struct confirmation {
    bool restart;
    uint64_t interrupted_rows;
    rs_lacks *lacks;
};

static void free_confirmation(void *data)
{
    struct confirmation *confirmation = data;
    if (confirmation)
        rs_lacks_free(confirmation->lacks);
    free(confirmation);
}

void run_confirm_release(void *state)
{
    free_confirmation(((struct run_state *)state)->confirmation);
}

void run_confirm_cancel(struct app *app)
{
    free_confirmation(run_state(app)->confirmation);
    run_state(app)->confirmation = NULL;
}

bool run_confirm_is_pending(const struct app *app)
{
    return run_state(app)->confirmation != NULL;
}

static rs_status inspect(struct task *task, rs_error *err)
{
    struct confirmation *confirmation = task->data;
    rs_status status = rs_job_prepare(&confirmation->lacks, task->job, false, task->monitor, err);
    rs_error unprepared; /* Where there is no table yet, there is nothing to resume. */
    if (status == RS_OK && rs_job_path(task->job))
        rs_job_interrupted(&confirmation->interrupted_rows, task->job,
                           &(rs_run_options){.monitor = task->monitor}, &unprepared);
    return status;
}

static const struct pass *fitting_preview(const struct app *app)
{
    const struct pass *pass = app->runner->preview;
    bool fits = preview_is_current(app) && !pass->stopping &&
                pass->request.restart == run_state(app)->confirmation->restart;
    return fits ? pass : NULL;
}

static void start_preview(struct app *app, struct task *task)
{
    run_confirm_cancel(app);
    run_state(app)->confirmation = task->data;
    task->data = NULL;
    if (!fitting_preview(app) && !is_server(job_connection(app->open_job->job)))
        pass_start(app, (struct pass_request){.dry_run = true,
                                              .restart = run_state(app)->confirmation->restart});
}

static void begin(struct app *app, bool restart)
{
    static const struct task_kind kind = {"Checking the database", inspect, start_preview,
                                          free_confirmation};
    struct confirmation *confirmation = allocate(sizeof *confirmation);
    confirmation->restart = restart;
    screen_show(app, SCREEN_RUN);
    task_await_read_only(app, &kind, confirmation);
}

void run_confirm_start(struct app *app)
{
    begin(app, false);
}

static void restart(struct app *app, void *context)
{
    (void)context;
    begin(app, true);
}

static void run(struct app *app, void *context)
{
    const struct pass_request *request = context;
    rs_error err;
    if (undo_stack_has_unsaved(app->open_job) &&
        job_file_write(app, job_file_destination(app).text, &err) != RS_OK) {
        notify_error(app->messages, &err);
        return;
    }
    lines_clear(&app->messages->notice);
    pass_start(app, *request);
}

static void run_unprepared(struct app *app, void *context)
{
    ((struct pass_request *)context)->prepare = false;
    run(app, context);
}

static void run_in_batches(struct app *app, void *context)
{
    setting_put(app, rs_element_add(rs_job_root(app->open_job->job), "commit"), "size",
                phrase("%d", BATCH_ROWS).text);
    undo_stack_record(app->open_job, false);
    metadata_refresh(app, true);
    run(app, context);
}

/* A table that is replaced in batches would be seen half empty. */
static bool could_use_batches(const struct app *app, const struct pass *pass)
{
    const rs_job *job = app->open_job->job;
    const rs_profile *profile = app->metadata->profile;
    uint64_t rows = pass ? pass->summary.read : profile ? profile->rows : 0;
    return rows > BATCH_ROWS && !element_says(job_target(job), "mode", "replace") &&
           !rs_element_get(rs_element_child(rs_job_root(job), "commit"), "size");
}

static void add_count(struct lines *lines, const char *label, uint64_t count, const char *remark)
{
    lines_row(lines, STYLE_PLAIN, label, phrase("%9s", number(count).text).text, remark, NULL);
}

static const char *verb_for_vanished(const rs_element *missing)
{
    if (element_says(missing, "action", "close"))
        return "Close";
    return element_says(missing, "action", "mark") ? "Mark" : "Delete";
}

static void describe_counts(const struct app *app, struct lines *lines, const struct pass *pass)
{
    static const rs_outcome untouched[] = {RS_UNCHANGED, RS_SKIPPED, RS_SUPERSEDED, RS_RESUMED};
    const uint64_t *counts = pass->summary.counts;
    const rs_element *missing = rs_element_child(job_target(app->open_job->job), "missing");
    const char *rejects =
        rs_element_get(rs_element_child(rs_job_root(app->open_job->job), "rejects"), "path");
    uint64_t left = 0;
    struct phrase kinds = {""};
    for (size_t i = 0; i < COUNT(untouched); i++) {
        if (counts[untouched[i]])
            kinds = phrase("%s%s%s %s", kinds.text, left ? ", " : "",
                           number(counts[untouched[i]]).text, rs_outcome_name(untouched[i]));
        left += counts[untouched[i]];
    }
    add_count(lines, "Insert", counts[RS_INSERTED], "");
    uint64_t gaining = preview_lists_gaining_checksum(app, pass);
    add_count(lines, "Update", counts[RS_UPDATED] - gaining, "");
    if (gaining)
        add_count(lines, "Checksum", gaining, "updated only to gain a checksum");
    if (counts[RS_DELETED])
        add_count(lines, "Delete", counts[RS_DELETED], "");
    if (missing)
        add_count(lines, verb_for_vanished(missing), counts[RS_VANISHED],
                  "vanished from the source");
    if (element_says(job_target(app->open_job->job), "mode", "replace"))
        add_count(lines, "Delete", counts[RS_VANISHED], "all that the table holds");
    add_count(lines, "Leave", left, kinds.text);
    if (counts[RS_REJECTED])
        add_count(lines, "Reject", counts[RS_REJECTED],
                  phrase("rejected, in %s", text_or(rejects, "a file beside the job")).text);
    if (pass->tables.count)
        lines_blank(lines);
    lines_append(lines, &pass->tables);
}

static void describe_preview(const struct app *app, struct lines *lines, const struct pass *pass)
{
    if (!pass) {
        lines_add(lines, STYLE_WARNING, "This has not been previewed: Esc, then p, does that.");
    } else if (pass->err.status != RS_OK) {
        lines_add(lines, STYLE_WARNING, "The preview stopped, and the run is likely to stop too:");
        lines_error(lines, &pass->err);
    } else {
        describe_counts(app, lines, pass);
        lines_blank(lines);
        lines_add(lines, STYLE_PLAIN,
                  is_server(job_connection(app->open_job->job))
                      ? "The counts are from the preview; others may have written since."
                      : "The file and the table have not changed since the preview.");
    }
}

static void describe_first_steps(const struct app *app, struct lines *lines)
{
    const struct confirmation *confirmation = run_state(app)->confirmation;
    if (confirmation->interrupted_rows)
        lines_add(lines, STYLE_WARNING, "A run was interrupted after %s. This %s.",
                  counted(confirmation->interrupted_rows, "row").text,
                  confirmation->restart ? "starts again from the first" : "resumes it");
    for (size_t i = 0; i < confirmation->lacks->count; i++)
        lines_add(lines, STYLE_WARNING, "It will first create %s.",
                  confirmation->lacks->items[i].what);
    const rs_job *job = app->open_job->job;
    if (element_says(job_target(job), "mode", "replace"))
        lines_add(lines, STYLE_WARNING, "Replace first deletes every row of the table.");
    if (rs_element_get(job_source(job), "archive"))
        lines_add(lines, STYLE_PLAIN, "Each file that is loaded is then moved to %s.",
                  element_resolved(job_source(job), "archive").text);
    if (undo_stack_has_unsaved(app->open_job))
        lines_add(lines, STYLE_PLAIN, "The job will be saved first, as %s.",
                  job_file_destination(app).text);
}

static bool lacks_only_indexes(const rs_lacks *lacks)
{
    for (size_t i = 0; i < lacks->count; i++)
        if (lacks->items[i].kind != RS_LACKS_INDEX)
            return false;
    return lacks->count > 0;
}

/* A file is named by its whole path, where the title has room for that. */
static struct phrase question(const rs_job *job)
{
    static const char format[] = "Write to %s, table %s?";
    struct phrase database = database_name(job_connection(job));
    struct phrase table = element_resolved(job_target(job), "table");
    int room = clamp(WIDEST_TITLE - text_width(phrase(format, "", table.text).text),
                     WIDEST_TITLE / 3, WIDEST_TITLE);
    char *whole = is_server(job_connection(job)) ? NULL : realpath(database.text, NULL);
    if (whole && text_width(whole) <= room)
        database = phrase("%s", whole);
    free(whole);
    return phrase(format, clipped(database.text, room).text, table.text);
}

static void ask(struct app *app)
{
    const struct confirmation *confirmation = run_state(app)->confirmation;
    const struct pass *pass = fitting_preview(app);
    if (pass)
        app->runner->preview->findings = rs_preview_findings(pass->reports);
    bool can_resume = confirmation->interrupted_rows && !confirmation->restart;
    struct answer answers[4] = {0}, *next = answers;
    if (!pass || pass->err.status != RS_EJOB)
        *next++ = (struct answer){'y', can_resume ? "Resume" : "Run", run};
    if (next > answers && lacks_only_indexes(confirmation->lacks))
        *next++ = (struct answer){'w', "Without index", run_unprepared};
    bool offers_batches = next > answers && !can_resume && could_use_batches(app, pass);
    if (offers_batches)
        *next = (struct answer){'b', "In batches", run_in_batches};
    if (can_resume)
        *next = (struct answer){'r', "Restart", restart};

    struct pass_request *request = allocate(sizeof *request);
    *request = (struct pass_request){.restart = confirmation->restart,
                                     .prepare = confirmation->lacks->count > 0};
    struct lines lines = {0};
    describe_preview(app, &lines, pass);
    describe_first_steps(app, &lines);
    if (offers_batches)
        lines_add(&lines, STYLE_PLAIN,
                  "One transaction: cannot pause or resume. b commits every %s.",
                  number(BATCH_ROWS).text);
    dialog_ask(app->ui, question(app->open_job->job).text, &lines, answers, request);
    run_confirm_cancel(app);
}

void run_confirm_update(struct app *app)
{
    if (!run_state(app)->confirmation || app->ui->dialog)
        return;
    if (app->ui->screen != SCREEN_RUN)
        run_confirm_cancel(app);
    else if (!pass_is_active(fitting_preview(app)))
        ask(app);
}

void run_confirm_skip_preview(struct app *app)
{
    pass_stop(app->runner->preview);
}
