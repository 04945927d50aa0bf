/* Proposals: the summary of a job that does not fit its source, and the list that A opens. */
#include "screens/fields/proposals.h"

#include "forms/completion.h"
#include "forms/draft.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/screens.h"

#define NOTHING_TO_PROPOSE "No unused field suits a column that is left."

enum { REPAIRS_SHOWN = 3 };

struct proposals {
    rs_proposals *latest; /* Of the job as it is, or was a moment ago; or NULL. */
    struct task *watching;
    unsigned epoch; /* These three are what `latest` is of. */
    const rs_profile *profile;
    const rs_catalog *catalog;

    rs_proposals *listed;
    bool *accepted; /* By listed proposal. */
    struct list list;
};

struct request {
    rs_draft_options options;
    rs_proposals *proposals;
};

static struct proposals *self(const struct app *app)
{
    return app->ui->states[SCREEN_PROPOSALS];
}

static struct request *new_request(const struct app *app)
{
    struct request *request = allocate(sizeof *request);
    request->options = draft_options(app, NULL);
    return request;
}

static void free_request(void *data)
{
    rs_proposals_free(((struct request *)data)->proposals);
    free(data);
}

static rs_status propose(struct task *task, rs_error *err)
{
    (void)err;
    struct request *request = task->data;
    request->proposals = rs_propose(task->job, &request->options);
    return RS_OK;
}

static void take(rs_proposals **slot, struct task *task)
{
    struct request *request = task->data;
    rs_proposals_free(*slot);
    *slot = request->proposals;
    request->proposals = NULL;
}

static void take_latest(struct app *app, struct task *task)
{
    take(&self(app)->latest, task);
}

static bool has_seen_job(const struct app *app)
{
    const struct proposals *state = self(app);
    const struct metadata *metadata = app->metadata;
    return state->epoch == metadata->epoch && state->profile == metadata->profile &&
           state->catalog == metadata->catalog;
}

void proposals_watch(struct app *app)
{
    static const struct task_kind kind = {NULL, propose, take_latest, free_request};
    struct proposals *state = self(app);
    const struct metadata *metadata = app->metadata;
    if (needs_metadata(app) || state->watching || has_seen_job(app))
        return;
    state->epoch = metadata->epoch;
    state->profile = metadata->profile;
    state->catalog = metadata->catalog;
    task_start(app, &state->watching, &kind, new_request(app));
}

static bool is_repair(const rs_proposal *proposal)
{
    return proposal->kind == RS_PROPOSE_RENAME || proposal->kind == RS_PROPOSE_FORMAT;
}

static struct phrase change_of(const rs_proposal *proposal)
{
    switch (proposal->kind) {
    case RS_PROPOSE_RENAME:
        return proposal->field ? phrase("%s is now %s", proposal->missing, proposal->field)
                               : phrase("%s is missing", proposal->missing);
    case RS_PROPOSE_FORMAT:
        return phrase("%s has new dates", proposal->field);
    case RS_PROPOSE_LOOKUP:
        return phrase("%s <- lookup of %s", proposal->column, proposal->field);
    case RS_PROPOSE_MAPPING:
        break;
    }
    return phrase("%s <- %s", proposal->column, proposal->field);
}

static struct phrase count_phrase(const rs_proposals *proposals)
{
    size_t renamed = 0, missing = 0, formats = 0, unused = proposals->unused_fields;
    for (size_t i = 0; i < proposals->count; i++) {
        const rs_proposal *proposal = &proposals->items[i];
        if (proposal->kind == RS_PROPOSE_RENAME)
            ++*(proposal->field ? &renamed : &missing);
        formats += proposal->kind == RS_PROPOSE_FORMAT;
        unused += proposal->kind == RS_PROPOSE_MAPPING;
    }
    const struct {
        size_t count;
        const char *words;
    } parts[] = {{renamed, "renamed"},
                 {missing, "missing"},
                 {unused, "new or unused"},
                 {formats, formats == 1 ? "date format changed" : "date formats changed"}};
    struct phrase text = {""};
    for (size_t i = 0; i < COUNT(parts); i++)
        if (parts[i].count)
            text = phrase("%s%s%zu %s", text.text, *text.text ? ", " : "", parts[i].count,
                          parts[i].words);
    return text;
}

static size_t likely_repairs(const rs_proposals *proposals)
{
    size_t count = 0;
    for (size_t i = 0; i < proposals->count; i++)
        count += is_repair(&proposals->items[i]) && proposals->items[i].likely;
    return count;
}

bool proposals_describe_repairs(const struct app *app, struct lines *message)
{
    const rs_proposals *latest = self(app)->latest;
    if (!latest || !latest->count || !is_repair(latest->items))
        return false;
    lines_add(message, STYLE_WARNING, "%s. A %s these guesses.", count_phrase(latest).text,
              likely_repairs(latest) ? "accepts" : "lists");
    size_t count = 0;
    for (; count < latest->count && is_repair(&latest->items[count]); count++)
        if (count < REPAIRS_SHOWN)
            lines_row(message, STYLE_PLAIN, change_of(&latest->items[count]).text,
                      latest->items[count].reason, NULL);
    if (count > REPAIRS_SHOWN)
        lines_add(message, STYLE_PLAIN, "and %zu more", count - REPAIRS_SHOWN);
    return true;
}

bool proposals_has_sources(const struct app *app)
{
    const rs_proposals *latest = self(app)->latest;
    for (size_t i = 0; latest && i < latest->count; i++)
        if (latest->items[i].likely)
            return true;
    return false;
}

bool proposals_has_repairs(const struct app *app)
{
    return self(app)->latest && likely_repairs(self(app)->latest);
}

const char *proposals_needs_some(const struct app *app)
{
    const struct proposals *state = self(app);
    bool has_none = state->latest && !state->latest->count && !state->watching && has_seen_job(app);
    return text_or(needs_metadata(app), has_none ? NOTHING_TO_PROPOSE : NULL);
}

static size_t count_accepted(const struct proposals *state)
{
    size_t count = 0;
    for (size_t i = 0; i < state->listed->count; i++)
        count += state->accepted[i];
    return count;
}

static void apply(struct app *app)
{
    struct proposals *state = self(app);
    rs_draft_options options = draft_options(app, NULL);
    rs_advice *advice = NULL;
    rs_error err;
    screen_show(app, SCREEN_FIELDS);
    if (needs_metadata(app)) {
        notify(app->messages, STYLE_WARNING, "%s", needs_metadata(app));
        return;
    }
    if (rs_proposals_apply(&advice, app->open_job->job, state->listed, state->accepted, &options,
                           &err) != RS_OK) {
        undo_stack_revert(app);
        notify_error(app->messages, &err);
        return;
    }
    for (size_t i = 0; i < state->listed->count; i++)
        if (state->accepted[i] && state->listed->items[i].column)
            notes_forget(app->open_job, job_target(app->open_job->job),
                         state->listed->items[i].column);
    notes_take(app->open_job, advice);
    notify(app->messages, STYLE_PLAIN, "Made %s; u undoes that.%s",
           counted(count_accepted(state), "change").text,
           state->listed->unused_fields ? " + adds a column for an unused field." : "");
    task_cancel(&state->watching);
    rs_proposals_free(state->latest);
    state->latest = NULL;
    draft_ask_next(app);
}

static void offer_listed(struct app *app)
{
    struct proposals *state = self(app);
    const rs_proposals *listed = state->listed;
    bool repairs = likely_repairs(listed) > 0;
    free(state->accepted);
    state->accepted = allocate(listed->count + 1);
    for (size_t i = 0; i < listed->count; i++)
        state->accepted[i] = listed->items[i].likely && (!repairs || is_repair(&listed->items[i]));
    state->list = (struct list){0};
    if (repairs)
        apply(app);
    else if (listed->count)
        screen_show(app, SCREEN_PROPOSALS);
    else
        notify(app->messages, STYLE_PLAIN, NOTHING_TO_PROPOSE);
}

static void take_listed(struct app *app, struct task *task)
{
    take(&self(app)->listed, task);
    offer_listed(app);
}

void proposals_start(struct app *app)
{
    static const struct task_kind kind = {"Comparing fields and columns", propose, take_listed,
                                          free_request};
    struct proposals *state = self(app);
    if (!state->latest || state->watching || !has_seen_job(app)) {
        task_await_read_only(app, &kind, new_request(app));
        return;
    }
    rs_proposals_free(state->listed);
    state->listed = state->latest;
    state->latest = NULL;
    state->profile = NULL; /* So that Fields proposes again, even if nothing is accepted. */
    offer_listed(app);
}

static void update(struct app *app, struct area area)
{
    if (self(app)->listed)
        list_fit(&self(app)->list, self(app)->listed->count, area.height - 1);
    else
        screen_back(app); /* Another job has been opened. */
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void draw(const struct app *app, struct area area)
{
    const struct proposals *state = self(app);
    int width = 0;
    for (size_t i = state->list.top; i < list_end(&state->list); i++)
        width = clamp(wider(width, change_of(&state->listed->items[i]).text), 0, area.width / 2);
    struct pen pen = area_line(&area);
    pen_right(&pen, STYLE_FAINT,
              phrase("%zu/%zu", state->list.cursor + 1, state->listed->count).text);
    pen_text(&pen, STYLE_STRONG, "Fields > Proposals");
    for (size_t i = state->list.top; i < list_end(&state->list); i++) {
        const rs_proposal *proposal = &state->listed->items[i];
        enum style style = state->accepted[i] ? STYLE_STRONG : STYLE_PLAIN;
        pen = list_line(&state->list, i, &area);
        pen_text(&pen, style, state->accepted[i] ? "[x] " : proposal->field ? "[ ] " : " !  ");
        pen_cell(&pen, width, style, change_of(proposal).text);
        pen_text(&pen, proposal->likely ? STYLE_FAINT : STYLE_WARNING, proposal->reason);
    }
}

static const rs_proposal *current(const struct app *app)
{
    return &self(app)->listed->items[self(app)->list.cursor];
}

static struct phrase stored_samples(const rs_table_info *table, const char *column)
{
    struct phrase samples = {""};
    for (size_t i = 0; table && i < table->sample_rows * table->column_count; i++)
        if (i < 4 * table->column_count &&
            text_same(table->columns[i % table->column_count].name, column))
            samples = phrase("%s%s%s", samples.text, *samples.text ? ", " : "",
                             shown(table->sample[i]).text);
    return *samples.text ? samples : phrase("(nothing yet)");
}

static void describe(const struct app *app, struct lines *detail)
{
    const rs_proposal *proposal = current(app);
    const rs_element *target = job_target(app->open_job->job);
    const rs_field_info *field = metadata_field(app->metadata, target, proposal->field);
    lines_add(detail, STYLE_STRONG, "%s", change_of(proposal).text);
    lines_add(detail, STYLE_PLAIN, "%s", proposal->reason);
    if (field)
        lines_row(detail, STYLE_PLAIN, "The field has", field_samples(field).text, NULL);
    if (proposal->column)
        lines_row(detail, STYLE_PLAIN, "The column has",
                  stored_samples(metadata_table(app->metadata, target), proposal->column).text,
                  NULL);
}

static void hint(const struct app *app, struct lines *message)
{
    lines_add(message, STYLE_PLAIN, "%zu of %s ticked. Nothing changes until you accept them.",
              count_accepted(self(app)), counted(self(app)->listed->count, "proposal").text);
}

static const char *needs_accepted(const struct app *app)
{
    return count_accepted(self(app)) ? NULL : "No proposal is ticked; Space ticks one.";
}

static const char *needs_field(const struct app *app)
{
    return current(app)->field ? NULL : "There is no guess for it; f in Fields chooses a field.";
}

static const char *needs_ticked(const struct app *app)
{
    bool is_ticked = self(app)->accepted[self(app)->list.cursor];
    return is_ticked ? NULL : text_or(needs_field(app), "This proposal is not ticked.");
}

static const char *needs_unticked(const struct app *app)
{
    return needs_ticked(app) ? needs_field(app) : "This proposal is ticked.";
}

static void toggle(struct app *app)
{
    struct proposals *state = self(app);
    state->accepted[state->list.cursor] = !state->accepted[state->list.cursor];
    list_key(&state->list, KEYS_DOWN);
}

static void toggle_all(struct app *app)
{
    struct proposals *state = self(app);
    bool to_accept = false;
    for (size_t i = 0; i < state->listed->count; i++)
        to_accept |= !state->accepted[i] && state->listed->items[i].field;
    for (size_t i = 0; i < state->listed->count; i++)
        state->accepted[i] = to_accept && state->listed->items[i].field;
}

static const struct action actions[] = {
    {"accept", KEYS_ENTER, "Accept", "Make the changes that are ticked", needs_accepted, apply},
    {"untick", ' ', "Untick", "Do not make this change", needs_ticked, toggle},
    {"tick", ' ', "Tick", "Make this change too", needs_unticked, toggle},
    {"toggle-all", '*', "All", "Tick them all, or untick them all", NULL, toggle_all},
    {"cancel", KEYS_ESCAPE, "Cancel", "Go back, changing nothing", NULL, screen_back},
    {0},
};

static void release(void *data)
{
    struct proposals *state = data;
    task_cancel(&state->watching);
    rs_proposals_free(state->latest);
    rs_proposals_free(state->listed);
    free(state->accepted);
}

const struct screen proposals_screen = {
    .title = "Proposals",
    .actions = actions,
    .state_size = sizeof(struct proposals),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};
