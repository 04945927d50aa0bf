/* Carry out what was decided for rows. */
#include "engine/write/dml.h"

#include "engine/bind/qualification.h"
#include "engine/transform/compare.h"
#include "engine/write/children.h"
#include "engine/write/documents.h"
#include "engine/write/request_id.h"
#include "engine/write/versions.h"
#include "engine/write/xref_write.h"

/* A group of documents is tried again between those that failed, but only so often. */
enum { MOST_ATTEMPTS = 4 };

/* Where others write too, what the index remembers may by now name another row. And a row sought by
 * its place alone is sought, and locked, in every partition on another server. */
const rs_value *rs_row_guard(const rs_row *row, const rs_writer *writer)
{
    const rs_binding *root = writer->context->root;
    const bool by_place = root->table->identity_moves && root->match.keys.count;
    const bool shared = !rs_store_about(writer->connection.store)->one_writer;
    /* A form would be asked before each write, and its IDs never come to name another entry. */
    if (root->table->assigns_ids)
        return NULL;
    return shared && (row->from_index || by_place) ? row->entry.operands : NULL;
}

/* What a row does to the root table for one of its matches, or for none. */
static rs_write *add_root_write(rs_write ***list, const rs_writer *writer, const rs_row *row,
                                const rs_matched_row *matched, rs_arena *arena)
{
    const rs_binding *root = writer->context->root;
    const bool inserts = !matched || writer->context->spec->alternate_table;
    const rs_verb verb = inserts ? RS_INSERT : row->outcome == RS_DELETED ? RS_DELETE : RS_UPDATE;
    rs_write *write =
        rs_write_add(list, root, verb, row->entry.values, inserts ? NULL : matched, arena);
    write->guard = inserts ? NULL : rs_row_guard(row, writer);
    return write;
}

void rs_row_refuse(rs_row *row, const rs_reject_reason *refusal, const rs_binding *root,
                   rs_arena *arena)
{
    rs_reject_reason reason = *refusal;
    for (size_t i = 0; reason.column && row->entry.values && i < root->mapping_count; i++) {
        const rs_mapping *mapping = &root->mappings[i];
        if (!reason.field && strcmp(mapping->column->name, reason.column) == 0) {
            reason.field = rs_expr_sole_field(mapping->spec->value);
            reason.value = row->entry.values[i];
        }
    }
    rs_row_decide(row, RS_REJECTED, rs_reject_reason_keep(arena, &reason));
    row->refused = true;
    row->writes = NULL;
    row->pairs = (rs_edits){0};
}

/* Rows of one write each go to the store together, and it undoes any that it refuses. */
static rs_status write_together(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    if (!count)
        return RS_OK;
    rs_write **writes = rs_arena_take(&writer->arena, count * sizeof *writes);
    for (size_t i = 0; i < count; i++) {
        rs_write **list = &rows[i]->writes;
        const rs_matched_row *matched = rows[i]->used_matches ? rows[i]->matches : NULL;
        writes[i] = add_root_write(&list, writer, rows[i], matched, &writer->arena);
        writes[i]->reads = rows[i]->reads;
    }
    const rs_status status =
        rs_target_write(writer->connection.target, writes, count, &writer->arena, err);
    for (size_t i = 0; i < count; i++)
        if (writes[i]->refusal)
            rs_row_refuse(rows[i], writes[i]->refusal, writer->context->root, &writer->arena);
    return status;
}

/* Write the row for one match, or for none, with its children and its cross references. */
static rs_status write_match(rs_row_savepoint *savepoint, rs_row *row,
                             const rs_matched_row *matched)
{
    rs_writer *writer = savepoint->writer;
    const bool deletes = row->outcome == RS_DELETED;
    const bool writes = !matched || deletes || (row->outcome == RS_UPDATED && !matched->same);
    if (matched && !matched->stored &&
        (writer->context->root->child_count || writer->batch.has_pairs))
        return rs_row_savepoint_reject(
            savepoint, (rs_reject_reason){.cause = "someone else removed the matched row"});

    rs_status status = RS_OK;
    if (matched && matched->stored && writes && row->record)
        status = rs_pairs_check_reused_key(savepoint, row, matched->stored);
    if (status == RS_OK && matched && writes &&
        (deletes || writer->context->spec->mode == RS_MODE_DELSERT))
        status = rs_children_clear(savepoint, writer->connection.target, matched->stored);
    const rs_value *stored = matched ? matched->stored : NULL;
    if (status == RS_OK && writes) {
        rs_write *write = add_root_write(&savepoint->list, writer, row, matched, &writer->arena);
        status = rs_row_savepoint_write(savepoint, writer->connection.target, write);
        stored = deletes ? stored : write->after;
    }
    if (status != RS_OK)
        return status;
    if (deletes)
        return rs_pairs_remove(savepoint, row, stored);
    if (writes)
        status = rs_children_fill(savepoint, writer->connection.target, &row->entry, stored);
    return status == RS_OK ? rs_pairs_store(savepoint, row, stored) : status;
}

/* Without a savepoint, what was written before a refusal stays, and is counted. */
static rs_status write_without_savepoint(rs_writer *writer, rs_row *row, rs_error *err)
{
    rs_row_savepoint attempt = {.writer = writer, .list = &row->writes, .err = err};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < rs_max(row->used_matches, 1); i++)
        status = write_match(&attempt, row, row->used_matches ? &row->matches[i] : NULL);
    if (status != RS_EROW)
        return status;
    if (row->writes && !attempt.refused) {
        rs_context_notice(writer->context, RS_NOTICE_WARNING,
                          "a row was written without its cross reference: %s",
                          rs_reject_reason_to_text(&writer->arena, attempt.reason));
        return RS_OK;
    }
    rs_write **refused = &row->writes;
    while (*refused && !(*refused)->refusal)
        refused = &(*refused)->next;
    *refused = NULL;
    if (row->writes)
        rs_writer_drop_index(writer);
    status = rs_writer_note(writer, row->writes, err);
    rs_row_refuse(row, attempt.reason, writer->context->root, &writer->arena);
    row->refused = attempt.refused;
    return status;
}

static rs_status write_alone(rs_writer *writer, rs_row *row, rs_error *err)
{
    if (writer->plan->writes_stand)
        return write_without_savepoint(writer, row, err);
    rs_row_savepoint savepoint = {.writer = writer, .list = &row->writes, .err = err};
    rs_status status = rs_store_savepoint(writer->connection.store, err);
    if (status != RS_OK)
        return status;
    for (size_t i = 0; status == RS_OK && i < rs_max(row->used_matches, 1); i++)
        status = write_match(&savepoint, row, row->used_matches ? &row->matches[i] : NULL);

    const rs_reject_reason *deferred = NULL;
    if (status == RS_OK || status == RS_EROW)
        status = rs_store_end_savepoint(&deferred, writer->connection.store, status == RS_OK,
                                        &writer->arena, err);
    if (deferred || savepoint.reason) {
        rs_row_refuse(row, deferred ? deferred : savepoint.reason, writer->context->root,
                      &writer->arena);
        row->refused = deferred || savepoint.refused;
    }
    return status;
}

static rs_document *list_documents(rs_writer *writer, rs_row *const *rows, size_t count)
{
    rs_document *documents = rs_arena_array(&writer->arena, count, sizeof *documents);
    for (size_t i = 0; i < count; i++) {
        rs_write **list = &documents[i].root;
        documents[i].row = rows[i];
        if (rs_row_changes_table(rows[i]))
            add_root_write(&list, writer, rows[i], rows[i]->used_matches ? rows[i]->matches : NULL,
                           &writer->arena);
    }
    return documents;
}

static rs_status write_documents(rs_writer *writer, rs_row *const *rows, size_t count,
                                 unsigned attempts, rs_error *err)
{
    if (!count)
        return RS_OK;
    rs_document *documents = list_documents(writer, rows, count);
    rs_status status = attempts ? rs_documents_write(writer, documents, count, err) : RS_EROW;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (documents[i].root && documents[i].root->refusal)
            rs_row_refuse(rows[i], documents[i].root->refusal, writer->context->root,
                          &writer->arena);
    if (status != RS_EROW)
        return status;

    size_t first = 0;
    status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (attempts && !documents[i].failed)
            continue;
        status = write_documents(writer, rows + first, i - first, attempts - 1, err);
        if (status == RS_OK)
            status = write_alone(writer, rows[i], err);
        first = i + 1;
    }
    if (status != RS_OK)
        return status;
    return write_documents(writer, rows + first, count - first, attempts - 1, err);
}

bool rs_row_takes_one_write(const rs_writer *writer, const rs_row *row)
{
    const rs_spec *spec = writer->context->spec;
    if (spec->target.child_count || spec->xref_count)
        return false;
    if (row->outcome == RS_DELETED && writer->batch.has_pairs)
        return false;
    return row->used_matches <= 1 || spec->alternate_table;
}

/* Write each stretch of rows that can go together, and between them those that cannot. */
static rs_status write_in_order(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    const rs_spec *spec = writer->context->spec;
    const bool documents =
        writer->plan->checks_rows && (spec->target.child_count || spec->xref_count);
    rs_status status = RS_OK;
    for (size_t first = 0, end = 0; status == RS_OK && first < count; first = ++end) {
        while (end < count && (documents ? rs_document_can_be_grouped(writer, rows[end])
                                         : rs_row_takes_one_write(writer, rows[end])))
            end++;
        status = documents ? write_documents(writer, rows + first, end - first, MOST_ATTEMPTS, err)
                           : write_together(writer, rows + first, end - first, err);
        if (status == RS_OK && end < count)
            status = write_alone(writer, rows[end], err);
    }
    return status;
}

rs_status rs_rows_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    assert(writer->batch.open);
    for (size_t i = 0; i < count; i++) {
        rows[i]->writes = NULL;
        rows[i]->pairs = (rs_edits){0};
        if (rows[i]->outcome == RS_INSERTED || rows[i]->outcome == RS_UPDATED)
            rs_row_set_checksum(rows[i], &writer->converter);
    }
    if (writer->context->root->versions)
        return rs_versions_write(writer, rows, count, err);
    rs_status status = rs_request_ids_give(writer, rows, count, err);
    if (status == RS_OK)
        status = write_in_order(writer, rows, count, err);
    if (status == RS_OK)
        rs_request_ids_keep(writer, rows, count);
    return status;
}

rs_status rs_writer_delete(rs_removal *out, rs_writer *writer, const rs_value *const *stored,
                           size_t count, rs_error *err)
{
    rs_arena *arena = &writer->arena;
    rs_row **rows = rs_arena_take(arena, count * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rs_matched_row *matched = rs_arena_take(arena, sizeof *matched);
        *matched = rs_matched_row_of(writer->context->root, stored[i], arena);
        rows[i] = rs_arena_take(arena, sizeof **rows);
        *rows[i] = (rs_row){
            .outcome = RS_DELETED, .matches = matched, .match_count = 1, .used_matches = 1};
    }
    rs_status status = rs_rows_write(writer, rows, count, err);
    for (size_t i = 0; i < count; i++) {
        out[i] = (rs_removal){rows[i]->reason, rows[i]->writes};
        if (status == RS_OK && !out[i].refusal)
            status = rs_writer_record_row(writer, rows[i], err);
    }
    return status;
}
