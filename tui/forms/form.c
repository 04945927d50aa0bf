/* A form that the table of settings lays out. */
#include "forms/form.h"

#include "forms/setting.h"

enum { MOST_ITEMS = 500 };

struct form *form_of(const struct app *app)
{
    return app->ui->states[app->ui->screen];
}

void form_clear(struct form *form)
{
    free(form->rows);
    free(form->folded);
    form->rows = form->folded = NULL;
    form->count = form->folded_count = 0;
}

void form_release(void *state)
{
    struct form *form = state;
    form_clear(form);
    rs_job_free(form->before_toggling);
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

bool form_is_open(const struct form *form, unsigned section)
{
    return !section || form->open_sections >> section & 1;
}

const struct form_row *form_any_row(const struct form *form, size_t index)
{
    if (index < form->count)
        return &form->rows[index];
    return index - form->count < form->folded_count ? &form->folded[index - form->count] : NULL;
}

static void fold(struct form *form)
{
    size_t kept = 0, sought = form->count;
    for (size_t i = form->count; i-- > 0;) {
        if (form->sought && text_same(form_row_label(&form->rows[i]), form->sought))
            sought = i;
        if (form_row_is_needed(&form->rows[i]))
            form->open_sections |= 1U << form->rows[i].section;
    }
    if (sought < form->count)
        form->open_sections |= 1U << form->rows[sought].section;
    for (size_t i = 0; i < form->count; i++) {
        struct form_row row = form->rows[i];
        if (i == sought)
            form->list.cursor = kept;
        if (row.kind == FORM_HEADING || form_is_open(form, row.section)) {
            form->rows[kept++] = row;
            continue;
        }
        form->folded = extend(form->folded, form->folded_count, sizeof *form->folded);
        form->folded[form->folded_count++] = row;
    }
    form->count = kept;
    form->sought = NULL;
}

/* Scroll as much of the cursor's section into view as leaves the cursor there too. */
static void reveal_section(struct form *form)
{
    struct list *list = &form->list;
    size_t end = list->cursor;
    while (end < form->count && form->rows[end].section == form->rows[list->cursor].section)
        end++;
    while (list->top + list->height < end && list->top < list->cursor)
        list->top++;
}

void form_fit(struct form *form, int height)
{
    form->reveals_section |= form->sought != NULL;
    fold(form);
    list_fit(&form->list, form->count, height);
    if (form->reveals_section)
        reveal_section(form);
    form->reveals_section = false;
}

const char *form_row_label(const struct form_row *row)
{
    return row->kind == FORM_SETTING ? row->setting->label : row->type ? row->type->label : NULL;
}

const char *form_row_element(const struct form_row *row)
{
    return row->type ? row->type->name : row->element ? rs_element_name(row->element) : NULL;
}

const struct form_row *form_current(const struct app *app)
{
    const struct form *form = form_of(app);
    return form->list.cursor < form->count ? &form->rows[form->list.cursor] : NULL;
}

bool form_key(struct app *app, struct key key)
{
    struct form *form = form_of(app);
    if (key.code != ' ') {
        rs_job_free(form->before_toggling);
        form->before_toggling = NULL;
    }
    int code = key.code == KEYS_TAB ? KEYS_DOWN : key.code == KEYS_BACK_TAB ? KEYS_UP : key.code;
    return list_key(&form->list, code);
}

const char *form_row_value(const struct form_row *row)
{
    return row->element ? rs_element_value(row->element, row->setting->name)
                        : row->setting->fallback;
}

bool form_row_is_set(const struct form_row *row)
{
    return row->element &&
           (row->kind != FORM_SETTING || rs_element_get(row->element, row->setting->name));
}

bool form_row_is_needed(const struct form_row *row)
{
    return row->kind == FORM_SETTING && row->setting->required && row->element && !row->why_not &&
           !form_row_value(row);
}
