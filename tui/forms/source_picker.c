/* Asking what fills a column: a field, a formula or a lookup. */
#include "forms/source_picker.h"

#include "forms/completion.h"
#include "forms/draft.h"
#include "forms/editor.h"
#include "forms/lookup.h"
#include "forms/mapping.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "shell/dialog.h"

#define A_FORMULA "(a formula)"
#define A_LOOKUP  "(a lookup)"

struct question {
    rs_element *table;
    struct phrase column; /* Empty for a new one. */
    struct phrase lookup; /* Why one is suggested, or empty. */
    void (*then)(struct app *app);
};

static struct question *copy_question(const struct question *question)
{
    struct question *copy = allocate(sizeof *copy);
    *copy = *question;
    return copy;
}

static rs_element *map_of(const struct question *question)
{
    return *question->column.text ? table_map(question->table, question->column.text) : NULL;
}

static void offer(struct app *app, struct picker *picker, void *context)
{
    const struct question *question = context;
    if (*question->lookup.text)
        picker_offer(picker, A_LOOKUP, NULL, question->lookup.text);
    completion_add_fields(app, picker, question->table, question->column.text);
    picker_offer(picker, A_FORMULA, NULL, "a constant, or a value computed from fields");
    if (*question->column.text && !*question->lookup.text)
        picker_offer(picker, A_LOOKUP, NULL, "a field's value, looked up in another table");
    if (map_of(question))
        completion_add_typed_field(picker);
}

/* A mapping to a column that its table lacks says that the column is to be added. */
static rs_element *add_map(struct app *app, rs_element *table, const char *column)
{
    const rs_table_info *info = metadata_table(app->metadata, table);
    rs_element *map = rs_element_add(table, "map");
    setting_put(app, map, "to", column);
    if (info && !table_info_column(info, column))
        setting_put(app, map, "create", "yes");
    return map;
}

static void edit_formula(struct app *app, rs_element *map)
{
    if (editor_element(app) != map)
        editor_open(app, map, "formula");
    setting_edit(app, map, rs_setting_find("map", "formula"));
}

static bool is_taken(const struct app *app, const rs_element *table, const char *column)
{
    return table_map(table, column) ||
           table_info_column(metadata_table(app->metadata, table), column);
}

static rs_status take_formula_column(struct app *app, const char *column, void *context,
                                     rs_error *err)
{
    const struct question *question = context;
    if (!*column || is_taken(app, question->table, column))
        return refuse(err, "Enter a name that no other column has.");
    edit_formula(app, add_map(app, question->table, column));
    return RS_OK;
}

/* The mapping keeps its conversion, and its key follows. */
static rs_status change_field(struct app *app, rs_element *map, const char *field, rs_error *err)
{
    if (text_same(rs_element_get(map, "from"), field))
        return RS_OK;
    struct mapping_before before = mapping_remember(app->open_job->job, map);
    rs_status status = setting_change(app, map, "from", field, err);
    if (status == RS_OK)
        mapping_source_changed(app, map, before);
    return status;
}

static void fill(struct app *app, rs_element *table, const char *column, const char *field)
{
    rs_element *map = add_map(app, table, column);
    setting_put(app, map, "from", field);
    if (!job_derive(app->open_job->job, field))
        draft_column(app, table, column, field);
}

static void fill_new_column(struct app *app, rs_element *table, const char *field)
{
    char *stem = rs_draft_name(field);
    struct phrase column = phrase("%s", stem);
    for (unsigned number = 2; is_taken(app, table, column.text); number++)
        column = phrase("%s_%u", stem, number);
    free(stem);
    fill(app, table, column.text, field);
    if (metadata_table(app->metadata, table) && !app->messages->notice.count)
        notify(app->messages, STYLE_PLAIN, "The next run asks before it adds the column %s.",
               column.text);
}

static rs_status take_field(struct app *app, const struct question *question, const char *field,
                            rs_error *err)
{
    if (map_of(question))
        return change_field(app, map_of(question), field, err);
    if (needs_metadata(app))
        return refuse(err, "%s", needs_metadata(app));
    if (*question->column.text)
        fill(app, question->table, question->column.text, field);
    else
        fill_new_column(app, question->table, field);
    return RS_OK;
}

static rs_status accept(struct app *app, const char *choice, void *context, rs_error *err)
{
    const struct question *question = context;
    const char *column = question->column.text;
    if (text_same(choice, A_LOOKUP)) {
        lookup_open(app, question->table, column);
    } else if (text_same(choice, A_FORMULA) && *column) {
        rs_element *map = map_of(question);
        edit_formula(app, map ? map : add_map(app, question->table, column));
    } else if (text_same(choice, A_FORMULA)) {
        dialog_prompt(app, &(struct prompt){.title = "Name of the new column",
                                            .accept = take_formula_column,
                                            .context = copy_question(question)});
    } else {
        rs_status status = take_field(app, question, choice, err);
        if (status == RS_OK && question->then)
            question->then(app);
        return status;
    }
    return RS_OK;
}

void source_picker_open(struct app *app, rs_element *table, const char *column,
                        void (*then)(struct app *app))
{
    struct question question = {table, phrase("%s", text_or(column, "")), .then = then};
    const rs_field_info *field = NULL;
    rs_lookup lookup;
    if (column && lookup_is_suggested(&lookup, &field, app, table, column))
        question.lookup =
            phrase("%s.%s holds the words of %s", lookup.table, lookup.search, field->name);
    bool alters = !column && metadata_table(app->metadata, table);
    dialog_prompt(
        app, &(struct prompt){
                 .title = phrase("Fill %s from", text_or(column, "a new column")).text,
                 .help = alters ? "The table gains the column when you confirm a run." : NULL,
                 .text = *question.lookup.text ? NULL : rs_element_get(map_of(&question), "from"),
                 .strict = true,
                 .offer = offer,
                 .accept = accept,
                 .context = copy_question(&question)});
}
