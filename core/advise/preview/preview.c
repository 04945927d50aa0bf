/* Keep a run's reports in a record file for each outcome, and summarise them as they come. */
#include "advise/profile/rows.h"

#include "base/text.h"

#include <pthread.h>

/* Memory must not grow with the rows even if a trigger words each refusal differently. */
enum { MAX_CAUSES = 1000 };

struct rs_preview {
    pthread_mutex_t lock; /* Guards all but the record files, which have their own. */
    rs_record_file *record_files[RS_OUTCOME_COUNT];
    rs_error failure; /* The first, if its status is not RS_OK. */
    rs_packer packer;
    rs_arena arena;
    rs_buffer scratch;
    rs_findings totals;
    rs_value_counts cause_keys, column_names; /* In the order of these two: */
    rs_cause *causes;
    rs_column_count *columns;
    rs_arena findings_arena;
    rs_findings findings;
};

rs_preview *rs_preview_new(void)
{
    rs_preview *preview = rs_alloc(1, sizeof *preview);
    pthread_mutex_init(&preview->lock, NULL);
    for (size_t i = 0; i < RS_OUTCOME_COUNT; i++)
        preview->record_files[i] = rs_record_file_new();
    return preview;
}

void rs_preview_free(rs_preview *preview)
{
    if (!preview)
        return;
    for (size_t i = 0; i < RS_OUTCOME_COUNT; i++)
        rs_record_file_free(preview->record_files[i]);
    rs_packer_free(&preview->packer);
    rs_arena_free(&preview->arena);
    rs_arena_free(&preview->findings_arena);
    rs_buffer_free(&preview->scratch);
    pthread_mutex_destroy(&preview->lock);
    free(preview);
}

static void count_cause(rs_preview *preview, const rs_report *report)
{
    rs_arena *arena = &preview->arena;
    const char *parts[] = {report->cause, report->field, report->column};
    preview->scratch.length = 0;
    for (size_t i = 0; i < RS_COUNT(parts); i++)
        rs_buffer_quoted(&preview->scratch, rs_text_of(parts[i] ? parts[i] : ""), '"');
    size_t at = rs_value_counts_count(&preview->cause_keys, rs_buffer_view(&preview->scratch),
                                      report->line, MAX_CAUSES, arena);
    if (at == RS_NOT_COUNTED)
        return;
    if (preview->cause_keys.items[at].rows == 1) {
        preview->causes = rs_arena_append(arena, preview->causes, at, sizeof *preview->causes);
        preview->causes[at] = (rs_cause){.cause = rs_arena_strdup(arena, parts[0] ? parts[0] : ""),
                                         .field = rs_arena_strdup(arena, report->field),
                                         .column = rs_arena_strdup(arena, report->column),
                                         .first_line = report->line};
    }
    preview->causes[at].rows++;
}

static rs_column_count *count_column(rs_preview *preview, const rs_change *change)
{
    rs_value_counts *names = &preview->column_names;
    size_t at =
        rs_value_counts_count(names, rs_text_of(change->column), 0, SIZE_MAX, &preview->arena);
    if (names->items[at].rows == 1) {
        preview->columns =
            rs_arena_append(&preview->arena, preview->columns, at, sizeof *preview->columns);
        preview->columns[at].column = names->items[at].value.bytes;
        preview->columns[at].compared = change->compared;
    }
    preview->columns[at].rows++;
    return &preview->columns[at];
}

static bool writes_children(const rs_report *report)
{
    for (size_t i = 1; i < report->table_count; i++)
        if (report->tables[i].inserted + report->tables[i].updated + report->tables[i].deleted > 0)
            return true;
    return false;
}

static void count_update(rs_preview *preview, const rs_report *report)
{
    size_t differences = writes_children(report) ? 1 : 0;
    for (size_t i = 0; i < report->change_count; i++)
        differences += report->changes[i].differs && report->changes[i].compared;
    preview->totals.checksum_only += differences == 0;
    for (size_t i = 0; i < report->change_count; i++)
        if (report->changes[i].differs)
            count_column(preview, &report->changes[i])->alone +=
                differences == 1 && report->changes[i].compared;
}

static rs_status keep(rs_preview *preview, const rs_report *report)
{
    rs_listed row = {.position = preview->totals.counts[report->outcome]++, .report = *report};
    if (report->outcome == RS_REJECTED)
        count_cause(preview, report);
    if (report->outcome == RS_UPDATED)
        count_update(preview, report);
    return rs_record_file_add(preview->record_files[report->outcome],
                              rs_packer_pack(&preview->packer, &row, 0), &preview->failure);
}

void rs_preview_add(rs_preview *preview, const rs_report *report)
{
    pthread_mutex_lock(&preview->lock);
    if (preview->failure.status == RS_OK)
        preview->failure.status = keep(preview, report);
    pthread_mutex_unlock(&preview->lock);
}

static int commonest_first(const void *left, const void *right)
{
    const rs_column_count *a = left, *b = right;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return strcmp(a->column, b->column);
}

/* A column is noise if it alone makes most of the updates, and differs in most matched rows: a
 * few changes of salary are what the job is for. */
static const rs_column_count *find_noise(const rs_findings *findings)
{
    uint64_t updated = findings->counts[RS_UPDATED];
    uint64_t matched = updated + findings->counts[RS_UNCHANGED];
    for (size_t i = 0; i < findings->column_count; i++) {
        const rs_column_count *column = &findings->columns[i];
        if (column->alone > 1 && column->alone * 2 > updated && column->rows * 2 > matched)
            return column;
    }
    return NULL;
}

const rs_findings *rs_preview_findings(rs_preview *preview)
{
    rs_findings *findings = &preview->findings;
    rs_arena *arena = &preview->findings_arena;
    pthread_mutex_lock(&preview->lock);
    rs_arena_reset(arena);
    *findings = preview->totals;
    findings->cause_count = preview->cause_keys.count;
    rs_cause *causes = rs_arena_array(arena, findings->cause_count, sizeof *causes);
    for (size_t i = 0; i < findings->cause_count; i++)
        causes[i] = preview->causes[i];
    findings->column_count = preview->column_names.count;
    rs_column_count *columns = rs_arena_array(arena, findings->column_count, sizeof *columns);
    for (size_t i = 0; i < findings->column_count; i++)
        columns[i] = preview->columns[i];
    pthread_mutex_unlock(&preview->lock);

    qsort(columns, findings->column_count, sizeof *columns, commonest_first);
    findings->causes = causes;
    findings->columns = columns;
    findings->noisy = find_noise(findings);
    return findings;
}

rs_status rs_preview_rows(rs_rows **out, rs_preview *preview, rs_outcome outcome,
                          const rs_cause *cause, const char *text, rs_monitor *monitor,
                          rs_error *err)
{
    *out = NULL;
    pthread_mutex_lock(&preview->lock);
    rs_status status = preview->failure.status;
    if (status != RS_OK)
        *err = preview->failure;
    pthread_mutex_unlock(&preview->lock);
    if (status != RS_OK)
        return status;
    rs_row_filter filter = {.text = text, .cause = cause};
    return rs_rows_new(out, preview->record_files[outcome], filter, monitor, err);
}
