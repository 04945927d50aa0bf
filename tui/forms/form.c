/* A form that the table of settings lays out. */
#include "forms/form.h"

#include "forms/editor.h"
#include "forms/form_view.h"
#include "forms/setting.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"
#include "shell/frame.h"

enum { MOST_ITEMS = 500 };

static struct form *form_of(const struct bench *bench)
{
    return bench->states[bench->screen];
}

void form_clear(struct form *form)
{
    free(form->rows);
    form->rows = NULL;
    form->count = 0;
}

void form_release(void *state)
{
    struct form *form = state;
    form_clear(form);
    rs_job_free(form->uncycled);
}

void form_append(struct form *form, struct form_row row)
{
    form->rows = extend(form->rows, form->count, sizeof *form->rows);
    form->rows[form->count++] = row;
}

static void add_row(struct form *form, struct form_row row, enum form_row_kind kind)
{
    row.kind = kind;
    form_append(form, row);
}

/* A source and a mapping have many settings for other types, so those are hidden, not greyed. */
static void add_settings(struct form *form, struct form_row row, const char *name)
{
    const char *inherited = row.why_not;
    bool hides = text_same(name, "source") || text_same(name, "map") || text_same(name, "match");
    for (size_t i = 0; (row.setting = rs_setting_at(name, i)); i++) {
        const char *own = row.element ? rs_element_why_not(row.element, row.setting->name) : NULL;
        row.why_not = text_or(inherited, own);
        if (!(own && hides) && !text_same(row.setting->name, "version"))
            add_row(form, row, FORM_SETTING);
    }
}

static void add_items(struct form *form, struct form_row row)
{
    row.element = rs_element_child(row.parent, row.type->name);
    for (size_t n = 0; row.element && n < MOST_ITEMS; n++) {
        add_row(form, row, FORM_ITEM);
        row.element = rs_element_next(row.element, row.type->name);
    }
    row.element = NULL;
    if (!row.why_not)
        add_row(form, row, FORM_ADD);
}

static bool has_own_screen(const char *name)
{
    static const char *const names[] = {"source", "target", "map", "child", "connection"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (text_same(names[i], name))
            return true;
    return false;
}

static void add_children(struct form *form, rs_element *parent, int depth)
{
    const rs_element_type *type;
    for (size_t i = 0; parent && (type = rs_element_type_at(rs_element_name(parent), i)); i++) {
        struct form_row row = {.parent = parent,
                               .element = rs_element_child(parent, type->name),
                               .type = type,
                               .why_not = rs_element_why_not(parent, type->name),
                               .depth = depth};
        if (has_own_screen(type->name))
            continue;
        if (type->repeats) {
            add_items(form, row);
            continue;
        }
        bool is_group = is_only_a_group(type->name);
        if (!is_group)
            add_row(form, row, FORM_SWITCH);
        row.depth += !is_group;
        if (is_group || row.element)
            add_settings(form, row, type->name);
        add_children(form, row.element, row.depth);
    }
}

void form_add(struct form *form, rs_element *element)
{
    if (!element)
        return;
    add_settings(form, (struct form_row){.element = element}, rs_element_name(element));
    add_children(form, element, 0);
}

static bool is_on_heading(const struct form *form)
{
    return form->list.cursor < form->count && form->rows[form->list.cursor].kind == FORM_HEADING;
}

/* A heading is never the first row or the last. */
void form_fit(struct form *form, int height)
{
    form->list.cursor += is_on_heading(form);
    list_fit(&form->list, form->count, height);
}

const char *form_row_element(const struct form_row *row)
{
    return row->type ? row->type->name : row->element ? rs_element_name(row->element) : NULL;
}

const struct form_row *form_current(const struct bench *bench)
{
    const struct form *form = form_of(bench);
    return form->list.cursor < form->count ? &form->rows[form->list.cursor] : NULL;
}

bool form_key(struct bench *bench, struct key key)
{
    struct form *form = form_of(bench);
    if (key.code != ' ') {
        rs_job_free(form->uncycled);
        form->uncycled = NULL;
    }
    int code = key.code == KEYS_TAB ? KEYS_DOWN : key.code == KEYS_BACK_TAB ? KEYS_UP : key.code;
    bool moved = list_key(&form->list, code);
    if (is_on_heading(form) && (code == KEYS_UP || code == 'k'))
        list_key(&form->list, code);
    return moved;
}

const char *form_row_value(const struct form_row *row)
{
    return row->element ? rs_element_value(row->element, row->setting->name)
                        : row->setting->fallback;
}

bool form_row_is_needed(const struct form_row *row)
{
    return row->kind == FORM_SETTING && row->setting->required && row->element && !row->why_not &&
           !form_row_value(row);
}

static const char *needs_usable_row(const struct bench *bench)
{
    const struct form_row *row = form_current(bench);
    return !row || row->why_not ? "This does not apply as the job stands." : NULL;
}

static const char *needs_choice(const struct bench *bench)
{
    const struct form_row *row = form_current(bench);
    if (needs_usable_row(bench))
        return needs_usable_row(bench);
    bool has_choices = row->kind == FORM_SETTING && (row->setting->kind == RS_SETTING_FLAG ||
                                                     row->setting->kind == RS_SETTING_CHOICE);
    return has_choices || row->kind == FORM_SWITCH ? NULL : "This is not a choice; Enter edits it.";
}

static const char *needs_something_stated(const struct bench *bench)
{
    const struct form_row *row = form_current(bench);
    bool is_stated =
        row && row->element &&
        (row->kind != FORM_SETTING || rs_element_get(row->element, row->setting->name));
    return is_stated ? NULL : "This is not set.";
}

static rs_element *present(const struct form_row *row)
{
    return row->element ? row->element : rs_element_add(row->parent, row->type->name);
}

static void edit_row(struct bench *bench)
{
    const struct form_row *row = form_current(bench);
    if (row->kind == FORM_SETTING)
        setting_edit(bench, present(row), row->setting);
    else if (row->kind == FORM_VALUE)
        editor_ask_meaning(bench, row->value->before);
    else if (row->kind != FORM_SWITCH)
        editor_open(bench, present(row), NULL);
    else if (row->element)
        rs_element_remove(row->element);
    else
        present(row);
}

/* A choice can drop settings that do not apply to it. So that passing over it loses nothing, each
 * press starts again from the job as it was before the first. */
static void toggle_row(struct bench *bench)
{
    struct form *form = form_of(bench);
    const struct form_row *row = form_current(bench);
    bool is_switch = row->kind == FORM_SWITCH, was_on = row->element != NULL;
    const char *next = is_switch ? NULL : setting_next_choice(row->setting, form_row_value(row));
    if (form->uncycled) {
        edits_replace(bench, rs_job_copy(form->uncycled));
        frame_update(bench);
        row = form_current(bench);
    } else {
        form->uncycled = rs_job_copy(bench->job);
    }
    if (!is_switch && !text_same(next, form_row_value(row)))
        setting_put(bench, present(row), row->setting->name, next);
    else if (is_switch && was_on == (row->element != NULL))
        edit_row(bench);
}

static void clear_row(struct bench *bench)
{
    const struct form_row *row = form_current(bench);
    if (row->kind == FORM_SETTING)
        setting_put(bench, row->element, row->setting->name, NULL);
    else
        rs_element_remove(row->element);
}

static bool has_problem(const void *rows, size_t index)
{
    const struct form_row *row = (const struct form_row *)rows + index;
    return row->kind == FORM_VALUE || form_row_is_needed(row);
}

static void seek_problem(struct bench *bench, bool forward)
{
    if (!list_seek(&form_of(bench)->list, forward, has_problem, form_of(bench)->rows))
        notify(bench, STYLE_PLAIN, "No setting is missing here.");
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
    const struct form *form = form_of(bench);
    for (size_t i = 0; i < form->count; i++) {
        const struct form_row *row = &form->rows[i];
        if (form_row_label(row) &&
            (i == 0 || !text_same(form_row_label(row), form_row_label(row - 1))))
            picker_offer(picker, form_row_label(row), NULL,
                         row->kind == FORM_SETTING ? row->setting->help : row->type->help);
    }
}

static rs_status go_to_row(struct bench *bench, const char *label, void *context, rs_error *err)
{
    (void)context, (void)err;
    struct form *form = form_of(bench);
    for (size_t i = form->count; i-- > 0;)
        if (text_same(form_row_label(&form->rows[i]), label))
            form->list.cursor = i;
    return RS_OK;
}

static void find_row(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Go to setting",
                                          .strict = true,
                                          .offer = offer_rows,
                                          .accept = go_to_row});
}

const struct action form_actions[] = {
    {"change", KEYS_ENTER, "Edit", "Change this setting", needs_usable_row, edit_row},
    {"toggle", ' ', "Toggle", "Go on to the next choice", needs_choice, toggle_row},
    {"done", KEYS_ESCAPE, "Back", "Go back; changes are kept, and u undoes them", NULL,
     editor_back},
    {"clear", 'd', "Clear", "Remove this, or go back to its default", needs_something_stated,
     clear_row},
    {"alias", '+', "Alias", "Give a label to a value that has none", editor_needs_unknown_values,
     editor_add_alias},
    {"filter", '/', "Find", "Narrow the settings by name, and go to one", NULL, find_row},
    {"next-problem", 'n', NULL, "Go to the next missing setting or unknown value", NULL,
     next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, previous_problem},
    {0},
};
