/* Preview: what a run would do to each row, by outcome, with rejects grouped by cause. */
#include "screens/preview.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/cause_fix.h"
#include "screens/noisy_field.h"
#include "screens/preview_lists.h"
#include "screens/row_detail.h"
#include "screens/row_filter.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"

#include <unistd.h>

/* The status, the rule and the list's heading. */
enum { HEADING_HEIGHT = 3 };

struct preview {
    rs_outcome outcome;
    bool chosen; /* Until the operator picks an outcome, default_outcome() does. */
    bool within_cause;
    struct list rows, causes;
    char *filter;
};

static struct preview *self(const struct app *app)
{
    return app->ui->states[SCREEN_PREVIEW];
}

static bool shows_causes(const struct app *app)
{
    const struct preview *preview = self(app);
    return preview->outcome == RS_REJECTED && !preview->within_cause && !preview->filter;
}

static const rs_cause *current_cause(const struct app *app)
{
    const struct preview *preview = self(app);
    const struct pass *pass = app->runner->preview;
    if (!pass || preview->outcome != RS_REJECTED || preview->filter ||
        preview->causes.cursor >= pass->findings->cause_count)
        return NULL;
    return &pass->findings->causes[preview->causes.cursor];
}

/* Among the causes, it is the first row of the one under the cursor. */
static const rs_report *current_report(const struct app *app)
{
    const struct pass *pass = app->runner->preview;
    const rs_listed *row = pass ? row_page_row(&pass->rows, self(app)->rows.cursor) : NULL;
    return row ? &row->report : NULL;
}

static void start(struct app *app)
{
    pass_start(app, (struct pass_request){.dry_run = true});
    self(app)->within_cause = false;
}

void preview_start(struct app *app)
{
    const struct pass *pass = app->runner->preview;
    bool is_asked_again = app->ui->screen == SCREEN_PREVIEW;
    screen_show(app, SCREEN_PREVIEW);
    if (is_asked_again || !preview_is_current(app) || pass->stopping ||
        (!pass->task && pass->err.status != RS_OK))
        start(app);
}

static rs_outcome default_outcome(const rs_findings *findings)
{
    static const rs_outcome order[] = {RS_UPDATED,  RS_INSERTED,  RS_DELETED, RS_VANISHED,
                                       RS_REJECTED, RS_UNCHANGED, RS_SKIPPED, RS_RESUMED};
    for (size_t i = 0; i < COUNT(order); i++)
        if (findings->counts[order[i]])
            return order[i];
    return RS_INSERTED;
}

static void update(struct app *app, struct area area)
{
    struct preview *preview = self(app);
    if (!preview_is_current(app) && !needs_engine(app) &&
        !is_server(job_connection(app->open_job->job)))
        start(app);
    struct pass *pass = app->runner->preview;
    if (!pass)
        return;
    pass->findings = rs_preview_findings(pass->reports);
    if (!preview->chosen)
        preview->outcome = default_outcome(pass->findings);
    int height = area.height - HEADING_HEIGHT - preview_lists_counts_height(pass, area.width);
    list_fit(&preview->causes, pass->findings->cause_count, height);
    if (shows_causes(app))
        preview->rows.cursor = 0;
    row_filter_list(app, pass,
                    (struct row_filter){preview->outcome, current_cause(app), preview->filter});
    row_page_fetch(app->messages, &pass->rows, &preview->rows, height);
}

static bool key(struct app *app, struct key pressed)
{
    struct preview *preview = self(app);
    bool moved = list_key(shows_causes(app) ? &preview->causes : &preview->rows, pressed.code);
    preview->chosen |= moved;
    return moved;
}

static void draw_no_preview(const struct app *app, struct area area)
{
    struct lines lines = {0};
    if (needs_engine(app))
        lines_add(&lines, STYLE_PLAIN, "%s", needs_engine(app));
    else if (metadata_is_of_forms(app->metadata))
        lines_add(&lines, STYLE_PLAIN,
                  "A preview reads the form and simulates the writes, so the server's workflow is "
                  "not tried. Press p to start it.");
    else
        lines_add(
            &lines, STYLE_PLAIN,
            "A preview on a server works in the database itself and is rolled back. It takes "
            "locks, fires triggers and uses up sequence values, so it waits until you press p. "
            "Press o for a read-only preview, which does none of that.");
    lines_draw(&lines, area, 0);
    lines_clear(&lines);
}

static void draw(const struct app *app, struct area area)
{
    const struct pass *pass = app->runner->preview;
    if (!pass) {
        draw_no_preview(app, area);
        return;
    }
    preview_lists_draw_status(app, area_line(&area), pass);
    preview_lists_draw_counts(self(app)->outcome, &area, pass);
    area_rule(area_take_top(&area, 1));
    if (shows_causes(app))
        preview_lists_draw_causes(&self(app)->causes, area, pass->findings);
    else
        preview_lists_draw_rows(&self(app)->rows, area, &pass->rows);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct pass *pass = app->runner->preview;
    if (current_report(app))
        row_detail_describe(detail, current_report(app));
    if (!pass || pass->task)
        return;
    if (detail->count && (pass->tables.count || pass->notices.count))
        lines_blank(detail);
    lines_append(detail, &pass->tables);
    lines_append(detail, &pass->notices);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct preview *preview = self(app);
    const struct pass *pass = app->runner->preview;
    const rs_findings *findings = pass ? pass->findings : NULL;
    if (!pass)
        return;
    if (!pass->task && pass->err.status != RS_OK && !pass->stopping)
        lines_error(message, &pass->err);
    else if (preview->filter && pass->rows.task)
        describe_progress(message, pass->rows.task, "Searching");
    else if (preview->filter)
        lines_add(message, STYLE_WARNING, "Only rows with \"%s\". Esc shows them all.",
                  preview->filter);
    else if (pass->task)
        lines_add(message, STYLE_PLAIN, "The counts are still growing. Ctrl-C stops the preview.");
    else if (!noisy_field_needs_one(app))
        noisy_field_describe(app, message);
    else if (pass->options.sandbox == rs_sandbox_read_only())
        lines_add(message, STYLE_WARNING, "Read-only: constraints and triggers were not tried.");
    else if (preview->outcome == RS_UPDATED && *preview_lists_by_column(findings).text)
        lines_add(message, STYLE_PLAIN, "Updates by column: %s",
                  clipped(preview_lists_by_column(findings).text, 120).text);
    else if (findings->counts[RS_REJECTED])
        lines_add(message, STYLE_PLAIN, "%s, for %s, will be rejected and not loaded.",
                  counted(findings->counts[RS_REJECTED], "row").text,
                  counted(findings->cause_count, "cause").text);
    else
        lines_add(message, STYLE_PLAIN, "No row is rejected. R runs the job, after asking.");
}

static const char *needs_preview(const struct app *app)
{
    return app->runner->preview ? NULL : "There is no preview yet; p starts one.";
}

static const char *needs_row(const struct app *app)
{
    return current_report(app) ? NULL : "There is no row under the cursor.";
}

static const char *needs_source_row(const struct app *app)
{
    if (current_report(app) && current_report(app)->line)
        return pass_is_active(app->runner->preview) && is_server(job_connection(app->open_job->job))
                   ? "Wait for the preview to end."
                   : needs_engine(app);
    return "Only a source row can be explained.";
}

static const char *needs_cause(const struct app *app)
{
    return shows_causes(app) && current_cause(app) ? NULL : "There is no cause under the cursor.";
}

static const char *needs_reject(const struct app *app)
{
    bool is_on_one =
        self(app)->outcome == RS_REJECTED && (current_cause(app) || current_report(app));
    return is_on_one ? NULL : "Only a rejected row has something to fix.";
}

static const char *needs_rejects(const struct app *app)
{
    const struct pass *pass = app->runner->preview;
    return pass && pass->findings->cause_count ? NULL : "No row is rejected.";
}

static const char *needs_narrowing(const struct app *app)
{
    return self(app)->filter || self(app)->within_cause ? NULL : "The list is not narrowed.";
}

static void show_outcome(struct app *app, rs_outcome outcome)
{
    struct preview *preview = self(app);
    preview->outcome = outcome;
    preview->chosen = true;
    preview->within_cause = false;
    preview->rows = (struct list){0};
}

static void step_outcome(struct app *app, unsigned step)
{
    rs_outcome outcome = self(app)->outcome;
    do
        outcome = (outcome + step) % RS_OUTCOME_COUNT;
    while (!outcome_is_listed(app->runner->preview->findings, outcome));
    show_outcome(app, outcome);
}

static void next_outcome(struct app *app)
{
    step_outcome(app, 1);
}

static void previous_outcome(struct app *app)
{
    step_outcome(app, RS_OUTCOME_COUNT - 1);
}

static void step_cause(struct app *app, bool forward)
{
    struct list *causes = &self(app)->causes;
    if (shows_causes(app))
        causes->cursor = (causes->cursor + (forward ? 1 : causes->count - 1)) % causes->count;
    text_replace(&self(app)->filter, NULL);
    show_outcome(app, RS_REJECTED);
}

static void open_cause(struct app *app)
{
    self(app)->within_cause = self(app)->chosen = true;
}

static void widen(struct app *app)
{
    text_replace(&self(app)->filter, NULL);
    self(app)->within_cause = false;
}

static void explain(struct app *app)
{
    const struct pass *pass = app->runner->preview;
    row_detail_explain(app, pass->reports, row_page_row(&pass->rows, self(app)->rows.cursor));
}

static void fix(struct app *app)
{
    const rs_report *report = current_report(app);
    rs_cause cause = current_cause(app)
                         ? *current_cause(app)
                         : (rs_cause){report->cause, report->field, report->column, 0, 0};
    cause_fix(app, cause, report ? report->reason : NULL);
}

static rs_status accept_filter(struct app *app, const char *text, void *context, rs_error *err)
{
    (void)context, (void)err;
    text_replace(&self(app)->filter, *text ? text_copy(text) : NULL);
    return RS_OK;
}

static void ask_filter(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Show only rows with",
                                        .text = self(app)->filter,
                                        .accept = accept_filter});
}

static rs_status accept_export(struct app *app, const char *path, void *context, rs_error *err)
{
    (void)context;
    const struct preview *preview = self(app);
    if (!*path || access(path, F_OK) == 0)
        return refuse(err, "Enter the name of a file that does not exist.");
    struct row_filter filter = {preview->outcome, preview->within_cause ? current_cause(app) : NULL,
                                preview->filter};
    row_filter_export(app, app->runner->preview, filter, path);
    return RS_OK;
}

static const char *needs_whole_preview(const struct app *app)
{
    return pass_is_active(app->runner->preview) ? "Wait for the preview to end."
                                                : needs_preview(app);
}

static void ask_export(struct app *app)
{
    struct phrase name = phrase("%s.%s.csv", source_stem(app->open_job->job).text,
                                rs_outcome_name(self(app)->outcome));
    dialog_prompt(app, &(struct prompt){.title = "Export these rows to",
                                        .text = name.text,
                                        .accept = accept_export});
}

static void toggle_read_only(struct app *app)
{
    app->runner->read_only = !app->runner->read_only;
    start(app);
}

static const struct action actions[] = {
    {"next-outcome", KEYS_TAB, "Outcome", "List the rows with the next outcome", needs_preview,
     next_outcome},
    {"rows", KEYS_ENTER, "Rows", "List the rows rejected for this cause", needs_cause, open_cause},
    {"whole-row", KEYS_ENTER, "Detail", "Show this row in full", needs_row, screen_enlarge_detail},
    {"previous-outcome", KEYS_BACK_TAB, NULL, "List those with the previous one", needs_preview,
     previous_outcome},
    {"fix", 'f', "Fix", "Go to the setting that fixes this", needs_reject, fix},
    {"ignore", 'x', "Ignore", "Ignore the field that causes most of the updates",
     noisy_field_needs_one, noisy_field_ignore},
    {"explain", 'w', "Why", "Explain this row: its values, match and checksums", needs_source_row,
     explain},
    {"filter", '/', "Filter", "Show only the rows that contain some text", needs_preview,
     ask_filter},
    {"export", 'e', "Export", "Write the listed rows as CSV", needs_whole_preview, ask_export},
    {"read-only", 'o', "Read-only", "Switch between trying the writes and only simulating them",
     needs_engine, toggle_read_only},
    {"next-problem", 'n', NULL, "Go to the next cause of rejects", needs_rejects,
     screen_next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", needs_rejects,
     screen_previous_problem},
    {"all-rows", KEYS_ESCAPE, NULL, "Drop the filter, or go back to the causes", needs_narrowing,
     widen},
    {0},
};

static void release(void *state)
{
    free(((struct preview *)state)->filter);
}

const struct screen preview_screen = {
    .title = "Preview",
    .actions = actions,
    .state_size = sizeof(struct preview),
    .release = release,
    .update = update,
    .key = key,
    .go_to_problem = step_cause,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
