/* The journal's records. */
#include "state/journal.h"

#include "state/query.h"

enum {
    OF_JOB = RS_BIT(JOURNAL_JOB) | RS_BIT(JOURNAL_TABLE),
    OF_RUN = OF_JOB | RS_BIT(JOURNAL_RUN),
};

static const rs_own_query add = {RS_OWN_JOURNAL, RS_INSERT,
                                 .writes = RS_BITS_BELOW(JOURNAL_COLUMNS) & ~RS_BIT(JOURNAL_ID)};
static const rs_own_query list_job = {RS_OWN_JOURNAL, RS_SELECT, .keys = OF_JOB,
                                      .returns = RS_BITS_BELOW(JOURNAL_PAGE),
                                      .order = RS_BIT(JOURNAL_RUN)};
static const rs_own_query list_run = {RS_OWN_JOURNAL, RS_SELECT,
                                      .keys = OF_RUN | RS_BIT(JOURNAL_KIND),
                                      .returns = RS_BIT(JOURNAL_ID), .order = RS_BIT(JOURNAL_ID)};
static const rs_own_query fetch = {RS_OWN_JOURNAL, RS_SELECT, .keys = RS_BIT(JOURNAL_ID),
                                   .returns = RS_BIT(JOURNAL_PAGE)};
static const rs_own_query remove_run = {RS_OWN_JOURNAL, RS_DELETE, .keys = OF_RUN};

static const char *const kinds[] = {
    [RS_JOURNAL_WRITES] = "writes",
    [RS_JOURNAL_FINISHED] = "finished",
    [RS_JOURNAL_UNDONE] = "undone",
};

rs_status rs_journal_add(rs_state *state, const rs_journal_run *run, rs_journal_kind kind,
                         const rs_table_count *counts, rs_text page, rs_error *err)
{
    const rs_table_count count = counts ? *counts : (rs_table_count){0};
    const rs_value row[JOURNAL_COLUMNS] = {
        [JOURNAL_JOB] = rs_value_string(run->job),
        [JOURNAL_TABLE] = rs_value_string(run->table),
        [JOURNAL_RUN] = rs_value_integer(run->number),
        [JOURNAL_KIND] = rs_value_string(kinds[kind]),
        [JOURNAL_SOURCE] = rs_value_string(run->source),
        [JOURNAL_STARTED] = rs_value_string(run->started),
        [JOURNAL_INSERTED] = rs_value_integer((int64_t)count.inserted),
        [JOURNAL_UPDATED] = rs_value_integer((int64_t)count.updated),
        [JOURNAL_DELETED] = rs_value_integer((int64_t)count.deleted),
        [JOURNAL_PAGE] = page.length ? rs_value_blob(page.bytes, page.length) : (rs_value){0},
    };
    return rs_own_run(NULL, state, &add, &row[JOURNAL_JOB], NULL, err);
}

typedef struct {
    rs_journal_run job; /* What the runs have in common. */
    rs_arena *arena;
    rs_journal_summary *runs;
    size_t count;
} listing;

static bool is_kind(const rs_value *row, rs_journal_kind kind)
{
    const rs_value name = rs_value_string(kinds[kind]);
    return rs_value_identical(&row[JOURNAL_KIND], &name);
}

static void start_run(listing *list, const rs_value *row)
{
    const char *source = rs_own_string(list->arena, &row[JOURNAL_SOURCE]);
    const char *started = rs_own_string(list->arena, &row[JOURNAL_STARTED]);
    list->runs = rs_arena_append(list->arena, list->runs, list->count, sizeof *list->runs);
    rs_journal_run *run = &list->runs[list->count++].run;
    *run = list->job;
    run->number = (int64_t)rs_own_number(&row[JOURNAL_RUN]);
    run->source = source ? source : "";
    run->started = started ? started : "";
}

static rs_status add_up(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    listing *list = context;
    const int64_t number = (int64_t)rs_own_number(&row[JOURNAL_RUN]);
    if (!list->count || list->runs[list->count - 1].run.number != number)
        start_run(list, row);
    rs_journal_summary *summary = &list->runs[list->count - 1];
    summary->counts.inserted += rs_own_number(&row[JOURNAL_INSERTED]);
    summary->counts.updated += rs_own_number(&row[JOURNAL_UPDATED]);
    summary->counts.deleted += rs_own_number(&row[JOURNAL_DELETED]);
    summary->finished |= is_kind(row, RS_JOURNAL_FINISHED);
    summary->undone |= is_kind(row, RS_JOURNAL_UNDONE);
    if (is_kind(row, RS_JOURNAL_WRITES) && row[JOURNAL_ID].integer > summary->latest)
        summary->latest = row[JOURNAL_ID].integer;
    return RS_OK;
}

static int latest_first(const void *left, const void *right)
{
    const rs_journal_summary *a = left, *b = right;
    return (a->latest < b->latest) - (a->latest > b->latest);
}

rs_status rs_journal_runs(const rs_journal_summary **out, size_t *count, rs_state *state,
                          const char *job, const char *table, rs_arena *arena, rs_error *err)
{
    const rs_value key[] = {rs_value_string(job), rs_value_string(table)};
    listing list = {.job = {.job = job, .table = table}, .arena = arena};
    const rs_status status = rs_own_scan(state, &list_job, key, add_up, &list, err);
    if (list.runs)
        qsort(list.runs, list.count, sizeof *list.runs, latest_first);
    *out = list.runs;
    *count = list.count;
    return status;
}

rs_status rs_journal_read(rs_state *state, const rs_journal_run *run, rs_journal_kind kind,
                          rs_journal_fn *visit, void *context, rs_error *err)
{
    const rs_value key[] = {rs_value_string(run->job), rs_value_string(run->table),
                            rs_value_integer(run->number), rs_value_string(kinds[kind])};
    rs_arena id_arena = {0}, page_arena = {0};
    rs_call ids, page;
    rs_status status = rs_own_run(&ids, state, &list_run, key, &id_arena, err);
    for (size_t left = ids.row_count; status == RS_OK && left; left--) {
        rs_arena_reset(&page_arena);
        status = rs_own_run(&page, state, &fetch, &ids.rows[left - 1], &page_arena, err);
        if (status == RS_OK && page.row_count && rs_value_has_bytes(page.rows))
            status = visit(context, rs_value_bytes(page.rows), err);
    }
    rs_arena_free(&page_arena);
    rs_arena_free(&id_arena);
    return status;
}

rs_status rs_journal_remove(rs_state *state, const rs_journal_run *run, rs_error *err)
{
    const rs_value key[] = {rs_value_string(run->job), rs_value_string(run->table),
                            rs_value_integer(run->number)};
    return rs_own_run(NULL, state, &remove_run, key, NULL, err);
}
