/* Settings: the screen of the editor in forms/editor.c. */
#include "forms/completion.h"
#include "forms/descriptions.h"
#include "forms/editor.h"
#include "forms/form_actions.h"
#include "forms/form_view.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/screens.h"

enum { FIELDS_SHOWN = 100, SAMPLES_WIDTH = 36 };

static bool key(struct app *app, struct key pressed)
{
    editor_of(app)->seeks_value = false;
    return form_key(app, pressed);
}

static void draw(const struct app *app, struct area area)
{
    const rs_element *element = editor_element(app);
    struct pen pen = area_line(&area);
    const char *name = element_is(element, "map") ? rs_element_get(element, "to") : NULL;
    if (element_is(element, "source"))
        name = "Settings";
    pen_format(&pen, STYLE_STRONG, "%s > %s", screen_of(app->ui, editor_of(app)->opener)->title,
               text_or(name, editor_element_type(element)->label));
    form_draw(app, area);
}

/* What the settings make of the source, so that a wrong delimiter or header row shows at once. */
static void describe_reading(const struct app *app, struct lines *detail)
{
    const rs_profile *profile = app->metadata->profile;
    describe_source(app->metadata, detail);
    for (size_t i = 0; profile && i < profile->field_count && i < FIELDS_SHOWN; i++)
        lines_row(detail, STYLE_PLAIN, phrase("  %s", profile->fields[i].name).text,
                  clipped(field_samples(&profile->fields[i]).text, SAMPLES_WIDTH).text, NULL);
}

static void describe(const struct app *app, struct lines *detail)
{
    rs_element *element = editor_element(app);
    const struct form_row *row = form_current(app);
    if (element_is(element, "option"))
        element = rs_element_parent(element);
    if (element_is(element, "map") || element_is(element, "derive")) {
        describe_mapping(app, detail, element);
        return;
    }
    if (element_is(element, "require"))
        describe_rule(app, detail, element);
    if (element_is(element, "source"))
        describe_reading(app, detail);
    else if (row)
        form_describe(app, detail);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct form_row *row = form_current(app);
    const rs_element *element = editor_element(app);
    if (row && row->kind == FORM_VALUE)
        lines_add(message, STYLE_WARNING, "Enter gives this value an alias, saved with the job.");
    else if (!editor_needs_unknown_values(app))
        lines_add(message, STYLE_WARNING, "+ gives an unknown value an alias, saved with the job.");
    else if (row && row->setting && (element_is(element, "map") || element_is(element, "source")))
        lines_add(message, STYLE_PLAIN, "%s.", row->setting->help);
    else if (row && element_is(element, "map"))
        lines_add(message, STYLE_PLAIN, "%s.", row->type->help);
    else if (!form_describe_needs(app, message) && job_target(app->open_job->job))
        describe_problem(app, message);
}

const struct screen settings_screen = {
    .title = "Settings",
    .actions = form_actions,
    .state_size = sizeof(struct editor),
    .release = form_release,
    .shows_trial = true,
    .update = editor_update,
    .key = key,
    .go_to_problem = form_go_to_problem,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
