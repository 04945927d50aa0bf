/* <missing>: delete, mark or close the rows that the source no longer has. Whatever casts doubt on
 * the source spares every row, and whatever has happened to a row since the run began spares that
 * one.
 */
#include "engine/missing/missing.h"

#include "base/text.h"
#include "engine/bind/columns.h"
#include "engine/bind/qualification.h"
#include "engine/bind/versioning.h"
#include "engine/missing/mark.h"
#include "engine/missing/missing_state.h"

#include <inttypes.h>

static rs_status bind_mark(rs_missing *missing, rs_error *err)
{
    const rs_binding *root = missing->context->root;
    size_t at = 0;
    rs_status status = rs_mark_find_column(&at, missing->context, err);
    if (status == RS_OK)
        status = rs_mark_work_out(missing->mark, missing->context, at, err);
    if (status != RS_OK)
        return status;
    missing->marking = (rs_binding){.spec = root->spec,
                                    .table = root->table,
                                    .whole = root->whole,
                                    .search = root->search,
                                    .checksum = root->checksum,
                                    .id = RS_NO_MAPPING};
    rs_columns_add(&missing->marking.written, at, &missing->arena);
    if (root->checksum != RS_NO_COLUMN)
        rs_columns_add(&missing->marking.written, root->checksum, &missing->arena);
    return RS_OK;
}

static rs_status bind_scope(rs_missing *missing, rs_error *err)
{
    const rs_missing_spec *spec = missing->spec;
    if (rs_expr_uses(spec->scope) & RS_USES_LOOKUP)
        return rs_fail(err, RS_EJOB, spec->where, "pass the value in as a variable",
                       "the scope of <missing> cannot use a lookup");
    return rs_qualification_bind(&missing->scope, spec->scope, spec->where, missing->context->root,
                                 &missing->arena, err);
}

rs_status rs_missing_open(rs_missing **out, rs_context *context, const rs_plan *plan, rs_error *err)
{
    *out = NULL;
    if (!context->spec->missing)
        return RS_OK;
    rs_missing *missing = rs_alloc(1, sizeof *missing);
    missing->context = context;
    missing->spec = context->spec->missing;
    missing->memory_bytes = plan->share_bytes;
    missing->keys_stay = plan->keys_stay;
    missing->seen_rows = rs_seen_rows_new(context->root, plan->share_bytes);
    rs_status status = bind_scope(missing, err);
    if (status == RS_OK && missing->spec->mark)
        status = bind_mark(missing, err);
    if (status == RS_OK)
        *out = missing;
    else
        rs_missing_close(missing);
    return status;
}

void rs_missing_close(rs_missing *missing)
{
    if (!missing)
        return;
    rs_seen_rows_free(missing->seen_rows);
    rs_buffer_free(&missing->scratch);
    rs_arena_free(&missing->passing);
    rs_arena_free(&missing->arena);
    free(missing);
}

static rs_status work_out_scope(rs_missing *missing, rs_error *err)
{
    rs_scope scope = rs_context_scope(missing->context, &missing->arena, err);
    const size_t count = missing->scope.operand_count;
    rs_value *operands = rs_arena_array(&missing->arena, count, sizeof *operands);
    for (size_t i = 0; i < count; i++)
        if (rs_operand_eval(&operands[i], &missing->scope.operands[i], &scope) != RS_OK)
            return rs_fail(err, RS_EJOB, missing->spec->where, NULL,
                           "in the scope of <missing>: %s",
                           rs_reject_reason_to_text(&missing->arena, &scope.reason));
    const rs_binding *root = missing->context->root;
    rs_query in_scope = {
        .table = root->table, .condition = missing->scope.condition, .operand_count = count};
    rs_versioning_narrow(&in_scope, root->versions, true, &missing->arena);
    missing->condition = in_scope.condition;
    missing->operand_count = in_scope.operand_count;
    missing->operands = rs_versioning_operands(operands, count, root->versions, &missing->arena);
    return RS_OK;
}

static rs_status count_row(void *user_data, const rs_value *row, rs_error *err)
{
    rs_missing *missing = user_data;
    if (missing->spec->mark &&
        rs_missing_is_mark(missing, &row[rs_seen_rows_columns(missing->seen_rows).count]))
        return RS_OK;
    const rs_status status = rs_seen_rows_add(missing->seen_rows, row, err);
    if (status != RS_OK || !missing->saves_rows)
        return status;
    return rs_missing_log_add(missing->log, RS_MISSING_LOG_ROW,
                              rs_seen_rows_last(missing->seen_rows), err);
}

static rs_status count_rows(rs_missing *missing, rs_store *store, rs_error *err)
{
    const rs_query query = rs_missing_select(
        missing, rs_columns_join(rs_seen_rows_columns(missing->seen_rows),
                                 rs_missing_mark_column(missing), &missing->arena));
    return rs_store_scan(store, &query, missing->operands, count_row, missing, err);
}

static rs_status cast_doubt(rs_missing *missing, const char *doubt, rs_error *err)
{
    missing->doubt = doubt;
    return rs_missing_log_add(missing->log, RS_MISSING_LOG_DOUBT, rs_text_of(doubt), err);
}

static rs_text layout(rs_missing *missing)
{
    missing->scratch.length = 0;
    rs_buffer_text(&missing->scratch, missing->keys_stay ? "" : "with names ");
    rs_seen_rows_layout(&missing->scratch, missing->seen_rows);
    return rs_buffer_view(&missing->scratch);
}

/* Where each row that the run writes is found again by its key, a resumed run can count the table
 * afresh, and needs only its former size, for the limit. */
static rs_status begin_afresh(rs_missing *missing, rs_store *store, rs_error *err)
{
    missing->saves_rows = !missing->keys_stay || rs_context_inserts_blindly(missing->context);
    rs_status status =
        rs_missing_log_add(missing->log, RS_MISSING_LOG_LAYOUT, layout(missing), err);
    if (status == RS_OK)
        status = count_rows(missing, store, err);
    missing->in_scope = rs_seen_rows_size(missing->seen_rows);
    if (status != RS_OK || missing->saves_rows)
        return status;
    missing->scratch.length = 0;
    rs_buffer_varint(&missing->scratch, missing->in_scope);
    return rs_missing_log_add(missing->log, RS_MISSING_LOG_SIZE, rs_buffer_view(&missing->scratch),
                              err);
}

static rs_status restore(bool *sound, void *user_data, rs_missing_log_kind kind, rs_text entry,
                         rs_error *err)
{
    rs_missing *missing = user_data;
    switch (kind) {
    case RS_MISSING_LOG_LAYOUT:
        *sound = missing->restored = rs_text_equal(entry, layout(missing));
        return RS_OK;
    case RS_MISSING_LOG_SIZE:
        missing->restored = false;
        *sound = rs_text_varint(&missing->in_scope, &entry);
        return RS_OK;
    case RS_MISSING_LOG_ROW:
        missing->in_scope++;
        return rs_seen_rows_restore_row(sound, missing->seen_rows, entry, err);
    case RS_MISSING_LOG_NAME:
        return rs_seen_rows_restore_name(sound, missing->seen_rows, entry, err);
    case RS_MISSING_LOG_DOUBT:
        missing->doubt = rs_arena_copy(&missing->arena, entry.bytes, entry.length);
        return RS_OK;
    }
    *sound = false;
    return RS_OK;
}

static rs_status resume(rs_missing *missing, rs_writer *writer, rs_error *err)
{
    rs_missing_log_state saved;
    rs_status status =
        rs_missing_log_load(&saved, missing->log, writer->connection.state, restore, missing, err);
    if (status != RS_OK || missing->doubt)
        return status;
    if (!saved.sound || (!missing->keys_stay && !saved.current))
        return cast_doubt(missing, "it is not known which rows the interrupted run matched", err);
    if (!missing->restored)
        status = count_rows(missing, writer->connection.store, err);
    if (!saved.found)
        missing->in_scope = rs_seen_rows_size(missing->seen_rows);
    return status;
}

rs_status rs_missing_begin(rs_missing *missing, rs_writer *writer, rs_missing_log *log,
                           rs_error *err)
{
    missing->log = log;
    if (rs_source_describe(missing->context->source)->is_rejects) {
        missing->doubt = "the source is a rejects file";
        return RS_OK;
    }
    if (!missing->keys_stay)
        rs_seen_rows_save_names(missing->seen_rows, log);
    rs_status status = work_out_scope(missing, err);
    /* Resuming has set the clock back since the mark was bound. */
    if (status == RS_OK && missing->spec->formula)
        status = rs_mark_work_out(missing->mark, missing->context,
                                  rs_missing_mark_column(missing).at[0], err);
    if (status != RS_OK)
        return status;
    return rs_missing_log_resumes(log) ? resume(missing, writer, err)
                                       : begin_afresh(missing, writer->connection.store, err);
}

/* Why the row may stand for a stored row that it does not name; or NULL. */
static const char *doubt_about(const rs_missing *missing, const rs_row *row)
{
    if (row->outcome == RS_RESUMED && !missing->keys_stay)
        return NULL; /* Its lookups may answer otherwise by now; the checkpoint has any doubt. */
    if (row->key_state == RS_KEY_UNREADABLE || row->key_reason)
        return "could not be read";
    if (row->key_state == RS_KEY_EMPTY && row->outcome == RS_RESUMED && !missing->restored &&
        rs_context_inserts_blindly(missing->context))
        return "is empty, and the interrupted run may have inserted that row";
    return NULL;
}

rs_status rs_missing_see(rs_missing *missing, rs_writer *writer, const rs_row *rows, size_t count,
                         rs_error *err)
{
    missing->saw_a_row |= count > 0;
    for (size_t i = 0; i < count && !missing->doubt; i++) {
        const char *doubt = doubt_about(missing, &rows[i]);
        if (doubt)
            return cast_doubt(missing,
                              rs_arena_format(&missing->arena, "the key at %s:%" PRIu64 " %s",
                                              rows[i].record->origin->name, rows[i].record->line,
                                              doubt),
                              err);
    }

    if (missing->doubt)
        return RS_OK;
    const rs_status status =
        rs_seen_rows_mark(missing->seen_rows, writer->connection.store, rows, count, err);
    if (!missing->keys_stay)
        rs_missing_log_touch(missing->log);
    return status;
}
