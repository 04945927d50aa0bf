/* Rules: how rows are matched, written and committed, and the rest of the job's settings. */
#include "screens/rules.h"
#include "forms/descriptions.h"
#include "forms/form_actions.h"
#include "forms/form_view.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/screens.h"

static struct form *self(const struct app *app)
{
    return app->ui->states[SCREEN_RULES];
}

static bool is_setting(const struct form_row *row, const char *element, const char *setting)
{
    return row->kind == FORM_SETTING && text_same(form_row_element(row), element) &&
           text_same(row->setting->name, setting);
}

/* The order of the rows. With no setting, a place takes the rest of the element's, and the last
 * place takes all that has none. */
static const struct place {
    const char *element, *setting;
    const char *heading; /* Of the section that starts here. */
} places[] = {
    {"target", "mode", NULL},
    {"match", RS_CONTENT, NULL},
    {"match", NULL, NULL},
    {"target", "multi-match", NULL},
    {"unique", NULL, NULL},
    {"target", "compare", "Changes"},
    {"target", "checksum-column", NULL},
    {"target", "alternate-table", NULL},
    {"target", "reuse-pending", NULL},
    {"versions", NULL, NULL},
    {"commit", "size", "Commits and rejects"},
    {"commit", "fallback", NULL},
    {"rejects", "limit", NULL},
    {"rejects", NULL, NULL},
    {"journal", NULL, NULL},
    {"guard", NULL, "Guards"},
    {"filter", NULL, "Which rows"},
    {"flow", NULL, NULL},
    {"missing", NULL, NULL},
    {"before", NULL, "SQL around the load"},
    {"after", NULL, NULL},
    {"commit", NULL, "Writers"},
    {NULL, NULL, "The job"},
};

static const struct place *place_of(const struct form_row *row)
{
    const struct place *place = places, *last = places + COUNT(places) - 1;
    while (place < last && !(place->setting ? is_setting(row, place->element, place->setting)
                                            : text_same(form_row_element(row), place->element)))
        place++;
    return place;
}

/* A row that is indented stays under the one before it. */
static void add_place(struct form *form, const struct form *loose, const struct place *place)
{
    if (place->heading)
        form_append(form, (struct form_row){.kind = FORM_HEADING, .text = place->heading});
    bool belongs = false;
    for (const struct form_row *row = loose->rows; row < loose->rows + loose->count; row++) {
        belongs = row->depth ? belongs : place_of(row) == place;
        if (belongs)
            form_append(form, *row);
    }
}

static void build(struct app *app)
{
    struct form loose = {0};
    form_add(&loose, job_target(app->open_job->job));
    form_add(&loose, rs_job_root(app->open_job->job));
    form_clear(self(app));
    for (size_t i = 0; i < COUNT(places); i++)
        add_place(self(app), &loose, &places[i]);
    form_clear(&loose);
}

static void update(struct app *app, struct area area)
{
    build(app);
    form_fit(self(app), area.height);
}

void rules_show(struct app *app, const char *element, const char *setting)
{
    struct form *form = self(app);
    screen_show(app, SCREEN_RULES);
    build(app);
    for (size_t i = 0; i < form->count; i++)
        if (is_setting(&form->rows[i], element, setting))
            form->list.cursor = i;
}

static void describe_comparison(const struct app *app, struct lines *detail)
{
    const rs_element *target = job_target(app->open_job->job);
    char *ignored = NULL;
    for (const rs_element *map = rs_element_child(target, "map"); map;
         map = rs_element_next(map, "map"))
        if (element_says(map, "checksum", "no"))
            text_append(&ignored, "%s%s", ignored ? ", " : "",
                        text_or(rs_element_get(map, "to"), ""));
    lines_add(detail, STYLE_PLAIN, "Ignored fields: %s.", text_or(ignored, "none"));
    free(ignored);

    const rs_table_info *table = metadata_table(app->metadata, target);
    bool has_column = !table || rs_element_get(target, "checksum-column");
    for (size_t i = 0; !has_column && i < table->column_count; i++)
        has_column = table->columns[i].checksum;
    if (rs_element_child(target, "versions"))
        lines_add(detail, STYLE_PLAIN, "With versions, the fields themselves are compared.");
    else if (!has_column && element_says(target, "compare", "checksum"))
        lines_add(detail, STYLE_WARNING, "%s has no checksum column; a run asks to add one.",
                  table->name);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct form_row *row = form_current(app);
    bool is_of_keys =
        row->type && (text_same(row->type->name, "match") || text_same(row->type->name, "unique"));
    if (is_of_keys || is_setting(row, "target", "multi-match"))
        describe_match(app, detail);
    form_describe(app, detail);
    if (is_setting(row, "target", "compare") && !row->why_not)
        describe_comparison(app, detail);
}

static void hint(const struct app *app, struct lines *message)
{
    if (!form_describe_needs(app, message) && !describe_problem(app, message))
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
    .go_to_problem = form_go_to_problem,
    .draw = form_draw,
    .describe = describe,
    .hint = hint,
};
