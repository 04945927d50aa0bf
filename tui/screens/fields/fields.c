/* Fields, the home screen: what fills each column, and what is made of its values. */
#include "forms/descriptions.h"
#include "forms/draft.h"
#include "forms/editor.h"
#include "forms/setting.h"
#include "forms/source_picker.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "screens/fields/children.h"
#include "screens/fields/grid.h"
#include "screens/fields/proposals.h"
#include "screens/fields/selection.h"
#include "screens/fields/unused.h"
#include "screens/screens.h"
#include "shell/dialog.h"

static void update(struct app *app, struct area area)
{
    fields_grid_update(fields_grid_of(app), app, area.height);
    proposals_watch(app);
}

static void draw(const struct app *app, struct area area)
{
    fields_grid_draw(fields_grid_of(app), app, area);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&fields_grid_of(app)->list, pressed.code);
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
    const struct column_row *row = fields_grid_current(app);
    if (!row)
        return;
    if (row->derive) {
        describe_mapping(app, detail, row->derive);
        return;
    }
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
    else if (metadata_table(app->metadata, row->table) && element_says(row->map, "create", "yes"))
        lines_add(detail, STYLE_WARNING, "The next run asks before it adds this column.");
    if (row->name == fields_grid_of(app)->rows[0].name)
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
    if (fields_grid_of(app)->marked) {
        lines_add(message, STYLE_PLAIN,
                  "%s marked with #. x, m and d act on them all; Esc clears the marks.",
                  counted(fields_grid_of(app)->marked, "column").text);
        return;
    }
    if (describe_problem(app, message) || proposals_describe_repairs(app, message) ||
        describe_repeats(app, message) || !profile)
        return;
    struct unused unused = fields_unused(app->open_job->job, fields_grid_of(app), profile);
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
    if (proposals_has_sources(app))
        lines_add(message, STYLE_WARNING, "A proposes sources for the columns that need one.");
}

static const char *needs_row(const struct app *app)
{
    return fields_grid_current(app) ? NULL : "There are no columns yet.";
}

/* A child table or a derived field. */
static const char *needs_other_row(const struct app *app)
{
    const struct column_row *row = fields_grid_current(app);
    bool is_on_one = row && !row->name && !fields_grid_of(app)->marked;
    return is_on_one ? NULL : "Move to a child table or a derived field first.";
}

static const char *needs_named_row(const struct app *app)
{
    const struct column_row *row = fields_grid_current(app);
    return row && row->name ? NULL : "Move to a column first.";
}

static const char *needs_marks(const struct app *app)
{
    return fields_grid_of(app)->marked ? NULL : "No column is marked.";
}

static const char *needs_column(const struct app *app)
{
    return text_or(needs_named_row(app), needs_metadata(app));
}

static const char *needs_repairs(const struct app *app)
{
    return text_or(proposals_needs_some(app),
                   proposals_has_repairs(app) ? NULL : "The job needs no repair.");
}

static rs_element *current_table(const struct app *app)
{
    return fields_grid_current(app) ? fields_grid_current(app)->table
                                    : job_target(app->open_job->job);
}

static bool is_unfilled(const struct column_row *row)
{
    return row->column && !row->map && !row->column->automatic && !row->column->checksum;
}

/* Go down to the next column that nothing fills, if there is one. */
static void move_on(struct app *app)
{
    struct fields_grid *grid = fields_grid_of(app);
    size_t at = grid->list.cursor + 1;
    while (at < grid->count && !is_unfilled(&grid->rows[at]))
        at++;
    if (at < grid->count)
        grid->list.cursor = at;
}

static void choose_source(struct app *app)
{
    const struct column_row *row = fields_grid_current(app);
    source_picker_open(app, row->table, row->name, row->map ? NULL : move_on);
}

static void edit_formula(struct app *app, rs_element *derive)
{
    setting_edit(app, derive, rs_setting_find("derive", RS_CONTENT));
}

static void edit(struct app *app)
{
    const struct column_row *row = fields_grid_current(app);
    if (row->derive)
        edit_formula(app, row->derive);
    else if (row->map || !row->name)
        editor_open(app, row->map ? row->map : row->table, NULL);
    else
        choose_source(app);
}

static void remove_other_row(struct app *app)
{
    const struct column_row *row = fields_grid_current(app);
    rs_element_remove(row->derive ? row->derive : row->table);
}

/* It becomes the last row, where the detail pane shows its values as the formula is typed. */
static rs_status add_derive(struct app *app, const char *name, void *context, rs_error *err)
{
    (void)context;
    if (!*name || job_derive(app->open_job->job, name))
        return refuse(err, "Enter a name that no other derived field has.");
    rs_element *derive = rs_element_add(rs_job_root(app->open_job->job), "derive");
    rs_status status = rs_element_set(derive, "name", name, err);
    if (status != RS_OK) {
        rs_element_remove(derive);
        return status;
    }
    fields_grid_of(app)->list.cursor = fields_grid_of(app)->count;
    edit_formula(app, derive);
    return RS_OK;
}

static void ask_derive(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Name of the derived field",
                                        .help = "It can then be used wherever a source field can.",
                                        .accept = add_derive});
}

static void guess(struct app *app)
{
    draft_column(app, fields_grid_current(app)->table, fields_grid_current(app)->name, NULL);
}

static void add_column(struct app *app)
{
    source_picker_open(app, current_table(app), NULL, NULL);
}

static void add_child(struct app *app)
{
    fields_children_ask(app, current_table(app));
}

static bool has_problem(const void *context, size_t index)
{
    const struct app *app = context;
    const struct column_row *row = &fields_grid_of(app)->rows[index];
    return column_fails(app, row) ||
           (row->map && notes_has_warning(app->open_job, row->table, row->name));
}

static void seek_problem(struct app *app, bool forward)
{
    if (!list_seek(&fields_grid_of(app)->list, forward, has_problem, app))
        notify(app->messages, STYLE_PLAIN, "No column fails or was guessed.");
}

static void offer_rows(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const struct fields_grid *grid = fields_grid_of(app);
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
    list_seek(&fields_grid_of(app)->list, true, is_sought,
              &(struct search){fields_grid_of(app)->rows, name});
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
    {"toggle-match", 'm', "Match", "Use this column, or the marked ones, to find the stored row",
     selection_needs_mapping, selection_toggle_match},
    {"toggle-checksum", 'x', "Checksum", "Count or ignore them when looking for changes",
     selection_needs_mapping, selection_toggle_ignored},
    {"unmap", 'd', "Unmap", "Leave them alone", selection_needs_mapping, selection_unmap},
    {"remove", 'd', "Remove", "Drop this child table or derived field", needs_other_row,
     remove_other_row},
    {"repair", 'A', "Repair", "Accept the guesses that make the job fit its source", needs_repairs,
     proposals_start},
    {"propose", 'A', "Propose", "Propose sources for the other columns", proposals_needs_some,
     proposals_start},
    {"mark", ' ', "Mark", "Mark this column, or clear its mark", needs_named_row,
     selection_toggle_mark},
    {"mark-by-name", '*', NULL, "Mark the columns that fit a pattern", needs_row,
     selection_ask_pattern},
    {"clear-marks", KEYS_ESCAPE, NULL, "Clear the marks", needs_marks, selection_clear_marks},
    {"source", 'f', "Source", "Choose this column's field, formula or lookup", needs_named_row,
     choose_source},
    {"derive", 'D', "Derive", "Add a derived field", NULL, ask_derive},
    {"add-child", 'c', NULL, "Add a child table, such as for a repeated part of a document",
     needs_metadata, add_child},
    {"guess", 'a', NULL, "Guess this column's mapping again", needs_column, guess},
    {"add-column", '+', "New column", "Add a column to the table", needs_metadata, add_column},
    {"next-problem", 'n', NULL, "Go to the next column that fails or was guessed", NULL,
     screen_next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, screen_previous_problem},
    {"filter", '/', "Find", "Find a column by name", NULL, find},
    {"table", 'T', NULL, "Load into another table", needs_metadata, draft_ask_target},
    {0},
};

static void release(void *state)
{
    fields_grid_clear(state);
    marks_clear(&((struct fields_grid *)state)->marks);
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
