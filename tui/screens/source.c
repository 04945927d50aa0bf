/* Source: the rows as they are read, each field's profile, and a document's paths as a tree. */
#include "forms/descriptions.h"
#include "forms/editor.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "screens/source_tree.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "shell/screen.h"

#include <inttypes.h>

enum { WIDEST_COLUMN = 28, LINE_WIDTH = 7, BAR_WIDTH = 16, VALUES_SHOWN = 40 };

struct source {
    struct list rows;
    size_t column, first_column;
    char *filter;
    bool flipped; /* A document opens as a tree, and anything else as rows. */
    struct paths paths;
};

static struct source *self(const struct bench *bench)
{
    return bench->states[SCREEN_SOURCE];
}

static bool shows_tree(const struct bench *bench)
{
    const rs_element *source = job_source(bench->job);
    bool is_document = element_says(source, "type", "xml") || element_says(source, "type", "json");
    return is_document != self(bench)->flipped;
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

static void take_rows(struct bench *bench, struct task *task)
{
    struct search *search = task->data;
    if (task->status != RS_OK)
        notify_error(bench, &task->err);
    bench->facts->rows.rows = search->rows;
    search->rows = NULL;
}

static void free_search(void *data)
{
    struct search *search = data;
    rs_rows_free(search->rows);
    free(search);
}

static void list_rows(struct bench *bench)
{
    static const struct task_kind searching = {
        .work = find_rows, .finish = take_rows, .release = free_search};
    struct facts *facts = bench->facts;
    const char *filter = self(bench)->filter;
    if (!facts->profile || !listing_renew(&facts->rows, text_or(filter, "")))
        return;
    rs_error err;
    if (filter) {
        struct search *search = allocate(sizeof *search);
        *search = (struct search){facts->profile, phrase("%s", filter), NULL};
        task_start(bench, &facts->rows.task, &searching, search);
    } else if (rs_profile_rows(&facts->rows.rows, facts->profile, false, NULL, NULL, &err) !=
               RS_OK) {
        notify_error(bench, &err);
    }
}

/* The commonest values count too, so that a column seldom changes its width as the rows scroll. */
static int column_width(const struct facts *facts, size_t column)
{
    const rs_field_info *field = &facts->profile->fields[column];
    int width = wider(4, field->name);
    for (size_t i = 0; i < field->value_count && i < VALUES_SHOWN; i++)
        width = wider(width, shown(field->values[i].value).text);
    for (size_t i = 0; i < facts->rows.fetched; i++) {
        const rs_listed *row = &facts->rows.page[i];
        if (row->cells && !row->report.reason)
            width = wider(width, shown(row->cells[column]).text);
    }
    return clamp(width, 0, WIDEST_COLUMN);
}

static void scroll_to_column(struct source *source, const struct facts *facts, int width)
{
    size_t count = column_count(facts->profile);
    if (source->column >= count)
        source->column = count ? count - 1 : 0;
    size_t first = source->column;
    for (int room = count ? width - column_width(facts, first) : 0; first > source->first_column;
         first--) {
        room -= column_width(facts, first - 1) + 2;
        if (room < 0)
            break;
    }
    source->first_column = first;
}

static void update(struct bench *bench, struct area area)
{
    struct source *source = self(bench);
    list_rows(bench);
    listing_show(bench, &bench->facts->rows, &source->rows, area.height - 2);
    scroll_to_column(source, bench->facts, area.width - LINE_WIDTH - 6);
    paths_update(&source->paths, shows_tree(bench) ? bench->facts->profile : NULL, area.height - 2);
}

static bool key(struct bench *bench, struct key pressed)
{
    struct source *source = self(bench);
    if (shows_tree(bench))
        return list_key(&source->paths.list, pressed.code);
    if (pressed.code == KEYS_LEFT || pressed.code == 'h')
        source->column -= source->column > 0;
    else if (pressed.code == KEYS_RIGHT || pressed.code == 'l')
        source->column++;
    else
        return list_key(&source->rows, pressed.code);
    return true;
}

static void draw_row(const struct bench *bench, struct pen pen, const rs_listed *row,
                     const int *widths)
{
    const struct source *source = self(bench);
    size_t count = column_count(bench->facts->profile);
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

static void draw_grid(const struct bench *bench, struct area area)
{
    const struct source *source = self(bench);
    const rs_profile *profile = bench->facts->profile;
    size_t count = column_count(profile);
    int *widths = allocate(count * sizeof *widths);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_KEY, source->first_column ? "<" : " ");
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, "Line");
    for (size_t i = source->first_column; i < count && pen.x < pen.right; i++) {
        widths[i] = column_width(bench->facts, i);
        pen_cell(&pen, widths[i], i == source->column ? STYLE_CHOSEN : STYLE_KEY,
                 profile->fields[i].name);
        if (i + 1 < count ? pen.x >= pen.right : pen.x - 2 > pen.right)
            pen_text(&(struct pen){pen.y, pen.right, pen.right + 1, false}, STYLE_KEY, ">");
    }
    for (size_t i = source->rows.top; i < list_end(&source->rows); i++) {
        const rs_listed *row = listing_row(&bench->facts->rows, i);
        if (row)
            draw_row(bench, list_line(&source->rows, i, &area), row, widths);
    }
    free(widths);
}

static void draw(const struct bench *bench, struct area area)
{
    struct lines summary = {0};
    describe_source(bench, &summary);
    lines_draw(&summary, bench->facts->profile ? area_take_top(&area, 1) : area, 0);
    lines_clear(&summary);
    if (bench->facts->profile && shows_tree(bench))
        paths_draw(&self(bench)->paths, area);
    else if (bench->facts->profile)
        draw_grid(bench, area);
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

static const rs_listed *current_row(const struct bench *bench)
{
    return shows_tree(bench) ? NULL : listing_row(&bench->facts->rows, self(bench)->rows.cursor);
}

static void describe_malformed(struct lines *lines, const rs_report *report)
{
    lines_add(lines, STYLE_BAD, "%s:%" PRIu64 ": %s", report->file, report->line, report->reason);
    lines_add(lines, STYLE_PLAIN, "%s", shown(report->record).text);
}

static void describe(const struct bench *bench, struct lines *detail)
{
    const struct source *source = self(bench);
    const rs_listed *row = current_row(bench);
    if (row && row->report.reason)
        describe_malformed(detail, &row->report);
    else if (shows_tree(bench) && paths_field(&source->paths))
        describe_field(detail, paths_field(&source->paths));
    else if (!shows_tree(bench) && column_count(bench->facts->profile))
        describe_field(detail, &bench->facts->profile->fields[source->column]);
}

static void hint(const struct bench *bench, struct lines *message)
{
    const struct facts *facts = bench->facts;
    const struct source *source = self(bench);
    if (!facts->profile)
        lines_add(message, STYLE_PLAIN, "Tab opens the source's settings.");
    else if (facts->source_error.status != RS_OK)
        lines_error(message, &facts->source_error);
    else if (facts->rows.task)
        describe_progress(message, facts->rows.task, "Searching");
    else if (source->filter)
        lines_add(message, STYLE_WARNING, "%s with \"%s\". Esc shows them all.",
                  counted(source->rows.count, "row").text, source->filter);
    else if (facts->profiling)
        describe_progress(message, facts->profiling, "Reading the rest");
    else if (facts->profile->malformed)
        lines_add(message, STYLE_WARNING, "%s. n goes to the next.",
                  counted(facts->profile->malformed, "malformed row").text);
    else
        lines_add(message, STYLE_PLAIN, "No malformed rows.%s",
                  shows_tree(bench) ? "" : " Left and Right choose the field to profile.");
}

static const char *needs_row(const struct bench *bench)
{
    return current_row(bench) ? NULL : "There is no row under the cursor.";
}

static const char *needs_malformed(const struct bench *bench)
{
    const rs_profile *profile = bench->facts->profile;
    return profile && profile->malformed ? NULL : "No row is malformed.";
}

static const char *needs_filter(const struct bench *bench)
{
    return self(bench)->filter ? NULL : "The rows are not filtered.";
}

static void show_row(struct bench *bench)
{
    const rs_profile *profile = bench->facts->profile;
    const rs_listed *row = current_row(bench);
    struct lines lines = {0};
    if (row->report.reason)
        describe_malformed(&lines, &row->report);
    for (size_t i = 0; row->cells && !row->report.reason && i < column_count(profile); i++)
        lines_row(&lines, STYLE_PLAIN, profile->fields[i].name, shown(row->cells[i]).text, NULL);
    dialog_show(bench, phrase("%s, line %" PRIu64, row->report.file, row->report.line).text,
                &lines);
}

static void open_settings(struct bench *bench)
{
    editor_open(bench, rs_element_add(rs_job_root(bench->job), "source"), NULL);
}

static void flip_view(struct bench *bench)
{
    self(bench)->flipped = !self(bench)->flipped;
}

static void show_rows(struct bench *bench, const char *filter)
{
    text_replace(&self(bench)->filter, filter && *filter ? text_copy(filter) : NULL);
    if (shows_tree(bench))
        flip_view(bench);
}

static void clear_filter(struct bench *bench)
{
    const rs_listed *row = current_row(bench);
    self(bench)->rows.cursor = row ? (size_t)row->position : 0;
    show_rows(bench, NULL);
}

static rs_status accept_filter(struct bench *bench, const char *text, void *context, rs_error *err)
{
    (void)context, (void)err;
    show_rows(bench, text);
    return RS_OK;
}

static void ask_filter(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Show only rows with",
                                          .text = self(bench)->filter,
                                          .accept = accept_filter});
}

static uint64_t position_at(rs_rows *rows, uint64_t index)
{
    const rs_listed *row;
    size_t count = 0;
    rs_error err;
    return rs_rows_fetch(&row, &count, rows, index, 1, &err) == RS_OK && count ? row->position : 0;
}

static void seek_malformed(struct bench *bench, bool forward)
{
    struct source *source = self(bench);
    clear_filter(bench);
    rs_rows *rows = NULL;
    rs_error err;
    if (rs_profile_rows(&rows, bench->facts->profile, true, NULL, NULL, &err) != RS_OK) {
        notify_error(bench, &err);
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

static void next_problem(struct bench *bench)
{
    seek_malformed(bench, true);
}

static void previous_problem(struct bench *bench)
{
    seek_malformed(bench, false);
}

static const struct action actions[] = {
    {"whole-row", KEYS_ENTER, "Whole row", "Show every field of this row", needs_row, show_row},
    {"settings", KEYS_TAB, "Settings", "Set the file, delimiter, encoding and header", NULL,
     open_settings},
    {"filter", '/', "Filter", "Show only the rows that hold some text", NULL, ask_filter},
    {"next-problem", 'n', "Next problem", "Go to the next malformed row", needs_malformed,
     next_problem},
    {"view", 't', "Tree/rows", "Turn between the rows and the tree of fields", NULL, flip_view},
    {"previous-problem", 'N', NULL, "Go to the previous one", needs_malformed, previous_problem},
    {"all-rows", KEYS_ESCAPE, NULL, "Drop the filter", needs_filter, clear_filter},
    {0},
};

static void release(void *state)
{
    struct source *source = state;
    free(source->filter);
    paths_clear(&source->paths);
}

const struct screen source_screen = {
    .title = "Source",
    .actions = actions,
    .state_size = sizeof(struct source),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
