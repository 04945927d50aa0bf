/* The screen that edits any one element. */
#include "forms/editor.h"

#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "shell/dialog.h"

#include <strings.h>

struct editor *editor_of(const struct app *app)
{
    return app->ui->states[SCREEN_EDITOR];
}

rs_element *editor_element(const struct app *app)
{
    const struct editor *editor = editor_of(app);
    if (app->ui->screen != SCREEN_EDITOR)
        return NULL;
    const struct editor_level *level = &editor->levels[editor->depth - 1];
    rs_element *element = element_at(app->open_job->job, level->ordinal);
    return element_is(element, level->name) ? element : NULL;
}

const rs_element_type *editor_element_type(const rs_element *element)
{
    const char *parent = rs_element_name(rs_element_parent(element));
    size_t i = 0;
    while (!element_is(element, rs_element_type_at(parent, i)->name))
        i++;
    return rs_element_type_at(parent, i);
}

/* The type of a mapping that sets none; NULL until the catalog has been read. */
static const char *implied_type(const struct app *app, const rs_element *map)
{
    const rs_table_info *table = metadata_table(app->metadata, rs_element_parent(map));
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcasecmp(table->columns[i].name, text_or(rs_element_get(map, "to"), "")) == 0)
            return table->columns[i].type;
    return app->metadata->catalog && !table ? "text" : NULL;
}

/* Drop the settings that are not set and do not apply to this type. */
static void filter_by_type(struct form *form, const char *type)
{
    rs_job *job = rs_job_new();
    rs_element *typed = rs_element_add(rs_element_add(rs_job_root(job), "target"), "map");
    rs_element *untyped = rs_element_add(rs_element_parent(typed), "map");
    rs_error err;
    rs_element_set(typed, "type", type, &err);
    size_t kept = 0;
    for (struct form_row *row = form->rows; row < form->rows + form->count; row++) {
        const char *name = row->setting ? row->setting->name : row->type->name;
        if (text_same(name, "type"))
            row->text = setting_choice(row->setting, type)->label;
        if (!rs_element_why_not(typed, name) || rs_element_why_not(untyped, name) ||
            (row->setting && rs_element_get(row->element, name)))
            form->rows[kept++] = *row;
    }
    form->count = kept;
    rs_job_free(job);
}

static void add_unknown_values(struct form *form, const rs_map_trial *trial)
{
    for (size_t i = 0; trial && i < trial->failures.count; i++)
        if (trial->failures.items[i].before.bytes)
            form_append(form,
                        (struct form_row){.kind = FORM_VALUE, .value = &trial->failures.items[i]});
}

static void build(struct app *app, rs_element *element)
{
    struct form *form = &editor_of(app)->form;
    form_clear(form);
    form_add(form, element);
    if (!element_is(element, "map"))
        return;
    if (element_says(element, "type", "enum"))
        add_unknown_values(form, metadata_trial(app, element));
    else if (!rs_element_value(element, "type") && implied_type(app, element))
        filter_by_type(form, implied_type(app, element));
}

void editor_open(struct app *app, rs_element *element, const char *setting)
{
    struct editor *editor = editor_of(app);
    if (app->ui->screen != SCREEN_EDITOR) {
        editor->opener = app->ui->screen;
        editor->depth = 0;
    }
    editor->depth -= editor->depth == EDITOR_MAX_DEPTH;
    editor->levels[editor->depth++] =
        (struct editor_level){element_ordinal(app->open_job->job, element),
                              editor_element_type(element)->name, editor->form.list};
    screen_show(app, SCREEN_EDITOR);
    build(app, element);
    editor->seeks_value = false;
    editor->form.list = (struct list){0};
    for (size_t i = 0; i < editor->form.count; i++)
        if (editor->form.rows[i].setting && text_same(editor->form.rows[i].setting->name, setting))
            editor->form.list.cursor = i;
}

void editor_open_at_problem(struct app *app, rs_element *map)
{
    editor_open(app, map, rs_element_get(map, "format") ? "format" : "type");
    editor_of(app)->seeks_value = true;
}

void editor_back(struct app *app)
{
    struct editor *editor = editor_of(app);
    if (app->ui->screen != SCREEN_EDITOR) {
        screen_back(app);
        return;
    }
    rs_element *element = editor_element(app);
    if (element && element_is_blank(element) && !element_is(element, "cell"))
        rs_element_remove(element);
    editor->form.list = editor->levels[--editor->depth].list;
    if (editor->depth == 0)
        screen_show(app, editor->opener);
}

void editor_update(struct app *app, struct area area)
{
    struct form *form = &editor_of(app)->form;
    while (app->ui->screen == SCREEN_EDITOR && !editor_element(app))
        editor_back(app);
    build(app, editor_element(app));
    for (size_t i = 0; editor_of(app)->seeks_value && i < form->count; i++) {
        if (form->rows[i].kind == FORM_VALUE) {
            form->list.cursor = i;
            editor_of(app)->seeks_value = false;
        }
    }
    form_fit(form, area.height - 1);
}

const char *editor_needs_unknown_values(const struct app *app)
{
    const rs_element *map = editor_element(app);
    const rs_map_trial *trial = element_is(map, "map") ? metadata_trial(app, map) : NULL;
    if (!trial || !element_says(map, "type", "enum"))
        return "Only a field that is converted by labels has aliases.";
    return trial->failures.count ? NULL : "Every value in the source is a known label.";
}

static void offer_stored_values(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const rs_element *option = rs_element_child(editor_element(app), "option");
    for (; option; option = rs_element_next(option, "option"))
        picker_offer(picker, text_or(rs_element_get(option, "value"), ""), NULL,
                     rs_element_get(option, "label"));
}

static rs_status add_option(struct app *app, const char *value, void *label, rs_error *err)
{
    rs_element *option = rs_element_add(editor_element(app), "option");
    rs_status status = rs_element_set(option, "label", label, err);
    if (status == RS_OK)
        status = rs_element_set(option, "value", value, err);
    if (status != RS_OK)
        rs_element_remove(option);
    return status;
}

void editor_ask_stored_value(struct app *app, rs_text value)
{
    char *label = text_format("%.*s", (int)value.length, value.bytes);
    dialog_prompt(app, &(struct prompt){.title = phrase("Store \"%s\" as", label).text,
                                        .help = "Choose a label's value, or type a new one.",
                                        .offer = offer_stored_values,
                                        .accept = add_option,
                                        .context = label});
}

static rs_status ask_stored_value(struct app *app, const char *label, void *context, rs_error *err)
{
    (void)context, (void)err;
    editor_ask_stored_value(app, (rs_text){label, strlen(label)});
    return RS_OK;
}

static void offer_unknown_values(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const rs_map_trial *trial = metadata_trial(app, editor_element(app));
    for (size_t i = 0; trial && i < trial->failures.count; i++) {
        const rs_example *example = &trial->failures.items[i];
        if (example->before.bytes)
            picker_offer(picker,
                         phrase("%.*s", (int)example->before.length, example->before.bytes).text,
                         NULL, counted(example->rows, "row").text);
    }
}

void editor_add_alias(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Give an alias to",
                                        .strict = true,
                                        .offer = offer_unknown_values,
                                        .accept = ask_stored_value});
}
