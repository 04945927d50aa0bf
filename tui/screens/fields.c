/* Fields, the home screen: a row for each column of each table, with what fills it. */
#include "screens/dialog.h"
#include "screens/draft.h"
#include "screens/editor.h"
#include "screens/facts.h"
#include "screens/findings.h"
#include "screens/notes.h"
#include "screens/screen.h"
#include "screens/setting.h"
#include "screens/tree.h"

#include <strings.h>

enum { SAMPLE_WIDTH = 16 };

/* A row with no name heads a child table. */
struct row {
    rs_element *table;
    const char *name;
    const rs_column_info *column; /* NULL if the table has no such column yet. */
    rs_element *map;              /* NULL if nothing fills it. */
};

struct fields {
    struct row *rows;
    size_t count;
    struct list list;
};

static struct fields *self(const struct bench *bench)
{
    return bench->states[SCREEN_FIELDS];
}

static const struct row *current(const struct bench *bench)
{
    const struct fields *fields = self(bench);
    return fields->count ? &fields->rows[fields->list.cursor] : NULL;
}

static void add_row(struct fields *fields, struct row row)
{
    fields->rows = extend(fields->rows, fields->count, sizeof row);
    fields->rows[fields->count++] = row;
}

static bool has_column(const rs_table_info *info, const char *name)
{
    for (size_t i = 0; info && i < info->column_count; i++)
        if (strcasecmp(info->columns[i].name, name) == 0)
            return true;
    return false;
}

static void add_table(struct fields *fields, rs_element *table, const rs_table_info *info)
{
    if (element_is(table, "child"))
        add_row(fields, (struct row){.table = table});
    for (size_t i = 0; info && i < info->column_count; i++) {
        const rs_column_info *column = &info->columns[i];
        add_row(fields, (struct row){table, column->name, column, table_map(table, column->name)});
    }
    for (rs_element *map = rs_element_child(table, "map"); map; map = rs_element_next(map, "map")) {
        const char *name = text_or(rs_element_get(map, "to"), "");
        if (!has_column(info, name))
            add_row(fields, (struct row){table, name, NULL, map});
    }
}

static void release(void *state)
{
    struct fields *fields = state;
    free(fields->rows);
    fields->rows = NULL;
    fields->count = 0;
}

static void update(struct bench *bench, struct area area)
{
    struct fields *fields = self(bench);
    release(fields);
    for (rs_element *table = job_target(bench->job); table; table = next_table(table))
        add_table(fields, table, facts_table(bench->facts, table));
    list_fit(&fields->list, fields->count, area.height - 1);
}

static bool key(struct bench *bench, struct key pressed)
{
    return list_key(&self(bench)->list, pressed.code);
}

/* The parent's column that a child's is copied from, or NULL. */
static const char *linked_to(const struct row *row)
{
    const rs_element *link = rs_element_child(row->table, "link");
    while (link && strcasecmp(text_or(rs_element_get(link, "to"), ""), row->name) != 0)
        link = rs_element_next(link, "link");
    return rs_element_get(link, "parent");
}

static bool lacks_source(const struct row *row)
{
    const rs_column_info *column = row->column;
    return column && column->required && !column->automatic && !column->checksum && !row->map &&
           !linked_to(row);
}

static bool fails(const struct bench *bench, const struct row *row)
{
    const rs_map_trial *trial = row->map ? facts_trial(bench, row->map) : NULL;
    return lacks_source(row) || (trial && (trial->problem || trial->failed));
}

static struct phrase origin(const struct row *row)
{
    if (row->map)
        return mapping_origin(row->map);
    if (linked_to(row))
        return phrase("(parent's %s)", linked_to(row));
    if (row->column->checksum)
        return phrase("(the checksum)");
    if (row->column->automatic)
        return phrase("(automatic)");
    return phrase(lacks_source(row) ? "(needs a source)" : "(left alone)");
}

/* A strptime format as people write one. */
static struct phrase picture(const char *format)
{
    static const char letters[] = "dmYybHMS";
    static const char *const pictures[] = {"DD", "MM", "YYYY", "YY", "Mon", "hh", "mm", "ss"};
    struct phrase result = {""};
    for (const char *at = format; *at; at++) {
        const char *letter = *at == '%' && at[1] ? strchr(letters, at[1]) : NULL;
        result = letter ? phrase("%s%s", result.text, pictures[letter - letters])
                        : phrase("%s%c", result.text, *at);
        at += letter != NULL;
    }
    return result;
}

static struct phrase conversion(const struct bench *bench, const struct row *row)
{
    if (!row->map)
        return phrase("%s", "");
    const rs_map_trial *trial = facts_trial(bench, row->map);
    const char *type = text_or(rs_element_value(row->map, "type"), trial ? trial->type : NULL);
    const char *format = rs_element_get(row->map, "format");
    if (text_same(type, "enum"))
        return phrase("labels");
    return phrase("%s%s%s", text_or(type, ""), format ? " " : "",
                  picture(text_or(format, "")).text);
}

struct widths {
    int name, origin, conversion;
};

/* Sized by the rows in view, but never so as to crowd the first row's value out. */
static struct widths measure(const struct bench *bench, int width)
{
    const struct fields *fields = self(bench);
    struct widths widths = {text_width("Column"), text_width("Source"), text_width("Convert")};
    for (size_t i = fields->list.top; i < list_end(&fields->list); i++) {
        const struct row *row = &fields->rows[i];
        if (!row->name)
            continue;
        widths.name = wider(widths.name, phrase("%s*", row->name).text);
        widths.origin =
            wider(widths.origin, phrase("%s%s", origin(row).text, row->map ? " ?" : "").text);
        widths.conversion = wider(widths.conversion, conversion(bench, row).text);
    }
    while (widths.name + widths.origin + widths.conversion > width - 20 - SAMPLE_WIDTH) {
        int *widest = widths.origin > widths.name ? &widths.origin : &widths.name;
        --*(widths.conversion >= *widest ? &widths.conversion : widest);
    }
    return widths;
}

static void draw_samples(const struct bench *bench, struct pen pen, const rs_element *map)
{
    const rs_map_trial *trial = facts_trial(bench, map);
    for (size_t i = 0; trial && i < trial->first.count && pen.x < pen.right; i++) {
        const rs_example *example = &trial->first.items[i];
        int room = pen.right - pen.x;
        enum style style = example->reason        ? STYLE_BAD
                           : example->after.bytes ? STYLE_PLAIN
                                                  : STYLE_FAINT;
        pen_cell(&pen, room < 2 * SAMPLE_WIDTH ? room : SAMPLE_WIDTH, style,
                 shown(example->reason ? example->before : example->after).text);
    }
}

static void draw_row(const struct bench *bench, struct pen pen, const struct row *row,
                     struct widths widths)
{
    pen_text(&pen, STYLE_BAD, fails(bench, row) ? "! " : "  ");
    pen_cell(&pen, widths.name, STYLE_STRONG,
             phrase("%s%s", row->name, row->column && row->column->required ? "*" : "").text);
    struct pen source = pen_column(&pen, widths.origin);
    if (row->map && notes_doubt(bench, row->table, row->name))
        pen_right(&source, STYLE_WARNING, "?");
    pen_text(&source,
             row->map            ? STYLE_PLAIN
             : lacks_source(row) ? STYLE_BAD
                                 : STYLE_FAINT,
             origin(row).text);
    if (!row->map)
        return;
    pen_cell(&pen, widths.conversion, STYLE_PLAIN, conversion(bench, row).text);
    pen_cell(&pen, 4, STYLE_KEY, rs_draft_is_key(row->table, row->name) ? "key" : "");
    pen_cell(&pen, 3, STYLE_PLAIN, element_says(row->map, "checksum", "no") ? " -" : " x");
    draw_samples(bench, pen, row->map);
}

static void draw(const struct bench *bench, struct area area)
{
    const struct fields *fields = self(bench);
    struct widths widths = measure(bench, area.width);
    struct pen pen = area_line(&area);
    pen.x += 2;
    pen_cell(&pen, widths.name, STYLE_FAINT, "Column");
    pen_cell(&pen, widths.origin, STYLE_FAINT, "Source");
    pen_cell(&pen, widths.conversion, STYLE_FAINT, "Convert");
    pen_text(&pen, STYLE_FAINT, "Match Sum  First row");
    if (fields->count > fields->list.height)
        pen_right(&pen, STYLE_FAINT,
                  phrase("%zu/%zu", fields->list.cursor + 1, fields->count).text);
    for (size_t i = fields->list.top; i < list_end(&fields->list); i++) {
        const struct row *row = &fields->rows[i];
        pen = list_line(&fields->list, i, &area);
        if (row->name)
            draw_row(bench, pen, row, widths);
        else
            pen_format(&pen, STYLE_KEY, "Child table %s", element_summary(row->table).text);
    }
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
    const struct row *row = current(bench);
    if (!row)
        return;
    if (!row->name) {
        describe_child(bench, detail, row->table);
        return;
    }
    if (row->map) {
        describe_mapping(bench, detail, row->map);
    } else {
        lines_add(detail, STYLE_STRONG, "%s %s", row->name, origin(row).text);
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

static bool is_used(const struct fields *fields, const rs_field_info *field)
{
    struct phrase marked = phrase("$%s$", field->name);
    for (size_t i = 0; i < fields->count; i++) {
        const rs_element *map = fields->rows[i].map;
        if ((strcasecmp(text_or(rs_element_get(map, "from"), ""), field->name) == 0 ||
             strcasestr(text_or(rs_element_get(map, "formula"), ""), marked.text)) &&
            field_is_within(field, fields->rows[i].table))
            return true;
    }
    return false;
}

static void hint(const struct bench *bench, struct lines *message)
{
    const rs_profile *profile = bench->facts->profile;
    if (describe_trouble(bench, message) || !profile)
        return;
    size_t unused = 0;
    const char *first = NULL;
    for (size_t i = 0; i < profile->field_count; i++)
        if (!is_used(self(bench), &profile->fields[i]) && unused++ == 0)
            first = profile->fields[i].name;
    struct phrase use = phrase("All %s are used.", counted(profile->field_count, "field").text);
    if (first)
        use = phrase("Unused: %s%s", first,
                     unused > 1 ? phrase(" and %zu more", unused - 1).text : "");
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

static const char *needs_document(const struct bench *bench)
{
    if (rs_element_why_not(current_table(bench), "child"))
        return "Only XML and JSON sources fill child tables.";
    return needs_facts(bench);
}

static void edit(struct bench *bench)
{
    const struct row *row = current(bench);
    if (row->map || !row->name)
        editor_open(bench, row->map ? row->map : row->table, NULL);
    else
        draft_ask_field(bench, row->table, row->name);
}

static void toggle_match(struct bench *bench)
{
    const struct row *row = current(bench);
    rs_error err;
    if (rs_draft_key(row->table, row->name, !rs_draft_is_key(row->table, row->name), &err) != RS_OK)
        notify_error(bench, &err);
}

static void toggle_checksum(struct bench *bench)
{
    const struct row *row = current(bench);
    const char *why_not = rs_element_why_not(row->map, "checksum");
    if (why_not)
        notify(bench, STYLE_WARNING, "The checksum setting %s.", why_not);
    else
        setting_cycle(bench, row->map, rs_setting_find("map", "checksum"));
}

static void unmap(struct bench *bench)
{
    const struct row *row = current(bench);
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
    draft_ask_child(bench, current_table(bench));
}

static bool has_problem(const void *context, size_t index)
{
    const struct bench *bench = context;
    const struct row *row = &self(bench)->rows[index];
    return row->name &&
           (fails(bench, row) || (row->map && notes_doubt(bench, row->table, row->name)));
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
    const struct fields *fields = self(bench);
    for (size_t i = 0; i < fields->count; i++)
        if (fields->rows[i].name)
            picker_offer(picker, fields->rows[i].name, NULL, origin(&fields->rows[i]).text);
}

struct search {
    const struct row *rows;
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
    {"add-child", 'c', "Child", "Fill a child table from a repeated part", needs_document,
     add_child},
    {"guess", 'a', NULL, "Guess this column's mapping again", needs_column, guess},
    {"add-column", '+', NULL, "Add a column to a table that is yet to be made", needs_new_table,
     add_column},
    {"next-problem", 'n', NULL, "Go to the next column that fails or was guessed", NULL,
     next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, previous_problem},
    {"filter", '/', NULL, "Narrow the columns by name, and go to one", NULL, find},
    {"detail", 'v', NULL, "View the detail pane at full size", needs_row, screen_enlarge_detail},
    {"table", 'T', NULL, "Load into another table", needs_facts, draft_ask_target},
    {0},
};

const struct screen fields_screen = {
    .title = "Fields",
    .actions = actions,
    .state_size = sizeof(struct fields),
    .release = release,
    .shows_trial = true,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
