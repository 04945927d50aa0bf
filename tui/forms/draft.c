/* Guessing a job or a part of one, and asking what cannot be guessed. */
#include "forms/draft.h"

#include "forms/completion.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"
#include "shell/screen.h"

/* What a prompt is about. */
struct subject {
    rs_element *table;
    struct phrase name;
};

static struct subject *new_subject(rs_element *table, const char *name)
{
    struct subject *subject = allocate(sizeof *subject);
    *subject = (struct subject){table, phrase("%s", text_or(name, ""))};
    return subject;
}

const char *needs_metadata(const struct app *app)
{
    if (!app->metadata->profile)
        return "The source has not been read; 1 shows why.";
    return app->metadata->catalog ? NULL : "The database has not been read; C shows why.";
}

rs_draft_options draft_options(const struct app *app, const char *table)
{
    return (rs_draft_options){.profile = app->metadata->profile,
                              .catalog = app->metadata->catalog,
                              .table = table,
                              .journal = true};
}

static const rs_field_info *field_of(const struct app *app, const struct subject *subject)
{
    const rs_element *map = table_map(subject->table, subject->name.text);
    return metadata_field(app->metadata, subject->table, rs_element_get(map, "from"));
}

static void offer_readings(struct app *app, struct picker *picker, void *context)
{
    const rs_field_info *field = field_of(app, context);
    for (size_t i = 0; field && i < field->reading_count; i++)
        picker_offer(picker, field->readings[i].label, NULL,
                     phrase("reads %s of %s", number(field->readings[i].fits).text,
                            counted(field->filled, "value").text)
                         .text);
}

static rs_status take_reading(struct app *app, const char *label, void *context, rs_error *err)
{
    const struct subject *subject = context;
    const rs_field_info *field = field_of(app, subject);
    rs_element *map = table_map(subject->table, subject->name.text);
    for (size_t i = 0; field && i < field->reading_count; i++) {
        const rs_reading *reading = &field->readings[i];
        if (!text_same(reading->label, label))
            continue;
        const rs_status status = rs_draft_reading(map, app->metadata->profile, field, reading, err);
        if (status != RS_OK)
            return status;
        setting_put(app, map, "type", reading->type);
    }
    draft_ask_next(app);
    return RS_OK;
}

static void offer_keys(struct app *app, struct picker *picker, void *context)
{
    const struct subject *subject = context;
    const rs_element *map = rs_element_child(subject->table, "map");
    for (; map; map = rs_element_next(map, "map")) {
        const char *from = rs_element_get(map, "from");
        const rs_field_info *field = metadata_field(app->metadata, subject->table, from);
        if (field)
            picker_offer(picker, rs_element_get(map, "to"), NULL,
                         phrase("%s%s in %s", field->more_values ? "over " : "",
                                counted(field->value_count, "distinct value").text, from)
                             .text);
    }
    picker_offer(picker, "", "(no key)", "append every row, on every run");
}

static rs_status take_key(struct app *app, const char *column, void *context, rs_error *err)
{
    const struct subject *subject = context;
    rs_status status = *column ? rs_draft_key(subject->table, column, true, err)
                               : setting_change(app, subject->table, "mode", "append", err);
    if (status != RS_OK)
        return status;
    notes_forget(app->open_job, subject->table, NULL);
    if (*column)
        notify(app->messages, STYLE_PLAIN, "m adds further columns to the key.");
    draft_ask_next(app);
    return RS_OK;
}

static void ask(struct app *app, rs_element *table, struct note *note)
{
    bool is_of_key = note->kind == RS_NOTE_ASK_KEY;
    note->kind = RS_NOTE_WARNING;
    if (is_of_key && !element_is(table, "target"))
        return;
    struct phrase title = is_of_key ? phrase("Which column identifies a row?")
                                    : phrase("How is %s written?", text_or(note->field, "it"));
    const rs_field_info *field =
        is_of_key ? NULL : metadata_field(app->metadata, table, note->field);
    struct phrase help = phrase("%s", note->text);
    if (field)
        help = phrase("%s\nIt has: %s", field->evidence, field_samples(field).text);
    dialog_prompt(app, &(struct prompt){.title = title.text,
                                        .help = help.text,
                                        .strict = true,
                                        .offer = is_of_key ? offer_keys : offer_readings,
                                        .accept = is_of_key ? take_key : take_reading,
                                        .cancel = draft_ask_next,
                                        .context = new_subject(table, note->column)});
    input_discard(&app->ui->input);
}

/* A question that is left unanswered stays as a warning. */
void draft_ask_next(struct app *app)
{
    for (size_t i = 0; i < app->open_job->note_count && !app->ui->dialog; i++) {
        struct note *note = &app->open_job->notes[i];
        if (note->kind != RS_NOTE_ASK_FORMAT && note->kind != RS_NOTE_ASK_KEY)
            continue;
        rs_element *table = job_target(app->open_job->job);
        while (table && !note_concerns(note, table, note->column))
            table = next_table(table);
        if (table)
            ask(app, table, note);
    }
}

struct drafting {
    struct phrase table;
    rs_draft_options options;
    rs_advice *advice;
    bool is_form;
    rs_catalog *form; /* A form is in no catalog until it is asked for. */
};

static rs_status read_form(struct drafting *drafting, struct task *task, rs_error *err)
{
    const char *name = drafting->table.text;
    rs_status status = rs_catalog_read(&drafting->form, task->job, NULL, name, task->monitor, err);
    if (status == RS_OK && !rs_catalog_table(drafting->form, name))
        return refuse(err, "The server has no form \"%s\". Check its letter case.", name);
    drafting->options.catalog = drafting->form;
    return status;
}

static rs_status guess_target(struct task *task, rs_error *err)
{
    struct drafting *drafting = task->data;
    drafting->options.monitor = task->monitor;
    rs_status status = drafting->is_form ? read_form(drafting, task, err) : RS_OK;
    if (status != RS_OK)
        return status;
    if (!job_target(task->job))
        rs_element_add(rs_job_root(task->job), "log");
    return rs_draft_target(&drafting->advice, task->job, &drafting->options, err);
}

static void take_target(struct app *app, struct task *task)
{
    struct drafting *drafting = task->data;
    if (job_target(app->open_job->job) || app->open_job->path)
        undo_stack_replace_job(app->open_job, task->job);
    else
        undo_stack_begin(app->open_job, task->job, NULL);
    task->job = NULL;
    notes_clear(app->open_job);
    notes_take(app->open_job, drafting->advice);
    drafting->advice = NULL;
    screen_show(app, SCREEN_FIELDS);
    draft_ask_next(app);
}

static void free_drafting(void *data)
{
    struct drafting *drafting = data;
    rs_advice_free(drafting->advice);
    rs_catalog_free(drafting->form);
    free(drafting);
}

void draft_target(struct app *app, const char *table)
{
    static const struct task_kind kind = {"Drafting the job", guess_target, take_target,
                                          free_drafting};
    struct drafting *drafting = allocate(sizeof *drafting);
    drafting->table = phrase("%s", table);
    drafting->is_form = metadata_is_of_forms(app->metadata);
    drafting->options = draft_options(app, drafting->table.text);
    task_await(app, &kind, drafting);
}

static void offer_targets(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    completion_add_ranked_tables(app, picker);
}

static rs_status accept_target(struct app *app, const char *table, void *context, rs_error *err)
{
    (void)context, (void)err;
    draft_target(app, table);
    return RS_OK;
}

void draft_ask_target(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Load into",
                                        .help = "The mappings and the key are guessed again.",
                                        .strict = true,
                                        .offer = offer_targets,
                                        .accept = accept_target});
}

void draft_column(struct app *app, rs_element *table, const char *column, const char *field)
{
    struct phrase name = phrase("%s", column); /* The column may be borrowed from the old map. */
    rs_draft_options options = draft_options(app, NULL);
    rs_advice *advice = NULL;
    rs_error err;
    if (rs_draft_column(&advice, table, name.text, field, &options, &err) != RS_OK) {
        notify_error(app->messages, &err);
        return;
    }
    notes_forget(app->open_job, table, name.text);
    notes_take(app->open_job, advice);
    if (!table_map(table, name.text))
        notify(app->messages, STYLE_WARNING, "No field matches %s. Enter lets you choose one.",
               name.text);
    draft_ask_next(app);
}
