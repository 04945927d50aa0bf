/* A list of rejects, and the edits to them. A change is saved before the list shows it. */
#include "advise/rejects/list.h"

#include "base/text.h"
#include "job/paths.h"
#include "source/utf8.h"

/* Edited rows are loaded all or nothing, and those that fail again stop nothing. */
static rs_job *job_for_rejects(const rs_job *job)
{
    rs_job *copy = rs_job_copy(job);
    rs_element *commit = rs_element_child(rs_job_root(copy), "commit");
    rs_element *rejects = rs_element_child(rs_job_root(copy), "rejects");
    rs_error never;
    if (commit)
        rs_element_set(commit, "size", NULL, &never);
    if (rejects)
        rs_element_set(rejects, "limit", NULL, &never);
    rs_job_use_source(copy, NULL);
    return copy;
}

/* Attachments are found from the folder of the job's own source. */
static void set_home(rs_reject_list *list)
{
    rs_spec *spec = list->context->spec;
    const char *path = spec->source.path;
    spec->source.home =
        path && !rs_path_is_url(path) ? rs_path_folder(&list->arena, path) : spec->folder;
}

rs_status rs_reject_list_open(rs_reject_list **out, const rs_job *job,
                              const rs_run_options *options, rs_error *err)
{
    rs_reject_list *list = rs_alloc(1, sizeof *list);
    list->job = job_for_rejects(job);
    rs_status status = rs_context_open(&list->context, list->job, options, RS_ACCESS_READ, err);
    if (status == RS_OK) {
        set_home(list);
        rs_converter_init(&list->converter, list->context);
        status = rs_reject_list_find(list, err);
        list->context->options.on_notice = NULL;
    }
    if (status == RS_OK)
        status = rs_reject_list_convert(NULL, list, list->rows, NULL,
                                        list->context->options.monitor, err);
    *out = status == RS_OK ? list : NULL;
    if (status != RS_OK)
        rs_reject_list_close(list);
    return status;
}

void rs_reject_list_close(rs_reject_list *list)
{
    if (!list)
        return;
    if (list->context)
        rs_converter_free(&list->converter);
    rs_context_close(list->context);
    rs_reject_edits_close(list->edits);
    rs_job_free(list->job);
    rs_arena_free(&list->scratch);
    rs_arena_free(&list->passing);
    rs_arena_free(&list->arena);
    free(list);
}

size_t rs_reject_list_count(const rs_reject_list *list)
{
    return list->rows.count;
}

static rs_reject_row *row_at(const rs_reject_list *list, size_t row)
{
    assert(row < list->rows.count);
    return list->rows.at[row];
}

const rs_reject *rs_reject_list_at(const rs_reject_list *list, size_t row)
{
    return &row_at(list, row)->public;
}

size_t rs_reject_list_cells(const rs_reject_cell **out, rs_reject_list *list, size_t row)
{
    const rs_reject_row *reject = row_at(list, row);
    rs_arena_reset(&list->passing);
    const rs_spans spans = rs_entry_spans(reject->entry, &reject->group->layout, &list->passing);
    rs_reject_cell *cells = rs_arena_array(&list->passing, spans.count, sizeof *cells);
    for (size_t i = 0; i < spans.count; i++)
        cells[i] =
            (rs_reject_cell){spans.at[i].name, spans.at[i].value,
                             reject->fault && reject->fault_cell == i, spans.at[i].is_removable};
    *out = cells;
    return spans.count;
}

/* Gives the cell's name. */
static const char *replace(rs_reject_row *row, size_t cell, const char *text, rs_arena *arena)
{
    const rs_spans spans = rs_entry_spans(row->entry, &row->group->layout, arena);
    assert(cell < spans.count);
    row->entry = rs_entry_replace(row->entry, &row->group->layout, &spans.at[cell], text, arena);
    return spans.at[cell].name;
}

/* Convert a changed copy of the row, which also shows that it can be read back. */
static rs_status try_copy(rs_reject_row *copy, rs_text *converted, rs_reject_list *list,
                          size_t cell, const char *text, rs_error *err)
{
    if (text && rs_utf8_span(rs_text_of(text)) < strlen(text))
        return rs_fail(err, RS_EDATA, NULL, NULL, "the text is not valid UTF-8");
    const char *field = replace(copy, cell, text, &list->passing);
    copy->public.dropped = false;
    return rs_reject_list_convert(converted, list, (rs_reject_rows){&copy, 1}, field, NULL, err);
}

rs_status rs_reject_list_try(rs_text *converted, rs_reject_list *list, size_t row, size_t cell,
                             const char *text, rs_error *err)
{
    rs_reject_row copy = *row_at(list, row);
    rs_arena_reset(&list->passing);
    *converted = (rs_text){0};
    const rs_status status = try_copy(&copy, converted, list, cell, text, err);
    if (status != RS_OK || !copy.public.reason)
        return status;
    return rs_fail(err, RS_EROW, NULL, NULL, "%s", copy.public.reason);
}

static void adopt(rs_reject_list *list, rs_reject_row *row, const rs_reject_row *changed)
{
    const bool dropped = row->public.dropped;
    *row = *changed;
    row->entry.bytes = rs_arena_copy(&list->arena, row->entry.bytes, row->entry.length);
    row->public.edited = true;
    row->public.dropped = dropped;
    row->public.overwrite = RS_OVERWRITES_NOTHING;
}

rs_status rs_reject_list_set(rs_reject_list *list, size_t row, size_t cell, const char *text,
                             rs_error *err)
{
    rs_reject_row *reject = row_at(list, row), copy = *reject;
    rs_text converted;
    rs_arena_reset(&list->passing);
    rs_status status = try_copy(&copy, &converted, list, cell, text, err);
    if (status != RS_OK)
        return status;
    rs_reject_edits_set(list->edits, copy.id, copy.entry);
    status = rs_reject_edits_save(list->edits, err);
    if (status != RS_OK)
        return status;
    const bool fixes = text && reject->fault_cell == cell && copy.fault != reject->fault;
    list->last_fault = fixes ? reject->fault : 0;
    list->last_text = rs_arena_strdup(&list->arena, text);
    adopt(list, reject, &copy);
    return RS_OK;
}

static bool is_alike(const rs_reject_list *list, const rs_reject_row *row)
{
    return list->last_fault && row->fault == list->last_fault && !row->public.dropped;
}

size_t rs_reject_list_count_alike(const rs_reject_list *list)
{
    size_t count = 0;
    for (size_t i = 0; list->last_fault && i < list->rows.count; i++)
        count += is_alike(list, list->rows.at[i]);
    return count;
}

/* A changed copy of each row that is alike, in the passing arena. */
static rs_reject_rows change_alike(rs_reject_list *list)
{
    rs_arena *arena = &list->passing;
    rs_reject_rows copies = {rs_arena_take(arena, list->rows.count * sizeof(rs_reject_row *)), 0};
    for (size_t i = 0; i < list->rows.count; i++) {
        if (!is_alike(list, list->rows.at[i]))
            continue;
        rs_reject_row *copy = copies.at[copies.count++] = rs_arena_take(arena, sizeof *copy);
        *copy = *list->rows.at[i];
        rs_arena_reset(&list->scratch);
        replace(copy, copy->fault_cell, list->last_text, &list->scratch);
        copy->entry.bytes = rs_arena_copy(arena, copy->entry.bytes, copy->entry.length);
    }
    return copies;
}

rs_status rs_reject_list_set_alike(rs_reject_list *list, rs_monitor *monitor, rs_error *err)
{
    rs_arena_reset(&list->passing);
    const rs_reject_rows copies = change_alike(list);
    rs_status status = rs_reject_list_convert(NULL, list, copies, NULL, monitor, err);
    for (size_t i = 0; status == RS_OK && i < copies.count; i++)
        rs_reject_edits_set(list->edits, copies.at[i]->id, copies.at[i]->entry);
    if (status == RS_OK)
        status = rs_reject_edits_save(list->edits, err);
    if (status != RS_OK)
        return status;
    for (size_t i = 0, next = 0; next < copies.count; i++)
        if (is_alike(list, list->rows.at[i]))
            adopt(list, list->rows.at[i], copies.at[next++]);
    list->last_fault = 0;
    return RS_OK;
}

rs_status rs_reject_list_drop(rs_reject_list *list, size_t row, bool dropped, rs_error *err)
{
    rs_reject_row *reject = row_at(list, row);
    rs_reject_edits_set_closed(list->edits, reject->id, dropped);
    const rs_status status = rs_reject_edits_save(list->edits, err);
    if (status == RS_OK)
        reject->public.dropped = dropped;
    return status;
}
