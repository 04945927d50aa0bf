/* The form that fills a column by looking up a field in another table. */
#include "forms/lookup.h"

#include "forms/completion.h"
#include "forms/mapping.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "shell/dialog.h"

enum row { ROW_FIELD, ROW_TABLE, ROW_SEARCH, ROW_RESULT, ROW_USE, ROW_COUNT };
enum { LABEL_WIDTH = 16, VALUES_SHOWN = 30 };

static const char *const labels[] = {"Look up field", "In table", "Search column", "Result column"};

struct lookup_form {
    size_t place; /* Of the table that has the column. */
    struct phrase column;
    struct phrase values[ROW_USE];
    struct list list;
};

static struct lookup_form *self(const struct app *app)
{
    return app->ui->states[SCREEN_LOOKUP];
}

static const char *value_of(const struct app *app, enum row row)
{
    return self(app)->values[row].text;
}

/* NULL if an undo has removed it. */
static rs_element *filled_table(const struct app *app)
{
    rs_element *table = job_target(app->open_job->job);
    for (size_t place = self(app)->place; table && place > 0; place--)
        table = next_table(table);
    return table;
}

static const rs_field_info *chosen_field(const struct app *app)
{
    return metadata_field(app->metadata, filled_table(app), value_of(app, ROW_FIELD));
}

static const rs_table_info *chosen_table(const struct app *app)
{
    const rs_catalog *catalog = app->metadata->catalog;
    return catalog ? rs_catalog_table(catalog, value_of(app, ROW_TABLE)) : NULL;
}

bool lookup_is_suggested(rs_lookup *lookup, const rs_field_info **field, const struct app *app,
                         const rs_element *table, const char *column)
{
    const struct metadata *metadata = app->metadata;
    const rs_table_info *info = metadata_table(metadata, table);
    const rs_column_info *filled = table_info_column(info, column);
    const rs_field_info *own =
        metadata_field(metadata, table, rs_element_get(table_map(table, column), "from"));
    for (size_t i = 0; filled && metadata->profile && i < metadata->profile->field_count; i++) {
        *field = &metadata->profile->fields[i];
        if ((own ? *field == own : field_is_within(*field, table)) &&
            rs_lookup_guess(lookup, metadata->catalog, info, filled, *field))
            return true;
    }
    return false;
}

static void go_to_first_blank(struct lookup_form *form)
{
    form->list.cursor = 0;
    while (form->list.cursor < ROW_USE && *form->values[form->list.cursor].text)
        form->list.cursor++;
}

void lookup_open(struct app *app, const rs_element *table, const char *column)
{
    struct lookup_form *form = self(app);
    *form = (struct lookup_form){.place = table_place(app->open_job->job, table),
                                 .column = phrase("%s", column)};
    const char *from = rs_element_get(table_map(table, column), "from");
    const rs_field_info *field = NULL;
    rs_lookup lookup = {0};
    if (lookup_is_suggested(&lookup, &field, app, table, column))
        from = field->name;
    const char *values[] = {from, lookup.table, lookup.search, lookup.result};
    for (size_t i = 0; i < COUNT(values); i++)
        form->values[i] = phrase("%s", text_or(values[i], ""));
    go_to_first_blank(form);
    screen_show(app, SCREEN_LOOKUP);
}

static void update(struct app *app, struct area area)
{
    list_fit(&self(app)->list, ROW_COUNT, area.height - 1);
    if (!filled_table(app) || !*self(app)->column.text)
        screen_back(app);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void draw(const struct app *app, struct area area)
{
    const struct lookup_form *form = self(app);
    struct pen pen = area_line(&area);
    pen_format(&pen, STYLE_STRONG, "Fields > %s > Lookup", form->column.text);
    for (size_t i = form->list.top; i < list_end(&form->list); i++) {
        pen = list_line(&form->list, i, &area);
        if (i >= ROW_USE) {
            pen_text(&pen, STYLE_KEY, "[ Use this lookup ]");
            continue;
        }
        const char *value = form->values[i].text;
        pen_cell(&pen, LABEL_WIDTH, STYLE_PLAIN, labels[i]);
        pen_text(&pen, *value ? STYLE_STRONG : STYLE_BAD, *value ? value : "(needed)");
    }
}

/* Only the table's first rows and the field's commonest values are known here. */
static struct phrase matches(const rs_table_info *table, size_t search, const rs_field_info *field)
{
    bool is_partial = field->more_values || table->rows > table->sample_rows || table->is_view;
    return phrase("finds %s%s of %s", is_partial ? "at least " : "",
                  number(rs_lookup_matches(table, search, field)).text,
                  counted(field->filled, "value").text);
}

static void describe_values(struct lines *detail, const rs_table_info *table, size_t search,
                            const rs_column_info *result, const rs_field_info *field)
{
    bool is_whole = table->rows == table->sample_rows && !table->is_view;
    for (int wants_found = 0; wants_found <= 1; wants_found++) {
        for (size_t i = 0; i < field->value_count && detail->count < VALUES_SHOWN; i++) {
            const rs_frequency *value = &field->values[i];
            const rs_text *row = rs_lookup_row(table, search, value->value);
            if ((row != NULL) != wants_found)
                continue;
            struct phrase outcome = phrase(is_whole ? "not found" : "not in the first rows");
            if (row)
                outcome = result ? shown(row[result - table->columns]) : phrase("found");
            lines_row(detail, row ? STYLE_PLAIN : STYLE_BAD,
                      phrase("%c %s", row ? ' ' : '!', counted(value->rows, "row").text).text,
                      shown(value->value).text, "->", outcome.text, NULL);
        }
    }
}

static void describe(const struct app *app, struct lines *detail)
{
    const rs_field_info *field = chosen_field(app);
    const rs_table_info *table = chosen_table(app);
    const rs_column_info *search = table_info_column(table, value_of(app, ROW_SEARCH));
    if (!field || !search)
        return;
    size_t at = (size_t)(search - table->columns);
    lines_add(detail, STYLE_STRONG, "%s.%s %s", table->name, search->name,
              matches(table, at, field).text);
    describe_values(detail, table, at, table_info_column(table, value_of(app, ROW_RESULT)), field);
}

static void hint(const struct app *app, struct lines *message)
{
    (void)app;
    lines_add(message, STYLE_PLAIN,
              "Each run reads the table. A value that it lacks rejects the row.");
}

static size_t best_search(const rs_table_info *table, const rs_field_info *field)
{
    size_t best = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        uint64_t rows = rs_lookup_matches(table, i, field);
        best = rows > most ? i : best;
        most = rows > most ? rows : most;
    }
    return best;
}

static void offer(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const rs_field_info *field = chosen_field(app);
    const rs_table_info *table = chosen_table(app);
    size_t row = self(app)->list.cursor;
    if (row == ROW_FIELD)
        completion_add_fields(app, picker, filled_table(app), self(app)->column.text);
    else if (row == ROW_TABLE)
        completion_add_tables(app->metadata, picker, "");
    for (size_t i = 0; row > ROW_TABLE && table && i < table->column_count; i++)
        picker_offer(picker, table->columns[i].name, NULL,
                     row == ROW_SEARCH && field ? matches(table, i, field).text
                                                : table->columns[i].declared);
}

static rs_status take_value(struct app *app, const char *value, void *context, rs_error *err)
{
    (void)context, (void)err;
    struct lookup_form *form = self(app);
    bool is_new_table =
        form->list.cursor == ROW_TABLE && !text_same(value, value_of(app, ROW_TABLE));
    form->values[form->list.cursor] = phrase("%s", value);
    const rs_table_info *table = chosen_table(app);
    if (is_new_table)
        *form->values[ROW_SEARCH].text = *form->values[ROW_RESULT].text = '\0';
    if (is_new_table && table && table->column_count && chosen_field(app))
        form->values[ROW_SEARCH] =
            phrase("%s", table->columns[best_search(table, chosen_field(app))].name);
    go_to_first_blank(form);
    return RS_OK;
}

static void choose(struct app *app)
{
    enum row row = (enum row)self(app)->list.cursor;
    dialog_prompt(app, &(struct prompt){.title = labels[row],
                                        .text = value_of(app, row),
                                        .strict = true,
                                        .offer = offer,
                                        .accept = take_value});
}

static void use(struct app *app)
{
    rs_element *table = filled_table(app), *map = table_map(table, self(app)->column.text);
    if (!map)
        setting_put(app, map = rs_element_add(table, "map"), "to", self(app)->column.text);
    struct mapping_before before = mapping_remember(app->open_job->job, map);
    rs_lookup lookup = {value_of(app, ROW_TABLE), value_of(app, ROW_SEARCH),
                        value_of(app, ROW_RESULT)};
    char *formula = rs_lookup_formula(&lookup, value_of(app, ROW_FIELD));
    setting_put(app, map, "formula", formula);
    free(formula);
    mapping_source_changed(app, map, before);
    screen_back(app);
}

static const char *needs_setting(const struct app *app)
{
    size_t row = self(app)->list.cursor;
    if (row == ROW_USE)
        return "Choose the field, the table and both columns first.";
    return row > ROW_TABLE && !chosen_table(app) ? "Choose the table first." : NULL;
}

static const char *needs_whole_form(const struct app *app)
{
    for (enum row row = 0; row < ROW_USE; row++)
        if (!*value_of(app, row))
            return "Choose the field, the table and both columns first.";
    return self(app)->list.cursor == ROW_USE ? NULL : "Move to the last row first.";
}

static const struct action actions[] = {
    {"choose", KEYS_ENTER, "Choose", "Choose this from a list", needs_setting, choose},
    {"use", KEYS_ENTER, "Use", "Fill the column by this lookup", needs_whole_form, use},
    {"cancel", KEYS_ESCAPE, "Cancel", "Go back, changing nothing", NULL, screen_back},
    {0},
};

const struct screen lookup_screen = {
    .title = "Lookup",
    .actions = actions,
    .state_size = sizeof(struct lookup_form),
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
