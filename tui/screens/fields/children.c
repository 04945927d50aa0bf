/* Adding a child table. */
#include "screens/fields/children.h"

#include "forms/completion.h"
#include "forms/draft.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"

struct child {
    rs_element *parent;
    struct phrase each; /* Empty for one row to a parent. */
};

static struct child *new_child(rs_element *parent, const char *each)
{
    struct child *child = allocate(sizeof *child);
    *child = (struct child){parent, phrase("%s", text_or(each, ""))};
    return child;
}

static bool points_at(const rs_table_info *table, const rs_table_info *parent)
{
    for (size_t i = 0; parent && i < table->column_count; i++)
        if (text_same(table->columns[i].parent_table, parent->name))
            return true;
    return false;
}

/* In the order of likelihood. */
enum relation { LINKED_AND_NAMED, LINKED, UNLINKED, RELATION_COUNT };

static enum relation relation(const rs_table_info *table, const rs_table_info *parent,
                              const char *each)
{
    if (!points_at(table, parent))
        return UNLINKED;
    bool is_named =
        *each && (strcasestr(table->name, path_name(each)) || strcasestr(each, table->name));
    return is_named ? LINKED_AND_NAMED : LINKED;
}

static void offer_child_tables(struct app *app, struct picker *picker, void *context)
{
    const struct child *child = context;
    const rs_table_info *parent = metadata_table(app->metadata, child->parent);
    const rs_catalog *catalog = app->metadata->catalog;
    for (enum relation wanted = 0; catalog && wanted < RELATION_COUNT; wanted++) {
        for (size_t i = 0; i < catalog->table_count; i++) {
            const rs_table_info *table = &catalog->tables[i];
            if (table != parent && !table->is_view &&
                relation(table, parent, child->each.text) == wanted)
                picker_offer(picker, table->name, NULL,
                             wanted == UNLINKED ? "" : "has a foreign key to the parent");
        }
    }
    completion_add_new_table(app->metadata, picker,
                             *child->each.text ? path_name(child->each.text) : "detail");
}

static struct phrase part_within(const rs_element *parent, const char *each)
{
    struct phrase within = table_part(parent);
    return phrase("%s%s%s", within.text, *within.text ? "/" : "", each);
}

struct adding {
    size_t parent; /* Its ordinal. */
    struct phrase each, part, table;
    rs_draft_options options;
    rs_profile *profile; /* Read again if the part is not one of the old one's. */
    rs_advice *advice;
};

static bool has_part(const rs_profile *profile, const char *part)
{
    for (size_t i = 0; i < profile->part_count; i++)
        if (text_same(profile->parts[i], part))
            return true;
    return false;
}

/* A profile counts as repeated whatever a child of the job goes through, so one is put there. */
static rs_status profile_part(struct task *task, rs_element *parent, rs_error *err)
{
    struct adding *adding = task->data;
    const rs_profile *old = adding->options.profile;
    rs_element *child = rs_element_add(parent, "child");
    rs_status status = rs_element_set(child, "each", adding->each.text, err);
    if (status == RS_OK)
        status = rs_profile_read(&adding->profile, task->job,
                                 old->complete ? RS_ALL_ROWS : old->rows, true, task->monitor, err);
    rs_element_remove(child);
    adding->options.profile = adding->profile;
    return status;
}

static rs_status draft_child(struct task *task, rs_error *err)
{
    struct adding *adding = task->data;
    rs_element *parent = element_at(task->job, adding->parent);
    const char *part = *adding->each.text ? adding->part.text : NULL;
    rs_status status =
        !part || has_part(adding->options.profile, part) ? RS_OK : profile_part(task, parent, err);
    return status == RS_OK ? rs_draft_child(&adding->advice, parent, part, &adding->options, err)
                           : status;
}

static void take_child(struct app *app, struct task *task)
{
    struct adding *adding = task->data;
    undo_stack_replace_job(app->open_job, task->job);
    task->job = NULL;
    if (adding->profile)
        metadata_adopt_profile(app, adding->profile);
    adding->profile = NULL;
    const rs_element *parent = element_at(app->open_job->job, adding->parent);
    const rs_element *child = rs_element_child(parent, "child");
    while (rs_element_next(child, "child"))
        child = rs_element_next(child, "child");
    notes_forget(app->open_job, parent, NULL); /* One of them said that the part is left out. */
    notes_take(app->open_job, adding->advice);
    adding->advice = NULL;
    notify(app->messages, STYLE_GOOD, "Added the child table %s.", adding->table.text);
    notes_describe(app->open_job, &app->messages->notice, child, NULL);
    draft_ask_next(app);
}

static void free_adding(void *data)
{
    struct adding *adding = data;
    rs_profile_free(adding->profile);
    rs_advice_free(adding->advice);
    free(adding);
}

static rs_status add_child(struct app *app, const char *table, void *context, rs_error *err)
{
    static const struct task_kind kind = {"Drafting the child table", draft_child, take_child,
                                          free_adding};
    const struct child *child = context;
    if (needs_metadata(app))
        return refuse(err, "%s", needs_metadata(app));
    struct adding *adding = allocate(sizeof *adding);
    adding->parent = element_ordinal(app->open_job->job, child->parent);
    adding->each = child->each;
    adding->part = part_within(child->parent, child->each.text);
    adding->table = phrase("%s", table);
    adding->options = draft_options(app, adding->table.text);
    task_await_read_only(app, &kind, adding);
    return RS_OK;
}

static rs_status accept_part(struct app *app, const char *part, void *context, rs_error *err)
{
    (void)err;
    const struct child *child = context;
    dialog_prompt(app, &(struct prompt){.title = "Child table",
                                        .strict = true,
                                        .offer = offer_child_tables,
                                        .accept = add_child,
                                        .context = new_child(child->parent, part)});
    return RS_OK;
}

static void offer_child_parts(struct app *app, struct picker *picker, void *context)
{
    const struct child *child = context;
    completion_add_parts(app->metadata, picker, child->parent);
    while (picker->list.cursor + 1 < picker->count && !*picker->entry.text &&
           part_has_table(app->open_job->job,
                          part_within(child->parent, picker_choice(picker)->value).text))
        picker->list.cursor++;
    picker_offer(picker, "", "(no repeated part)", "one child row for each parent");
}

void fields_children_ask(struct app *app, rs_element *parent)
{
    dialog_prompt(app, &(struct prompt){.title = "Fill a child table from",
                                        .strict = true,
                                        .offer = offer_child_parts,
                                        .accept = accept_part,
                                        .context = new_child(parent, NULL)});
}
