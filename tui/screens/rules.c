/* Rules: how rows are matched, written and committed, and the rest of the job's settings. */
#include "screens/rules.h"
#include "forms/descriptions.h"
#include "forms/form_actions.h"
#include "forms/form_view.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/screens.h"

enum section {
    ALWAYS,
    MATCHING,
    CHANGES,
    HISTORY,
    CHECKS,
    WHICH_ROWS,
    GUARDS,
    COMMITS,
    SQL,
    RECORDS,
    VARIABLES,
    SECTION_COUNT
};

static const char *const headings[SECTION_COUNT] = {
    [MATCHING] = "Matching",           [CHANGES] = "Changes",
    [HISTORY] = "Versions, vanished",  [CHECKS] = "Rules, derived fields",
    [WHICH_ROWS] = "Filter and flow",  [GUARDS] = "Guards",
    [COMMITS] = "Commits and rejects", [SQL] = "SQL before and after",
    [RECORDS] = "Journal, log, state", [VARIABLES] = "Job and variables",
};

/* The order of the rows. With no setting, a place takes the rest of the element's, and the place
 * with no element takes all that has none. */
static const struct place {
    enum section section;
    const char *element, *setting;
} places[] = {
    {ALWAYS, "target", "mode"},
    {ALWAYS, "match", RS_CONTENT},
    {MATCHING, "match", NULL},
    {MATCHING, "target", "multi-match"},
    {MATCHING, "unique", NULL},
    {MATCHING, "xref", NULL},
    {CHANGES, "target", "compare"},
    {CHANGES, "target", "checksum-column"},
    {CHANGES, "target", "alternate-table"},
    {CHANGES, "target", "reuse-pending"},
    {HISTORY, "versions", NULL},
    {HISTORY, "missing", NULL},
    {CHECKS, "require", NULL},
    {CHECKS, "derive", NULL},
    {WHICH_ROWS, "filter", NULL},
    {WHICH_ROWS, "flow", NULL},
    {GUARDS, "guard", NULL},
    {COMMITS, "commit", "size"},
    {COMMITS, "commit", "fallback"},
    {COMMITS, "rejects", "limit"},
    {COMMITS, "rejects", NULL},
    {COMMITS, "commit", NULL},
    {SQL, "before", NULL},
    {SQL, "after", NULL},
    {RECORDS, "journal", NULL},
    {RECORDS, "log", NULL},
    {RECORDS, "state", NULL},
    {VARIABLES, NULL, NULL},
};

struct rules {
    struct form form;
    unsigned set_sections; /* Those with something set when it was first shown, which come first. */
};

static struct rules *self(const struct app *app)
{
    return app->ui->states[SCREEN_RULES];
}

/* With no `setting`, any row of the element will do. */
static bool is_setting(const struct form_row *row, const char *element, const char *setting)
{
    return text_same(form_row_element(row), element) &&
           (!setting || (row->kind == FORM_SETTING && text_same(row->setting->name, setting)));
}

static const struct place *place_of(const struct form_row *row)
{
    const struct place *place = places;
    while (place->element && !is_setting(row, place->element, place->setting))
        place++;
    return place;
}

/* A row that is indented stays under the one before it. */
static void add_place(struct form *form, const struct form *loose, const struct place *place)
{
    bool belongs = false;
    for (size_t i = 0; i < loose->count; i++) {
        struct form_row row = loose->rows[i];
        belongs = row.depth ? belongs : place_of(&row) == place;
        row.section = place->section;
        if (belongs)
            form_append(form, row);
    }
}

static void add_section(struct form *form, const struct form *loose, enum section section)
{
    if (section != ALWAYS)
        form_append(form, (struct form_row){
                              .kind = FORM_HEADING, .text = headings[section], .section = section});
    for (size_t i = 0; i < COUNT(places); i++)
        if (places[i].section == section)
            add_place(form, loose, &places[i]);
}

static unsigned find_set_sections(const struct form *loose)
{
    unsigned sections = 1U << ALWAYS;
    struct form all = {0};
    for (enum section section = 0; section < SECTION_COUNT; section++)
        add_section(&all, loose, section);
    for (size_t i = 0; i < all.count; i++)
        sections |= (unsigned)form_row_is_set(&all.rows[i]) << all.rows[i].section;
    form_clear(&all);
    return sections & ~(1U << VARIABLES); /* It always has the table. */
}

static void build(struct app *app)
{
    struct rules *rules = self(app);
    struct form loose = {0};
    form_add(&loose, job_target(app->open_job->job));
    form_add(&loose, rs_job_root(app->open_job->job));
    if (!rules->set_sections)
        rules->set_sections = find_set_sections(&loose);
    form_clear(&rules->form);
    for (int is_set = 1; is_set >= 0; is_set--)
        for (enum section section = 0; section < SECTION_COUNT; section++)
            if ((int)(rules->set_sections >> section & 1) == is_set)
                add_section(&rules->form, &loose, section);
    form_clear(&loose);
}

static void update(struct app *app, struct area area)
{
    build(app);
    form_fit(&self(app)->form, area.height);
}

void rules_show(struct app *app, const char *element, const char *setting)
{
    struct form *form = &self(app)->form;
    screen_show(app, SCREEN_RULES);
    build(app);
    for (size_t i = 0; i < form->count; i++)
        if (is_setting(&form->rows[i], element, setting))
            form->sought = form_row_label(&form->rows[i]);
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
    if (row->kind == FORM_ITEM && element_is(row->element, "require"))
        describe_rule(app, detail, row->element);
    form_describe(app, detail);
    if (is_setting(row, "target", "compare") && !row->why_not)
        describe_comparison(app, detail);
}

static void hint(const struct app *app, struct lines *message)
{
    if (!form_describe_needs(app, message) && !describe_problem(app, message))
        lines_add(message, STYLE_PLAIN, "/ finds a setting in any section.");
}

const struct screen rules_screen = {
    .title = "Rules",
    .actions = form_actions,
    .state_size = sizeof(struct rules),
    .release = form_release,
    .shows_trial = true,
    .update = update,
    .key = form_key,
    .go_to_problem = form_go_to_problem,
    .draw = form_draw,
    .describe = describe,
    .hint = hint,
};
