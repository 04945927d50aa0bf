/* Answer DBLOOKUP and the XREFLOOKUP functions, one key at a time or many together. */
#include "engine/transform/lookup_sites.h"

#include "state/xref.h"

static rs_status ask(rs_value *out, size_t *found, rs_lookups *lookups, const rs_lookup_site *s,
                     const rs_value *key, rs_scope *scope)
{
    if (s->source.statement) {
        rs_call call = {.statement = s->source.statement, .parameters = key};
        const rs_status status = rs_store_call(s->store, &call, 1, scope->arena, scope->err);
        *found = status == RS_OK && !call.refusal ? call.row_count : 0;
        *out = *found ? call.rows[0] : (rs_value){.kind = RS_ABSENT};
        return status;
    }
    const char *label = s->source.label;
    rs_status status = RS_OK;
    if (s->locks && lookups->in_transaction)
        status = rs_xref_lock(lookups->state, label, s->source.side, key, scope->err);
    if (status != RS_OK)
        return status;
    return rs_xref_find(out, found, lookups->state, label, s->source.side, key, scope->arena,
                        scope->err);
}

static void enqueue(rs_lookups *lookups, rs_lookup_site *s, rs_key key, const rs_value *values)
{
    rs_arena *arena = &lookups->queue;
    lookups->row.incomplete = true;
    if (!rs_hash_set_add(&lookups->queued, key.hash, arena))
        return;
    rs_value *copy = rs_arena_take(arena, s->width * sizeof *copy);
    for (size_t i = 0; i < s->width; i++)
        copy[i] = rs_value_copy(arena, &values[i]);
    s->queued = rs_arena_append(arena, s->queued, s->queued_count, sizeof copy);
    s->queued[s->queued_count++] = copy;
}

static rs_status recall_or_ask(rs_value *out, size_t *found, rs_lookups *lookups, size_t number,
                               const rs_value *values, rs_scope *scope)
{
    rs_lookup_site *s = lookups->sites[number];
    const rs_key key = rs_lookups_key(lookups, number, values);
    rs_status status = rs_lookups_recall(out, found, lookups, s, key, scope->arena, scope->err);
    if (status != RS_DONE)
        return status;
    if (lookups->row.queueing) {
        enqueue(lookups, s, key, values);
        return RS_OK;
    }
    status = ask(out, found, lookups, s, values, scope);
    if (status != RS_OK)
        return status;
    return rs_lookups_remember(lookups, s, key, out, *found, scope->err);
}

/* The key as its columns would hold it; NULL if one cannot, so that it is not there. */
static const rs_value *convert_key(const rs_lookup_site *s, const rs_value *key, rs_arena *arena)
{
    const rs_table *table = s->source.table;
    rs_value *values = rs_arena_take(arena, s->width * sizeof *values);
    for (size_t i = 0; i < s->width; i++) {
        const rs_conversion conversion = {
            .type = table ? table->columns[s->source.columns.at[i]].type : RS_TYPE_TEXT};
        rs_reject_reason unfit = {0};
        if (!rs_convert(&values[i], &key[i], &conversion, arena, &unfit))
            return NULL;
    }
    return values;
}

static rs_status look_up(rs_value *out, rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    rs_lookups *lookups = scope->lookup_context;
    const size_t number = rs_lookups_site_of(lookups, call);
    const rs_lookup_site *s = lookups->sites[number];
    const rs_value *values = convert_key(s, key, scope->arena);
    *out = (rs_value){.kind = RS_ABSENT};
    if (!values)
        return RS_OK;

    size_t found = 0;
    const rs_status status = recall_or_ask(out, &found, lookups, number, values, scope);
    if (lookups->row.listing && s->store == lookups->context->store) {
        rs_lookup_use *use = rs_arena_take(scope->arena, sizeof *use);
        *use = (rs_lookup_use){&s->source, values, *out, found, lookups->row.uses};
        lookups->row.uses = use;
    }
    if (status != RS_OK || found < 2 || !s->wants_one)
        return status;
    scope->reason = (rs_reject_reason){.cause = "the lookup finds several rows",
                                       .value = rs_lookup_show_key(call, key, scope->arena)};
    return RS_EROW;
}

void rs_lookups_serve(rs_lookups *lookups, rs_scope *scope)
{
    scope->lookup = lookups ? look_up : NULL;
    scope->lookup_context = lookups;
}

void rs_lookups_start_row(rs_lookups *lookups, bool queue)
{
    if (!lookups)
        return;
    assert(!lookups->row.listing);
    lookups->row.listing = true;
    lookups->row.queueing = queue;
}

bool rs_lookups_end_row(const rs_lookup_use **uses, rs_lookups *lookups)
{
    *uses = lookups ? lookups->row.uses : NULL;
    if (!lookups)
        return true;
    const bool complete = !lookups->row.incomplete;
    memset(&lookups->row, 0, sizeof lookups->row);
    return complete;
}

static rs_status send_queued(rs_lookups *lookups, size_t number, rs_error *err)
{
    const rs_lookup_site *s = lookups->sites[number];
    const rs_lookup_source *source = &s->source;
    rs_arena *arena = &lookups->queue;
    rs_call *calls = rs_arena_take(arena, s->queued_count * sizeof *calls);
    for (size_t i = 0; i < s->queued_count; i++)
        calls[i] = (rs_call){.statement = source->statement, .parameters = s->queued[i]};
    assert(!s->locks);
    rs_status status = source->table ? rs_store_call(s->store, calls, s->queued_count, arena, err)
                                     : rs_xref_find_all(calls, s->queued_count, lookups->state,
                                                        source->label, source->side, arena, err);
    for (size_t i = 0; status == RS_OK && i < s->queued_count; i++) {
        const size_t found = calls[i].refusal ? 0 : rs_min(calls[i].row_count, 2);
        status =
            rs_lookups_remember(lookups, s, rs_lookups_key(lookups, number, s->queued[i]),
                                found ? calls[i].rows : &(rs_value){.kind = RS_ABSENT}, found, err);
    }
    return status;
}

rs_status rs_lookups_send(rs_lookups *lookups, rs_error *err)
{
    rs_status status = lookups->queued.count ? RS_OK : RS_DONE;
    for (size_t i = 0; i < lookups->count; i++) {
        rs_lookup_site *s = lookups->sites[i];
        if (status == RS_OK && s->queued_count)
            status = send_queued(lookups, i, err);
        s->queued = NULL;
        s->queued_count = 0;
    }
    lookups->queued = (rs_hash_set){0};
    rs_arena_reset(&lookups->queue);
    return status;
}
