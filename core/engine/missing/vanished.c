/* <missing>, once the source has been read: delete, mark or close the rows that it did not name. */
#include "engine/bind/row_label.h"
#include "engine/missing/missing_state.h"
#include "engine/write/dml.h"

#include <inttypes.h>

enum { LONGEST_GROUP = 1024 };

static bool has_vanished(rs_missing *missing, const rs_value *stored, const rs_value *counted)
{
    const rs_columns columns = rs_seen_rows_columns(missing->seen_rows);
    for (size_t i = missing->context->root->table->identity.count; i < columns.count; i++)
        if (!rs_value_identical(&stored[columns.at[i]], &counted[i]))
            return false;
    return !missing->spec->mark ||
           !rs_missing_is_mark(missing, &stored[rs_missing_mark_column(missing).at[0]]);
}

/* Replace each row, as it was counted, by the whole row, locked; or by NULL if it has gone, been
 * marked, left the scope or changed its key. */
static rs_status recheck(const rs_value **rows, size_t count, rs_missing *missing, rs_error *err)
{
    rs_arena *arena = &missing->passing;
    const size_t places = missing->context->root->table->identity.count;
    rs_call *calls = rs_arena_take(arena, count * sizeof *calls);
    for (size_t i = 0; i < count; i++)
        calls[i] = (rs_call){.statement = missing->recheck,
                             .parameters = rs_values_join(rows[i], places, missing->operands,
                                                          missing->operand_count, arena)};
    rs_status status = rs_store_call(missing->writer->connection.store, calls, count, arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        rs_call *call = &calls[i];
        if (call->refusal) /* Alone, it fails with a message. */
            status = rs_statement_run(call, call->statement, call->parameters, arena, err);
        rows[i] = call->row_count && has_vanished(missing, call->rows, rows[i]) ? call->rows : NULL;
    }
    return status;
}

/* What the seen rows keep of a row besides its identity. */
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
    const rs_value *parameters = rs_values_join(rs_values_at(found, names, arena), names.count,
                                                missing->operands, missing->operand_count, arena);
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
            count, in_scope, rs_missing_verb(missing));
    if (limit.is_percent ? 100 * (double)count <= limit.amount * (double)in_scope
                         : (double)count <= limit.amount)
        return RS_OK;
    return rs_fail(err, RS_EDATA, missing->spec->where,
                   "see that the source is complete; if it is, raise `limit` in <missing>",
                   "%" PRIu64 " of %" PRIu64 " rows are not in the source, which is over the limit "
                   "of %.15g%s; none was %s",
                   count, in_scope, limit.amount, limit.is_percent ? "%" : "",
                   rs_missing_verb(missing));
}

/* The next group of rows that the source has not named. RS_DONE if it is the last. */
static rs_status next_unseen(const rs_value **rows, size_t *count, rs_missing *missing,
                             rs_error *err)
{
    const size_t width = rs_seen_rows_columns(missing->seen_rows).count;
    rs_arena_reset(&missing->passing);
    for (*count = 0; *count < missing->group_rows; ++*count) {
        const rs_value *counted = NULL;
        const rs_status status = rs_seen_rows_next_unseen(&counted, missing->seen_rows, err);
        if (status != RS_OK)
            return status;
        rs_value *copy = rs_arena_take(&missing->passing, width * sizeof *copy);
        for (size_t i = 0; i < width; i++)
            copy[i] = rs_value_copy(&missing->passing, &counted[i]);
        rows[*count] = copy;
    }
    return RS_OK;
}

/* A detailed preview lists the vanished rows even when there are too many to treat. */
static bool lists_all(const rs_missing *missing)
{
    return missing->context->options.dry_run && missing->context->options.details;
}

/* Spool the rows that have vanished. Once there are too many, the rest are only counted. */
static rs_status gather(rs_spool *vanished, rs_missing *missing, rs_error *err)
{
    const rs_value *rows[LONGEST_GROUP];
    uint64_t total = 0;
    rs_status status = RS_OK;
    for (bool more = true, too_many = false; status == RS_OK && more;) {
        size_t count = 0;
        status = next_unseen(rows, &count, missing, err);
        more = status == RS_OK;
        if (more || status == RS_DONE)
            status = too_many ? RS_OK : recheck(rows, count, missing, err);
        for (size_t i = 0; status == RS_OK && i < count; i++) {
            total += rows[i] != NULL;
            status = rows[i] && !too_many ? spool_row(vanished, missing, rows[i], err) : RS_OK;
        }
        too_many = too_many || (status == RS_OK && !lists_all(missing) &&
                                check_limit(missing, total, err) != RS_OK);
    }
    return status == RS_OK ? check_limit(missing, total, err) : status;
}

static rs_status mark_rows(rs_removal *out, rs_missing *missing, const rs_value *const *stored,
                           size_t count, rs_error *err)
{
    rs_arena *arena = &missing->passing;
    rs_write **writes = rs_arena_take(arena, count * sizeof *writes);
    for (size_t i = 0; i < count; i++) {
        const rs_matched_row matched = rs_matched_row_of(&missing->marking, stored[i], arena);
        rs_write **end = &writes[i];
        rs_write_add(&end, &missing->marking, RS_UPDATE, missing->mark, &matched, arena);
    }
    rs_status status = rs_target_write(missing->marker, writes, count, arena, err);
    for (size_t i = 0; i < count; i++) {
        out[i].refusal = writes[i]->refusal;
        if (status == RS_OK && !out[i].refusal)
            status = rs_writer_note(missing->writer, writes[i], err);
    }
    return status;
}

/* A row waits for those that would cascade from it, so that only vanished rows go. */
static rs_status delete_rows(rs_removal *out, rs_missing *missing, const rs_value *const *stored,
                             size_t count, rs_error *err)
{
    static const rs_reject_reason cascades = {
        .cause = "that would cascade to rows of the same table which are to stay"};
    assert(count == 1 || !missing->self_reference);
    bool has_dependents = false;
    const rs_status status = rs_self_reference_has_dependents(
        &has_dependents, missing->self_reference, missing->writer->connection.target, stored[0],
        &missing->passing, err);
    out[0].refusal = has_dependents ? &cascades : NULL;
    if (status != RS_OK || has_dependents)
        return status;
    return rs_writer_delete(out, missing->writer, stored, count, err);
}

/* Give each of the rows that were `found` its place in `out`. */
static rs_status treat_rows(rs_removal *out, rs_missing *missing, const rs_value *const *found,
                            size_t count, rs_error *err)
{
    /* Treating earlier rows may have changed these, or taken them away. */
    rs_arena *arena = &missing->passing;
    const rs_value **stored = rs_arena_take(arena, count * sizeof *stored);
    size_t *places = rs_arena_take(arena, count * sizeof *places), left = 0;
    for (size_t i = 0; i < count; i++)
        stored[i] = rs_values_at(found[i], rs_seen_rows_columns(missing->seen_rows), arena);
    rs_status status = recheck(stored, count, missing, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (!stored[i] && missing->refind)
            status = refind(&stored[i], missing, found[i], err);
        places[left] = i;
        stored[left] = stored[i];
        left += stored[i] != NULL;
    }
    rs_removal *given = rs_arena_array(arena, count, sizeof *given);
    if (status == RS_OK && left)
        status = (missing->spec->mark ? mark_rows : delete_rows)(given, missing, stored, left, err);
    for (size_t i = 0; i < left; i++)
        out[places[i]] = given[i];
    return status;
}

static void describe_refusal(rs_missing *missing, const rs_value *found,
                             const rs_reject_reason *refusal, rs_error *err)
{
    const rs_binding *root = missing->context->root;
    rs_arena *arena = &missing->passing;
    rs_error_set(err, RS_EDATA, missing->spec->where,
                 "fix that, or leave the row out of the scope of <missing>",
                 "the row with %s is not in the source, but cannot be %s: %s",
                 rs_row_label(root->table, rs_row_label_columns(root, arena), found, arena),
                 rs_missing_verb(missing), rs_reject_reason_to_text(arena, refusal));
}

/* The next group of whole rows. RS_DONE if there are none. */
static rs_status next_waiting(const rs_value **rows, size_t *count, rs_missing *missing,
                              rs_spool *waiting, rs_error *err)
{
    rs_arena *arena = &missing->passing;
    const size_t width = missing->context->root->whole.count;
    rs_arena_reset(arena);
    rs_arena_reset(&missing->writer->arena);
    for (*count = 0; *count < missing->group_rows; ++*count) {
        rs_text entry;
        const rs_status status = rs_spool_next(&entry, waiting, err);
        if (status != RS_OK)
            return status == RS_DONE && *count ? RS_OK : status;
        entry.bytes = rs_arena_copy(arena, entry.bytes, entry.length);
        rs_value *row = rs_arena_array(arena, width, sizeof *row);
        for (size_t i = 0; i < width; i++)
            rs_value_unpack(&row[i], &entry);
        rows[*count] = row;
    }
    return RS_OK;
}

/* Treat the `waiting` rows. RS_DONE if all were; RS_OK if some were, and the others, which may
 * have been held by those, are in `refused`. */
static rs_status treat_round(rs_spool *refused, rs_missing *missing, rs_spool *waiting,
                             rs_error *err)
{
    const rs_value *found[LONGEST_GROUP];
    size_t count = 0;
    bool any_treated = false, any_refused = false;
    rs_status status = RS_OK;
    while (status == RS_OK &&
           (status = next_waiting(found, &count, missing, waiting, err)) == RS_OK) {
        rs_removal *removals = rs_arena_array(&missing->passing, count, sizeof *removals);
        status = treat_rows(removals, missing, found, count, err);
        for (size_t i = 0; i < count; i++) {
            const rs_reject_reason *refusal = removals[i].refusal;
            any_refused |= refusal != NULL;
            any_treated |= refusal == NULL;
            if (refusal && (status == RS_OK || status == RS_ELOST)) {
                describe_refusal(missing, found[i], refusal, err);
                status = status == RS_OK ? spool_row(refused, missing, found[i], err) : RS_EDATA;
            } else if (status == RS_OK) {
                rs_batch_count_outcome(&missing->writer->batch, RS_VANISHED, 1);
                status = rs_outcome_log_vanished(missing->outcome_log, found[i], removals[i].writes,
                                                 err);
            }
        }
    }
    if (status != RS_DONE || !any_refused)
        return status;
    return any_treated ? RS_OK : RS_EDATA;
}

/* The run has failed already, so a further failure only cuts the list short. */
static void list_untreated(rs_missing *missing, rs_spool *waiting)
{
    const rs_value *found[LONGEST_GROUP];
    size_t count = 0;
    rs_error err;
    rs_status status = RS_OK;
    while (status == RS_OK && next_waiting(found, &count, missing, waiting, &err) == RS_OK)
        for (size_t i = 0; status == RS_OK && i < count; i++)
            status = rs_outcome_log_vanished(missing->outcome_log, found[i], NULL, &err);
}

static rs_status prepare_finders(rs_missing *missing, rs_error *err)
{
    const rs_binding *root = missing->context->root;
    rs_store *store = missing->writer->connection.store;
    rs_query query = rs_missing_select(missing, root->whole);
    query.keys = root->table->identity;
    query.for_update = true;
    const rs_status status = rs_store_prepare(&missing->recheck, store, &query, err);
    if (status != RS_OK || !root->table->identity_moves || missing->spec->mark)
        return status;
    query.keys = name_columns(missing);
    query.limit = 1;
    return rs_store_prepare(&missing->refind, store, &query, err);
}

static bool can_group(const rs_context *context)
{
    return !context->options.plain && rs_store_about(context->store)->round_trips &&
           (rs_store_capabilities(context->store, context->root->table) & RS_CAN_ROLL_BACK) &&
           rs_vanished_rows_are_independent(context);
}

rs_status rs_missing_treat(rs_missing *missing, rs_writer *writer, rs_outcome_log *outcome_log,
                           rs_error *err)
{
    if (missing->doubt) {
        rs_context_notice(missing->context, RS_NOTICE_WARNING,
                          "no missing rows were %s, because %s", rs_missing_verb(missing),
                          missing->doubt);
        return RS_OK;
    }
    const rs_binding *root = missing->context->root;
    missing->writer = writer;
    missing->outcome_log = outcome_log;
    missing->group_rows = can_group(missing->context) ? LONGEST_GROUP : 1;
    if (!missing->spec->close)
        missing->self_reference = rs_self_references_of(root->table, &missing->arena);
    if (missing->spec->mark)
        missing->marker = rs_target_new(&missing->marking, writer->connection.store,
                                        writer->plan->images, &missing->arena);

    rs_spool *waiting = rs_spool_new(missing->memory_bytes / 16);
    rs_status status = prepare_finders(missing, err);
    if (status == RS_OK)
        status = gather(waiting, missing, err);
    if (status == RS_EDATA && lists_all(missing))
        list_untreated(missing, waiting);
    while (status == RS_OK) {
        rs_spool *refused = rs_spool_new(missing->memory_bytes / 16);
        status = treat_round(refused, missing, waiting, err);
        rs_spool_free(waiting);
        waiting = refused;
    }
    rs_spool_free(waiting);
    return status == RS_DONE ? RS_OK : status;
}
