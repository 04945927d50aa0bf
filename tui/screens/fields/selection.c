/* The actions of Fields that work on the marked columns, or else on the one under the cursor. */
#include "screens/fields/selection.h"

#include "model/job_tree.h"
#include "screens/fields/grid.h"
#include "shell/dialog.h"

#include <fnmatch.h>

/* The next selected row after `row` that has a mapping; with NULL, the first. */
static const struct column_row *next_selected(const struct app *app, const struct column_row *row)
{
    const struct fields_grid *grid = fields_grid_of(app);
    for (size_t i = row ? (size_t)(row - grid->rows) + 1 : 0; i < grid->count; i++)
        if (grid->rows[i].map && (grid->marked ? grid->rows[i].is_marked : i == grid->list.cursor))
            return &grid->rows[i];
    return NULL;
}

const char *selection_needs_mapping(const struct app *app)
{
    if (next_selected(app, NULL))
        return NULL;
    if (fields_grid_of(app)->marked)
        return "Nothing fills the marked columns; Esc clears the marks.";
    const struct column_row *row = fields_grid_current(app);
    return row && row->derive ? "This is a derived field, not a column."
                              : "Nothing fills this; Enter chooses what.";
}

void selection_toggle_mark(struct app *app)
{
    struct fields_grid *grid = fields_grid_of(app);
    const struct column_row *row = fields_grid_current(app);
    marks_set(&grid->marks, row->table, row->name, !row->is_marked);
    list_key(&grid->list, KEYS_DOWN);
}

void selection_clear_marks(struct app *app)
{
    marks_clear(&fields_grid_of(app)->marks);
}

/* Text with no wildcard may be anywhere in the name. */
static bool fits(const struct column_row *row, const char *text)
{
    struct phrase pattern = phrase(strpbrk(text, "*?[") ? "%s" : "*%s*", text);
    return row->name && fnmatch(pattern.text, row->name, FNM_CASEFOLD) == 0;
}

static void list_fitting(struct app *app, struct lines *remarks, const char *text, void *context)
{
    (void)context;
    const struct fields_grid *grid = fields_grid_of(app);
    struct phrase names = {""};
    size_t count = 0;
    for (size_t i = 0; i < grid->count; i++)
        if (fits(&grid->rows[i], text))
            names = phrase("%s%s%s", names.text, count++ ? ", " : ": ", grid->rows[i].name);
    lines_add(remarks, count ? STYLE_GOOD : STYLE_WARNING, "%s%s", counted(count, "column").text,
              clipped(names.text, 120).text);
}

static rs_status mark_fitting(struct app *app, const char *text, void *context, rs_error *err)
{
    (void)context, (void)err;
    struct fields_grid *grid = fields_grid_of(app);
    for (size_t i = 0; i < grid->count; i++)
        if (fits(&grid->rows[i], text))
            marks_set(&grid->marks, grid->rows[i].table, grid->rows[i].name, true);
    return RS_OK;
}

void selection_ask_pattern(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Mark the columns named",
                                        .help = "Part of a name, or a pattern such as audit_*.",
                                        .review = list_fitting,
                                        .accept = mark_fitting});
}

/* Say what was done to the marked columns, and clear the marks. */
static void report(struct app *app, size_t count, const char *done)
{
    if (fields_grid_of(app)->marked && !app->messages->notice.count)
        notify(app->messages, STYLE_PLAIN, "%s %s; u undoes that.", counted(count, "column").text,
               done);
    selection_clear_marks(app);
}

void selection_toggle_match(struct app *app)
{
    bool to_key = false;
    size_t count = 0;
    for (const struct column_row *row = NULL; (row = next_selected(app, row)); count++)
        to_key |= !rs_draft_is_key(row->table, row->name);
    rs_error err;
    for (const struct column_row *row = NULL; (row = next_selected(app, row));)
        if (rs_draft_key(row->table, row->name, to_key, &err) != RS_OK)
            notify_error(app->messages, &err);
    report(app, count, to_key ? "put in the key" : "taken out of the key");
}

/* A setting that only repeats its default is left out of the job. */
static bool set_checksum(struct app *app, const struct column_row *row, const char *value)
{
    const char *why_not = rs_element_why_not(row->map, "checksum");
    if (column_is_request_id(row)) {
        notify(app->messages, STYLE_WARNING, "A request ID is never in the checksum.");
        return false;
    }
    if (why_not) {
        notify(app->messages, STYLE_WARNING, "The checksum setting %s.", why_not);
        return false;
    }
    rs_error err;
    rs_element_set(row->map, "checksum", NULL, &err);
    if (!element_says(row->map, "checksum", value))
        rs_element_set(row->map, "checksum", value, &err);
    return true;
}

void selection_toggle_ignored(struct app *app)
{
    bool to_ignore = false;
    size_t count = 0;
    for (const struct column_row *row = NULL; (row = next_selected(app, row));)
        to_ignore |= !element_says(row->map, "checksum", "no");
    for (const struct column_row *row = NULL; (row = next_selected(app, row));)
        count += set_checksum(app, row, to_ignore ? "no" : "yes");
    report(app, count, to_ignore ? "left out of the checksum" : "put in the checksum");
}

void selection_unmap(struct app *app)
{
    size_t count = 0;
    for (const struct column_row *row = NULL; (row = next_selected(app, row)); count++) {
        rs_error err; /* A qualification that was written by hand is left as it is. */
        if (rs_draft_is_key(row->table, row->name))
            rs_draft_key(row->table, row->name, false, &err);
        rs_element_remove(row->map);
    }
    report(app, count, "unmapped");
}
