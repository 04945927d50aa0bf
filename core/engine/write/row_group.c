/* Match, decide and write a row group: rows of which none can change what another matches. */
#include "engine/write/row_group.h"

#include "engine/access/match_index.h"
#include "engine/access/matcher.h"
#include "engine/transform/compare.h"
#include "engine/write/children.h"
#include "engine/write/dml.h"
#include "engine/write/overwritten.h"
#include "engine/write/request_id.h"

enum { LONGEST_GROUP = 2048, GROUP_SLOTS = 4 * LONGEST_GROUP };

static const rs_reject_reason ambiguous = {
    .cause = "several rows match", .detail = "narrow the qualification, or set multi-match"};
static const rs_reject_reason several = {.cause = "several rows match"};
static const rs_reject_reason unmatched = {.cause = "no row matches"};
static const rs_reject_reason unknown_id = {
    .cause = "no entry has this request ID",
    .detail = "only the server gives request IDs; leave it empty to insert the row"};
static const rs_reject_reason present = {.cause =
                                             "it is there already, and the mode is insert-only"};

size_t rs_row_group_length(const rs_writer *writer, rs_row *const *rows, size_t count)
{
    const rs_binding *root = writer->context->root;
    if (writer->plan->why_no_row_groups)
        return 1;
    /* The next number depends on whether the row before was refused. A server's round trips cost
     * too much for that, so there a simple job leaves a gap, as a sequence would. */
    if (rows[0]->key_state == RS_KEY_EMPTY && rs_request_ids_are_ours(writer->context) &&
        (writer->plan->checks_rows || !rs_store_about(writer->connection.store)->round_trips))
        return 1;
    count = rs_min(rs_min(count, LONGEST_GROUP), writer->group_limit);
    if (!root->match.condition || count == 1)
        return count;

    /* A row group ends before a key repeats; two keys that only seem alike just end it early. */
    uint32_t seen[GROUP_SLOTS];
    size_t slots = 8;
    while (slots < 4 * count)
        slots *= 2;
    memset(seen, 0, slots * sizeof *seen);
    for (size_t i = 0; i < count; i++) {
        /* The ID that a row is about to be given may be the one that a later row names. */
        if (root->id != RS_NO_MAPPING && rows[i]->key_state != rows[0]->key_state)
            return i;
        if (rows[i]->key_state != RS_KEY_READ)
            continue;
        const uint32_t tag = (uint32_t)(rows[i]->key.hash >> 32) | 1;
        size_t at = (rows[i]->key.hash >> 16) & (slots - 1);
        for (; seen[at]; at = (at + 1) & (slots - 1))
            if (seen[at] == tag)
                return i;
        seen[at] = tag;
    }
    return count;
}

static rs_status find(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_row **asking = rs_arena_take(&writer->arena, count * sizeof *asking);
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (rs_row_needs_match(rows[i]))
            asking[left++] = rows[i];
    rs_status status = RS_OK;
    if (writer->index)
        status = rs_match_index_find(&left, writer->index, asking, left, &writer->arena, err);
    if (status != RS_OK)
        return status;
    return rs_matcher_find(writer->connection.matcher, asking, left, &writer->arena, err);
}

static void propose(rs_row *row, rs_outcome outcome, const rs_reject_reason *reason)
{
    row->outcome = outcome;
    row->reason = reason;
}

static bool all_same(const rs_row *row)
{
    for (size_t i = 0; i < row->used_matches; i++)
        if (!row->matches[i].same)
            return false;
    return true;
}

void rs_row_choose_outcome(rs_row *row, const rs_spec *spec)
{
    const bool follows_mode = row->flow == RS_FLOW_UPSERT;
    const bool may_insert =
        row->flow == RS_FLOW_INSERT || (follows_mode && spec->mode != RS_MODE_UPDATE_ONLY);
    row->used_matches = spec->multi_match == RS_MULTI_ALL ? row->match_count : row->match_count > 0;

    if (!row->match_count) {
        propose(row, may_insert ? RS_INSERTED : RS_SKIPPED, may_insert ? NULL : &unmatched);
    } else if (row->match_count > 1 && spec->multi_match <= RS_MULTI_SKIP) {
        const bool is_error = spec->multi_match == RS_MULTI_ERROR;
        propose(row, is_error ? RS_REJECTED : RS_SKIPPED, is_error ? &ambiguous : &several);
        row->used_matches = 0;
    } else if (row->flow == RS_FLOW_DELETE) {
        propose(row, RS_DELETED, NULL);
    } else if (follows_mode && spec->mode == RS_MODE_INSERT_ONLY) {
        propose(row, RS_SKIPPED, &present);
    } else {
        propose(row, all_same(row) ? RS_UNCHANGED : RS_UPDATED, NULL);
    }
}

static bool needs_stored(const rs_writer *writer, const rs_row *row)
{
    if (row->outcome == RS_DELETED)
        return writer->connection.target->images.before || writer->batch.has_pairs;
    if (row->outcome == RS_UPDATED && writer->connection.target->images.before)
        return true;
    return writer->plan->images.of_unchanged;
}

/* Fetch the matched rows whole, where someone will want to know what they held. */
static rs_status fetch(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_matched_row **matches = NULL;
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < rows[i]->used_matches && needs_stored(writer, rows[i]); j++) {
            matches = rs_arena_append(&writer->arena, matches, wanted, sizeof *matches);
            matches[wanted++] = &rows[i]->matches[j];
        }
    }
    return wanted ? rs_target_fetch(writer->connection.target, matches, wanted, &writer->arena, err)
                  : RS_OK;
}

static rs_status compare_row(rs_writer *writer, rs_select_batch *selects, rs_row *row,
                             rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < row->used_matches; i++) {
        rs_matched_row *matched = &row->matches[i];
        const size_t misses = selects ? selects->misses : 0;
        bool same = matched->same;
        if (same && matched->stored)
            status =
                rs_children_are_stored(&same, writer, selects, &row->entry, matched->stored, err);
        if (!selects || selects->misses == misses)
            matched->same = same;
    }
    rs_row_choose_outcome(row, writer->context->spec);
    return status;
}

/* With no checksum to compare, a document's children are compared one by one. */
static rs_status compare_children(rs_writer *writer, rs_row *const *rows, size_t count,
                                  rs_error *err)
{
    rs_select_batch selects = {.store = writer->connection.store, .arena = &writer->arena};
    rs_status status = RS_OK;
    while (status == RS_OK) {
        for (size_t i = 0; status == RS_OK && i < count; i++)
            if (rows[i]->flow != RS_FLOW_DELETE)
                status =
                    compare_row(writer, writer->plan->checks_rows ? &selects : NULL, rows[i], err);
        if (status == RS_OK)
            status = rs_select_batch_send(&selects, err);
    }
    rs_select_batch_free(&selects);
    return status == RS_DONE ? RS_OK : status;
}

static bool is_doubtful(const rs_row *row)
{
    return row->refused && row->from_index;
}

static bool match_alike(const rs_row *one, const rs_row *other, size_t places)
{
    bool alike = one->match_count == other->match_count;
    for (size_t i = 0; alike && one->match_count && i < places; i++)
        alike = rs_value_identical(&one->matches->identity[i], &other->matches->identity[i]);
    return alike;
}

/* Where others may write at the same time, a refusal can mean that the index is out of date.
 * If the database then matches a row otherwise, drop the index, and let the row be redone. */
static rs_status doubt_index(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_row **again = NULL;
    size_t asked = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_doubtful(rows[i]))
            continue;
        again = rs_arena_append(&writer->arena, again, asked, sizeof *again);
        again[asked] = rs_arena_take(&writer->arena, sizeof **again);
        *again[asked] = *rows[i];
        again[asked++]->decided = false;
    }
    if (!again)
        return RS_OK;
    rs_status status =
        rs_matcher_find(writer->connection.matcher, again, asked, &writer->arena, err);
    const size_t places = writer->context->root->search.table->identity.count;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (!is_doubtful(rows[i]) || match_alike(*again++, rows[i], places))
            continue;
        rs_writer_drop_index(writer);
        rows[i]->decided = rows[i]->refused = false;
        status = rs_row_group_apply(writer, &rows[i], 1, err);
    }
    return status;
}

static bool needs_its_own_id(const rs_row *row, const rs_context *context)
{
    return row->outcome == RS_INSERTED && row->key_state == RS_KEY_READ &&
           context->spec->by_request_id && !context->spec->alternate_table;
}

/* Decide the rows, and list as `busy` those that may have something to write. */
static size_t sort_out(rs_row **busy, const rs_writer *writer, rs_row *const *rows, size_t count)
{
    const rs_spec *spec = writer->context->spec;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        rs_row *row = rows[i];
        if (row->decided)
            continue;
        rs_row_choose_outcome(row, spec);
        if (writer->context->root->table->assigns_ids && needs_its_own_id(row, writer->context))
            propose(row, RS_REJECTED, &unknown_id);
        if (rs_row_changes_table(row) || (row->used_matches && writer->plan->images.of_unchanged))
            busy[kept++] = row;
        else
            row->decided = true;
    }
    return kept;
}

rs_status rs_row_group_decide(rs_row **busy, size_t *busy_count, rs_writer *writer,
                              rs_row *const *rows, size_t count, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    assert(writer->batch.open);
    rs_status status = find(writer, rows, count, err);
    if (status != RS_OK)
        return status;
    *busy_count = sort_out(busy, writer, rows, count);
    status = fetch(writer, busy, *busy_count, err);
    if (status == RS_OK && root->child_count && root->compare == RS_COMPARE_FIELDS)
        status = compare_children(writer, busy, *busy_count, err);
    return status;
}

rs_status rs_row_group_finish(rs_writer *writer, rs_row *const *busy, size_t count, rs_error *err)
{
    rs_status status = RS_OK;
    if (writer->index)
        rs_match_index_expect(writer->index, busy, count);
    const bool shared = !rs_store_about(writer->connection.store)->one_writer;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        busy[i]->decided = true;
        if (!busy[i]->refused)
            status = rs_writer_record_row(writer, busy[i], err);
    }
    return status == RS_OK && shared ? doubt_index(writer, busy, count, err) : status;
}

/* After a failure, count the writes that stand. Their rows are decided, and the others not. */
static void count_made(rs_writer *writer, rs_row *const *busy, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (const rs_write *write = busy[i]->writes; write; write = write->next) {
            if (write->is_made && !write->refusal) {
                rs_batch_count_write(&writer->batch, write);
                busy[i]->decided = true;
            }
        }
    }
}

rs_status rs_row_group_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_row **busy = rs_arena_take(&writer->arena, count * sizeof *busy);
    size_t busy_count = 0;
    rs_status status = rs_row_group_decide(busy, &busy_count, writer, rows, count, err);
    if (status != RS_OK)
        return status;
    rs_row **sent = rs_arena_take(&writer->arena, busy_count * sizeof *sent);
    status = rs_rows_write(writer, sent, rs_overwritten_skip(sent, writer, busy, busy_count), err);
    if (status != RS_OK && writer->plan->requests_at_once > 1)
        count_made(writer, busy, busy_count);
    return status == RS_OK ? rs_row_group_finish(writer, busy, busy_count, err) : status;
}
