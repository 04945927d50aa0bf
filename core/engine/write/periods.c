/* The times at which versions start and end, and the order that they must keep. */
#include "engine/write/periods.h"

#include "base/text.h"
#include "engine/bind/qualification.h"
#include "expr/operand.h"

#include <stdio.h>

/* Canonical times sort as their text does. Anything else gives the empty text. */
static rs_text sortable(const rs_value *time, rs_arena *arena)
{
    rs_value canonical;
    rs_reject_reason unused;
    if (time->kind != RS_TEXT ||
        !rs_convert(&canonical, time, &(rs_conversion){.type = RS_TYPE_DATETIME}, arena, &unused))
        return rs_text_of("");
    return rs_value_bytes(&canonical);
}

int rs_time_order(const rs_value *a, const rs_value *b, rs_arena *arena)
{
    return rs_order_bytes(sortable(a, arena), sortable(b, arena));
}

static bool precedes_last_close(const rs_periods *periods, const rs_value *time, rs_arena *arena)
{
    return *periods->last_close &&
           rs_order_bytes(sortable(time, arena), rs_text_of(periods->last_close)) < 0;
}

void rs_periods_note_close(rs_periods *periods, const rs_value *end, rs_arena *arena)
{
    const rs_text time = sortable(end, arena);
    if (rs_order_bytes(time, rs_text_of(periods->last_close)) > 0)
        snprintf(periods->last_close, sizeof periods->last_close, "%.*s", (int)time.length,
                 time.bytes);
}

typedef struct {
    rs_periods *periods;
    rs_arena arena;
} close_scan;

static rs_status take_close(void *user_data, const rs_value *end, rs_error *err)
{
    (void)err;
    close_scan *scan = user_data;
    rs_arena_reset(&scan->arena);
    rs_periods_note_close(scan->periods, end, &scan->arena);
    return RS_OK;
}

/* The ends of the closed versions: of all keys, or with `match` of one. */
static rs_query select_ends(const rs_binding *root, const rs_qualification *match, rs_arena *arena)
{
    rs_query query = {.verb = RS_SELECT,
                      .table = root->table,
                      .condition = match ? match->condition : NULL,
                      .operand_count = match ? match->operand_count : 0,
                      .returns = {&root->versions->end, 1}};
    rs_versioning_narrow(&query, root->versions, false, arena);
    return query;
}

rs_periods *rs_periods_of(rs_writer *writer)
{
    rs_connection *connection = &writer->connection;
    if (connection->periods)
        return connection->periods;
    const rs_binding *root = writer->context->root;
    const rs_images images = connection->target->images;
    rs_arena *arena = &connection->arena;
    rs_periods *periods = connection->periods = rs_arena_array(arena, 1, sizeof *periods);
    periods->closing = rs_target_new(&root->versions->closing, connection->store, images, arena);
    periods->inserting =
        rs_target_new(&root->versions->inserting, connection->store, images, arena);
    return periods;
}

/* The table is read for its last close only once a row is to be inserted. */
static rs_status find_last_close(rs_periods *periods, rs_writer *writer, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    rs_connection *connection = &writer->connection;
    const rs_query all = select_ends(root, NULL, &writer->arena);
    const rs_query one = select_ends(root, &root->match, &connection->arena);
    close_scan scan = {.periods = periods};
    const rs_status status =
        rs_store_scan(connection->store, &all, root->versions->ends, take_close, &scan, err);
    rs_arena_free(&scan.arena);
    return status == RS_OK ? rs_store_prepare(&periods->ends, connection->store, &one, err)
                           : status;
}

/* A text column takes a date or a time, in canonical form so that the column sorts. */
static bool make_canonical(rs_value *time, rs_scope *scope)
{
    const rs_value given = *time;
    const rs_type type = given.length > strlen("YYYY-MM-DD") ? RS_TYPE_DATETIME : RS_TYPE_DATE;
    return rs_convert(time, &given, &(rs_conversion){.type = type}, scope->arena, &scope->reason);
}

rs_status rs_row_time(rs_value *out, rs_row *row, rs_writer *writer, rs_error *err)
{
    const rs_context *context = writer->context;
    const rs_versioning *versioning = context->root->versions;
    const rs_column *start = versioning->at.column;
    if (row->outcome == RS_DELETED || !context->spec->versions->at) {
        *out = start->type == RS_TYPE_DATE ? context->date : context->timestamp;
        return RS_OK;
    }
    rs_scope *scope = &writer->converter.scope;
    rs_status status = rs_row_eval_mapping(out, row, &versioning->at, &writer->converter, err);
    if (status == RS_OK && start->type == RS_TYPE_TEXT && !make_canonical(out, scope)) {
        scope->reason.field = rs_expr_sole_field(versioning->at.spec->value);
        status = RS_EROW;
    }
    if (status == RS_OK && versioning->open_end.kind != RS_NULL &&
        rs_time_order(out, &versioning->open_end, &writer->arena) == 0) {
        scope->reason = (rs_reject_reason){.cause = "a version cannot start at open-end",
                                           .field = rs_expr_sole_field(versioning->at.spec->value),
                                           .value = *out};
        status = RS_EROW;
    }
    if (status != RS_EROW)
        return status;
    rs_row_decide(row, RS_REJECTED, rs_reject_reason_keep(&writer->arena, &scope->reason));
    return RS_OK;
}

void rs_row_reject_early(rs_row *row, const rs_value *time, const rs_value *bound,
                         const char *cause, rs_writer *writer)
{
    const rs_mapping *at = &writer->context->root->versions->at;
    const rs_text shown = rs_value_show(&writer->arena, bound);
    const rs_reject_reason reason = {
        .cause = cause,
        .detail = rs_arena_format(&writer->arena, "that is %.*s", (int)shown.length, shown.bytes),
        .field = rs_expr_sole_field(at->spec->value),
        .column = at->column->name,
        .value = *time};
    rs_row_decide(row, RS_REJECTED, rs_reject_reason_keep(&writer->arena, &reason));
}

static void judge_return(rs_row *row, const rs_value *time, const rs_call *ends, rs_writer *writer)
{
    const rs_value *last = time;
    for (size_t i = 0; i < ends->row_count; i++)
        if (rs_time_order(&ends->rows[i], last, &writer->arena) > 0)
            last = &ends->rows[i];
    if (ends->refusal)
        rs_row_decide(row, RS_REJECTED, ends->refusal);
    else if (last != time)
        rs_row_reject_early(row, time, last, "before the end of the key's last version", writer);
}

rs_status rs_periods_check_returns(rs_periods *periods, rs_writer *writer, rs_row *const *rows,
                                   const rs_value *times, size_t count, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    rs_arena *arena = &writer->arena;
    rs_call *calls = rs_arena_array(arena, count, sizeof *calls);
    size_t *callers = rs_arena_array(arena, count, sizeof *callers);
    size_t made = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (rows[i]->outcome != RS_INSERTED)
            continue;
        if (!periods->ends)
            status = find_last_close(periods, writer, err);
        if (!precedes_last_close(periods, &times[i], arena))
            continue;
        callers[made] = i;
        calls[made].statement = periods->ends;
        calls[made++].parameters = rs_versioning_operands(
            rows[i]->entry.operands, root->match.operand_count, root->versions, arena);
    }
    if (status == RS_OK && made)
        status = rs_store_call(writer->connection.store, calls, made, arena, err);
    for (size_t i = 0; status == RS_OK && i < made; i++)
        judge_return(rows[callers[i]], &times[callers[i]], &calls[i], writer);
    return status;
}
