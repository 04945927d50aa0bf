/* Draws a form, and describes its rows. */
#include "forms/form_view.h"

#include "forms/descriptions.h"
#include "forms/labels.h"
#include "forms/setting.h"
#include "model/job_tree.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 25, LONG_VALUE = 30 };

/* What applies while a setting that has no default is not set. */
static const char *default_text(const struct form_row *row)
{
    static const struct {
        const char *element, *setting, *words;
    } meanings[] = {
        {"transformation", "name", "the file's name"},
        {"source", "files", "all"},
        {"source", "separator", "detected from the header"},
        {"source", "header", "the first line with the fields"},
        {"source", "sheet", "the first"},
        {"source", "connection", "the target's"},
        {"filter", RS_CONTENT, "every row is loaded"},
        {"target", "checksum-column", "the usual one"},
        {"target", "alternate-table", "this table"},
        {"flow", RS_CONTENT, "as the mode says"},
        {"missing", RS_CONTENT, "any row"},
        {"commit", "size", "one transaction"},
        {"rejects", "limit", "no limit"},
        {"rejects", "path", "a dated file beside the job"},
    };
    for (size_t i = 0; i < COUNT(meanings); i++)
        if (text_same(meanings[i].element, form_row_element(row)) &&
            text_same(meanings[i].setting, row->setting->name))
            return meanings[i].words;
    return "not set";
}

static void draw_value(struct pen *pen, const struct form_row *row)
{
    const rs_setting *setting = row->setting;
    const char *value = form_row_value(row);
    const rs_choice *choice = setting_choice(setting, value);
    enum style style = rs_element_get(row->element, setting->name) ? STYLE_STRONG : STYLE_PLAIN;
    if (choice && setting->kind == RS_SETTING_FLAG)
        pen_text(pen, style, text_same(value, "yes") ? "[x]" : "[ ]");
    else if (choice)
        pen_text(pen, style, text_or(choice->label, value));
    else if (value)
        pen_text(pen, style, shown((rs_text){value, strlen(value)}).text);
    else if (form_row_is_needed(row))
        pen_text(pen, STYLE_BAD, "(needed)");
    else if (row->text)
        pen_format(pen, STYLE_PLAIN, "%s (from the column's type)", row->text);
    else
        pen_format(pen, STYLE_FAINT, "(%s)", default_text(row));
}

static struct phrase item_summary(const rs_element *element)
{
    if (element_is(element, "option"))
        return phrase("%s -> %s", text_or(rs_element_get(element, "label"), ""),
                      text_or(rs_element_get(element, "value"), ""));
    if (element_is(element, "require") || element_is(element, "derive"))
        return phrase("%s: %s", text_or(rs_element_get(element, "name"), ""),
                      text_or(rs_element_get(element, RS_CONTENT), ""));
    struct phrase summary = element_summary(element);
    const rs_element *child = rs_element_child(element, NULL);
    for (; child; child = rs_element_next(child, NULL))
        summary =
            phrase("%s%s%s", summary.text, *summary.text ? ", " : "", element_summary(child).text);
    return summary;
}

static void draw_unknown_value(struct pen pen, const rs_example *value)
{
    pen_cell(&pen, LABEL_WIDTH, STYLE_BAD, phrase("! %s", shown(value->before).text).text);
    pen_format(&pen, STYLE_PLAIN, "rejected in %s; first on line %" PRIu64,
               counted(value->rows, "row").text, value->line);
}

static void draw_row(struct pen pen, const struct form_row *row)
{
    const char *label = form_row_label(row);
    pen_cell(&pen, LABEL_WIDTH, row->why_not ? STYLE_FAINT : STYLE_PLAIN,
             phrase("%*s%s", 2 * (row->depth + (row->section > 0)), "", label).text);
    if (row->why_not)
        pen_format(&pen, STYLE_FAINT, "(%s)",
                   labels_in_text(row->why_not, form_row_element(row)).text);
    else if (row->kind == FORM_SETTING)
        draw_value(&pen, row);
    else if (row->kind == FORM_SWITCH)
        pen_text(&pen, row->element ? STYLE_STRONG : STYLE_PLAIN, row->element ? "[x]" : "[ ]");
    else if (row->kind == FORM_ITEM)
        pen_text(&pen, STYLE_STRONG, item_summary(row->element).text);
    else
        pen_text(&pen, STYLE_FAINT, "(add one)");
}

/* What a section's summary says of a row that is set. */
static struct phrase row_summary(const struct form_row *row)
{
    if (row->kind == FORM_SWITCH)
        return phrase("%s", row->type->label);
    if (row->kind == FORM_ITEM && !rs_setting_find(row->type->name, "name"))
        return phrase("%s: %s", row->type->label, element_summary(row->element).text);
    if (row->kind == FORM_ITEM)
        return phrase(
            "%s %s", row->type->label,
            text_or(rs_element_get(row->element, "name"), element_summary(row->element).text));
    const char *value = form_row_value(row);
    const rs_choice *choice = setting_choice(row->setting, value);
    return phrase("%s: %s", row->setting->label, choice ? text_or(choice->label, value) : value);
}

/* A switch that is on, where the settings under it show that already. */
static bool says_nothing_more(const struct form_row *row)
{
    return row->kind == FORM_SWITCH && !element_is_blank(row->element) &&
           (element_is(row->element, "guard") || element_is(row->element, "missing"));
}

static void draw_heading(struct pen pen, const struct form *form, const struct form_row *heading)
{
    bool is_open = form_is_open(form, heading->section);
    pen_cell(&pen, LABEL_WIDTH, STYLE_KEY,
             phrase("[%c] %s", is_open ? '-' : '+', heading->text).text);
    struct phrase summary = {""};
    for (size_t i = 0; i < form->folded_count; i++) {
        const struct form_row *row = &form->folded[i];
        if (row->section == heading->section && form_row_is_set(row) && !says_nothing_more(row))
            summary =
                phrase("%s%s%s", summary.text, *summary.text ? "; " : "", row_summary(row).text);
    }
    if (!is_open)
        pen_text(&pen, *summary.text ? STYLE_PLAIN : STYLE_FAINT,
                 *summary.text ? summary.text : "(nothing set)");
}

void form_draw(const struct app *app, struct area area)
{
    const struct form *form = app->ui->states[app->ui->screen];
    for (size_t i = form->list.top; i < list_end(&form->list); i++) {
        struct pen pen = list_line(&form->list, i, &area);
        list_draw_more(&form->list, i, &pen);
        const struct form_row *row = &form->rows[i];
        if (row->kind == FORM_ITEM && element_is(row->element, "require"))
            pen_right(&pen, STYLE_PLAIN, rule_breaches(app, row->element).text);
        if (row->kind == FORM_HEADING)
            draw_heading(pen, form, row);
        else if (row->kind == FORM_VALUE)
            draw_unknown_value(pen, row->value);
        else
            draw_row(pen, row);
    }
}

bool form_describe_needs(const struct app *app, struct lines *message)
{
    const struct form *form = app->ui->states[app->ui->screen];
    for (size_t i = 0; i < form->count; i++) {
        if (form_row_is_needed(&form->rows[i])) {
            lines_add(message, STYLE_WARNING, "\"%s\" is needed; %s.",
                      form_row_label(&form->rows[i]),
                      i == form->list.cursor ? "Enter sets it" : "n goes there");
            return true;
        }
    }
    return false;
}

static void describe_section(const struct form *form, unsigned section, struct lines *detail)
{
    char *labels = NULL;
    const char *last = NULL;
    const struct form_row *row;
    for (size_t i = 0; (row = form_any_row(form, i)); i++) {
        if (row->section != section || row->depth || !form_row_label(row) ||
            text_same(form_row_label(row), last))
            continue;
        last = form_row_label(row);
        text_append(&labels, "%s%s", labels ? ", " : "", last);
    }
    lines_add(detail, STYLE_PLAIN, "In this section: %s.", text_or(labels, "nothing"));
    free(labels);
}

/* One that the row may have cut short. */
static void describe_long_value(struct lines *detail, const char *value)
{
    if (text_width(value) > LONG_VALUE || strchr(value, '\n'))
        lines_split(detail, STYLE_STRONG, value);
}

void form_describe(const struct app *app, struct lines *detail)
{
    const struct form_row *row = form_current(app);
    if (row && row->kind == FORM_HEADING)
        describe_section(form_of(app), row->section, detail);
    if (!row || !form_row_label(row))
        return;
    if (row->why_not)
        lines_add(detail, STYLE_FAINT, "(%s)",
                  labels_in_text(row->why_not, form_row_element(row)).text);
    if (row->kind != FORM_SETTING) {
        lines_add(detail, STYLE_PLAIN, "%s.", row->type->help);
        if (row->kind == FORM_ITEM)
            describe_long_value(detail, item_summary(row->element).text);
        return;
    }
    lines_add(detail, STYLE_PLAIN, "%s.", row->setting->help);
    const char *value = form_row_value(row);
    describe_long_value(detail, text_or(value, ""));
    if (value && strstr(value, "${"))
        lines_add(detail, STYLE_PLAIN, "Current value: %s",
                  element_resolved(row->element, row->setting->name).text);
    const rs_choice *choice = row->setting->choices;
    for (; row->setting->kind == RS_SETTING_CHOICE && choice->value; choice++)
        lines_row(
            detail, STYLE_PLAIN,
            phrase("(%c) %s", text_same(choice->value, value) ? '*' : ' ', choice->label).text,
            text_or(choice->help, ""), NULL);
}
