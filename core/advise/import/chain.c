/* Find a chain from an input to a table, and account for every step that is not on it. */
#include "advise/import/ktr.h"

#include "base/bounds.h"
#include "job/variables.h"

typedef struct {
    rs_ktr_step *from, *to;
    bool enabled;
    const xmlNode *errors; /* The settings of an error hop, or NULL. */
} hop;

typedef struct {
    rs_ktr *ktr;
    hop *hops, *end;
} graph;

static rs_ktr_step *step_called(const rs_ktr *ktr, const char *name)
{
    for (size_t i = 0; i < ktr->step_count; i++)
        if (rs_name_alike(ktr->steps[i].name, name))
            return &ktr->steps[i];
    return NULL;
}

static bool has_role(const rs_ktr_step *step, rs_ktr_role role)
{
    return step->conversion && step->conversion->role == role;
}

static void read_steps(rs_ktr *ktr, const char *tag)
{
    for (const xmlNode *node = rs_ktr_find(ktr->root, tag); node; node = rs_ktr_next(node)) {
        const char *type = rs_ktr_text(ktr, node, "type");
        ktr->steps = rs_arena_append(&ktr->arena, ktr->steps, ktr->step_count, sizeof *ktr->steps);
        ktr->steps[ktr->step_count++] = (rs_ktr_step){
            .node = node,
            .name = rs_ktr_text(ktr, node, "name"),
            .type = type,
            .conversion = rs_ktr_conversion_for(type),
        };
    }
}

static void read_hops(graph *g)
{
    rs_ktr *ktr = g->ktr;
    size_t count = 0;
    g->hops = rs_arena_append(&ktr->arena, NULL, 0, sizeof *g->hops);
    for (const xmlNode *node = rs_ktr_find(ktr->root, "order/hop"); node;
         node = rs_ktr_next(node)) {
        const hop read = {step_called(ktr, rs_ktr_text(ktr, node, "from")),
                          step_called(ktr, rs_ktr_text(ktr, node, "to")),
                          !rs_ktr_is(ktr, node, "enabled", "N"), NULL};
        if (read.from && read.to) {
            g->hops[count++] = read;
            g->hops = rs_arena_append(&ktr->arena, g->hops, count, sizeof *g->hops);
        }
    }
    g->end = g->hops + count;
}

/* `noun` is "step" in Kettle and "transform" in Hop. */
static void read_error_hops(const graph *g, const char *noun)
{
    rs_ktr *ktr = g->ktr;
    for (const xmlNode *node =
             rs_ktr_find(ktr->root, rs_ktr_format(ktr, "%s_error_handling/error", noun));
         node; node = rs_ktr_next(node)) {
        const char *from = rs_ktr_text(ktr, node, rs_ktr_format(ktr, "source_%s", noun));
        const char *to = rs_ktr_text(ktr, node, rs_ktr_format(ktr, "target_%s", noun));
        const bool enabled = rs_ktr_yes(ktr, node, "is_enabled");
        for (hop *h = g->hops; enabled && h < g->end; h++)
            if (rs_name_alike(h->from->name, from) && rs_name_alike(h->to->name, to))
                h->errors = node;
    }
}

/* Whether a step with no hops may change something. One that is not drawn does not run. */
static bool acts_alone(rs_ktr *ktr, const rs_ktr_step *step)
{
    if (rs_ktr_is(ktr, step->node, "GUI/draw", "N"))
        return false;
    return !step->conversion || rs_ktr_yes(ktr, step->node, "truncate") ||
           rs_name_alike(step->type, "DimensionLookup");
}

/* Kettle also runs a step that has no hops at all, but not one whose hops are all disabled. */
static bool starts_by_itself(const graph *g, const rs_ktr_step *step)
{
    bool fed = false, hopped = false, feeds = false;
    for (const hop *h = g->hops; h < g->end; h++) {
        fed |= h->to == step;
        hopped |= h->from == step;
        feeds |= h->from == step && h->enabled;
    }
    if (feeds)
        return !fed || has_role(step, RS_KTR_INPUT);
    return !fed && !hopped && acts_alone(g->ktr, step);
}

static void mark_running(const graph *g)
{
    for (size_t i = 0; i < g->ktr->step_count; i++)
        g->ktr->steps[i].runs = starts_by_itself(g, &g->ktr->steps[i]);
    for (bool spread = true; spread;) {
        spread = false;
        for (const hop *h = g->hops; h < g->end; h++) {
            if (h->enabled && h->from->runs && !h->to->runs)
                spread = h->to->runs = true;
        }
    }
}

static bool carries_rows(const hop *h)
{
    return h->enabled && h->from->runs;
}

/* The only hop into a step; NULL if there is none, or there are several. */
static const hop *only_hop_into(const graph *g, const rs_ktr_step *step, size_t *count)
{
    const hop *found = NULL;
    *count = 0;
    for (const hop *h = g->hops; h < g->end; h++)
        if (carries_rows(h) && h->to == step && (!found || found->from != h->from))
            found = h, ++*count;
    return *count == 1 ? found : NULL;
}

/* The hop by which rows leave the chain for `step`, or NULL if they do not. */
static const hop *branch_to(const graph *g, const rs_ktr_step *step)
{
    size_t count = 0;
    const hop *h = only_hop_into(g, step, &count);
    for (size_t left = g->ktr->step_count; h && !h->from->on_chain && !h->errors && left; left--)
        h = only_hop_into(g, h->from, &count);
    return h && (h->from->on_chain || h->errors) ? h : NULL;
}

static void mark_groups(const graph *g)
{
    for (size_t i = 0; i < g->ktr->step_count; i++)
        g->ktr->steps[i].group = i;
    for (bool spread = true; spread;) {
        spread = false;
        for (const hop *h = g->hops; h < g->end; h++) {
            if (carries_rows(h) && h->from->group != h->to->group) {
                h->from->group = h->to->group = rs_min(h->from->group, h->to->group);
                spread = true;
            }
        }
    }
}

/* The step that writes the table of a group's chain, or NULL. */
static rs_ktr_step *output_of(const graph *g, size_t group)
{
    for (size_t i = 0; i < g->ktr->step_count; i++) {
        rs_ktr_step *step = &g->ktr->steps[i];
        if (step->group == group && step->runs && has_role(step, RS_KTR_OUTPUT) &&
            !branch_to(g, step))
            return step;
    }
    return NULL;
}

static rs_ktr_step *find_output(const graph *g)
{
    rs_ktr_step *found = NULL;
    for (size_t group = 0; group < g->ktr->step_count; group++) {
        rs_ktr_step *output = output_of(g, group);
        if (output && g->ktr->chain_count++ == g->ktr->chain)
            found = output;
    }
    return found;
}

/* Whether the group does no more than write variables to the log. */
static bool only_logs(const rs_ktr *ktr, size_t group)
{
    for (size_t i = 0; i < ktr->step_count; i++) {
        const rs_ktr_step *step = &ktr->steps[i];
        if (step->group == group && !has_role(step, RS_KTR_PASSES_ON) &&
            !has_role(step, RS_KTR_ADDS_FIELDS))
            return false;
    }
    return true;
}

static bool is_query(const rs_ktr_step *step)
{
    return rs_name_alike(step->type, "TableInput");
}

static rs_ktr_step *trace_back(const graph *g, rs_ktr_step *step)
{
    rs_ktr *ktr = g->ktr;
    for (;;) {
        size_t count = 0;
        const hop *h = only_hop_into(g, step, &count);
        ktr->step = step;
        step->on_chain = true;
        step->feeds_query = step->next && (step->next->feeds_query || is_query(step->next));
        if (count > 1)
            rs_ktr_refuse(ktr, "several steps feed it, and a job is one chain");
        else if (h && has_role(step, RS_KTR_INPUT) && !is_query(step))
            rs_ktr_refuse(ktr, "it takes its parameters from another step");
        else if (h && (h->errors || h->from->on_chain))
            rs_ktr_refuse(ktr, "an error hop or a loop feeds it");
        else if (!h && !has_role(step, RS_KTR_INPUT) && !has_role(step, RS_KTR_ADDS_FIELDS))
            rs_ktr_refuse(ktr, "no input step feeds it");
        else if (step->next && has_role(step, RS_KTR_OUTPUT))
            rs_ktr_refuse(ktr, "its rows go on to a second table, and a job writes one");
        if (has_role(step, RS_KTR_INPUT) && rs_ktr_number(ktr, step->node, "copies") > 1 &&
            !rs_ktr_yes(ktr, step->node, "parallel"))
            rs_ktr_refuse(ktr, "each of its copies reads every row");
        if (!h || h->from->on_chain)
            return step;
        if (rs_ktr_is(ktr, h->from->node, "distribute", "N") &&
            rs_ktr_number(ktr, step->node, "copies") > 1 &&
            !rs_ktr_is(ktr, h->from->node, "copies", rs_ktr_text(ktr, step->node, "copies")))
            rs_ktr_note(ktr, "each of its copies was sent every row, and the job takes a row once");
        h->from->next = step;
        step = h->from;
    }
}

static void take_error_limit(rs_ktr *ktr, const xmlNode *errors)
{
    rs_element *rejects = rs_element_add(rs_job_root(ktr->job), "rejects");
    const long percent = rs_ktr_number(ktr, errors, "max_pct_errors");
    const char *rows = rs_ktr_with_variables(ktr, errors, "max_errors");
    if (rs_has_variable(rows))
        rs_ktr_note(ktr, "a limit of 0 in %s stops the run at the first bad row; 100%% is no limit",
                    rows);
    if (rs_has_variable(rows) || rs_ktr_number(ktr, errors, "max_errors") > 0)
        rs_ktr_set(ktr, rejects, "limit", rows);
    else if (percent > 0)
        rs_ktr_set(ktr, rejects, "limit", rs_ktr_format(ktr, "%ld%%", percent));
    if (percent > 0)
        rs_ktr_note(ktr, "the job has one limit on rejects, and judges a percentage at the end");
}

/* A step that only shows or files the rows that failed gives way to the rejects file. */
static bool becomes_rejects(rs_ktr *ktr, const hop *branch)
{
    static const char *const reporters[] = {
        "Dummy",
        "SelectValues",
        "WriteToLog",
        "TextFileOutput",
        "ExcelOutput",
        "TypeExitExcelWriterStep",
        "TypeExitExcelWriterTransform",
    };
    const rs_ktr_step *step = ktr->step;
    bool reports = false;
    for (size_t i = 0; i < RS_COUNT(reporters); i++)
        reports |= rs_name_alike(step->type, reporters[i]);
    if (!reports)
        return false;
    ktr->allows_rejects = true;
    take_error_limit(ktr, branch->errors);
    rs_ktr_note(ktr, "in its place, each row that fails anywhere goes to the job's rejects file");
    const char *file = rs_ktr_with_variables(ktr, step->node, "file/name");
    const char *extension = rs_ktr_with_variables(ktr, step->node, "file/extention");
    if (*file && rs_name_alike(step->type, "TextFileOutput"))
        rs_ktr_set(
            ktr, rs_element_add(rs_job_root(ktr->job), "rejects"), "path",
            rs_ktr_path(ktr, rs_ktr_format(ktr, "%s%s%s", file, *extension ? "." : "", extension)));
    return true;
}

/* Whether rows can leave the chain at `from` without any fewer reaching the table. */
static bool copies_rows(rs_ktr *ktr, const rs_ktr_step *from)
{
    return !from->next || rs_ktr_is(ktr, from->node, "distribute", "N") ||
           *rs_ktr_text(ktr, from->node, "send_true_to") ||
           *rs_ktr_text(ktr, from->node, "send_false_to");
}

static void account_for(const graph *g, rs_ktr_step *step, bool has_chain)
{
    rs_ktr *ktr = g->ktr;
    const hop *branch = branch_to(g, step);
    ktr->step = step;
    if (!step->runs) {
        rs_ktr_note(ktr, "left out, as no rows reach it or come from it");
        return;
    }
    if (!step->on_chain && branch && branch->errors && becomes_rejects(ktr, branch))
        return;
    if (!step->conversion)
        step->refusal = "no job can do what this type of step does";
    else if (step->on_chain || !has_chain)
        return;
    else if (!only_logs(ktr, step->group) && (!branch || !has_role(step, RS_KTR_PASSES_ON)))
        rs_ktr_refuse(ktr, "it is not on the one chain from the input to the table");
    else if (branch && !copies_rows(ktr, branch->from))
        rs_ktr_refuse(ktr, "it is dealt a share of the rows");
    else if (!rs_name_alike(step->type, "Dummy"))
        rs_ktr_note(ktr, "left out, as it changes no data");
}

static void refuse_dead_ends(const graph *g)
{
    for (size_t i = 0; i < g->ktr->step_count; i++) {
        rs_ktr_step *step = g->ktr->step = &g->ktr->steps[i];
        bool feeds = false;
        for (const hop *h = g->hops; h < g->end; h++)
            feeds |= h->enabled && h->from == step;
        if (step->runs && !feeds)
            rs_ktr_refuse(g->ktr, "the rows end here, not in a step that writes a table");
    }
}

rs_ktr_step *rs_ktr_chain(rs_ktr *ktr)
{
    graph g = {.ktr = ktr};
    const char *noun = rs_ktr_find(ktr->root, "step") ? "step" : "transform";
    read_steps(ktr, noun);
    read_hops(&g);
    read_error_hops(&g, noun);
    mark_running(&g);
    mark_groups(&g);
    rs_ktr_step *output = find_output(&g);
    rs_ktr_step *first = output ? trace_back(&g, output) : NULL;
    for (size_t i = 0; i < ktr->step_count; i++) {
        rs_ktr_step *step = &ktr->steps[i];
        /* The first chain also accounts for the steps that belong to none. */
        if ((output && step->group == output->group) ||
            (ktr->chain == 0 && !output_of(&g, step->group)))
            account_for(&g, step, first);
    }
    if (!first)
        refuse_dead_ends(&g);
    return first;
}
