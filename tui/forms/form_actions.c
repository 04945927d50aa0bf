/* The actions of a screen that is a form. */
#include "forms/form_actions.h"

#include "forms/editor.h"
#include "forms/form.h"
#include "forms/qualification.h"
#include "forms/setting.h"
#include "forms/source_picker.h"
#include "model/job_tree.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"
#include "shell/frame.h"

static const char *needs_usable_row(const struct app *app)
{
    const struct form_row *row = form_current(app);
    if (row && row->kind == FORM_HEADING)
        return "This is a section; Enter opens or folds it.";
    return !row || row->why_not ? "This does not apply with the current settings." : NULL;
}

static const char *needs_choice(const struct app *app)
{
    const struct form_row *row = form_current(app);
    if (needs_usable_row(app))
        return needs_usable_row(app);
    bool has_choices = row->kind == FORM_SETTING && (row->setting->kind == RS_SETTING_FLAG ||
                                                     row->setting->kind == RS_SETTING_CHOICE);
    return has_choices || row->kind == FORM_SWITCH ? NULL : "This is not a choice; Enter edits it.";
}

static const char *needs_value_set(const struct app *app)
{
    const struct form_row *row = form_current(app);
    return row && form_row_is_set(row) ? NULL : "This is not set.";
}

static const char *needs_item(const struct app *app)
{
    const struct form_row *row = form_current(app);
    return row && row->kind == FORM_ITEM ? NULL
                                         : text_or(needs_value_set(app), "This is not in a list.");
}

static const char *needs_section(const struct app *app, bool open)
{
    const struct form_row *row = form_current(app);
    if (row && row->kind == FORM_HEADING && form_is_open(form_of(app), row->section) == open)
        return NULL;
    return open ? "This is not an open section." : "This is not a folded section.";
}

static const char *needs_open_section(const struct app *app)
{
    return needs_section(app, true);
}

static const char *needs_folded_section(const struct app *app)
{
    return needs_section(app, false);
}

static void toggle_section(struct app *app)
{
    form_of(app)->open_sections ^= 1U << form_current(app)->section;
    form_of(app)->reveals_section = true;
}

static bool is_target_qualification(const struct form_row *row)
{
    return row->setting == rs_setting_find("match", RS_CONTENT) &&
           element_is(row->parent, "target");
}

static rs_element *present(const struct form_row *row)
{
    return row->element ? row->element : rs_element_add(row->parent, row->type->name);
}

static bool is_source_of_column(const struct form_row *row)
{
    return element_is(row->element, "map") && text_same(row->setting->name, "from") &&
           rs_element_get(row->element, "to");
}

static void edit_row(struct app *app)
{
    const struct form_row *row = form_current(app);
    if (is_target_qualification(row))
        qualification_open(app);
    else if (row->kind == FORM_SETTING && is_source_of_column(row))
        source_picker_open(app, rs_element_parent(row->element), rs_element_get(row->element, "to"),
                           NULL);
    else if (row->kind == FORM_SETTING)
        setting_edit(app, present(row), row->setting);
    else if (row->kind == FORM_VALUE)
        editor_ask_stored_value(app, row->value->before);
    else if (row->kind != FORM_SWITCH)
        editor_open(app, present(row), NULL);
    else if (row->element)
        rs_element_remove(row->element);
    else
        present(row);
}

/* A choice can drop the settings that do not apply to it. Each press therefore starts from the
 * job as it was before the first, so that stepping past a choice loses nothing. */
static void toggle_row(struct app *app)
{
    struct form *form = form_of(app);
    const struct form_row *row = form_current(app);
    bool is_switch = row->kind == FORM_SWITCH, was_on = row->element != NULL;
    const char *next = is_switch ? NULL : setting_next_choice(row->setting, form_row_value(row));
    if (form->before_toggling) {
        undo_stack_replace_job(app->open_job, rs_job_copy(form->before_toggling));
        frame_update(app);
        row = form_current(app);
    } else {
        form->before_toggling = rs_job_copy(app->open_job->job);
    }
    if (!is_switch && !text_same(next, form_row_value(row)))
        setting_put(app, present(row), row->setting->name, next);
    else if (is_switch && was_on == (row->element != NULL))
        edit_row(app);
}

static void clear_row(struct app *app)
{
    const struct form_row *row = form_current(app);
    if (row->kind == FORM_SETTING)
        setting_put(app, row->element, row->setting->name, NULL);
    else
        rs_element_remove(row->element);
}

static bool has_problem(const void *rows, size_t index)
{
    const struct form_row *row = (const struct form_row *)rows + index;
    return row->kind == FORM_VALUE || form_row_is_needed(row);
}

void form_go_to_problem(struct app *app, bool forward)
{
    if (!list_seek(&form_of(app)->list, forward, has_problem, form_of(app)->rows))
        notify(app->messages, STYLE_PLAIN, "No setting is missing here.");
}

/* The settings of a switch that is off have no rows, so they lead to the switch. */
static void offer_switched_off(struct picker *picker, const struct form_row *row)
{
    const rs_setting *setting;
    for (size_t i = 0; (setting = rs_setting_at(row->type->name, i)); i++)
        picker_offer(picker, row->type->label, setting->label,
                     phrase("Turn on \"%s\" first", row->type->label).text);
}

static void offer_rows(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const struct form *form = form_of(app);
    const struct form_row *row;
    for (size_t i = 0; (row = form_any_row(form, i)); i++) {
        if (form_row_label(row) &&
            (i == 0 || !text_same(form_row_label(row), form_row_label(form_any_row(form, i - 1)))))
            picker_offer(picker, form_row_label(row), NULL,
                         row->kind == FORM_SETTING ? row->setting->help : row->type->help);
    }
    for (size_t i = 0; (row = form_any_row(form, i)); i++)
        if (row->kind == FORM_SWITCH && !row->element && !row->why_not)
            offer_switched_off(picker, row);
}

static rs_status go_to_row(struct app *app, const char *label, void *context, rs_error *err)
{
    (void)context, (void)err;
    struct form *form = form_of(app);
    const struct form_row *row;
    for (size_t i = 0; (row = form_any_row(form, i)); i++)
        if (text_same(form_row_label(row), label))
            form->sought = form_row_label(row);
    return RS_OK;
}

static void find_row(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Go to setting",
                                        .strict = true,
                                        .offer = offer_rows,
                                        .accept = go_to_row});
}

const struct action form_actions[] = {
    {"change", KEYS_ENTER, "Edit", "Change this setting", needs_usable_row, edit_row},
    {"open-section", KEYS_ENTER, "Open", "Show this section's settings", needs_folded_section,
     toggle_section},
    {"fold-section", KEYS_ENTER, "Fold", "Hide this section's settings", needs_open_section,
     toggle_section},
    {"toggle", ' ', "Toggle", "Select the next choice", needs_choice, toggle_row},
    {"done", KEYS_ESCAPE, "Back", "Go back; changes are kept, and u undoes them", NULL,
     editor_back},
    {"remove", 'd', "Remove", "Remove this from its list", needs_item, clear_row},
    {"clear", 'd', "Clear", "Go back to the default", needs_value_set, clear_row},
    {"alias", '+', "Alias", "Give a label to a value that has none", editor_needs_unknown_values,
     editor_add_alias},
    {"filter", '/', "Find", "Find a setting by name", NULL, find_row},
    {"next-problem", 'n', NULL, "Go to the next missing setting or unknown value", NULL,
     screen_next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", NULL, screen_previous_problem},
    {0},
};
