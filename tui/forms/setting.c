/* Changing one setting of one element. */
#include "forms/setting.h"

#include "forms/completion.h"
#include "forms/labels.h"
#include "model/call_site.h"
#include "model/job_tree.h"
#include "model/notes.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"

#include "forms/mapping.h"
#include "model/metadata.h"
#include <strings.h>

/* Settings of which an element may have only one. */
static const struct {
    const char *element, *one, *other;
} exclusive[] = {{"map", "from", "formula"},
                 {"map", "formula", "from"},
                 {"source", "table", RS_CONTENT},
                 {"source", RS_CONTENT, "table"}};

/* The job is not replaced while a dialog is open, so the element stays. */
struct editing {
    rs_element *element;
    const rs_setting *setting;
    struct phrase first_text;
    struct mapping_before mapping; /* Only for a mapping's source. */
    char names[]; /* To offer: each ends in a NUL, and an empty one ends them all. */
};

bool is_only_a_group(const char *element)
{
    static const char *const groups[] = {"commit", "rejects", "match",
                                         "filter", "flow",    "description"};
    for (size_t i = 0; i < COUNT(groups); i++)
        if (text_same(groups[i], element))
            return true;
    return false;
}

static bool names_file(const rs_setting *setting)
{
    return setting->kind == RS_SETTING_PATH || setting->kind == RS_SETTING_URL;
}

static bool is_mapping_source(const rs_element *element, const rs_setting *setting)
{
    return element_is(element, "map") &&
           (text_same(setting->name, "from") || text_same(setting->name, "formula"));
}

static rs_status set(rs_element *element, const char *name, const char *value, rs_error *err)
{
    bool is_path = value && !strstr(value, "${") &&
                   names_file(rs_setting_find(rs_element_name(element), name));
    rs_status status = is_path ? rs_element_set_path(element, name, value, err)
                               : rs_element_set(element, name, value, err);
    for (size_t i = 0; status == RS_OK && value && i < COUNT(exclusive); i++)
        if (element_is(element, exclusive[i].element) && text_same(name, exclusive[i].one))
            status = rs_element_set(element, exclusive[i].other, NULL, err);
    return status;
}

/* A value typed in the workbench replaces the command line's override. */
static void drop_override(struct app *app, const rs_element *element, const char *name)
{
    if (element_is(element, "source") && text_same(name, "path")) {
        text_replace(&app->open_job->source, NULL);
        rs_job_use_source(app->open_job->job, NULL);
    } else if (element == job_connection(app->open_job->job) && text_same(name, "url")) {
        text_replace(&app->open_job->database, NULL);
        rs_job_use_database(app->open_job->job, NULL);
    }
}

static void prune(struct app *app)
{
    char *before = rs_job_text(app->open_job->job);
    rs_job_prune(app->open_job->job);
    char *after = rs_job_text(app->open_job->job);
    if (!text_same(before, after))
        notify(app->messages, STYLE_WARNING,
               "Settings that no longer apply were dropped; u undoes this.");
    free(before);
    free(after);
}

rs_status setting_change(struct app *app, rs_element *element, const char *name, const char *value,
                         rs_error *err)
{
    rs_status status = set(element, name, value, err);
    if (status != RS_OK) {
        *err = labels_in_error(err, rs_element_name(element));
        return status;
    }
    drop_override(app, element, name);
    if (element_is(element, "map"))
        notes_forget(app->open_job, rs_element_parent(element),
                     text_or(rs_element_get(element, "to"), ""));
    if (is_only_a_group(rs_element_name(element)) && element_is_blank(element))
        rs_element_remove(element);
    prune(app);
    return RS_OK;
}

void setting_put(struct app *app, rs_element *element, const char *name, const char *value)
{
    rs_error err;
    if (setting_change(app, element, name, value, &err) != RS_OK)
        notify_error(app->messages, &err);
}

const char *setting_next_choice(const rs_setting *setting, const char *value)
{
    const rs_choice *choice = setting_choice(setting, value);
    if (choice && choice[1].value)
        return choice[1].value;
    return setting->choices ? setting->choices->value : NULL;
}

static void offer(struct app *app, struct picker *picker, void *context)
{
    const struct editing *editing = context;
    const rs_setting *setting = editing->setting;
    completion_add_for_setting(app, picker, editing->element, setting);
    for (const char *name = editing->names; *name; name += strlen(name) + 1)
        picker_offer(picker, name, NULL, NULL);
    if (picker->strict && !setting->required && !setting->fallback)
        picker_offer(picker, "", "(not set)", NULL);
    if (picker->strict && strstr(picker->entry.text, "${"))
        picker_add(picker, picker->entry.text, NULL, "from a variable");
    else if (setting->kind == RS_SETTING_FIELD)
        completion_add_typed_field(picker);
}

static bool is_expression(const rs_setting *setting)
{
    return setting->kind == RS_SETTING_EXPRESSION || setting->kind == RS_SETTING_QUALIFICATION;
}

static rs_status check(const struct app *app, const rs_setting *setting, const char *text,
                       size_t *offset, rs_error *err)
{
    if (!is_expression(setting) || !*text)
        return RS_OK;
    rs_status status = rs_expression_check(offset, app->open_job->job, text,
                                           setting->kind == RS_SETTING_QUALIFICATION, err);
    char *quoted = status == RS_OK ? NULL : strstr(err->message, ":\n");
    if (quoted)
        *quoted = '\0'; /* The text is on the screen already. */
    return status;
}

static bool is_known_field(const struct app *app, const char *token)
{
    const rs_profile *profile = app->metadata->profile;
    const rs_element *derive = rs_element_child(rs_job_root(app->open_job->job), "derive");
    for (; derive; derive = rs_element_next(derive, "derive"))
        if (strcasecmp(quoted_name(text_or(rs_element_get(derive, "name"), ""), "$").text, token) ==
            0)
            return true;
    if (strstr("$NULL$ $USER$ $DATE$ $TIMESTAMP$", token))
        return true;
    for (size_t i = 0; i < profile->field_count; i++)
        if (strcasecmp(quoted_name(profile->fields[i].name, "$").text, token) == 0)
            return true;
    return false;
}

/* A document is left alone: a path that one record lacks may be in the next. */
static bool describe_unknown_field(const struct app *app, struct lines *remarks, const char *text)
{
    const rs_profile *profile = app->metadata->profile;
    if (!profile || source_is_document(app->open_job->job))
        return false;
    for (const char *at = text; *at; at = expression_skip_token(at)) {
        size_t length = (size_t)(expression_skip_token(at) - at);
        struct phrase token = phrase("%.*s", (int)length, at);
        if (*at != '$' || strstr(token.text, "${") || is_known_field(app, token.text))
            continue;
        lines_point(remarks, (rs_text){text, strlen(text)}, (size_t)(at - text), length);
        lines_add(remarks, STYLE_BAD, "The source has no field %s.", token.text);
        return true;
    }
    return false;
}

/* A valid value goes into the job at once, so that the screen behind shows its effect. */
static void review(struct app *app, struct lines *remarks, const char *text, void *context)
{
    const struct editing *editing = context;
    size_t offset = 0;
    rs_error err;
    if (check(app, editing->setting, text, &offset, &err) != RS_OK) {
        lines_point(remarks, (rs_text){text, strlen(text)}, offset, 0);
        lines_add(remarks, STYLE_BAD, "%s%s%s", err.message, *err.hint ? "; " : "", err.hint);
        const char *signature = call_site_at(text, strlen(text)).signature;
        if (signature)
            lines_add(remarks, STYLE_KEY, "%s", signature);
    } else if (*text && set(editing->element, editing->setting->name, text, &err) == RS_OK &&
               is_expression(editing->setting) && !describe_unknown_field(app, remarks, text)) {
        lines_add(remarks, STYLE_GOOD, "Valid.");
    }
}

static rs_status accept(struct app *app, const char *text, void *context, rs_error *err)
{
    const struct editing *editing = context;
    if (names_file(editing->setting) && *text && text_same(text, editing->first_text.text))
        return RS_OK;
    bool changes_mapping = is_mapping_source(editing->element, editing->setting) &&
                           !text_same(text, editing->first_text.text);
    size_t offset;
    rs_status status = check(app, editing->setting, text, &offset, err);
    if (status != RS_OK)
        return status;
    status =
        setting_change(app, editing->element, editing->setting->name, *text ? text : NULL, err);
    if (status == RS_OK && changes_mapping)
        mapping_source_changed(app, editing->element, editing->mapping);
    return status;
}

/* Paths are typed as from the current folder, unless they hold a variable. */
static char *first_text(const rs_element *element, const rs_setting *setting)
{
    const char *written = rs_element_get(element, setting->name);
    if (setting->kind == RS_SETTING_CHOICE)
        return text_copy(text_or(rs_element_value(element, setting->name), ""));
    if (!written || !names_file(setting) || strstr(written, "${"))
        return text_copy(text_or(written, ""));
    if (setting->kind == RS_SETTING_URL)
        return text_copy(database_name(element).text);
    return text_copy(element_resolved(element, setting->name).text);
}

static void ask(struct app *app, rs_element *element, const rs_setting *setting,
                const rs_contents *contents)
{
    bool is_choice = setting->kind == RS_SETTING_CHOICE;
    bool is_live = is_expression(setting) ||
                   (element_is(element, "map") && !is_choice &&
                    setting->kind != RS_SETTING_COLUMN && setting->kind != RS_SETTING_FIELD);
    char *text = first_text(element, setting);
    size_t bytes = 1;
    for (size_t i = 0; contents && i < contents->count; i++)
        bytes += strlen(contents->texts[i]) + 1;
    struct editing *editing = allocate(sizeof *editing + bytes);
    *editing =
        (struct editing){.element = element, .setting = setting, .first_text = phrase("%s", text)};
    char *end = editing->names;
    for (size_t i = 0; contents && i < contents->count; i++)
        end = stpcpy(end, contents->texts[i]) + 1;
    *end = '\0'; /* The names may start in padding, which the assignment has left undefined. */
    if (is_mapping_source(element, setting))
        editing->mapping = mapping_remember(app->open_job->job, element);
    struct phrase help = phrase("%s.", setting->help);
    if (setting->fallback && !is_choice)
        help = phrase("%s Default: %s.", help.text, setting->fallback);
    dialog_prompt(app, &(struct prompt){.title = setting->label,
                                        .help = help.text,
                                        .text = text,
                                        .strict = is_choice || setting->kind == RS_SETTING_FIELD,
                                        .offer = offer,
                                        .review = is_live ? review : NULL,
                                        .accept = accept,
                                        .cancel = undo_stack_revert,
                                        .context = editing});
    free(text);
}

/* A source's `member` or `sheet`, which is asked for once the file's own have been read. */
struct lookup {
    const rs_setting *setting;
    rs_contents *contents;
};

/* A file that cannot be read leaves nothing to offer, and the name can still be typed. */
static rs_status read_contents(struct task *task, rs_error *err)
{
    struct lookup *lookup = task->data;
    bool is_member = text_same(lookup->setting->name, "member");
    rs_contents_read(&lookup->contents, task->job,
                     is_member ? RS_CONTENTS_MEMBERS : RS_CONTENTS_SHEETS, task->monitor, err);
    return RS_OK;
}

static void ask_with_contents(struct app *app, struct task *task)
{
    const struct lookup *lookup = task->data;
    ask(app, job_source(app->open_job->job), lookup->setting, lookup->contents);
}

static void free_lookup(void *data)
{
    rs_contents_free(((struct lookup *)data)->contents);
    free(data);
}

void setting_edit(struct app *app, rs_element *element, const rs_setting *setting)
{
    static const struct task_kind reading = {.doing = "Reading the file",
                                             .work = read_contents,
                                             .finish = ask_with_contents,
                                             .release = free_lookup};
    if (setting->kind == RS_SETTING_FLAG) {
        setting_put(app, element, setting->name,
                    setting_next_choice(setting, rs_element_value(element, setting->name)));
    } else if (setting == rs_setting_find("source", "member") ||
               setting == rs_setting_find("source", "sheet")) {
        struct lookup *lookup = allocate(sizeof *lookup);
        lookup->setting = setting;
        task_await_read_only(app, &reading, lookup);
    } else {
        ask(app, element, setting, NULL);
    }
}
