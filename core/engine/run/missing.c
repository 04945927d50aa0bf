/* <missing>: delete or mark the rows that the source no longer has. Whatever casts doubt on the
 * source spares every row, and whatever has happened to a row since the run began spares that one.
 */
#include "engine/run/missing.h"

#include "base/text.h"
#include "engine/bind/columns.h"
#include "engine/bind/qualification.h"
#include "engine/bind/row_label.h"
#include "engine/run/cascade.h"
#include "engine/run/seen_rows.h"
#include "engine/transform/compare.h"
#include "engine/write/dml.h"

#include <inttypes.h>

struct rs_missing {
    rs_arena arena;
    rs_context *context;
    const rs_missing_spec *spec;
    size_t memory_bytes;
    rs_qualification scope;
    rs_value *operands; /* The scope's. */
    rs_binding marking; /* The root, writing only the mark and the checksum. */
    rs_value mark[2];   /* What that writes. */
    rs_seen_rows *seen_rows;
    uint64_t in_scope; /* When the run began, before any interruption. */
    rs_missing_log *checkpoint;
    bool keys_stay;
    bool saves_rows; /* The census goes in the checkpoint. */
    bool restored;   /* It came from there. */
    bool saw_a_row;
    const char *doubt; /* Why nothing may be treated, or NULL. */

    /* While treating. */
    rs_writer *writer;
    rs_outcome_log *outcome_log;
    rs_statement *recheck, *refind;
    rs_target *marker;
    const rs_self_reference *self_reference;
    rs_arena passing; /* For one row. */
    rs_buffer scratch;
};

static rs_status bind_mark(rs_missing *missing, rs_error *err)
{
    const rs_binding *root = missing->context->root;
    const rs_missing_spec *spec = missing->spec;
    size_t at = 0;
    const rs_status status = rs_table_need(&at, root->table, spec->column, spec->where, err);
    if (status != RS_OK)
        return status;
    const rs_column *column = &root->table->columns[at];
    if (column->computed || at == root->checksum || rs_columns_have(root->match.keys, at))
        return rs_fail(err, RS_EJOB, spec->where, "mark a status column",
                       "column \"%s\" cannot take the mark: it is computed, matched on or the "
                       "checksum",
                       column->name);

    /* The mark may be an enum's label, but is not in the source's format for dates or numbers. */
    const rs_mapping *mapping = rs_binding_mapping(root, at);
    const rs_conversion plain = {.type = mapping ? mapping->conversion.type : column->type};
    const rs_conversion *conversion =
        mapping && plain.type == RS_TYPE_ENUM ? &mapping->conversion : &plain;
    const rs_value given = rs_value_string(spec->value);
    rs_reject_reason reason = {0};
    if (!rs_convert(missing->mark, &given, conversion, &missing->arena, &reason) ||
        !rs_column_fits(column, plain.type, missing->mark, &missing->arena, &reason))
        return rs_fail(err, RS_EJOB, spec->where, reason.detail,
                       "the mark \"%s\" for column \"%s\": %s", spec->value, column->name,
                       reason.cause);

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
    missing->operands = rs_arena_array(&missing->arena, count, sizeof(rs_value));
    for (size_t i = 0; i < count; i++)
        if (rs_operand_eval(&missing->operands[i], &missing->scope.operands[i], &scope) != RS_OK)
            return rs_fail(err, RS_EJOB, missing->spec->where, NULL,
                           "in the scope of <missing>: %s",
                           rs_reject_reason_to_text(&missing->arena, &scope.reason));
    return RS_OK;
}

/* The mark's column, if the job marks. */
static rs_columns mark_column(const rs_missing *missing)
{
    return (rs_columns){missing->marking.written.at, missing->spec->mark};
}

static bool is_mark(rs_missing *missing, const rs_value *stored)
{
    const rs_column *column = &missing->marking.table->columns[mark_column(missing).at[0]];
    return rs_column_holds(column, stored, missing->mark, &missing->scratch);
}

static rs_status count_row(void *user_data, const rs_value *row, rs_error *err)
{
    rs_missing *missing = user_data;
    if (missing->spec->mark &&
        is_mark(missing, &row[rs_seen_rows_columns(missing->seen_rows).count]))
        return RS_OK;
    const rs_status status = rs_seen_rows_add(missing->seen_rows, row, err);
    if (status != RS_OK || !missing->saves_rows)
        return status;
    return rs_missing_log_add(missing->checkpoint, RS_CHECKPOINT_ROW,
                              rs_seen_rows_last(missing->seen_rows), err);
}

static rs_query select_in_scope(const rs_missing *missing, rs_columns returns)
{
    return (rs_query){.verb = RS_SELECT,
                      .table = missing->context->root->table,
                      .condition = missing->scope.condition,
                      .operand_count = missing->scope.operand_count,
                      .returns = returns};
}

static rs_status count_rows(rs_missing *missing, rs_store *store, rs_error *err)
{
    const rs_query query =
        select_in_scope(missing, rs_columns_join(rs_seen_rows_columns(missing->seen_rows),
                                                 mark_column(missing), &missing->arena));
    return rs_store_scan(store, &query, missing->operands, count_row, missing, err);
}

static rs_status cast_doubt(rs_missing *missing, const char *doubt, rs_error *err)
{
    missing->doubt = doubt;
    return rs_missing_log_add(missing->checkpoint, RS_CHECKPOINT_DOUBT, rs_text_of(doubt), err);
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
        rs_missing_log_add(missing->checkpoint, RS_CHECKPOINT_LAYOUT, layout(missing), err);
    if (status == RS_OK)
        status = count_rows(missing, store, err);
    missing->in_scope = rs_seen_rows_size(missing->seen_rows);
    if (status != RS_OK || missing->saves_rows)
        return status;
    missing->scratch.length = 0;
    rs_buffer_varint(&missing->scratch, missing->in_scope);
    return rs_missing_log_add(missing->checkpoint, RS_CHECKPOINT_SIZE,
                              rs_buffer_view(&missing->scratch), err);
}

static rs_status restore(bool *sound, void *user_data, rs_missing_log_kind kind, rs_text entry,
                         rs_error *err)
{
    rs_missing *missing = user_data;
    switch (kind) {
    case RS_CHECKPOINT_LAYOUT:
        *sound = missing->restored = rs_text_equal(entry, layout(missing));
        return RS_OK;
    case RS_CHECKPOINT_SIZE:
        missing->restored = false;
        *sound = rs_text_varint(&missing->in_scope, &entry);
        return RS_OK;
    case RS_CHECKPOINT_ROW:
        missing->in_scope++;
        return rs_seen_rows_restore_row(sound, missing->seen_rows, entry, err);
    case RS_CHECKPOINT_NAME:
        return rs_seen_rows_restore_name(sound, missing->seen_rows, entry, err);
    case RS_CHECKPOINT_DOUBT:
        missing->doubt = rs_arena_copy(&missing->arena, entry.bytes, entry.length);
        return RS_OK;
    }
    *sound = false;
    return RS_OK;
}

static rs_status resume(rs_missing *missing, rs_writer *writer, rs_error *err)
{
    rs_missing_log_facts saved;
    rs_status status = rs_missing_log_load(&saved, missing->checkpoint, writer->connection.state,
                                           restore, missing, err);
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

rs_status rs_missing_begin(rs_missing *missing, rs_writer *writer, rs_missing_log *checkpoint,
                           rs_error *err)
{
    missing->checkpoint = checkpoint;
    if (rs_source_describe(missing->context->source)->is_rejects) {
        missing->doubt = "the source is a rejects file";
        return RS_OK;
    }
    if (!missing->keys_stay)
        rs_seen_rows_save_names(missing->seen_rows, checkpoint);
    const rs_status status = work_out_scope(missing, err);
    if (status != RS_OK)
        return status;
    return rs_missing_log_resumes(checkpoint)
               ? resume(missing, writer, err)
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
        rs_missing_log_touch(missing->checkpoint);
    return status;
}

/* The whole row, locked; or NULL if it has gone, been marked, left the scope or changed its key. */
static rs_status recheck(const rs_value **out, rs_missing *missing, const rs_value *counted,
                         rs_error *err)
{
    const rs_columns columns = rs_seen_rows_columns(missing->seen_rows);
    const size_t places = missing->context->root->table->identity.count;
    const rs_value *parameters = rs_values_join(counted, places, missing->operands,
                                                missing->scope.operand_count, &missing->passing);
    rs_call call = {0};
    const rs_status status =
        rs_statement_run(&call, missing->recheck, parameters, &missing->passing, err);
    bool stands = status == RS_OK && call.row_count;
    for (size_t i = places; stands && i < columns.count; i++)
        stands = rs_value_identical(&call.rows[columns.at[i]], &counted[i]);
    if (stands && missing->spec->mark)
        stands = !is_mark(missing, &call.rows[mark_column(missing).at[0]]);
    *out = stands ? call.rows : NULL;
    return status;
}

/* What the census keeps of a row besides its identity. */
static rs_columns name_columns(const rs_missing *missing)
{
    const rs_columns columns = rs_seen_rows_columns(missing->seen_rows);
    const size_t places = missing->context->root->table->identity.count;
    return (rs_columns){columns.at + places, columns.count - places};
}

/* Where a row is known by its place, deleting the row that it points at may have moved it. */
static rs_status refind(const rs_value **out, rs_missing *missing, const rs_value *found,
                        rs_error *err)
{
    rs_arena *arena = &missing->passing;
    const rs_columns names = name_columns(missing);
    const rs_value *parameters =
        rs_values_join(rs_values_at(found, names, arena), names.count, missing->operands,
                       missing->scope.operand_count, arena);
    rs_call call = {0};
    const rs_status status = rs_statement_run(&call, missing->refind, parameters, arena, err);
    *out = status == RS_OK && call.row_count ? call.rows : NULL;
    return status;
}

static rs_status spool_row(rs_spool *spool, rs_missing *missing, const rs_value *stored,
                           rs_error *err)
{
    missing->scratch.length = 0;
    for (size_t i = 0; i < missing->context->root->whole.count; i++)
        rs_value_pack(&missing->scratch, &stored[i]);
    return rs_spool_add(spool, rs_buffer_view(&missing->scratch), err);
}

static rs_status check_limit(const rs_missing *missing, uint64_t count, rs_error *err)
{
    const rs_limit limit = missing->spec->limit;
    const uint64_t in_scope = missing->in_scope;
    if (count && !missing->saw_a_row)
        return rs_fail(
            err, RS_EDATA, missing->spec->where, "see why the source is empty",
            "%" PRIu64 " of %" PRIu64
            " rows are not in the source, which is empty; whatever the limit, none was %s",
            count, in_scope, missing->spec->mark ? "marked" : "deleted");
    if (limit.is_percent ? 100 * (double)count <= limit.amount * (double)in_scope
                         : (double)count <= limit.amount)
        return RS_OK;
    return rs_fail(err, RS_EDATA, missing->spec->where,
                   "see that the source is complete; if it is, raise `limit` in <missing>",
                   "%" PRIu64 " of %" PRIu64 " rows are not in the source, which is over the limit "
                   "of %.15g%s; none was %s",
                   count, in_scope, limit.amount, limit.is_percent ? "%" : "",
                   missing->spec->mark ? "marked" : "deleted");
}

/* Spool the rows that have vanished. Once there are too many, the rest are only counted. */
static rs_status gather(rs_spool *vanished, rs_missing *missing, rs_error *err)
{
    const rs_value *counted = NULL, *stored = NULL;
    uint64_t count = 0;
    bool too_many = false;
    rs_status status = RS_OK;
    while ((status = rs_seen_rows_next_unseen(&counted, missing->seen_rows, err)) == RS_OK) {
        rs_arena_reset(&missing->passing);
        if (!too_many)
            status = recheck(&stored, missing, counted, err);
        if (status == RS_OK && !too_many && stored)
            status = spool_row(vanished, missing, stored, err);
        if (status != RS_OK)
            return status;
        count += stored != NULL;
        too_many = too_many || check_limit(missing, count, err) != RS_OK;
    }
    return status == RS_DONE ? check_limit(missing, count, err) : status;
}

static rs_status mark_row(const rs_reject_reason **refusal, rs_missing *missing,
                          const rs_value *stored, rs_error *err)
{
    const rs_matched_row matched = rs_matched_row_of(&missing->marking, stored, &missing->passing);
    rs_write *write = NULL, **end = &write;
    rs_write_add(&end, &missing->marking, RS_UPDATE, missing->mark, &matched, &missing->passing);
    const rs_status status = rs_target_write(missing->marker, &write, 1, &missing->passing, err);
    *refusal = write->refusal;
    if (status != RS_OK)
        return status;
    return *refusal ? RS_EROW : rs_writer_note(missing->writer, write, err);
}

/* A row waits for those that would cascade from it, so that only vanished rows go. */
static rs_status delete_row(const rs_reject_reason **refusal, rs_missing *missing,
                            const rs_value *stored, rs_error *err)
{
    static const rs_reject_reason cascades = {.cause =
                                                  "that would cascade to rows of the same table "
                                                  "which are to stay"};
    bool has_dependents = false;
    const rs_status status = rs_self_reference_has_dependents(
        &has_dependents, missing->self_reference, missing->writer->connection.target, stored,
        &missing->passing, err);
    if (status != RS_OK)
        return status;
    if (!has_dependents)
        return rs_writer_delete(refusal, missing->writer, stored, err);
    *refusal = &cascades;
    return RS_EROW;
}

/* RS_EROW, described in `err`, if the database refuses. */
static rs_status treat_row(rs_missing *missing, const rs_value *found, rs_error *err)
{
    /* Treating an earlier row may have changed this one, or taken it away. */
    const rs_binding *root = missing->context->root;
    rs_arena *arena = &missing->passing;
    const rs_value *stored = NULL;
    const rs_reject_reason *refusal = NULL;
    rs_status status =
        recheck(&stored, missing,
                rs_values_at(found, rs_seen_rows_columns(missing->seen_rows), arena), err);
    if (status == RS_OK && !stored && missing->refind)
        status = refind(&stored, missing, found, err);
    if (status == RS_OK && stored)
        status = missing->spec->mark ? mark_row(&refusal, missing, stored, err)
                                     : delete_row(&refusal, missing, stored, err);
    if (status != RS_OK && refusal)
        return rs_fail(err, status == RS_EROW ? RS_EROW : RS_EDATA, missing->spec->where,
                       "mend that, or leave the row out of the scope of <missing>",
                       "the row with %s is not in the source, but cannot be %s: %s",
                       rs_row_label(root->table, rs_row_label_columns(root, arena), found, arena),
                       missing->spec->mark ? "marked" : "deleted",
                       rs_reject_reason_to_text(arena, refusal));
    if (status != RS_OK)
        return status;
    rs_batch_count_outcome(&missing->writer->batch, RS_VANISHED, 1);
    return rs_outcome_log_vanished(missing->outcome_log, found, err);
}

/* Treat the `waiting` rows. RS_DONE if all were; RS_OK if some were, and the others, which may
 * have been held by those, are in `refused`. */
static rs_status treat_round(rs_spool *refused, rs_missing *missing, rs_spool *waiting,
                             rs_error *err)
{
    const size_t width = missing->context->root->whole.count;
    bool any_treated = false, any_refused = false;
    rs_text entry;
    rs_status status = RS_OK;
    while (status == RS_OK && (status = rs_spool_next(&entry, waiting, err)) == RS_OK) {
        rs_arena_reset(&missing->passing);
        rs_arena_reset(&missing->writer->arena);
        rs_value *found = rs_arena_array(&missing->passing, width, sizeof *found);
        for (size_t i = 0; i < width; i++)
            rs_value_unpack(&found[i], &entry);
        status = treat_row(missing, found, err);
        any_treated |= status == RS_OK;
        any_refused |= status == RS_EROW;
        if (status == RS_EROW)
            status = spool_row(refused, missing, found, err);
    }
    if (status != RS_DONE || !any_refused)
        return status;
    err->status = RS_EDATA;
    return any_treated ? RS_OK : RS_EDATA;
}

static rs_status prepare_finders(rs_missing *missing, rs_error *err)
{
    const rs_binding *root = missing->context->root;
    rs_store *store = missing->writer->connection.store;
    rs_query query = select_in_scope(missing, root->whole);
    query.keys = root->table->identity;
    query.for_update = true;
    const rs_status status = rs_store_prepare(&missing->recheck, store, &query, err);
    if (status != RS_OK || !root->table->identity_moves || missing->spec->mark)
        return status;
    query.keys = name_columns(missing);
    query.limit = 1;
    return rs_store_prepare(&missing->refind, store, &query, err);
}

rs_status rs_missing_treat(rs_missing *missing, rs_writer *writer, rs_outcome_log *outcome_log,
                           rs_error *err)
{
    if (missing->doubt) {
        rs_context_notice(missing->context, RS_NOTICE_WARNING,
                          "no missing rows were %s, because %s",
                          missing->spec->mark ? "marked" : "deleted", missing->doubt);
        return RS_OK;
    }
    const rs_binding *root = missing->context->root;
    missing->writer = writer;
    missing->outcome_log = outcome_log;
    missing->self_reference = rs_self_references_of(root->table, &missing->arena);
    if (missing->spec->mark)
        missing->marker = rs_target_new(&missing->marking, writer->connection.store,
                                        writer->plan->images, &missing->arena);

    rs_spool *waiting = rs_spool_new(missing->memory_bytes / 16);
    rs_status status = prepare_finders(missing, err);
    if (status == RS_OK)
        status = gather(waiting, missing, err);
    while (status == RS_OK) {
        rs_spool *refused = rs_spool_new(missing->memory_bytes / 16);
        status = treat_round(refused, missing, waiting, err);
        rs_spool_free(waiting);
        waiting = refused;
    }
    rs_spool_free(waiting);
    return status == RS_DONE ? RS_OK : status;
}
