/* Answer DBLOOKUP and the XREFLOOKUP functions, and remember the answers while they hold. */
#include "engine/transform/lookup.h"

#include "scratch/hash_set.h"
#include "state/xref.h"

/* Calls that differ only in their key share a call site. */
typedef struct {
    const rs_expr *call;
    uint64_t age; /* Answers remembered at another age are void. Never 0. */
    rs_store *store;
    rs_lookup_source source;
    rs_query query; /* Of a table. */
    size_t result;
    bool locks, wants_one;
    rs_value *queued; /* Keys, in the lookups' `queue`. */
    size_t queued_count;
} call_site;

struct rs_lookups {
    rs_context *context;
    rs_state *state;
    rs_arena arena;
    call_site **sites;
    size_t count;
    rs_keymap *answers; /* By site and key: the age, how many were found, and the first. */
    rs_buffer key, answer;
    bool in_transaction;
    rs_arena queue;
    rs_hash_set queued;
    struct {
        bool listing, queueing, incomplete;
        const rs_lookup_use *uses;
    } row;
    rs_status status; /* Of binding. */
    rs_error *err;
};

static const char *argument(const rs_expr *call, size_t index)
{
    return call->args[index]->value.bytes;
}

static size_t site_of(const rs_lookups *lookups, const rs_expr *call)
{
    const size_t key = call->function->lookup.key;
    for (size_t i = 0; i < lookups->count; i++) {
        const rs_expr *known = lookups->sites[i]->call;
        bool same = known->function == call->function;
        for (size_t j = 0; same && known != call && j < call->arg_count; j++)
            same = j == key || rs_expr_same(known->args[j], call->args[j]);
        if (same)
            return i;
    }
    return lookups->count;
}

static bool may_show_writes(const rs_context *context, const rs_table *table)
{
    for (const rs_binding *b = context->root; b; b = rs_binding_next(b))
        if (strcmp(b->table->name, table->name) == 0 ||
            (b->table->shares_rows && table->shares_rows))
            return true;
    return table->is_view || rs_state_owns(table->name);
}

static rs_status bind_table(call_site *s, rs_context *context, rs_error *err)
{
    const char *where = context->spec->target.where;
    const rs_connection_spec *connection = rs_spec_connection(context->spec, argument(s->call, 1));
    const rs_table *table = NULL;
    rs_status status = rs_context_store(&s->store, context, connection, err);
    if (status == RS_OK)
        status = rs_store_need(&table, s->store, argument(s->call, 2), where, err);
    if (status == RS_OK)
        status = rs_table_need(&s->source.column, table, argument(s->call, 3), where, err);
    if (status == RS_OK)
        status = rs_table_need(&s->result, table, argument(s->call, 4), where, err);
    if (status != RS_OK)
        return status;
    s->source.table = table;
    s->source.may_show_writes = may_show_writes(context, table);
    s->query = (rs_query){.verb = RS_SELECT,
                          .table = table,
                          .keys = {&s->source.column, 1},
                          .returns = {&s->result, 1},
                          .order = s->wants_one ? (rs_columns){0} : rs_table_order(table),
                          .sorts = true,
                          .limit = s->wants_one ? 2 : 1};
    return rs_store_prepare(&s->source.statement, s->store, &s->query, err);
}

static void bind_call(rs_expr *call, void *user_data)
{
    rs_lookups *lookups = user_data;
    if (lookups->status != RS_OK || !rs_expr_is_lookup(call) ||
        site_of(lookups, call) < lookups->count)
        return;
    const rs_lookup_kind kind = call->function->lookup.kind;
    call_site *s = rs_arena_take(&lookups->arena, sizeof *s);
    *s = (call_site){.call = call,
                     .age = 1,
                     .store = lookups->context->store,
                     .locks = rs_lookup_locks(call),
                     .wants_one = !call->function->lookup.takes_first};
    lookups->sites = rs_arena_append(&lookups->arena, lookups->sites, lookups->count, sizeof s);
    lookups->sites[lookups->count++] = s;
    s->source.label = kind == RS_LOOKUP_TABLE ? NULL : argument(call, 0);
    if (kind == RS_LOOKUP_TABLE)
        lookups->status = bind_table(s, lookups->context, lookups->err);
    else if (kind == RS_LOOKUP_B_KEY)
        s->source.side = RS_SIDE_A;
    else if (kind == RS_LOOKUP_A_KEY)
        s->source.side = RS_SIDE_B;
}

bool rs_lookup_locks(const rs_expr *node)
{
    return node->op == RS_OP_CALL && node->function->lookup.locks;
}

static void forget_all(rs_lookups *lookups)
{
    rs_keymap_free(lookups->answers);
    lookups->answers = rs_keymap_new(lookups->context->options.memory_bytes / 16, 0);
}

rs_status rs_lookups_open(rs_lookups **out, rs_context *context, rs_state *state, rs_error *err)
{
    *out = NULL;
    if (!(context->uses & RS_USES_LOOKUP))
        return RS_OK;
    rs_lookups *lookups = rs_alloc(1, sizeof *lookups);
    *lookups = (rs_lookups){.context = context, .state = state, .err = err};
    forget_all(lookups);
    rs_context_walk(context, bind_call, lookups);
    const rs_status status = lookups->status;
    if (status == RS_OK)
        *out = lookups;
    else
        rs_lookups_close(lookups);
    return status;
}

void rs_lookups_close(rs_lookups *lookups)
{
    if (!lookups)
        return;
    rs_keymap_free(lookups->answers);
    rs_buffer_free(&lookups->key);
    rs_buffer_free(&lookups->answer);
    rs_arena_free(&lookups->queue);
    rs_arena_free(&lookups->arena);
    free(lookups);
}

static rs_key key_for(rs_lookups *lookups, size_t number, const rs_value *value)
{
    const call_site *s = lookups->sites[number];
    lookups->key.length = 0;
    rs_buffer_varint(&lookups->key, number);
    if (s->source.table)
        rs_column_key(&lookups->key, &s->source.table->columns[s->source.column], value);
    else
        rs_value_pack(&lookups->key, value);
    return rs_key_of(rs_buffer_view(&lookups->key));
}

static rs_status ask(rs_value *out, size_t *found, rs_lookups *lookups, const call_site *s,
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

static rs_status remember(rs_lookups *lookups, const call_site *s, rs_key key,
                          const rs_value *answer, size_t found, rs_error *err)
{
    lookups->answer.length = 0;
    rs_buffer_varint(&lookups->answer, s->age);
    rs_buffer_byte(&lookups->answer, (char)found);
    rs_value_pack(&lookups->answer, answer);
    const rs_status status =
        rs_keymap_put(lookups->answers, key, rs_buffer_view(&lookups->answer), err);
    if (rs_keymap_spilled(lookups->answers))
        forget_all(lookups);
    return status;
}

static void enqueue(rs_lookups *lookups, call_site *s, rs_key key, const rs_value *value)
{
    rs_arena *arena = &lookups->queue;
    lookups->row.incomplete = true;
    if (!rs_hash_set_add(&lookups->queued, key.hash, arena))
        return;
    s->queued = rs_arena_append(arena, s->queued, s->queued_count, sizeof *s->queued);
    s->queued[s->queued_count++] = rs_value_copy(arena, value);
}

static rs_status recall_or_ask(rs_value *out, size_t *found, rs_lookups *lookups, size_t number,
                               const rs_value *value, rs_scope *scope)
{
    call_site *s = lookups->sites[number];
    const rs_key key = key_for(lookups, number, value);
    rs_text known;
    uint64_t age = 0;
    rs_status status = rs_keymap_get(&known, lookups->answers, key, scope->err);
    if (status != RS_OK)
        return status;
    if (known.bytes && rs_text_varint(&age, &known) && age == s->age) {
        *found = (size_t)*known.bytes;
        rs_value_unpack(out, &(rs_text){known.bytes + 1, known.length - 1});
        *out = rs_value_copy(scope->arena, out);
        return RS_OK;
    }
    if (lookups->row.queueing) {
        enqueue(lookups, s, key, value);
        return RS_OK;
    }
    status = ask(out, found, lookups, s, value, scope);
    if (status != RS_OK)
        return status;
    return remember(lookups, s, key, out, *found, scope->err);
}

static rs_status look_up(rs_value *out, rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    rs_lookups *lookups = scope->lookup_context;
    const size_t number = site_of(lookups, call);
    const call_site *s = lookups->sites[number];
    const rs_conversion conversion = {
        .type = s->source.table ? s->source.table->columns[s->source.column].type : RS_TYPE_TEXT};
    rs_value value;
    rs_reject_reason unfit = {0};
    *out = (rs_value){.kind = RS_ABSENT};
    if (!rs_convert(&value, key, &conversion, scope->arena, &unfit))
        return RS_OK; /* The column cannot hold it, so it is not there. */

    size_t found = 0;
    const rs_status status = recall_or_ask(out, &found, lookups, number, &value, scope);
    if (lookups->row.listing && s->store == lookups->context->store) {
        rs_lookup_use *use = rs_arena_take(scope->arena, sizeof *use);
        *use = (rs_lookup_use){&s->source, value, *out, found, lookups->row.uses};
        lookups->row.uses = use;
    }
    if (status != RS_OK || found < 2 || !s->wants_one)
        return status;
    scope->reason = (rs_reject_reason){.cause = "the lookup finds several rows", .value = *key};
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
    const call_site *s = lookups->sites[number];
    const rs_lookup_source *source = &s->source;
    rs_arena *arena = &lookups->queue;
    rs_call *calls = rs_arena_take(arena, s->queued_count * sizeof *calls);
    for (size_t i = 0; i < s->queued_count; i++)
        calls[i] = (rs_call){.statement = source->statement, .parameters = &s->queued[i]};
    assert(!s->locks);
    rs_status status = source->table ? rs_store_call(s->store, calls, s->queued_count, arena, err)
                                     : rs_xref_find_all(calls, s->queued_count, lookups->state,
                                                        source->label, source->side, arena, err);
    for (size_t i = 0; status == RS_OK && i < s->queued_count; i++) {
        const size_t found = calls[i].refusal ? 0 : rs_min(calls[i].row_count, 2);
        status = remember(lookups, s, key_for(lookups, number, &s->queued[i]),
                          found ? calls[i].rows : &(rs_value){.kind = RS_ABSENT}, found, err);
    }
    return status;
}

rs_status rs_lookups_send(rs_lookups *lookups, rs_error *err)
{
    rs_status status = lookups->queued.count ? RS_OK : RS_DONE;
    for (size_t i = 0; i < lookups->count; i++) {
        call_site *s = lookups->sites[i];
        if (status == RS_OK && s->queued_count)
            status = send_queued(lookups, i, err);
        s->queued = NULL;
        s->queued_count = 0;
    }
    lookups->queued = (rs_hash_set){0};
    rs_arena_reset(&lookups->queue);
    return status;
}

static bool reads(const rs_lookups *lookups, const call_site *s, const rs_table *table)
{
    return s->source.table && s->store == lookups->context->store &&
           strcmp(s->source.table->name, table->name) == 0;
}

/* Whether it may read the table's rows under another name, as a partition's or its parent's. */
static bool reads_related(const rs_lookups *lookups, const call_site *s, const rs_table *table)
{
    return s->source.table && s->store == lookups->context->store && table->shares_rows &&
           s->source.table->shares_rows && !reads(lookups, s, table);
}

bool rs_lookups_read_back(const rs_lookups *lookups)
{
    for (const rs_binding *b = lookups->context->root; b; b = rs_binding_next(b))
        for (size_t i = 0; i < lookups->count; i++)
            if (reads(lookups, lookups->sites[i], b->table) ||
                reads_related(lookups, lookups->sites[i], b->table))
                return true;
    return false;
}

rs_status rs_lookups_warn(rs_lookups *lookups, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < lookups->count; i++) {
        const call_site *s = lookups->sites[i];
        const char *index = "";
        if (s->source.table && rs_store_capabilities(s->store, NULL) & RS_CAN_RUN_SQL)
            status = rs_store_index_for(&index, s->store, &s->query, err);
        if (!index)
            rs_context_notice(lookups->context, RS_NOTICE_WARNING,
                              "no index serves the lookup of \"%s\" in \"%s\", so each new value "
                              "reads that whole table",
                              argument(s->call, 3), argument(s->call, 2));
    }
    return status;
}

rs_status rs_lookups_begin(rs_lookups *lookups, bool changed_by_others, rs_error *err)
{
    lookups->in_transaction = true;
    for (size_t i = 0; i < lookups->count; i++) {
        call_site *s = lookups->sites[i];
        bool changed = changed_by_others || s->locks;
        if (s->store != lookups->context->store) {
            const rs_status status = rs_store_changed_by_others(&changed, s->store, err);
            if (status != RS_OK)
                return status;
        }
        for (size_t j = 0; changed && j < lookups->count; j++)
            lookups->sites[j]->age += j == i || (!s->locks && lookups->sites[j]->store == s->store);
    }
    return RS_OK;
}

/* Whether a write can change rows that it does not name. */
static bool spreads(const rs_write *write)
{
    const rs_table *table = write->binding->table;
    for (size_t i = 0; write->verb != RS_INSERT && i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if ((write->verb == RS_DELETE ? key->cascades_delete : key->cascades_update) &&
            strcmp(key->parent, table->name) == 0)
            return true;
    }
    return table->has_triggers;
}

/* An answer of age 0 is void at any age. */
static rs_status forget(rs_lookups *lookups, size_t number, const rs_value *value, rs_error *err)
{
    const rs_status status =
        rs_keymap_put(lookups->answers, key_for(lookups, number, value), (rs_text){"", 1}, err);
    if (rs_keymap_spilled(lookups->answers))
        forget_all(lookups);
    return status;
}

static rs_status follow(rs_lookups *lookups, size_t number, const rs_write *write, rs_error *err)
{
    call_site *s = lookups->sites[number];
    if (!s->source.table || s->store != lookups->context->store)
        return RS_OK;
    const bool direct = reads(lookups, s, write->binding->table);
    if (spreads(write) || s->source.table->is_view ||
        reads_related(lookups, s, write->binding->table) ||
        (direct && !rs_column_key_is_exact(&s->source.table->columns[s->source.column]))) {
        s->age++;
        return RS_OK;
    }
    const rs_value *const images[] = {write->before, write->after};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && direct && i < RS_COUNT(images); i++)
        if (images[i])
            status = forget(lookups, number, &images[i][s->source.column], err);
    return status;
}

rs_status rs_lookups_follow(rs_lookups *lookups, const rs_write *writes, rs_error *err)
{
    rs_status status = RS_OK;
    for (; writes; writes = writes->next)
        for (size_t i = 0; status == RS_OK && i < lookups->count; i++)
            status = follow(lookups, i, writes, err);
    return status;
}

rs_status rs_lookups_follow_pairs(rs_lookups *lookups, const rs_edits *pairs, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; i < lookups->count; i++) {
        const call_site *s = lookups->sites[i];
        for (size_t j = 0; status == RS_OK && !s->source.table && j < pairs->count; j++)
            status = forget(lookups, i, rs_xref_edited_key(&pairs->items[j], s->source.side), err);
    }
    return status;
}
