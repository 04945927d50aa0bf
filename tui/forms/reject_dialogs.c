/* The questions that the Rejects screen asks. */
#include "forms/reject_dialogs.h"

#include "forms/job_file.h"
#include "model/job_tree.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"

#include <inttypes.h>

enum { LINES_NAMED = 5 };

struct question {
    struct open_rejects *rejects;
    size_t row, cell;
    open_rejects_fn *then;
};

static struct question *keep(struct question question)
{
    return memcpy(allocate(sizeof question), &question, sizeof question);
}

static void review_value(struct app *app, struct lines *remarks, const char *text, void *context)
{
    (void)app;
    const struct question *question = context;
    rs_text converted;
    rs_error err;
    rs_status status = rs_reject_list_try(&converted, question->rejects->list, question->row,
                                          question->cell, text, &err);
    if (converted.bytes)
        lines_add(remarks, STYLE_GOOD, "Stored as %s", shown(converted).text);
    else if (status == RS_OK)
        lines_add(remarks, STYLE_GOOD, "The row converts.");
    if (status == RS_EROW)
        lines_add(remarks, STYLE_BAD, "Still rejected: %s", err.message);
    else if (status != RS_OK)
        lines_error(remarks, &err);
}

static rs_status accept_value(struct app *app, const char *text, void *context, rs_error *err)
{
    const struct question *question = context;
    rs_status status =
        rs_reject_list_set(question->rejects->list, question->row, question->cell, text, err);
    if (status == RS_OK)
        question->then(app);
    return status;
}

void reject_ask_value(struct app *app, struct open_rejects *rejects, size_t row, size_t cell,
                      open_rejects_fn *then)
{
    const rs_reject_cell *cells;
    rs_reject_list_cells(&cells, rejects->list, row);
    rs_text value = cells[cell].value;
    char *text = text_format("%.*s", (int)value.length, text_or(value.bytes, ""));
    struct phrase title =
        phrase("%s, line %" PRIu64, cells[cell].name, rs_reject_list_at(rejects->list, row)->line);
    dialog_prompt(app,
                  &(struct prompt){.title = title.text,
                                   .help = "Not saved until Enter. No text means NULL.",
                                   .text = text,
                                   .review = review_value,
                                   .accept = accept_value,
                                   .context = keep((struct question){rejects, row, cell, then})});
    free(text);
}

struct phrase reject_outcomes(const struct open_rejects *rejects)
{
    struct phrase list = {""};
    for (rs_outcome outcome = 0; outcome < RS_REJECTED; outcome++)
        if (rejects->counts[outcome])
            list = phrase("%s%s%s %s", list.text, *list.text ? ", " : "",
                          number(rejects->counts[outcome]).text, rs_outcome_name(outcome));
    return list;
}

static void load(struct app *app, void *context)
{
    const struct question *question = context;
    rs_error err;
    if (undo_stack_has_unsaved(app->open_job) &&
        job_file_write(app, job_file_destination(app).text, &err) != RS_OK)
        notify_error(app->messages, &err);
    else
        open_rejects_load(app, question->rejects, question->then);
}

/* "2 rows (lines 4, 9)", or empty if no row that is to be loaded overwrites in this way. */
static struct phrase overwriting(const rs_reject_list *list, rs_overwrite overwrite)
{
    struct phrase lines = {""};
    size_t count = 0;
    for (size_t i = 0; i < rs_reject_list_count(list); i++) {
        const rs_reject *reject = rs_reject_list_at(list, i);
        if (!reject->dropped && reject->overwrite == overwrite && ++count <= LINES_NAMED)
            lines = phrase("%s%s%" PRIu64, lines.text, count > 1 ? ", " : "", reject->line);
    }
    return count ? phrase("%s (line%s %s%s)", counted(count, "row").text, count > 1 ? "s" : "",
                          lines.text, count > LINES_NAMED ? ", ..." : "")
                 : lines;
}

void reject_ask_load(struct app *app, struct open_rejects *rejects, open_rejects_fn *then)
{
    static const struct answer answers[] = {{'y', "Load", load}, {0}};
    if (!*reject_outcomes(rejects).text) {
        notify(app->messages, STYLE_WARNING,
               "Every row would be rejected again, so none is loaded.");
        return;
    }
    struct lines lines = {0};
    lines_row(&lines, STYLE_PLAIN, "To be loaded", reject_outcomes(rejects).text, NULL);
    if (rejects->counts[RS_REJECTED])
        lines_row(&lines, STYLE_PLAIN, "To stay here",
                  phrase("%s still rejected", number(rejects->counts[RS_REJECTED]).text).text,
                  NULL);
    struct phrase later = overwriting(rejects->list, RS_OVERWRITES_LATER);
    struct phrase unknown = overwriting(rejects->list, RS_OVERWRITES_UNKNOWN);
    if (*later.text)
        lines_add(&lines, STYLE_BAD,
                  "A later run has written the key of %s. Loading would put old values back; "
                  "d drops a row.",
                  later.text);
    if (*unknown.text)
        lines_add(
            &lines, STYLE_WARNING,
            "%s would change what is stored, and no journal says whether a later run wrote that.",
            unknown.text);
    if (undo_stack_has_unsaved(app->open_job))
        lines_add(&lines, STYLE_PLAIN, "The job will be saved first, as %s.",
                  job_file_destination(app).text);
    struct phrase table = element_resolved(job_target(app->open_job->job), "table");
    dialog_ask(app->ui, phrase("Load these rows into %s?", table.text).text, &lines, answers,
               keep((struct question){.rejects = rejects, .then = then}));
}
