/* Fields, the home screen: what fills each column, and what is made of its values. */
#include "forms/descriptions.h"
#include "forms/draft.h"
#include "forms/editor.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "screens/fields_children.h"
#include "screens/fields_grid.h"
#include "screens/fields_unused.h"
#include "screens/screens.h"
#include "shell/dialog.h"

static struct fields_grid *self(const struct app *app)
{
    return app->ui->states[SCREEN_FIELDS];
}

static const struct column_row *current(const struct app *app)
{
    const struct fields_grid *grid = self(app);
    return grid->count ? &grid->rows[grid->list.cursor] : NULL;
}

static void update(struct app *app, struct area area)
{
    fields_grid_update(self(app), app, area.height);
}

static void draw(const struct app *app, struct area area)
{
    fields_grid_draw(self(app), app, area);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void describe_child(const struct app *app, struct lines *detail, const rs_element *child)
{
    const char *parent = text_or(rs_element_get(rs_element_parent(child), "table"), "");
    const rs_element *link = rs_element_child(child, "link");
    lines_add(detail, STYLE_STRONG, "One row for each %s",
              text_or(rs_element_get(child, "each"), "row of its parent"));
    for (; link; link = rs_element_next(link, "link"))
        lines_add(detail, STYLE_PLAIN, "%s <- %s.%s", text_or(rs_element_get(link, "to"), ""),
                  parent, text_or(rs_element_get(link, "parent"), ""));
    notes_describe(app->open_job, detail, child, NULL);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct column_row *row = current(app);
    if (!row)
        return;
    if (!row->name) {
        describe_child(app, detail, row->table);
        return;
    }
    if (row->map) {
        describe_mapping(app, detail, row->map);
    } else {
        lines_add(detail, STYLE_STRONG, "%s %s", row->name, column_origin(row).text);
        notes_describe(app->open_job, detail, row->table, row->name);
    }
    if (row->column)
        lines_add(detail, STYLE_FAINT, "Declared %s%s%s%s.",
                  *row->column->declared ? row->column->declared : "with no type",
                  row->column->required ? ", required" : "", row->column->unique ? ", unique" : "",
                  row->column->primary ? ", primary key" : "");
    if (row->name == self(app)->rows[0].name)
        notes_describe(app->open_job, detail, row->table, NULL);
}

static bool describe_repeats(const struct app *app, struct lines *message)
{
    const rs_trial *trial = app->metadata->trial;
    const rs_element *target = job_target(app->open_job->job);
    if (!trial || !trial->match || !trial->match->repeated || rs_element_child(target, "flow") ||
        rs_element_child(rs_job_root(app->open_job->job), "unique"))
        return false;
    lines_add(message, STYLE_WARNING,
              "The source repeats %s%s. m adds a column to the key; Repeated keys, in Rules, "
              "loads one row for each key.",
              trial->complete ? "" : "at least ", counted(trial->match->repeated, "key").text);
    return true;
}

static void hint(const struct app *app, struct lines *message)
{
    const rs_profile *profile = app->metadata->profile;
    if (describe_problem(app, message) || describe_repeats(app, message) || !profile)
        return;
    struct unused unused = fields_unused(app->open_job->job, self(app), profile);
    struct phrase use = phrase("All %s are used.", counted(profile->field_count, "field").text);
    if (unused.first && unused.first->part &&
        !part_has_table(app->open_job->job, unused.first->part))
        use = phrase("%s repeats: c adds its table.", unused.first->part);
    else if (unused.first)
        use = phrase("Unused: %s%s", unused.first->name,
                     unused.count > 1 ? phrase(" and %zu more", unused.count - 1).text : "");
    else if (profile->field_count == 1)
        use = phrase("The one field is used.");
    lines_add(message, STYLE_PLAIN, "* required  ? guessed  ! some rows fail    %s", use.text);
}

static const char *needs_row(const struct app *app)
{
    return current(app) ? NULL : "There are no columns yet.";
}

static const char *needs_mapping(const struct app *app)
{
    return current(app) && current(app)->map ? NULL : "Nothing fills this; Enter chooses what.";
}

static const char *needs_something_to_remove(const struct app *app)
{
    return current(app) && !current(app)->name ? NULL : needs_mapping(app);
}

static const char *needs_column(const struct app *app)
{
    return current(app) && current(app)->name ? needs_metadata(app) : "Move to a column first.";
}

static rs_element *current_table(const struct app *app)
{
    return current(app) ? current(app)->table : job_target(app->open_job->job);
}

static const char *needs_new_table(const struct app *app)
{
    if (metadata_table(app->metadata, current_table(app)))
        return "The table exists, and its columns are all listed.";
    return needs_metadata(app);
}

static void edit(struct app *app)
{
    const struct column_row *row = current(app);
    if (row->map || !row->name)
        editor_open(app, row->map ? row->map : row->table, NULL);
    else
        draft_ask_field(app, row->table, row->name);
}

static void toggle_match(struct app *app)
{
    const struct column_row *row = current(app);
    rs_error err;
    if (rs_draft_key(row->table, row->name, !rs_draft_is_key(row->table, row->name), &err) != RS_OK)
        notify_error(app->messages, &err);
}

static void toggle_checksum(struct app *app)
{
    const struct column_row *row = current(app);
    const char *why_not = rs_element_why_not(row->map, "checksum");
    if (column_is_request_id(row))
        notify(app->messages, STYLE_WARNING, "A request ID is never in the checksum.");
    else if (why_not)
        notify(app->messages, STYLE_WARNING, "The checksum setting %s.", why_not);
    else
        setting_edit(app, row->map, rs_setting_find("map", "checksum"));
}

static void unmap(struct app *app)
{
    const struct column_row *row = current(app);
    rs_error err; /* A qualification that was written by hand is left as it is. */
    if (row->map && rs_draft_is_key(row->table, row->name))
        rs_draft_key(row->table, row->name, false, &err);
    rs_element_remove(row->map ? row->map : row->table);
}

static void guess(struct app *app)
{
    draft_column(app, current(app)->table, current(app)->name, NULL);
}

static void add_column(struct app *app)
{
    draft_ask_field(app, current_table(app), NULL);
}

static void add_child(struct app *app)
{
    fields_children_ask(app, current_table(app));
}

static bool has_problem(const void *context, size_t index)
{
    const struct app *app = context;
    const struct column_row *row = &self(app)->rows[index];
    return row->name && (column_fails(app, row) ||
                         (row->map && notes_has_warning(app->open_job, row->table, row->name)));
}

static void seek_problem(struct app *app, bool forward)
{
    if (!list_seek(&self(app)->list, forward, has_problem, app))
        notify(app->messages, STYLE_PLAIN, "No column fails or was guessed.");
}

static void offer_rows(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const struct fields_grid *grid = self(app);
    for (size_t i = 0; i < grid->count; i++)
        if (grid->rows[i].name)
            picker_offer(picker, grid->rows[i].name, NULL, column_origin(&grid->rows[i]).text);
}

struct search {
    const struct column_row *rows;
    const char *name;
};

static bool is_sought(const void *context, size_t index)
{
    const struct search *search = context;
    return text_same(search->rows[index].name, search->name);
}

static rs_status go_to_column(struct app *app, const char *name, void *context, rs_error *err)
{
    (void)context, (void)err;
    list_seek(&self(app)->list, true, is_sought, &(struct search){self(app)->rows, name});
    return RS_OK;
}

static void find(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Go to column",
                                        .strict = true,
                                        .offer = offer_rows,
                                        .accept = go_to_column});
}

static const struct action actions[] = {
    {"edit-field", KEYS_ENTER, "Edit", "Choose this column's source and conversion", needs_row,
     edit},
    {"toggle-match", 'm', "Match", "Use this column to find the stored row", needs_mapping,
     toggle_match},
    {"toggle-checksum", 'x', "Checksum", "Count or ignore this column when looking for changes",
     needs_mapping, toggle_checksum},
    {"unmap", 'd', "Unmap", "Leave this column alone, or drop this child table",
     needs_something_to_remove, unmap},
    {"add-child", 'c', NULL, "Add a child table, such as for a repeated part of a document",
     needs_metadata, add_child},
    {"guess", 'a', NULL, "Guess this column's mapping again", needs_column, guess},
    {"add-column", '+', NULL, "Add a column to a table that does not exist yet", needs_new_table,
     add_column},
    {"next-problem", 'n', NULL, "Go to the next column that fails or was guessed", NULL,
     screen_next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, screen_previous_problem},
    {"filter", '/', NULL, "Find a column by name", NULL, find},
    {"table", 'T', NULL, "Load into another table", needs_metadata, draft_ask_target},
    {0},
};

static void release(void *state)
{
    fields_grid_clear(state);
}

const struct screen fields_screen = {
    .title = "Fields",
    .actions = actions,
    .state_size = sizeof(struct fields_grid),
    .release = release,
    .shows_trial = true,
    .update = update,
    .key = key,
    .go_to_problem = seek_problem,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
