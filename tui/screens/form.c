/* A form that the table of settings lays out. */
#include "screens/form.h"

#include "screens/editor.h"
#include "screens/edits.h"
#include "screens/frame.h"
#include "screens/setting.h"
#include "screens/tree.h"

enum { LABEL_WIDTH = 25, MOST_ITEMS = 500 };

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

static void add_row(struct form *form, struct form_row row, enum form_row_kind kind)
{
    row.kind = kind;
    form->rows = extend(form->rows, form->count, sizeof *form->rows);
    form->rows[form->count++] = row;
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
    return list_key(&form->list, code);
}

static const char *row_value(const struct form_row *row)
{
    return row->element ? rs_element_value(row->element, row->setting->name)
                        : row->setting->fallback;
}

static void draw_value(struct pen *pen, const struct form_row *row)
{
    const rs_setting *setting = row->setting;
    const char *value = row_value(row);
    const rs_choice *choice = setting_choice(setting, value);
    enum style style = rs_element_get(row->element, setting->name) ? STYLE_STRONG : STYLE_PLAIN;
    if (choice && setting->kind == RS_SETTING_FLAG)
        pen_text(pen, style, text_same(value, "yes") ? "[x]" : "[ ]");
    else if (choice)
        pen_text(pen, style, text_or(choice->label, value));
    else if (value)
        pen_text(pen, style, shown((rs_text){value, strlen(value)}).text);
    else if (setting->required && row->element)
        pen_text(pen, STYLE_BAD, "(needed)");
    else
        pen_text(pen, STYLE_FAINT, "(not set)");
}

static struct phrase item_summary(const rs_element *element)
{
    struct phrase summary = element_summary(element);
    const rs_element *child = rs_element_child(element, NULL);
    for (; child; child = rs_element_next(child, NULL))
        summary =
            phrase("%s%s%s", summary.text, *summary.text ? ", " : "", element_summary(child).text);
    return summary;
}

static void draw_row(struct pen pen, const struct form_row *row)
{
    const char *label = row->kind == FORM_SETTING ? row->setting->label : row->type->label;
    pen_cell(&pen, LABEL_WIDTH, row->why_not ? STYLE_FAINT : STYLE_PLAIN,
             phrase("%*s%s", 2 * row->depth, "", label).text);
    if (row->why_not)
        pen_format(&pen, STYLE_FAINT, "(%s)", row->why_not);
    else if (row->kind == FORM_SETTING)
        draw_value(&pen, row);
    else if (row->kind == FORM_SWITCH)
        pen_text(&pen, row->element ? STYLE_STRONG : STYLE_PLAIN, row->element ? "[x]" : "[ ]");
    else if (row->kind == FORM_ITEM)
        pen_text(&pen, STYLE_STRONG, item_summary(row->element).text);
    else
        pen_text(&pen, STYLE_FAINT, "(add one)");
}

void form_draw(const struct bench *bench, struct area area)
{
    const struct form *form = form_of(bench);
    for (size_t i = form->list.top; i < list_end(&form->list); i++) {
        struct pen pen = list_line(&form->list, i, &area);
        list_draw_more(&form->list, i, &pen);
        draw_row(pen, &form->rows[i]);
    }
}

void form_describe(const struct bench *bench, struct lines *detail)
{
    const struct form_row *row = form_current(bench);
    if (!row)
        return;
    if (row->kind != FORM_SETTING) {
        lines_add(detail, STYLE_PLAIN, "%s.", row->type->help);
        return;
    }
    lines_add(detail, STYLE_PLAIN, "%s.", row->setting->help);
    const char *value = row_value(row);
    if (value && strstr(value, "${"))
        lines_add(detail, STYLE_PLAIN, "Just now it is: %s",
                  element_resolved(row->element, row->setting->name).text);
    const rs_choice *choice = row->setting->choices;
    for (; row->setting->kind == RS_SETTING_CHOICE && choice->value; choice++)
        lines_row(
            detail, STYLE_PLAIN,
            phrase("(%c) %s", text_same(choice->value, value) ? '*' : ' ', choice->label).text,
            text_or(choice->help, ""), NULL);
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
    const char *next = is_switch ? NULL : setting_next_choice(row->setting, row_value(row));
    if (form->uncycled) {
        edits_replace(bench, rs_job_copy(form->uncycled));
        frame_update(bench);
        row = form_current(bench);
    } else {
        form->uncycled = rs_job_copy(bench->job);
    }
    if (!is_switch && !text_same(next, row_value(row)))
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

const struct action form_actions[] = {
    {"change", KEYS_ENTER, "Edit", "Change this setting", needs_usable_row, edit_row},
    {"toggle", ' ', "Toggle", "Go on to the next choice", needs_choice, toggle_row},
    {"done", KEYS_ESCAPE, "Back", "Go back; changes are kept, and u undoes them", NULL,
     editor_back},
    {"clear", 'd', "Clear", "Remove this, or go back to its default", needs_something_stated,
     clear_row},
    {"alias", '+', "Alias", "Give a label to a value that has none", editor_needs_unknown_values,
     editor_add_alias},
    {0},
};
