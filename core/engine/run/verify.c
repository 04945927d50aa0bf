/* Find the stored rows that no longer fit their checksum, and clear it on request. */
#include "base/monitor.h"
#include "engine/bind/columns.h"
#include "engine/bind/row_label.h"
#include "engine/run/originals.h"
#include "engine/transform/compare.h"
#include "scratch/spool.h"

#include <rowsmith/trust.h>

static const char misfit[] = "no longer fits its checksum";

/* A scanned row is the checksummed columns in the checksum's order, the checksum, the identity, and
 * then the columns that name it. */
typedef struct {
    rs_context *context;
    rs_finding_fn *on_row;
    rs_verification *counts;
    rs_columns scanned, names;
    rs_columns guard; /* The checksum and the identity. */
    rs_conversion *conversions;
    rs_value *values;
    size_t *order;
    rs_hasher *hasher;
    rs_buffer scratch;
    rs_arena passing;
    rs_spool *drifted;  /* The guard of each row to repair; or NULL. */
    rs_spool *doubtful; /* Each row that does not fit, but has values that may only have been
                           normalized. */
    uint64_t doubtful_count;
} verifier;

static rs_status check_job(const rs_context *context, bool repair, rs_error *err)
{
    const rs_binding *root = context->root;
    const char *where = root->spec->where;
    if (root->child_count)
        return rs_fail(
            err, RS_EJOB, root->spec->children->where, NULL,
            "a job with children cannot be verified: the checksum is a whole document's");
    for (size_t i = 0; i < root->mapping_count; i++) {
        const rs_map_spec *map = root->mappings[i].spec;
        if (root->mappings[i].in_checksum && map->empty == RS_EMPTY_KEEP)
            return rs_fail(err, RS_EJOB, map->where, NULL,
                           "a job with empty=\"keep\" cannot be verified: a row does not show "
                           "which of its values the source left out");
        if (root->mappings[i].in_checksum && root->search.columns[i] == RS_NO_COLUMN)
            return rs_fail(err, RS_EJOB, map->where, "name it with `alternate`",
                           "the job cannot be verified: \"%s\" has no column for \"%s\"",
                           root->search.table->name, map->to);
    }
    if (root->search.checksum == RS_NO_COLUMN)
        return rs_fail(err, RS_EJOB, where, NULL,
                       "there is nothing to verify: the job keeps no checksum in \"%s\"",
                       root->search.table->name);
    if (repair && root->search.table != root->table)
        return rs_fail(err, RS_EJOB, where,
                       "verify without --repair, and clear the checksums yourself",
                       "\"%s\" is the job's alternate table, which is never written",
                       root->search.table->name);
    return RS_OK;
}

static void lay_out(verifier *v)
{
    const rs_binding *root = v->context->root;
    rs_arena *arena = &v->context->arena;
    v->conversions = rs_arena_array(arena, root->checksum_count, sizeof *v->conversions);
    v->order = rs_arena_array(arena, root->checksum_count, sizeof *v->order);
    v->values = rs_arena_array(arena, root->checksum_count, sizeof *v->values);
    for (size_t i = 0; i < root->checksum_count; i++) {
        rs_columns_add(&v->scanned, root->search.columns[root->checksum_order[i]], arena);
        v->conversions[i].type = root->mappings[root->checksum_order[i]].conversion.type;
        v->order[i] = i;
    }
    v->guard = rs_columns_join((rs_columns){&root->search.checksum, 1},
                               root->search.table->identity, arena);
    v->names = rs_row_label_searched_columns(root, arena);
    v->scanned = rs_columns_join(rs_columns_join(v->scanned, v->guard, arena), v->names, arena);
    v->hasher = rs_hasher_new(root->checksum_names);
}

static const rs_column *column_at(const verifier *v, size_t i)
{
    return &v->context->root->search.table->columns[v->scanned.at[i]];
}

/* Why the row does not fit its checksum, or NULL. */
static const char *drift_of(verifier *v, const rs_value *row)
{
    const size_t count = v->context->root->checksum_count;
    for (size_t i = 0; i < count; i++) {
        rs_reject_reason reason;
        if (!rs_convert(&v->values[i], &row[i], &v->conversions[i], &v->passing, &reason))
            return rs_arena_format(&v->passing, "%s (%s: %s)", misfit, column_at(v, i)->name,
                                   reason.cause);
    }
    v->scratch.length = 0;
    rs_checksum_values(&v->scratch, v->values, v->order, count);
    rs_hasher_add(v->hasher, rs_buffer_view(&v->scratch));
    const rs_digest digest = rs_hasher_finish(v->hasher);
    char hex[RS_DIGEST_HEX];
    rs_digest_to_text(hex, &digest);
    const rs_value checksum = rs_value_text(hex, sizeof hex);
    return rs_value_identical(&row[count], &checksum) ? NULL : misfit;
}

static void report_row(verifier *v, const rs_value *named, const char *reason)
{
    const rs_table *table = v->context->root->search.table;
    rs_value *whole = rs_arena_array(&v->passing, table->column_count, sizeof *whole);
    for (size_t i = 0; i < v->names.count; i++)
        whole[v->names.at[i]] = named[i];
    const rs_finding finding = {RS_FINDING_DRIFTED, table->name,
                                rs_row_label(table, v->names, whole, &v->passing), reason};
    if (v->on_row)
        v->on_row(v->context->options.context, &finding);
}

static rs_status keep(rs_spool *spool, verifier *v, const rs_value *values, size_t count,
                      rs_error *err)
{
    v->scratch.length = 0;
    for (size_t i = 0; i < count; i++)
        rs_value_pack(&v->scratch, &values[i]);
    return rs_spool_add(spool, rs_buffer_view(&v->scratch), err);
}

static rs_status note_drift(verifier *v, const rs_value *row, const char *reason, rs_error *err)
{
    const rs_value *guard = row + v->context->root->checksum_count;
    v->counts->drifted++;
    report_row(v, guard + v->guard.count, reason);
    return v->drifted ? keep(v->drifted, v, guard, v->guard.count, err) : RS_OK;
}

static bool may_be_normalized(const verifier *v, const rs_value *row)
{
    for (size_t i = 0; i < v->context->root->checksum_count; i++)
        if (column_at(v, i)->normalizes && row[i].kind != RS_NULL)
            return true;
    return false;
}

static rs_status verify_row(void *user_data, const rs_value *row, rs_error *err)
{
    verifier *v = user_data;
    if (row[v->context->root->checksum_count].kind == RS_NULL) {
        v->counts->unsummed++;
        return RS_OK;
    }
    v->counts->checked++;
    rs_arena_reset(&v->passing);
    const char *reason = drift_of(v, row);
    if (!reason)
        return RS_OK;
    if (!may_be_normalized(v, row))
        return note_drift(v, row, reason, err);
    v->doubtful_count++;
    return keep(v->doubtful, v, row, v->scanned.count, err);
}

/* Whether the row is what the database makes of the packed `original` values. */
static rs_status holds(bool *out, verifier *v, const rs_value *row, rs_text original, rs_error *err)
{
    rs_status status = RS_OK;
    *out = true;
    for (size_t i = 0; *out && status == RS_OK && i < v->context->root->checksum_count; i++) {
        const rs_column *column = column_at(v, i);
        rs_value value, normalized = {0};
        rs_value_unpack(&value, &original);
        *out = rs_column_holds(column, &row[i], &value, &v->scratch);
        if (*out || !column->normalizes || value.kind == RS_NULL)
            continue;
        status =
            rs_store_normalize(&normalized, v->context->store, column, &value, &v->passing, err);
        *out = rs_value_identical(&row[i], &normalized);
    }
    return status;
}

static rs_status judge_row(verifier *v, const rs_value *row, rs_keymap *originals, rs_error *err)
{
    const rs_value *checksum = &row[v->context->root->checksum_count];
    rs_text original = {0};
    rs_status status =
        rs_keymap_get(&original, originals, rs_key_of(rs_value_show(&v->passing, checksum)), err);
    if (status != RS_OK)
        return status;
    if (!original.bytes)
        return note_drift(
            v, row,
            "was edited, or only reformatted by the database: no row of the source has "
            "its checksum",
            err);
    bool same = false;
    status = holds(&same, v, row, original, err);
    return status != RS_OK || same ? status : note_drift(v, row, misfit, err);
}

static rs_status judge_doubtful(verifier *v, rs_error *err)
{
    rs_context *context = v->context;
    rs_keymap *originals = rs_keymap_new(context->options.memory_bytes / 2, v->doubtful_count);
    rs_status status = rs_originals_read(originals, context, err);
    if (status != RS_OK && status != RS_ECANCELLED) {
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "the source is needed to tell an edit from a reformatted value: %s: %s",
                          err->where, err->message);
        status = RS_OK;
    }
    rs_value *row = rs_arena_array(&context->arena, v->scanned.count, sizeof *row);
    rs_text entry;
    while (status == RS_OK && (status = rs_spool_next(&entry, v->doubtful, err)) == RS_OK) {
        for (size_t i = 0; i < v->scanned.count; i++)
            rs_value_unpack(&row[i], &entry);
        rs_arena_reset(&v->passing);
        status = rs_monitor_check(context->options.monitor, err);
        if (status == RS_OK)
            status = judge_row(v, row, originals, err);
    }
    rs_keymap_free(originals);
    return status == RS_DONE ? RS_OK : status;
}

/* A row that a run has written since the scan has another checksum, and is left alone. */
static rs_status repair_rows(verifier *v, rs_error *err)
{
    rs_store *store = v->context->store;
    const rs_query query = {.verb = RS_UPDATE,
                            .table = v->context->root->table,
                            .writes = {v->guard.at, 1},
                            .keys = v->guard};
    rs_value *parameters =
        rs_arena_array(&v->context->arena, 1 + v->guard.count, sizeof *parameters);
    rs_statement *clear = NULL;
    uint64_t repaired = 0;
    rs_text entry;
    rs_status status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = rs_store_prepare(&clear, store, &query, err);
    while (status == RS_OK && (status = rs_spool_next(&entry, v->drifted, err)) == RS_OK) {
        for (size_t i = 0; i < v->guard.count; i++)
            rs_value_unpack(&parameters[1 + i], &entry);
        rs_call call = {0};
        rs_arena_reset(&v->passing);
        status = rs_statement_run(&call, clear, parameters, &v->passing, err);
        repaired += call.row_count;
    }
    if (status == RS_DONE)
        status = rs_store_commit(store, err);
    v->counts->repaired = status == RS_OK ? repaired : 0;
    return status;
}

static rs_status verify_table(verifier *v, bool repair, rs_error *err)
{
    rs_context *context = v->context;
    lay_out(v);
    if (repair)
        v->drifted = rs_spool_new(context->options.memory_bytes / 4);
    v->doubtful = rs_spool_new(context->options.memory_bytes / 4);
    const rs_query query = {
        .verb = RS_SELECT, .table = context->root->search.table, .returns = v->scanned};
    const char *activity = rs_monitor_announce(context->options.monitor, "verifying checksums");
    rs_status status = rs_store_scan(context->store, &query, NULL, verify_row, v, err);
    if (status == RS_OK && v->doubtful_count)
        status = judge_doubtful(v, err);
    rs_monitor_announce(context->options.monitor, activity);
    return status == RS_OK && repair && v->counts->drifted ? repair_rows(v, err) : status;
}

rs_status rs_job_verify(rs_verification *out, const rs_job *job, const rs_run_options *options,
                        bool repair, rs_finding_fn *on_row, rs_error *err)
{
    *out = (rs_verification){0};
    verifier v = {.on_row = on_row, .counts = out};
    rs_status status =
        rs_context_open(&v.context, job, options, repair ? RS_ACCESS_WRITE : RS_ACCESS_READ, err);
    if (status == RS_OK)
        status = check_job(v.context, repair, err);
    if (status == RS_OK)
        status = verify_table(&v, repair, err);
    rs_spool_free(v.drifted);
    rs_spool_free(v.doubtful);
    rs_hasher_free(v.hasher);
    rs_buffer_free(&v.scratch);
    rs_arena_free(&v.passing);
    rs_context_close(v.context);
    return status;
}
