/* Changes: the rows that one past run wrote, or one key's writes across all runs. */
#include "screens/changes.h"

#include "model/row_page.h"
#include "screens/row_detail.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"

enum { HEADING_HEIGHT = 3, STARTED_WIDTH = 19, OUTCOME_WIDTH = 8, WIDEST_KEY = 24 };

/* A stored preview has a list for each outcome. A key's writes must stay in order of time, so they
 * all go in this one, which no write needs. */
#define KEY_LIST RS_UNCHANGED

static const rs_outcome run_lists[] = {RS_UPDATED, RS_INSERTED, RS_DELETED};

/* In each report, `line` is the write's outcome, `file` the run's start and `field` the table. */
struct found {
    uint32_t run_id; /* 0 for every run. */
    char *key;       /* Or NULL. */
    struct phrase title;
    size_t memory_bytes;
    rs_preview *reports;
    uint64_t counts[RS_OUTCOME_COUNT];
    char *first_table;
    bool has_several_tables;
};

struct changes {
    struct found *found;
    size_t tab; /* In run_lists. */
    struct row_page rows;
    struct list list;
};

static struct changes *self(const struct app *app)
{
    return app->ui->states[SCREEN_CHANGES];
}

static void free_found(void *data)
{
    struct found *found = data;
    if (!found)
        return;
    rs_preview_free(found->reports);
    free(found->key);
    free(found->first_table);
    free(found);
}

static void keep_change(void *context, const rs_past_change *change)
{
    struct found *found = context;
    rs_report report = change->report;
    found->counts[report.outcome]++;
    if (!found->first_table)
        found->first_table = text_copy(change->table);
    found->has_several_tables |= !text_same(found->first_table, change->table);
    report.line = report.outcome;
    report.file = change->started;
    report.field = change->table;
    if (found->key)
        report.outcome = KEY_LIST;
    rs_preview_add(found->reports, &report);
}

static rs_status read_changes(struct task *task, rs_error *err)
{
    struct found *found = task->data;
    const rs_run_options options = {
        .monitor = task->monitor, .memory_bytes = found->memory_bytes, .context = found};
    found->reports = rs_preview_new();
    return rs_job_changes(task->job, &options, found->run_id, found->key, keep_change, err);
}

static void list_rows(struct app *app)
{
    struct changes *changes = self(app);
    rs_outcome outcome = changes->found->key ? KEY_LIST : run_lists[changes->tab];
    rs_error err;
    row_page_clear(&changes->rows);
    changes->list = (struct list){0};
    if (rs_preview_rows(&changes->rows.rows, changes->found->reports, outcome, NULL, NULL, NULL,
                        &err) != RS_OK)
        notify_error(app->messages, &err);
}

static void forget(struct app *app)
{
    struct changes *changes = self(app);
    row_page_clear(&changes->rows);
    task_release_later(app, changes->found, free_found);
    *changes = (struct changes){0};
}

static void take_changes(struct app *app, struct task *task)
{
    struct changes *changes = self(app);
    struct found *found = task->data;
    if (found->key && !found->first_table) {
        notify(app->messages, STYLE_WARNING,
               "The journal has no change to a row with the key \"%s\".", found->key);
        return;
    }
    lines_clear(&app->messages->notice);
    forget(app);
    changes->found = found;
    task->data = NULL;
    while (changes->tab + 1 < COUNT(run_lists) && !found->counts[run_lists[changes->tab]])
        changes->tab++;
    list_rows(app);
    screen_show(app, SCREEN_CHANGES);
}

static void start_reading(struct app *app, uint32_t run_id, const char *key, struct phrase title)
{
    static const struct task_kind kind = {"Reading the journal", read_changes, take_changes,
                                          free_found};
    struct found *found = allocate(sizeof *found);
    *found = (struct found){.run_id = run_id,
                            .key = text_copy(key),
                            .title = title,
                            .memory_bytes = app->options->memory_bytes};
    notify(app->messages, STYLE_WARNING, "%s...", kind.doing);
    task_await_read_only(app, &kind, found);
}

void changes_show_run(struct app *app, const rs_past_run *run)
{
    start_reading(app, run->id, NULL,
                  phrase("The %srun of %s UTC, from %s", run->undone ? "undone " : "", run->started,
                         path_name(run->source)));
}

static rs_status accept_key(struct app *app, const char *key, void *context, rs_error *err)
{
    (void)context;
    if (!*key)
        return refuse(err, "Enter the value of a match column.");
    start_reading(app, 0, key, phrase("%s in every journalled run", key));
    return RS_OK;
}

void changes_ask_key(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Find a key in every run",
                                        .help = "The whole value of a match column.",
                                        .accept = accept_key});
}

static void update(struct app *app, struct area area)
{
    struct changes *changes = self(app);
    row_page_fetch(app->messages, &changes->rows, &changes->list, area.height - HEADING_HEIGHT);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static rs_report write_of(const rs_listed *row)
{
    rs_report report = row->report;
    report.outcome = (rs_outcome)report.line;
    return report;
}

static void draw_counts(struct pen pen, const struct changes *changes)
{
    for (size_t i = 0; i < COUNT(run_lists); i++) {
        bool is_current = !changes->found->key && i == changes->tab;
        pen_format(
            &pen, is_current ? STYLE_CHOSEN : STYLE_PLAIN, is_current ? "[%s %s]" : " %s %s ",
            number(changes->found->counts[run_lists[i]]).text, rs_outcome_name(run_lists[i]));
    }
    if (changes->list.count)
        pen_right(&pen, STYLE_FAINT,
                  phrase("%s of %s", number(changes->list.cursor + 1).text,
                         number(changes->list.count).text)
                      .text);
}

static struct phrase name_of(const struct found *found, const rs_report *report)
{
    return found->has_several_tables ? phrase("%s %s", report->field, report->key)
                                     : phrase("%s", text_or(report->key, ""));
}

static void draw_row(struct pen pen, const struct found *found, rs_report report, int key_width)
{
    pen_text(&pen, STYLE_PLAIN, " ");
    if (found->key) {
        pen_cell(&pen, STARTED_WIDTH, STYLE_PLAIN, report.file);
        pen_cell(&pen, OUTCOME_WIDTH, STYLE_PLAIN, rs_outcome_name(report.outcome));
    }
    pen_cell(&pen, key_width, STYLE_STRONG, name_of(found, &report).text);
    if (!report.change_count) {
        pen_text(&pen, STYLE_FAINT, text_or(report.reason, ""));
        return;
    }
    if (report.reason)
        pen_text(&pen, STYLE_WARNING, "! ");
    report.reason = NULL;
    pen_text(&pen, STYLE_PLAIN, row_detail_summary(&report).text);
}

static void draw(const struct app *app, struct area area)
{
    const struct changes *changes = self(app);
    const struct found *found = changes->found;
    const struct row_page *rows = &changes->rows;
    int key_width = text_width("Key");
    for (size_t i = 0; i < rows->fetched; i++)
        key_width =
            clamp(wider(key_width, name_of(found, &rows->page[i].report).text), 0, WIDEST_KEY);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_STRONG, found->title.text);
    draw_counts(area_line(&area), changes);
    pen = area_line(&area);
    pen_text(&pen, STYLE_PLAIN, " ");
    if (found->key) {
        pen_cell(&pen, STARTED_WIDTH, STYLE_FAINT, "Started (UTC)");
        pen_cell(&pen, OUTCOME_WIDTH, STYLE_FAINT, "Outcome");
    }
    pen_cell(&pen, key_width, STYLE_FAINT, "Key");
    pen_text(&pen, STYLE_FAINT, "Changes");
    for (size_t i = changes->list.top; i < list_end(&changes->list) && row_page_row(rows, i); i++)
        draw_row(list_line(&changes->list, i, &area), found, write_of(row_page_row(rows, i)),
                 key_width);
}

static const rs_listed *current(const struct app *app)
{
    return row_page_row(&self(app)->rows, self(app)->list.cursor);
}

static void describe(const struct app *app, struct lines *detail)
{
    if (!current(app))
        return;
    rs_report report = write_of(current(app));
    lines_add(detail, STYLE_STRONG, "%s %s: %s", report.field, text_or(report.key, ""),
              rs_outcome_name(report.outcome));
    if (report.outcome == RS_UPDATED && report.change_count)
        lines_row(detail, STYLE_FAINT, "  Column", "Before", "After", NULL);
    row_detail_columns(detail, &report);
}

static void hint(const struct app *app, struct lines *message)
{
    if (current(app) && current(app)->report.reason)
        lines_add(message, STYLE_WARNING, "Note: %s.", current(app)->report.reason);
    else
        lines_add(message, STYLE_PLAIN, "The last write is listed first.");
}

static const char *needs_run(const struct app *app)
{
    return self(app)->found->key ? "Every outcome of this key is listed." : NULL;
}

static const char *needs_row(const struct app *app)
{
    return current(app) ? NULL : "There is no row under the cursor.";
}

static void next_outcome(struct app *app)
{
    self(app)->tab = (self(app)->tab + 1) % COUNT(run_lists);
    list_rows(app);
}

static void leave(struct app *app)
{
    forget(app);
    screen_show(app, SCREEN_HISTORY);
}

static const struct action actions[] = {
    {"next-outcome", KEYS_TAB, "Outcome", "List the rows with the next outcome", needs_run,
     next_outcome},
    {"whole-row", KEYS_ENTER, "Detail", "Show this row in full", needs_row, screen_enlarge_detail},
    {"find-key", '/', "Find a key", "List what every run did to one key", NULL, changes_ask_key},
    {"done", KEYS_ESCAPE, "Back", "Go back to the runs", NULL, leave},
    {0},
};

static void release(void *state)
{
    struct changes *changes = state;
    row_page_clear(&changes->rows);
    free_found(changes->found);
}

const struct screen changes_screen = {
    .title = "Changes",
    .is_outside_tabs = true,
    .actions = actions,
    .state_size = sizeof(struct changes),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
