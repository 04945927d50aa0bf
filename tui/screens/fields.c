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
#include "shell/dialog.h"
#include "shell/screen.h"

static struct columns *self(const struct bench *bench)
{
    return bench->states[SCREEN_FIELDS];
}

static const struct column_row *current(const struct bench *bench)
{
    const struct columns *columns = self(bench);
    return columns->count ? &columns->rows[columns->list.cursor] : NULL;
}

static void update(struct bench *bench, struct area area)
{
    columns_update(self(bench), bench, area.height);
}

static void draw(const struct bench *bench, struct area area)
{
    columns_draw(self(bench), bench, area);
}

static bool key(struct bench *bench, struct key pressed)
{
    return list_key(&self(bench)->list, pressed.code);
}

static void describe_child(const struct bench *bench, struct lines *detail, const rs_element *child)
{
    const char *parent = text_or(rs_element_get(rs_element_parent(child), "table"), "");
    const rs_element *link = rs_element_child(child, "link");
    lines_add(detail, STYLE_STRONG, "One row for each %s",
              text_or(rs_element_get(child, "each"), "row of its parent"));
    for (; link; link = rs_element_next(link, "link"))
        lines_add(detail, STYLE_PLAIN, "%s <- %s.%s", text_or(rs_element_get(link, "to"), ""),
                  parent, text_or(rs_element_get(link, "parent"), ""));
    notes_describe(bench, detail, child, NULL);
}

static void describe(const struct bench *bench, struct lines *detail)
{
    const struct column_row *row = current(bench);
    if (!row)
        return;
    if (!row->name) {
        describe_child(bench, detail, row->table);
        return;
    }
    if (row->map) {
        describe_mapping(bench, detail, row->map);
    } else {
        lines_add(detail, STYLE_STRONG, "%s %s", row->name, column_origin(row).text);
        notes_describe(bench, detail, row->table, row->name);
    }
    if (row->column)
        lines_add(detail, STYLE_FAINT, "Declared %s%s%s%s.",
                  *row->column->declared ? row->column->declared : "with no type",
                  row->column->required ? ", required" : "", row->column->unique ? ", unique" : "",
                  row->column->primary ? ", primary key" : "");
    if (row->name == self(bench)->rows[0].name)
        notes_describe(bench, detail, row->table, NULL);
}

static bool describe_repeats(const struct bench *bench, struct lines *message)
{
    const rs_trial *trial = bench->facts->trial;
    const rs_element *target = job_target(bench->job);
    if (!trial || !trial->match || !trial->match->repeated || rs_element_child(target, "flow") ||
        rs_element_child(rs_job_root(bench->job), "unique"))
        return false;
    lines_add(message, STYLE_WARNING,
              "The source repeats %s%s. m adds a column to the key; Repeated keys, in Rules, "
              "lets one row of each through.",
              trial->complete ? "" : "at least ", counted(trial->match->repeated, "key").text);
    return true;
}

static void hint(const struct bench *bench, struct lines *message)
{
    const rs_profile *profile = bench->facts->profile;
    if (describe_trouble(bench, message) || describe_repeats(bench, message) || !profile)
        return;
    struct unused unused = unused_fields(bench->job, self(bench), profile);
    struct phrase use = phrase("All %s are used.", counted(profile->field_count, "field").text);
    if (unused.first && unused.first->part && !part_has_table(bench->job, unused.first->part))
        use = phrase("%s repeats: c adds its table.", unused.first->part);
    else if (unused.first)
        use = phrase("Unused: %s%s", unused.first->name,
                     unused.count > 1 ? phrase(" and %zu more", unused.count - 1).text : "");
    else if (profile->field_count == 1)
        use = phrase("The one field is used.");
    lines_add(message, STYLE_PLAIN, "* required  ? guessed  ! some rows fail    %s", use.text);
}

static const char *needs_row(const struct bench *bench)
{
    return current(bench) ? NULL : "There are no columns yet.";
}

static const char *needs_mapping(const struct bench *bench)
{
    return current(bench) && current(bench)->map ? NULL : "Nothing fills this; Enter chooses what.";
}

static const char *needs_something_to_remove(const struct bench *bench)
{
    return current(bench) && !current(bench)->name ? NULL : needs_mapping(bench);
}

static const char *needs_column(const struct bench *bench)
{
    return current(bench) && current(bench)->name ? needs_facts(bench) : "Move to a column first.";
}

static rs_element *current_table(const struct bench *bench)
{
    return current(bench) ? current(bench)->table : job_target(bench->job);
}

static const char *needs_new_table(const struct bench *bench)
{
    if (facts_table(bench->facts, current_table(bench)))
        return "The table exists, and its columns are all listed.";
    return needs_facts(bench);
}

static void edit(struct bench *bench)
{
    const struct column_row *row = current(bench);
    if (row->map || !row->name)
        editor_open(bench, row->map ? row->map : row->table, NULL);
    else
        draft_ask_field(bench, row->table, row->name);
}

static void toggle_match(struct bench *bench)
{
    const struct column_row *row = current(bench);
    rs_error err;
    if (rs_draft_key(row->table, row->name, !rs_draft_is_key(row->table, row->name), &err) != RS_OK)
        notify_error(bench, &err);
}

static void toggle_checksum(struct bench *bench)
{
    const struct column_row *row = current(bench);
    const char *why_not = rs_element_why_not(row->map, "checksum");
    if (column_is_request_id(row))
        notify(bench, STYLE_WARNING, "A request ID is never in the checksum.");
    else if (why_not)
        notify(bench, STYLE_WARNING, "The checksum setting %s.", why_not);
    else
        setting_edit(bench, row->map, rs_setting_find("map", "checksum"));
}

static void unmap(struct bench *bench)
{
    const struct column_row *row = current(bench);
    rs_error err; /* A qualification that was written by hand is left as it is. */
    if (row->map && rs_draft_is_key(row->table, row->name))
        rs_draft_key(row->table, row->name, false, &err);
    rs_element_remove(row->map ? row->map : row->table);
}

static void guess(struct bench *bench)
{
    draft_column(bench, current(bench)->table, current(bench)->name, NULL);
}

static void add_column(struct bench *bench)
{
    draft_ask_field(bench, current_table(bench), NULL);
}

static void add_child(struct bench *bench)
{
    children_ask(bench, current_table(bench));
}

static bool has_problem(const void *context, size_t index)
{
    const struct bench *bench = context;
    const struct column_row *row = &self(bench)->rows[index];
    return row->name &&
           (column_fails(bench, row) || (row->map && notes_doubt(bench, row->table, row->name)));
}

static void seek_problem(struct bench *bench, bool forward)
{
    if (!list_seek(&self(bench)->list, forward, has_problem, bench))
        notify(bench, STYLE_PLAIN, "No column fails or is in doubt.");
}

static void next_problem(struct bench *bench)
{
    seek_problem(bench, true);
}

static void previous_problem(struct bench *bench)
{
    seek_problem(bench, false);
}

static void offer_rows(struct bench *bench, struct picker *picker, void *context)
{
    (void)context;
    const struct columns *columns = self(bench);
    for (size_t i = 0; i < columns->count; i++)
        if (columns->rows[i].name)
            picker_offer(picker, columns->rows[i].name, NULL,
                         column_origin(&columns->rows[i]).text);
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

static rs_status go_to_column(struct bench *bench, const char *name, void *context, rs_error *err)
{
    (void)context, (void)err;
    list_seek(&self(bench)->list, true, is_sought, &(struct search){self(bench)->rows, name});
    return RS_OK;
}

static void find(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Go to column",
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
    {"add-child", 'c', NULL, "Add a child table, as for a part of a document that repeats",
     needs_facts, add_child},
    {"guess", 'a', NULL, "Guess this column's mapping again", needs_column, guess},
    {"add-column", '+', NULL, "Add a column to a table that is yet to be made", needs_new_table,
     add_column},
    {"next-problem", 'n', NULL, "Go to the next column that fails or was guessed", NULL,
     next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, previous_problem},
    {"filter", '/', NULL, "Narrow the columns by name, and go to one", NULL, find},
    {"table", 'T', NULL, "Load into another table", needs_facts, draft_ask_target},
    {0},
};

static void release(void *state)
{
    columns_clear(state);
}

const struct screen fields_screen = {
    .title = "Fields",
    .actions = actions,
    .state_size = sizeof(struct columns),
    .release = release,
    .shows_trial = true,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
