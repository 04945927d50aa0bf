/* Run: live progress, then the result. */
#include "forms/descriptions.h"
#include "forms/job_file.h"
#include "model/job_tree.h"
#include "model/task.h"
#include "screens/history.h"
#include "screens/preview_lists.h"
#include "screens/rejects.h"
#include "screens/row_detail.h"
#include "screens/row_filter.h"
#include "screens/run_confirm.h"
#include "screens/run_state.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"

#include <inttypes.h>

enum { BAR_WIDTH = 50, FEWEST_REJECTS = 4 };

static void update(struct app *app, struct area area)
{
    struct run_state *run = run_state(app);
    struct pass *pass = app->runner->run;
    if (!pass)
        return;
    if (pass->task) {
        run->progress = rs_monitor_read(pass->task->monitor);
        run->paused = pass_is_paused(pass);
        run->rejects.cursor = SIZE_MAX;
    } else {
        const rs_summary *summary = &pass->summary;
        run->progress = (rs_progress){.read = summary->read,
                                      .committed_line = summary->committed_line,
                                      .batches = summary->executions};
        memcpy(run->progress.counts, summary->counts, sizeof summary->counts);
    }
    run->seconds =
        pass->task ? (double)(clock_ms() - pass->started_ms) / 1000 : pass->summary.seconds;
    pass->findings = rs_preview_findings(pass->reports);
    row_filter_list(app, pass, (struct row_filter){.outcome = RS_REJECTED});
    row_page_fetch(app->messages, &pass->rows, &run->rejects,
                   clamp(area.height / 3, FEWEST_REJECTS, area.height));
}

static bool key(struct app *app, struct key pressed)
{
    struct list *rejects =
        &run_state(app)->rejects; /* It shows no cursor, so every step scrolls. */
    bool is_down = pressed.code == KEYS_DOWN || pressed.code == 'j';
    rejects->cursor = is_down && rejects->count ? list_end(rejects) - 1 : rejects->top;
    return list_key(rejects, pressed.code);
}

static void draw_ending(struct pen pen, const struct pass *pass)
{
    const rs_summary *summary = &pass->summary;
    if (pass->err.status != RS_OK) {
        pen_text(&pen, STYLE_BAD, "STOPPED");
        pen_text(&pen, STYLE_PLAIN,
                 summary->read ? ", having committed these rows" : ", having committed nothing");
        return;
    }
    pen_text(&pen, STYLE_GOOD, "FINISHED");
    if (summary->counts[RS_REJECTED] || summary->earlier_rejects)
        pen_text(&pen, STYLE_PLAIN, ", with rejected rows");
}

static void draw_state(const struct run_state *run, struct pen pen, const struct pass *pass)
{
    double fraction = run->progress.fraction;
    if (!pass->task) {
        draw_ending(pen, pass);
        return;
    }
    pen_cell(&pen, 8, STYLE_WARNING,
             pass->stopping  ? "STOPPING"
             : run->paused   ? "PAUSED"
             : pass->pausing ? "PAUSING"
                             : "RUNNING");
    if (fraction < 0)
        return;
    pen_bar(&pen, clamp(BAR_WIDTH, 0, pen.right - pen.x - 6), fraction);
    pen_format(&pen, STYLE_STRONG, "  %d%%", (int)(fraction * 100));
}

static void draw_rate(const struct run_state *run, struct pen pen, bool is_active)
{
    const rs_progress *progress = &run->progress;
    pen_format(&pen, STYLE_PLAIN, "%s read   ", counted(progress->read, "row").text);
    if (run->seconds > 0.1)
        pen_format(&pen, STYLE_PLAIN, "%s rows/s   ",
                   number((uint64_t)((double)progress->read / run->seconds)).text);
    pen_format(&pen, STYLE_PLAIN, "%s elapsed   ", duration(run->seconds).text);
    if (is_active && progress->fraction > 0.01)
        pen_format(&pen, STYLE_PLAIN, "about %s left",
                   duration(run->seconds / progress->fraction - run->seconds).text);
}

static void draw_counts(const struct run_state *run, struct area *area, const struct pass *pass)
{
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++) {
        uint64_t count = run->progress.counts[outcome];
        bool is_reject = outcome == RS_REJECTED;
        if (!count && outcome > RS_UNCHANGED && !is_reject)
            continue;
        struct pen pen = area_line(area);
        pen_cell(&pen, 12, STYLE_PLAIN, phrase("  %s", rs_outcome_name(outcome)).text);
        pen_cell_right(&pen, 11, is_reject && count ? STYLE_BAD : STYLE_STRONG, number(count).text);
        if (is_reject && !pass->task && pass->rejects_path)
            pen_text(&pen, STYLE_PLAIN, path_name(pass->rejects_path));
    }
}

static void draw_waiting(const struct app *app, struct area area)
{
    struct lines lines = {0};
    if (run_confirm_is_pending(app) && app->runner->preview)
        describe_progress(&lines, app->runner->preview->task, "Checking what the run will do");
    else if (!app->ui->dialog && !app->tasks->awaited)
        lines_add(&lines, STYLE_PLAIN, "R says what a run will write, and asks before it starts.");
    lines_draw(&lines, area, 0);
    lines_clear(&lines);
}

static bool shows_run(const struct app *app)
{
    return app->runner->run && !run_confirm_is_pending(app);
}

static void draw(const struct app *app, struct area area)
{
    const struct run_state *run = run_state(app);
    const struct pass *pass = app->runner->run;
    if (!shows_run(app)) {
        draw_waiting(app, area);
        return;
    }
    draw_state(run, area_line(&area), pass);
    draw_rate(run, area_line(&area), pass->task != NULL);
    area_take_top(&area, area.height > 7);
    draw_counts(run, &area, pass);
    area_take_top(&area, area.height > 1);
    struct pen pen = area_line(&area);
    if (run->progress.activity)
        pen_format(&pen, STYLE_WARNING, "Now %s", run->progress.activity);
    else if (run->progress.committed_line)
        pen_format(&pen, STYLE_PLAIN, "Committed through line %s (batch %s)",
                   number(run->progress.committed_line).text, number(run->progress.batches).text);
    else if (pass->task)
        pen_text(&pen, STYLE_PLAIN, "Nothing is committed yet");
}

static void describe_extent(struct lines *detail, const struct list *rejects, bool is_active)
{
    if (is_active)
        lines_add(detail, STYLE_STRONG, "Latest rejects");
    else
        lines_add(detail, STYLE_STRONG, "Rejects %s to %s of %s", number(rejects->top + 1).text,
                  number(list_end(rejects)).text, number(rejects->count).text);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct list *rejects = &run_state(app)->rejects;
    const struct pass *pass = app->runner->run;
    if (!shows_run(app))
        return;
    if (!pass->task && pass->err.status != RS_OK && pass->err.status != RS_ECANCELLED)
        lines_error(detail, &pass->err);
    if (rejects->count)
        describe_extent(detail, rejects, pass->task != NULL);
    for (size_t i = rejects->top; i < list_end(rejects) && row_page_row(&pass->rows, i); i++) {
        const rs_report *report = &row_page_row(&pass->rows, i)->report;
        lines_row(detail, STYLE_PLAIN, phrase("  line %" PRIu64, report->line).text,
                  row_detail_summary(report).text, NULL);
    }
    if (!pass->task) {
        lines_append(detail, &pass->tables);
        lines_append(detail, &pass->notices);
    }
}

static void hint(const struct app *app, struct lines *message)
{
    const struct pass *pass = app->runner->run;
    if (pass_is_active(pass)) {
        lines_add(message, STYLE_PLAIN,
                  "Stopping keeps committed batches and rolls back the current one.");
    } else if (!shows_run(app)) {
        if (app->ui->dialog || !describe_problem(app, message))
            lines_add(message, STYLE_PLAIN, "Nothing has been written yet.");
    } else if (!describe_problem(app, message) && app->open_job->path) {
        char *command = job_file_replay_command(app);
        lines_add(message, STYLE_PLAIN, "Replay it with: %s", command);
        free(command);
    }
}

static const char *needs_run(const struct app *app)
{
    return pass_is_active(app->runner->run) ? NULL : "No run is under way; R starts one.";
}

static const char *needs_batches(const struct app *app)
{
    if (needs_run(app) ||
        rs_element_get(rs_element_child(rs_job_root(app->open_job->job), "commit"), "size"))
        return needs_run(app);
    return "This run is one transaction, so it has no batches to pause between.";
}

static const char *needs_running(const struct app *app)
{
    if (needs_batches(app))
        return needs_batches(app);
    return app->runner->run->pausing ? "The run is paused." : NULL;
}

static const char *needs_paused(const struct app *app)
{
    return !needs_run(app) && app->runner->run->pausing ? NULL : "No run is paused.";
}

static const char *needs_rejects(const struct app *app)
{
    return shows_run(app) && run_state(app)->rejects.count ? NULL : "No row has been rejected.";
}

static const char *needs_rejects_to_fix(const struct app *app)
{
    return text_or(needs_no_run(app), needs_rejects(app));
}

static const char *needs_undoable_run(const struct app *app)
{
    const struct pass *pass = app->runner->run;
    if (!shows_run(app) || pass->task)
        return "There is no finished run to undo. H lists earlier runs.";
    if (!rs_element_child(rs_job_root(app->open_job->job), "journal"))
        return "This job keeps no journal. Turn it on in Rules.";
    if (pass->has_undo_after)
        return "H lists the runs that are left to undo.";
    const uint64_t *counts = pass->summary.counts;
    bool wrote =
        counts[RS_INSERTED] || counts[RS_UPDATED] || counts[RS_DELETED] || counts[RS_VANISHED];
    return wrote ? NULL : "This run wrote nothing.";
}

static const char *needs_pending(const struct app *app)
{
    return run_confirm_is_pending(app) ? NULL : "No preview is in progress.";
}

static void toggle_pause(struct app *app)
{
    struct pass *pass = app->runner->run;
    pass_pause(pass, !pass->pausing && !pass->stopping);
}

static void stop(struct app *app)
{
    pass_stop(app->runner->run);
}

static void cancel_check(struct app *app)
{
    run_confirm_cancel(app);
    pass_stop(app->runner->preview);
}

static void show_rejects(struct app *app)
{
    const rs_findings *findings = app->runner->run->findings;
    struct lines lines = {0};
    lines_row(&lines, STYLE_KEY, "Rows", "First line", "Field", "Reason", NULL);
    for (size_t i = 0; i < findings->cause_count; i++) {
        const rs_cause *cause = &findings->causes[i];
        lines_row(&lines, STYLE_PLAIN, number(cause->rows).text,
                  phrase("%" PRIu64, cause->first_line).text, cause_subject(cause), cause->cause,
                  NULL);
    }
    dialog_show(app->ui, "Rejected rows, by cause", &lines);
}

static void fix_rejects(struct app *app)
{
    rejects_show(app, NULL);
}

static const struct action actions[] = {
    {"pause", ' ', "Pause", "Pause between batches", needs_running, toggle_pause},
    {"resume", ' ', "Resume", "Resume the paused run", needs_paused, toggle_pause},
    {"stop-run", KEYS_CONTROL('C'), "Stop", "Stop, and roll back the current batch", needs_run,
     stop},
    {"rejects", KEYS_ENTER, "Rejects", "Show the rejected rows by cause", needs_rejects,
     show_rejects},
    {"fix", 'r', "Fix them", "Fix the rejected rows, and load them", needs_rejects_to_fix,
     fix_rejects},
    {"undo-run", 'z', "Undo run", "Undo this run, after a confirmation", needs_undoable_run,
     history_undo},
    {"skip-preview", KEYS_ENTER, "Skip the check", "Ask without waiting for the preview",
     needs_pending, run_confirm_skip_preview},
    {"give-up", KEYS_CONTROL('C'), "Stop", "Stop checking, and do not run", needs_pending,
     cancel_check},
    {0},
};

const struct screen run_screen = {
    .title = "Run",
    .actions = actions,
    .state_size = sizeof(struct run_state),
    .release = run_confirm_release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
