/* Rules: how rows are matched, written and committed, and the rest of the job's settings. */
#include "screens/rules.h"
#include "screens/facts.h"
#include "screens/findings.h"
#include "screens/form.h"
#include "screens/tree.h"

static struct form *self(const struct bench *bench)
{
    return bench->states[SCREEN_RULES];
}

static bool is_setting(const struct form_row *row, const char *element, const char *setting)
{
    const char *name = row->type ? row->type->name : rs_element_name(row->element);
    return row->kind == FORM_SETTING && text_same(name, element) &&
           text_same(row->setting->name, setting);
}

/* Move the rows that are changed most to the top, in this order. */
static void promote(struct form *form)
{
    static const char *const first[][2] = {
        {"target", "mode"},    {"match", RS_CONTENT},  {"match", "by"},
        {"match", "prefix"},   {"match", "empty-key"}, {"target", "multi-match"},
        {"target", "compare"}, {"commit", "size"},     {"commit", "fallback"},
        {"rejects", "limit"},  {"filter", RS_CONTENT}};
    size_t placed = 0;
    for (size_t n = 0; n < COUNT(first); n++) {
        for (size_t i = placed; i < form->count; i++) {
            struct form_row row = form->rows[i];
            if (!is_setting(&row, first[n][0], first[n][1]))
                continue;
            memmove(form->rows + placed + 1, form->rows + placed, (i - placed) * sizeof row);
            form->rows[placed++] = row;
        }
    }
}

static void build(struct bench *bench)
{
    struct form *form = self(bench);
    form_clear(form);
    form_add(form, job_target(bench->job));
    form_add(form, rs_job_root(bench->job));
    promote(form);
}

static void update(struct bench *bench, struct area area)
{
    build(bench);
    list_fit(&self(bench)->list, self(bench)->count, area.height);
}

void rules_show(struct bench *bench, const char *element, const char *setting)
{
    struct form *form = self(bench);
    screen_show(bench, SCREEN_RULES);
    build(bench);
    for (size_t i = 0; i < form->count; i++)
        if (is_setting(&form->rows[i], element, setting))
            form->list.cursor = i;
}

static void describe_comparison(const struct bench *bench, struct lines *detail)
{
    const rs_element *target = job_target(bench->job);
    char *ignored = NULL;
    for (const rs_element *map = rs_element_child(target, "map"); map;
         map = rs_element_next(map, "map"))
        if (element_says(map, "checksum", "no"))
            text_append(&ignored, "%s%s", ignored ? ", " : "",
                        text_or(rs_element_get(map, "to"), ""));
    lines_add(detail, STYLE_PLAIN, "Ignored fields: %s.", text_or(ignored, "none"));
    free(ignored);

    const rs_table_info *table = facts_table(bench->facts, target);
    bool has_column = !table || rs_element_get(target, "checksum-column");
    for (size_t i = 0; !has_column && i < table->column_count; i++)
        has_column = table->columns[i].checksum;
    if (!has_column && element_says(target, "compare", "checksum"))
        lines_add(detail, STYLE_WARNING, "%s has no checksum column; a run asks to add one.",
                  table->name);
}

static void describe(const struct bench *bench, struct lines *detail)
{
    const struct form_row *row = form_current(bench);
    bool is_of_keys =
        row->type && (text_same(row->type->name, "match") || text_same(row->type->name, "unique"));
    if (is_of_keys || is_setting(row, "target", "multi-match"))
        describe_match(bench, detail);
    form_describe(bench, detail);
    if (is_setting(row, "target", "compare") && !row->why_not)
        describe_comparison(bench, detail);
}

static void hint(const struct bench *bench, struct lines *message)
{
    if (!describe_trouble(bench, message))
        lines_add(message, STYLE_PLAIN, "Tab completes columns and fields while you edit.");
}

const struct screen rules_screen = {
    .title = "Rules",
    .actions = form_actions,
    .state_size = sizeof(struct form),
    .release = form_release,
    .shows_trial = true,
    .update = update,
    .key = form_key,
    .draw = form_draw,
    .describe = describe,
    .hint = hint,
};
