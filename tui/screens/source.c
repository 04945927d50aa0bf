/* Source: the rows as they are read, each field's profile, and a document's paths as a tree. */
#include "forms/descriptions.h"
#include "forms/editor.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "screens/ruler.h"
#include "screens/screens.h"
#include "screens/source_tree.h"
#include "shell/dialog.h"
#include "shell/frame.h"

#include <inttypes.h>

enum { WIDEST_COLUMN = 28, LINE_WIDTH = 7, BAR_WIDTH = 16, VALUES_SHOWN = 40 };

struct source {
    struct list rows;
    size_t column, first_column;
    char *filter;
    bool flipped; /* A document opens as a tree, and anything else as rows. */
    struct source_tree tree;
};

static struct source *self(const struct app *app)
{
    return app->ui->states[SCREEN_SOURCE];
}

static bool shows_tree(const struct app *app)
{
    return source_is_document(app->open_job->job) != self(app)->flipped;
}

/* Only the fields outside any repeated part have a column. */
static size_t column_count(const rs_profile *profile)
{
    size_t count = 0;
    while (profile && count < profile->field_count && !profile->fields[count].part)
        count++;
    return count;
}

struct search {
    const rs_profile *profile;
    struct phrase text;
    rs_rows *rows;
};

static rs_status find_rows(struct task *task, rs_error *err)
{
    struct search *search = task->data;
    return rs_profile_rows(&search->rows, search->profile, false, search->text.text, task->monitor,
                           err);
}

static void take_rows(struct app *app, struct task *task)
{
    struct search *search = task->data;
    if (task->status != RS_OK)
        notify_error(app->messages, &task->err);
    app->metadata->rows.rows = search->rows;
    search->rows = NULL;
}

static void free_search(void *data)
{
    struct search *search = data;
    rs_rows_free(search->rows);
    free(search);
}

static void list_rows(struct app *app)
{
    static const struct task_kind searching = {
        .work = find_rows, .finish = take_rows, .release = free_search};
    struct metadata *metadata = app->metadata;
    const char *filter = self(app)->filter;
    if (!metadata->profile || !row_page_set_query(&metadata->rows, text_or(filter, "")))
        return;
    rs_error err;
    if (filter) {
        struct search *search = allocate(sizeof *search);
        *search = (struct search){metadata->profile, phrase("%s", filter), NULL};
        task_start(app, &metadata->rows.task, &searching, search);
    } else if (rs_profile_rows(&metadata->rows.rows, metadata->profile, false, NULL, NULL, &err) !=
               RS_OK) {
        notify_error(app->messages, &err);
    }
}

/* The most common values count too, so that a column seldom changes its width as the rows scroll.
 */
static int column_width(const struct metadata *metadata, size_t column)
{
    const rs_field_info *field = &metadata->profile->fields[column];
    int width = wider(4, field->name);
    for (size_t i = 0; i < field->value_count && i < VALUES_SHOWN; i++)
        width = wider(width, shown(field->values[i].value).text);
    for (size_t i = 0; i < metadata->rows.fetched; i++) {
        const rs_listed *row = &metadata->rows.page[i];
        if (row->cells && !row->report.reason)
            width = wider(width, shown(row->cells[column]).text);
    }
    return clamp(width, 0, WIDEST_COLUMN);
}

static void scroll_to_column(struct source *source, const struct metadata *metadata, int width)
{
    size_t count = column_count(metadata->profile);
    if (source->column >= count)
        source->column = count ? count - 1 : 0;
    size_t first = source->column;
    for (int room = count ? width - column_width(metadata, first) : 0; first > source->first_column;
         first--) {
        room -= column_width(metadata, first - 1) + 2;
        if (room < 0)
            break;
    }
    source->first_column = first;
}

static void update(struct app *app, struct area area)
{
    struct source *source = self(app);
    list_rows(app);
    row_page_fetch(app->messages, &app->metadata->rows, &source->rows, area.height - 2);
    scroll_to_column(source, app->metadata, area.width - LINE_WIDTH - 6);
    source_tree_update(&source->tree, shows_tree(app) ? app->metadata->profile : NULL,
                       area.height - 2);
}

static bool key(struct app *app, struct key pressed)
{
    struct source *source = self(app);
    if (shows_tree(app))
        return list_key(&source->tree.list, pressed.code);
    if (pressed.code == KEYS_LEFT || pressed.code == 'h')
        source->column -= source->column > 0;
    else if (pressed.code == KEYS_RIGHT || pressed.code == 'l')
        source->column++;
    else
        return list_key(&source->rows, pressed.code);
    return true;
}

static void draw_row(const struct app *app, struct pen pen, const rs_listed *row, const int *widths)
{
    const struct source *source = self(app);
    size_t count = column_count(app->metadata->profile);
    pen_text(&pen, STYLE_BAD, row->report.reason ? "!" : " ");
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, phrase("%" PRIu64, row->report.line).text);
    if (row->report.reason || !row->cells) {
        pen_bytes(&pen, STYLE_BAD, row->report.record);
        return;
    }
    for (size_t i = source->first_column; i < count && pen.x < pen.right; i++) {
        enum style style = i == source->column ? STYLE_STRONG : STYLE_PLAIN;
        pen_cell(&pen, widths[i], row->cells[i].bytes ? style : STYLE_FAINT,
                 shown(row->cells[i]).text);
    }
}

static void draw_grid(const struct app *app, struct area area)
{
    const struct source *source = self(app);
    const rs_profile *profile = app->metadata->profile;
    size_t count = column_count(profile);
    int *widths = allocate(count * sizeof *widths);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_KEY, source->first_column ? "<" : " ");
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, "Line");
    for (size_t i = source->first_column; i < count && pen.x < pen.right; i++) {
        widths[i] = column_width(app->metadata, i);
        pen_cell(&pen, widths[i], i == source->column ? STYLE_CHOSEN : STYLE_KEY,
                 profile->fields[i].name);
        if (i + 1 < count ? pen.x >= pen.right : pen.x - 2 > pen.right)
            pen_text(&(struct pen){pen.y, pen.right, pen.right + 1, false}, STYLE_KEY, ">");
    }
    for (size_t i = source->rows.top; i < list_end(&source->rows); i++) {
        const rs_listed *row = row_page_row(&app->metadata->rows, i);
        if (row)
            draw_row(app, list_line(&source->rows, i, &area), row, widths);
    }
    free(widths);
}

static void draw(const struct app *app, struct area area)
{
    struct lines summary = {0};
    describe_source(app->metadata, &summary);
    lines_draw(&summary, app->metadata->profile ? area_take_top(&area, 1) : area, 0);
    lines_clear(&summary);
    if (app->metadata->profile && shows_tree(app))
        source_tree_draw(&self(app)->tree, area);
    else if (app->metadata->profile)
        draw_grid(app, area);
}

static void describe_field(struct lines *detail, const rs_field_info *field)
{
    lines_add(detail, STYLE_STRONG, "%s: %s%s, %s empty%s%s", field->name,
              field->more_values ? "over " : "", counted(field->value_count, "distinct value").text,
              number(field->empty).text, field->reading_count ? "; reads as " : "",
              field->reading_count ? field->readings[0].label : "");
    for (size_t i = 0; i < field->value_count && i < VALUES_SHOWN; i++) {
        const rs_frequency *value = &field->values[i];
        int length =
            field->values[0].rows > 1 ? (int)(value->rows * BAR_WIDTH / field->values[0].rows) : 0;
        lines_row(
            detail, STYLE_PLAIN, phrase("  %s", shown(value->value).text).text,
            phrase("%*s", text_width(number(field->values[0].rows).text), number(value->rows).text)
                .text,
            phrase("%.*s", length, "################").text, NULL);
    }
}

static const rs_listed *current_row(const struct app *app)
{
    return shows_tree(app) ? NULL : row_page_row(&app->metadata->rows, self(app)->rows.cursor);
}

static void describe_malformed(struct lines *lines, const rs_report *report)
{
    lines_add(lines, STYLE_BAD, "%s:%" PRIu64 ": %s", report->file, report->line, report->reason);
    lines_add(lines, STYLE_PLAIN, "%s", shown(report->record).text);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct source *source = self(app);
    const rs_listed *row = current_row(app);
    if (row && row->report.reason)
        describe_malformed(detail, &row->report);
    else if (shows_tree(app) && source_tree_field(&source->tree))
        describe_field(detail, source_tree_field(&source->tree));
    else if (!shows_tree(app) && column_count(app->metadata->profile))
        describe_field(detail, &app->metadata->profile->fields[source->column]);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct metadata *metadata = app->metadata;
    const struct source *source = self(app);
    if (!ruler_needs_fixed_source(app))
        lines_add(message, STYLE_PLAIN, "| sets the columns on a ruler.");
    if (!metadata->profile)
        lines_add(message, STYLE_PLAIN, "Tab opens the source's settings.");
    else if (metadata->source_error.status != RS_OK)
        lines_error(message, &metadata->source_error);
    else if (metadata->rows.task)
        describe_progress(message, metadata->rows.task, "Searching");
    else if (source->filter)
        lines_add(message, STYLE_WARNING, "%s with \"%s\". Esc shows them all.",
                  counted(source->rows.count, "row").text, source->filter);
    else if (metadata->profiling)
        describe_progress(message, metadata->profiling, "Reading the rest");
    else if (metadata->profile->malformed)
        lines_add(message, STYLE_WARNING, "%s. n goes to the next.",
                  counted(metadata->profile->malformed, "malformed row").text);
    else
        lines_add(message, STYLE_PLAIN, "No malformed rows.%s",
                  shows_tree(app) ? "" : " Left and Right choose the field to profile.");
}

static const char *needs_row(const struct app *app)
{
    return current_row(app) ? NULL : "There is no row under the cursor.";
}

static const char *needs_malformed(const struct app *app)
{
    const rs_profile *profile = app->metadata->profile;
    return profile && profile->malformed ? NULL : "No row is malformed.";
}

static const char *needs_filter(const struct app *app)
{
    return self(app)->filter ? NULL : "The rows are not filtered.";
}

static void show_row(struct app *app)
{
    const rs_profile *profile = app->metadata->profile;
    const rs_listed *row = current_row(app);
    struct lines lines = {0};
    if (row->report.reason)
        describe_malformed(&lines, &row->report);
    for (size_t i = 0; row->cells && !row->report.reason && i < column_count(profile); i++)
        lines_row(&lines, STYLE_PLAIN, profile->fields[i].name, shown(row->cells[i]).text, NULL);
    dialog_show(app->ui, phrase("%s, line %" PRIu64, row->report.file, row->report.line).text,
                &lines);
}

static void open_settings(struct app *app)
{
    editor_open(app, rs_element_add(rs_job_root(app->open_job->job), "source"), NULL);
}

static void flip_view(struct app *app)
{
    self(app)->flipped = !self(app)->flipped;
}

static void show_rows(struct app *app, const char *filter)
{
    text_replace(&self(app)->filter, filter && *filter ? text_copy(filter) : NULL);
    if (shows_tree(app))
        flip_view(app);
}

static void clear_filter(struct app *app)
{
    const rs_listed *row = current_row(app);
    self(app)->rows.cursor = row ? (size_t)row->position : 0;
    show_rows(app, NULL);
}

static rs_status accept_filter(struct app *app, const char *text, void *context, rs_error *err)
{
    (void)context, (void)err;
    show_rows(app, text);
    return RS_OK;
}

static void ask_filter(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Show only rows with",
                                        .text = self(app)->filter,
                                        .accept = accept_filter});
}

static uint64_t position_at(rs_rows *rows, uint64_t index)
{
    const rs_listed *row;
    size_t count = 0;
    rs_error err;
    return rs_rows_fetch(&row, &count, rows, index, 1, &err) == RS_OK && count ? row->position : 0;
}

static void seek_malformed(struct app *app, bool forward)
{
    struct source *source = self(app);
    clear_filter(app);
    rs_rows *rows = NULL;
    rs_error err;
    if (rs_profile_rows(&rows, app->metadata->profile, true, NULL, NULL, &err) != RS_OK) {
        notify_error(app->messages, &err);
        return;
    }
    uint64_t count = rs_rows_count(rows), low = 0;
    for (uint64_t high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (position_at(rows, middle) < source->rows.cursor + forward)
            low = middle + 1;
        else
            high = middle;
    }
    if (count)
        source->rows.cursor = (size_t)position_at(rows, (low + count - !forward) % count);
    rs_rows_free(rows);
}

static const struct action actions[] = {
    {"whole-row", KEYS_ENTER, "Whole row", "Show every field of this row", needs_row, show_row},
    {"settings", KEYS_TAB, "Settings", "Set the file, delimiter, encoding and header", NULL,
     open_settings},
    {"filter", '/', "Filter", "Show only the rows that contain some text", NULL, ask_filter},
    {"next-problem", 'n', "Next problem", "Go to the next malformed row", needs_malformed,
     screen_next_problem},
    {"view", 't', "Tree/rows", "Switch between the rows and the tree of fields", NULL, flip_view},
    {"columns", '|', NULL, "Set a fixed-width file's columns on a ruler", ruler_needs_fixed_source,
     ruler_open},
    {"previous-problem", 'N', NULL, "Go to the previous one", needs_malformed,
     screen_previous_problem},
    {"all-rows", KEYS_ESCAPE, NULL, "Drop the filter", needs_filter, clear_filter},
    {0},
};

static void release(void *state)
{
    struct source *source = state;
    free(source->filter);
    source_tree_clear(&source->tree);
}

const struct screen source_screen = {
    .title = "Source",
    .actions = actions,
    .state_size = sizeof(struct source),
    .release = release,
    .update = update,
    .key = key,
    .go_to_problem = seek_malformed,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
