/* Sequence: several jobs as one transaction, with one preview and one run. */
#include "screens/sequence.h"

#include "model/metadata.h"
#include "model/runner.h"
#include "model/sequence_pass.h"
#include "screens/row_detail.h"
#include "screens/screens.h"
#include "shell/dialog.h"

enum { ROWS_LISTED = 100, WIDEST_NAME = 20 };

struct sequence_view {
    struct sequence_pass *pass; /* The latest. */
    struct list list;
    bool confirms;                     /* Ask to run once the preview has ended. */
    const struct sequence_job *listed; /* The job that `rows` is of, or NULL. */
    struct lines rows;
};

static const struct {
    const char *heading;
    rs_outcome outcome;
} columns[] = {{"Ins", RS_INSERTED}, {"Upd", RS_UPDATED},   {"Same", RS_UNCHANGED},
               {"Del", RS_DELETED},  {"Gone", RS_VANISHED}, {"Rej", RS_REJECTED}};

static struct sequence_view *self(const struct app *app)
{
    return app->ui->states[SCREEN_SEQUENCE];
}

static const struct sequence_job *current(const struct app *app)
{
    const struct sequence_view *view = self(app);
    return view->list.cursor < view->pass->count ? &view->pass->jobs[view->list.cursor] : NULL;
}

static bool has_counts(const struct sequence_pass *pass)
{
    return pass->stage != SEQUENCE_OPENED && pass->err.status == RS_OK;
}

static bool has_committed(const struct sequence_pass *pass)
{
    for (size_t i = 0; i < pass->count; i++)
        if (pass->jobs[i].read)
            return pass->stage == SEQUENCE_RAN;
    return false;
}

static void describe_result(struct lines *lines, const struct sequence_pass *pass)
{
    if (has_counts(pass)) {
        lines_add(lines, pass->stage == SEQUENCE_RAN ? STYLE_GOOD : STYLE_PLAIN,
                  pass->stage == SEQUENCE_RAN ? "Finished: %s."
                                              : "Preview: %s. Nothing was written.",
                  sequence_pass_total(pass).text);
        return;
    }
    if (pass->err.status != RS_ECANCELLED)
        lines_error(lines, &pass->err);
    if (pass->stage == SEQUENCE_OPENED)
        return;
    const bool in_job = pass->position < pass->count;
    lines_add(lines, STYLE_WARNING, "Stopped%s%s. %s", in_job ? " in job " : "",
              in_job ? pass->jobs[pass->position].name : "",
              pass->in_doubt        ? "The commit may have succeeded on the server."
              : has_committed(pass) ? "Every job was committed."
                                    : "Nothing was committed.");
}

static void ask_to_run(struct app *app);

static void take_pass(struct app *app, struct task *task)
{
    struct sequence_view *view = self(app);
    struct sequence_pass *pass = task->data;
    task->data = view->pass;
    view->pass = pass;
    view->listed = NULL;
    if (pass->position < pass->count)
        view->list.cursor = pass->position;
    if (pass->stage == SEQUENCE_RAN) {
        describe_result(&app->messages->exit_summary, pass);
        metadata_invalidate_database(app);
    }
    if (view->confirms && has_counts(pass))
        ask_to_run(app);
}

static const struct task_kind previewing = {"Previewing the sequence", sequence_pass_work,
                                            take_pass, sequence_pass_free};
static const struct task_kind running = {"Running the sequence", sequence_pass_work, take_pass,
                                         sequence_pass_free};

/* The files are read again, so that an edit elsewhere counts. */
static void start(struct app *app, bool dry_run, bool confirms)
{
    struct sequence_view *view = self(app);
    struct sequence_pass *pass = sequence_pass_new(view->pass->path, app->options);
    view->confirms = confirms;
    if (!pass->sequence) {
        sequence_pass_free(view->pass);
        view->pass = pass;
        view->listed = NULL;
        return;
    }
    pass_stop(app->runner->preview);
    pass->stage = dry_run ? SEQUENCE_PREVIEWED : SEQUENCE_RAN;
    task_await(app, dry_run ? &previewing : &running, pass);
}

static void run(struct app *app, void *context)
{
    (void)context;
    start(app, false, false);
}

static void ask_to_run(struct app *app)
{
    static const struct answer answers[] = {{'y', "Run", run}, {0}};
    const struct sequence_pass *pass = self(app)->pass;
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "The preview found %s.", sequence_pass_total(pass).text);
    lines_add(&lines, STYLE_PLAIN, "If any job stops, nothing is committed.");
    dialog_ask(app->ui, phrase("Run %s as one transaction?", counted(pass->count, "job").text).text,
               &lines, answers, NULL);
}

static void preview(struct app *app)
{
    start(app, true, false);
}

static void confirm(struct app *app)
{
    start(app, true, true);
}

static rs_status list_outcome(struct lines *lines, rs_preview *reports, rs_outcome outcome,
                              rs_error *err)
{
    rs_rows *rows = NULL;
    const rs_listed *page = NULL;
    size_t count = 0;
    rs_status status = rs_preview_rows(&rows, reports, outcome, NULL, NULL, NULL, err);
    if (status == RS_OK)
        status = rs_rows_fetch(&page, &count, rows, 0, ROWS_LISTED, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        const rs_report *report = &page[i].report;
        lines_row(lines, outcome == RS_REJECTED ? STYLE_BAD : STYLE_PLAIN,
                  report->line ? number(report->line).text : "", outcome_label(outcome),
                  text_or(report->key, ""), row_detail_summary(report).text, NULL);
    }
    if (status == RS_OK && rs_rows_count(rows) > count)
        lines_add(lines, STYLE_FAINT, "and %s more; preview --changes FILE lists them all",
                  number(rs_rows_count(rows) - count).text);
    rs_rows_free(rows);
    return status;
}

/* The rejected rows come first. */
static void list_rows(struct lines *lines, rs_preview *reports)
{
    rs_error err;
    lines_row(lines, STYLE_FAINT, "Line", "Outcome", "Key", "Changes or reason", NULL);
    rs_status status = list_outcome(lines, reports, RS_REJECTED, &err);
    for (rs_outcome outcome = 0; status == RS_OK && outcome < RS_OUTCOME_COUNT; outcome++)
        if (outcome != RS_REJECTED)
            status = list_outcome(lines, reports, outcome, &err);
    if (status != RS_OK)
        lines_error(lines, &err);
}

static const char *needs_rows(const struct app *app)
{
    if (current(app) && current(app)->reports)
        return NULL;
    return self(app)->pass->stage == SEQUENCE_PREVIEWED ? "This job has no rows to list."
                                                        : "p previews the rows.";
}

static void show_rows(struct app *app)
{
    struct lines lines = {.compact = true};
    lines_append(&lines, &self(app)->rows);
    dialog_show(app->ui, current(app)->name, &lines);
}

static void leave(struct app *app)
{
    screen_show(app, SCREEN_HOME);
}

static const struct action actions[] = {
    {"preview-sequence", 'p', "Preview", "See what the jobs would do, writing nothing", NULL,
     preview},
    {"run-sequence", 'R', "Run", "Preview the jobs, and run them after a confirmation", NULL,
     confirm},
    {"rows", KEYS_ENTER, "Rows", "List the rows that this job changes or rejects", needs_rows,
     show_rows},
    {"leave", KEYS_ESCAPE, "Jobs", "Go back to the list of jobs", NULL, leave},
    {0},
};

static void release(void *state)
{
    struct sequence_view *view = state;
    sequence_pass_free(view->pass);
    lines_clear(&view->rows);
}

void sequence_show(struct app *app, const char *path, int code)
{
    struct sequence_view *view = self(app);
    release(view);
    *view = (struct sequence_view){.pass = sequence_pass_new(path, app->options)};
    screen_show(app, SCREEN_SEQUENCE);
    for (const struct action *action = actions; action->name; action++)
        if (action->key == code)
            action_run(app, action);
}

static void update(struct app *app, struct area area)
{
    struct sequence_view *view = self(app);
    list_fit(&view->list, view->pass->count, area.height - 1);
    if (view->listed && view->listed == current(app))
        return;
    view->listed = current(app);
    lines_clear(&view->rows);
    if (view->listed && view->listed->reports)
        list_rows(&view->rows, view->listed->reports);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void draw_title(const struct app *app, struct pen pen)
{
    const struct sequence_pass *pass = self(app)->pass;
    pen_text(&pen, STYLE_STRONG, path_name(pass->path));
    if (pass->sequence)
        pen_format(&pen, STYLE_PLAIN, "   %s as one transaction", counted(pass->count, "job").text);
}

static void draw(const struct app *app, struct area area)
{
    const struct sequence_view *view = self(app);
    const struct sequence_pass *pass = view->pass;
    int name = 3, table = 5, widths[COUNT(columns)];
    for (size_t at = 0; at < COUNT(columns); at++)
        widths[at] = text_width(columns[at].heading);
    for (const struct sequence_job *job = pass->jobs; job && job < pass->jobs + pass->count;
         job++) {
        name = clamp(wider(name, job->name), 0, WIDEST_NAME);
        table = clamp(wider(table, job->table), 0, WIDEST_NAME);
        for (size_t at = 0; at < COUNT(columns); at++)
            widths[at] = wider(widths[at], number(job->counts[columns[at].outcome]).text);
    }
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_PLAIN, " ");
    pen_cell(&pen, name, STYLE_FAINT, "Job");
    pen_cell(&pen, table, STYLE_FAINT, "Table");
    for (size_t at = 0; has_counts(pass) && at < COUNT(columns); at++)
        pen_cell_right(&pen, widths[at], STYLE_FAINT, columns[at].heading);
    for (size_t i = view->list.top; pass->jobs && i < list_end(&view->list); i++) {
        const struct sequence_job *job = &pass->jobs[i];
        pen = list_line(&view->list, i, &area);
        list_draw_more(&view->list, i, &pen);
        pen_text(&pen, STYLE_PLAIN, " ");
        pen_cell(&pen, name, STYLE_STRONG, job->name);
        pen_cell(&pen, table, STYLE_PLAIN, job->table);
        for (size_t at = 0; has_counts(pass) && at < COUNT(columns); at++) {
            const uint64_t count = job->counts[columns[at].outcome];
            const enum style style = columns[at].outcome == RS_REJECTED ? STYLE_BAD : STYLE_PLAIN;
            pen_cell_right(&pen, widths[at], count ? style : STYLE_FAINT, number(count).text);
        }
        if (i == pass->position)
            pen_text(&pen, STYLE_BAD, "STOPPED");
    }
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct sequence_job *job = current(app);
    if (job && has_counts(self(app)->pass))
        lines_add(detail, STYLE_STRONG, "%s: %s from %s", job->name, counted(job->read, "row").text,
                  job->source);
    else if (job)
        lines_add(detail, STYLE_STRONG, "%s: from %s", job->name, job->source);
    if (job && job->rejects_path)
        lines_add(detail, STYLE_PLAIN, "Its rejected rows are in %s.", job->rejects_path);
    lines_append(detail, &self(app)->pass->notices);
    lines_append(detail, &self(app)->rows);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct sequence_pass *pass = self(app)->pass;
    if (pass->stage == SEQUENCE_OPENED && pass->sequence)
        lines_add(message, STYLE_PLAIN, "p previews the jobs; each sees what those above write.");
    else
        describe_result(message, pass);
}

const struct screen sequence_screen = {
    .title = "Sequence",
    .actions = actions,
    .state_size = sizeof(struct sequence_view),
    .release = release,
    .outlives_job = true,
    .update = update,
    .key = key,
    .draw_title = draw_title,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
