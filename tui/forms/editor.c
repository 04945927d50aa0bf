/* The screen that edits any one element. */
#include "forms/editor.h"

#include "forms/descriptions.h"
#include "forms/form_view.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "shell/dialog.h"

#include <strings.h>

enum { DEEPEST = 4 };

struct level {
    size_t ordinal;
    const char
        *name; /* Static. An undo that leaves another kind at the ordinal closes the level. */
    struct list list;
};

struct editor {
    struct form form;
    struct level levels[DEEPEST];
    size_t depth;
    enum screen_id opener;
    bool seeks_value; /* The cursor goes to the first unknown value, once the trial finds one. */
};

static struct editor *self(const struct bench *bench)
{
    return bench->states[SCREEN_EDITOR];
}

static rs_element *edited(const struct bench *bench)
{
    const struct editor *editor = self(bench);
    if (bench->screen != SCREEN_EDITOR)
        return NULL;
    const struct level *level = &editor->levels[editor->depth - 1];
    rs_element *element = element_at(bench->job, level->ordinal);
    return element_is(element, level->name) ? element : NULL;
}

static const rs_element_type *type_of(const rs_element *element)
{
    const char *parent = rs_element_name(rs_element_parent(element));
    size_t i = 0;
    while (!element_is(element, rs_element_type_at(parent, i)->name))
        i++;
    return rs_element_type_at(parent, i);
}

/* What a mapping that states no type converts to; NULL until the database is known. */
static const char *implied_type(const struct bench *bench, const rs_element *map)
{
    const rs_table_info *table = facts_table(bench->facts, rs_element_parent(map));
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcasecmp(table->columns[i].name, text_or(rs_element_get(map, "to"), "")) == 0)
            return table->columns[i].type;
    return bench->facts->catalog && !table ? "text" : NULL;
}

/* Drop the rows that are not stated, and would not apply if the type were. */
static void suit_type(struct form *form, const char *type)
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

static void build(struct bench *bench, rs_element *element)
{
    struct form *form = &self(bench)->form;
    form_clear(form);
    form_add(form, element);
    if (!element_is(element, "map"))
        return;
    if (element_says(element, "type", "enum"))
        add_unknown_values(form, facts_trial(bench, element));
    else if (!rs_element_value(element, "type") && implied_type(bench, element))
        suit_type(form, implied_type(bench, element));
}

void editor_open(struct bench *bench, rs_element *element, const char *setting)
{
    struct editor *editor = self(bench);
    if (bench->screen != SCREEN_EDITOR) {
        editor->opener = bench->screen;
        editor->depth = 0;
    }
    editor->depth -= editor->depth == DEEPEST;
    editor->levels[editor->depth++] = (struct level){element_ordinal(bench->job, element),
                                                     type_of(element)->name, editor->form.list};
    screen_show(bench, SCREEN_EDITOR);
    build(bench, element);
    editor->seeks_value = false;
    editor->form.list = (struct list){0};
    for (size_t i = 0; i < editor->form.count; i++)
        if (editor->form.rows[i].setting && text_same(editor->form.rows[i].setting->name, setting))
            editor->form.list.cursor = i;
}

void editor_mend(struct bench *bench, rs_element *map)
{
    editor_open(bench, map, rs_element_get(map, "format") ? "format" : "type");
    self(bench)->seeks_value = true;
}

void editor_back(struct bench *bench)
{
    struct editor *editor = self(bench);
    if (bench->screen != SCREEN_EDITOR) {
        screen_back(bench);
        return;
    }
    rs_element *element = edited(bench);
    if (element && element_is_blank(element) && !element_is(element, "cell"))
        rs_element_remove(element);
    editor->form.list = editor->levels[--editor->depth].list;
    if (editor->depth == 0)
        screen_show(bench, editor->opener);
}

static void update(struct bench *bench, struct area area)
{
    struct form *form = &self(bench)->form;
    while (bench->screen == SCREEN_EDITOR && !edited(bench))
        editor_back(bench);
    build(bench, edited(bench));
    for (size_t i = 0; self(bench)->seeks_value && i < form->count; i++) {
        if (form->rows[i].kind == FORM_VALUE) {
            form->list.cursor = i;
            self(bench)->seeks_value = false;
        }
    }
    form_fit(form, area.height - 1);
}

static bool key(struct bench *bench, struct key pressed)
{
    self(bench)->seeks_value = false;
    return form_key(bench, pressed);
}

static void draw(const struct bench *bench, struct area area)
{
    const rs_element *element = edited(bench);
    struct pen pen = area_line(&area);
    const char *name = element_is(element, "map") ? rs_element_get(element, "to") : NULL;
    if (element_is(element, "source"))
        name = "Settings";
    pen_format(&pen, STYLE_STRONG, "%s > %s", screen_of(self(bench)->opener)->title,
               text_or(name, type_of(element)->label));
    form_draw(bench, area);
}

static void describe(const struct bench *bench, struct lines *detail)
{
    rs_element *element = edited(bench);
    const struct form_row *row = form_current(bench);
    if (element_is(element, "option"))
        element = rs_element_parent(element);
    if (element_is(element, "map")) {
        describe_mapping(bench, detail, element);
        return;
    }
    if (element_is(element, "source"))
        describe_source(bench, detail);
    if (row && !element_is(element, "source"))
        form_describe(bench, detail);
}

static void hint(const struct bench *bench, struct lines *message)
{
    const struct form_row *row = form_current(bench);
    const rs_element *element = edited(bench);
    if (row && row->kind == FORM_VALUE)
        lines_add(message, STYLE_WARNING, "Enter gives this value an alias, saved with the job.");
    else if (!editor_needs_unknown_values(bench))
        lines_add(message, STYLE_WARNING, "+ gives an unknown value an alias, saved with the job.");
    else if (row && row->setting && (element_is(element, "map") || element_is(element, "source")))
        lines_add(message, STYLE_PLAIN, "%s.", row->setting->help);
    else if (row && element_is(element, "map"))
        lines_add(message, STYLE_PLAIN, "%s.", row->type->help);
    else if (!form_describe_needs(bench, message) && job_target(bench->job))
        describe_trouble(bench, message);
}

const char *editor_needs_unknown_values(const struct bench *bench)
{
    const rs_element *map = edited(bench);
    const rs_map_trial *trial = element_is(map, "map") ? facts_trial(bench, map) : NULL;
    if (!trial || !element_says(map, "type", "enum"))
        return "Only a field that is converted by labels has aliases.";
    return trial->failures.count ? NULL : "Every value in the source is a known label.";
}

static void offer_stored_values(struct bench *bench, struct picker *picker, void *context)
{
    (void)context;
    const rs_element *option = rs_element_child(edited(bench), "option");
    for (; option; option = rs_element_next(option, "option"))
        picker_offer(picker, text_or(rs_element_get(option, "value"), ""), NULL,
                     rs_element_get(option, "label"));
}

static rs_status add_option(struct bench *bench, const char *value, void *label, rs_error *err)
{
    rs_element *option = rs_element_add(edited(bench), "option");
    rs_status status = rs_element_set(option, "label", label, err);
    if (status == RS_OK)
        status = rs_element_set(option, "value", value, err);
    if (status != RS_OK)
        rs_element_remove(option);
    return status;
}

void editor_ask_meaning(struct bench *bench, rs_text value)
{
    char *label = text_format("%.*s", (int)value.length, value.bytes);
    dialog_prompt(bench, &(struct prompt){.title = phrase("Store \"%s\" as", label).text,
                                          .help = "Choose a label's value, or type a new one.",
                                          .offer = offer_stored_values,
                                          .accept = add_option,
                                          .context = label});
}

static rs_status ask_meaning(struct bench *bench, const char *label, void *context, rs_error *err)
{
    (void)context, (void)err;
    editor_ask_meaning(bench, (rs_text){label, strlen(label)});
    return RS_OK;
}

static void offer_unknown_values(struct bench *bench, struct picker *picker, void *context)
{
    (void)context;
    const rs_map_trial *trial = facts_trial(bench, edited(bench));
    for (size_t i = 0; trial && i < trial->failures.count; i++) {
        const rs_example *example = &trial->failures.items[i];
        if (example->before.bytes)
            picker_offer(picker,
                         phrase("%.*s", (int)example->before.length, example->before.bytes).text,
                         NULL, counted(example->rows, "row").text);
    }
}

void editor_add_alias(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Give an alias to",
                                          .strict = true,
                                          .offer = offer_unknown_values,
                                          .accept = ask_meaning});
}

const struct screen editor_screen = {
    .title = "Settings",
    .actions = form_actions,
    .state_size = sizeof(struct editor),
    .release = form_release,
    .shows_trial = true,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
