/* A bound table on one connection: fetch and write its rows, many at a time. */
#include "engine/access/table_io.h"

struct selector {
    rs_columns keys;
    size_t limit;
    rs_statement *statement;
};

struct rs_statements {
    rs_arena *arena;
    rs_statement *fetch[2];                /* From the written table, and from its alternate. */
    rs_statement *write[RS_DELETE + 1][2]; /* By verb; without and with a guard. */
    rs_statement *match;
    struct selector *selectors;
    size_t selector_count;
};

static const rs_reject_reason ignored = {.cause = "the database ignored the write",
                                         .detail =
                                             "a trigger or rule dropped it, or the row has gone"};
static const rs_reject_reason suppressed = {
    .cause = "the database ignored the write",
    .detail = "a row security policy forbids it, or else a trigger dropped it or the row has gone"};

rs_target *rs_target_new(const rs_binding *binding, rs_store *store, rs_images images,
                         rs_arena *arena)
{
    rs_target *target = rs_arena_take(arena, sizeof *target);
    *target = (rs_target){
        .binding = binding,
        .store = store,
        .images = images,
        .children = rs_arena_array(arena, binding->child_count, sizeof(rs_target)),
        .statements = rs_arena_array(arena, 1, sizeof(struct rs_statements)),
    };
    target->statements->arena = arena;
    /* Children are found and linked by their parent's columns. */
    if (binding->child_count)
        target->images = (rs_images){.identity = true, .before = true, .after = true};
    for (size_t i = 0; i < binding->child_count; i++)
        target->children[i] = *rs_target_new(&binding->children[i], store, images, arena);
    return target;
}

rs_status rs_target_selector(rs_statement **out, rs_target *target, rs_columns keys, size_t limit,
                             rs_error *err)
{
    struct rs_statements *all = target->statements;
    for (size_t i = 0; i < all->selector_count; i++) {
        const struct selector *known = &all->selectors[i];
        if (known->keys.at == keys.at && known->keys.count == keys.count && known->limit == limit) {
            *out = known->statement;
            return RS_OK;
        }
    }
    const rs_query query = {.verb = RS_SELECT,
                            .table = target->binding->table,
                            .keys = keys,
                            .returns = target->binding->whole,
                            .order = rs_table_order(target->binding->table),
                            .sorts = true,
                            .limit = limit};
    const rs_status status = rs_store_prepare(out, target->store, &query, err);
    if (status != RS_OK)
        return status;
    all->selectors =
        rs_arena_append(all->arena, all->selectors, all->selector_count, sizeof *all->selectors);
    all->selectors[all->selector_count++] = (struct selector){keys, limit, *out};
    return RS_OK;
}

rs_status rs_target_matcher(rs_statement **out, rs_target *target, rs_error *err)
{
    const rs_binding *binding = target->binding;
    const rs_query query = {.verb = RS_SELECT,
                            .table = binding->table,
                            .keys = binding->links,
                            .condition = binding->match.condition,
                            .operand_count = binding->match.operand_count,
                            .returns = binding->whole,
                            .order = rs_table_order(binding->table),
                            .sorts = true};
    rs_statement **slot = &target->statements->match;
    const rs_status status = *slot ? RS_OK : rs_store_prepare(slot, target->store, &query, err);
    *out = *slot;
    return status;
}

rs_status rs_target_fetcher(rs_statement **out, rs_target *target, const rs_table *table,
                            rs_error *err)
{
    rs_statement **slot = &target->statements->fetch[table != target->binding->table];
    rs_status status = RS_OK;
    if (!*slot) {
        const rs_query query = {.verb = RS_SELECT,
                                .table = table,
                                .keys = table->identity,
                                .returns = rs_columns_all(table, target->statements->arena)};
        status = rs_store_prepare(slot, target->store, &query, err);
    }
    *out = *slot;
    return status;
}

rs_status rs_target_fetch(rs_target *target, rs_matched_row *const *matches, size_t count,
                          rs_arena *arena, rs_error *err)
{
    rs_call *calls = rs_arena_array(arena, count, sizeof *calls);
    size_t made = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (matches[i]->stored)
            continue;
        calls[made].parameters = matches[i]->identity;
        status =
            rs_target_fetcher(&calls[made++].statement, target, matches[i]->search->table, err);
    }
    if (status == RS_OK && made)
        status = rs_store_call(target->store, calls, made, arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (matches[i]->stored)
            continue;
        matches[i]->stored = calls->row_count ? calls->rows : NULL;
        calls++;
    }
    return status;
}

/* Whether a write with this verb has to say where it left its row. */
static bool returns_identity(const rs_target *target, rs_verb verb)
{
    const rs_binding *binding = target->binding;
    if (verb != RS_UPDATE)
        return verb == RS_INSERT && (target->images.identity || target->images.after);
    for (size_t i = 0; i < binding->mapping_count; i++) {
        const size_t column = binding->written.at[i];
        if (binding->mappings[i].updated && (rs_columns_have(binding->table->primary_key, column) ||
                                             rs_columns_have(binding->table->identity, column)))
            return true;
    }
    return binding->table->identity_moves;
}

/* Whether an insert returns the whole row, which saves reading it back. A table without a primary
 * key may be a foreign one, whose triggers the catalog does not show. */
static bool returns_row(const rs_target *target, rs_verb verb)
{
    const rs_table *table = target->binding->table;
    return verb == RS_INSERT && target->images.after && !table->has_triggers &&
           table->primary_key.count && rs_store_about(target->store)->coerces_values;
}

static rs_columns returned_columns(const rs_target *target, rs_verb verb)
{
    if (returns_row(target, verb))
        return target->binding->whole;
    return returns_identity(target, verb) ? target->binding->table->identity : (rs_columns){0};
}

static rs_status writer_for(rs_statement **out, rs_target *target, const rs_write *write,
                            rs_error *err)
{
    const rs_binding *binding = target->binding;
    rs_statement **slot = &target->statements->write[write->verb][write->guard != NULL];
    rs_status status = RS_OK;
    if (!*slot) {
        const rs_columns none = {0};
        const rs_columns identity = binding->table->identity;
        const rs_columns keys = rs_columns_join(identity, write->guard ? binding->match.keys : none,
                                                target->statements->arena);
        const rs_query query = {.verb = write->verb,
                                .table = binding->table,
                                .writes = write->verb == RS_DELETE ? none : binding->written,
                                .resets = write->verb == RS_UPDATE ? binding->resets : none,
                                .keys = write->verb == RS_INSERT ? none : keys,
                                .returns = returned_columns(target, write->verb)};
        status = rs_store_prepare(slot, target->store, &query, err);
    }
    *out = *slot;
    return status;
}

/* NULL for an update that has nothing to set. */
static const rs_value *parameters_of(const rs_write *write, rs_arena *arena)
{
    const rs_binding *binding = write->binding;
    if (write->verb == RS_INSERT)
        return write->values;
    const size_t places = binding->table->identity.count;
    const size_t guards = write->guard ? binding->match.keys.count : 0;
    const rs_value *keys = rs_values_join(write->identity, places, write->guard, guards, arena);
    if (write->verb == RS_DELETE)
        return keys;

    const size_t count = binding->written.count;
    rs_value *parameters = rs_values_join(write->values, count, keys, places + guards, arena);
    bool sets_any = binding->resets.count > 0;
    for (size_t i = 0; i < count; i++) {
        if (i < binding->mapping_count && !binding->mappings[i].updated)
            parameters[i].kind = RS_ABSENT;
        sets_any |= parameters[i].kind != RS_ABSENT;
    }
    return sets_any ? parameters : NULL;
}

static bool is_kept_as_given(const rs_column *column, const rs_value *value)
{
    if (value->kind == RS_NULL)
        return !column->automatic;
    return value->kind == RS_TEXT ? rs_column_takes_all(column, RS_TYPE_TEXT)
                                  : value->kind == RS_INTEGER && column->type == RS_TYPE_INTEGER;
}

/* The whole row that an insert made, if nothing but its values had a say in it; else NULL.
 * Reading it back would cost as much as the insert. */
static const rs_value *predict_row(const rs_write *write, rs_arena *arena)
{
    const rs_table *table = write->binding->table;
    const rs_columns written = write->binding->written;
    if (write->verb != RS_INSERT || table->has_triggers)
        return NULL;
    rs_value *row = rs_arena_take(arena, table->column_count * sizeof *row);
    for (size_t i = 0; i < table->column_count; i++)
        row[i] = (rs_value){.kind = table->columns[i].has_default || table->columns[i].computed
                                        ? RS_ABSENT
                                        : RS_NULL};
    for (size_t i = 0; i < written.count; i++)
        row[written.at[i]] = write->values[i];
    for (size_t i = 0; i < table->identity.count; i++)
        row[table->identity.at[i]] = write->identity[i];
    for (size_t i = 0; i < table->column_count; i++)
        if (!is_kept_as_given(&table->columns[i], &row[i]))
            return NULL;
    return row;
}

/* Read the written rows back, since a trigger or a default may have had a say in them. */
static rs_status fetch_after(rs_target *target, rs_write *const *writes, size_t count,
                             rs_arena *arena, rs_error *err)
{
    const rs_search written = {.table = target->binding->table};
    rs_matched_row *matches = rs_arena_array(arena, count, sizeof *matches);
    rs_matched_row **wanted = rs_arena_take(arena, count * sizeof *wanted);
    size_t asked = 0;
    const bool foreseeable = !rs_store_about(target->store)->coerces_values;
    for (size_t i = 0; i < count; i++) {
        matches[i] = (rs_matched_row){.search = &written, .identity = writes[i]->identity};
        if (writes[i]->verb == RS_DELETE || writes[i]->refusal)
            continue;
        matches[i].stored = foreseeable ? predict_row(writes[i], arena) : writes[i]->after;
        wanted[asked++] = &matches[i];
    }
    const rs_status status = rs_target_fetch(target, wanted, asked, arena, err);
    for (size_t i = 0; i < count; i++)
        writes[i]->after = matches[i].stored;
    return status;
}

/* The catalog cannot show every way in which a key fails to name one row. */
static rs_status fail_several(const rs_target *target, size_t count, rs_error *err)
{
    return rs_fail(err, RS_EDATA, rs_store_about(target->store)->name,
                   "give the table a primary key that is unique for all its rows",
                   "a write meant for one row of \"%s\" reached %zu rows, and was not committed",
                   target->binding->table->name, count);
}

/* Where the result of a call goes: to a write, or to one of the reads before it. */
typedef struct {
    rs_write *write;
    rs_call *read;
} caller;

typedef struct {
    rs_call *calls;
    caller *callers;
    size_t count;
} call_list;

static rs_status list_calls(call_list *list, rs_target *target, rs_write *const *writes,
                            size_t count, rs_arena *arena, rs_error *err)
{
    size_t most = count;
    for (size_t i = 0; i < count; i++)
        most += writes[i]->reads ? writes[i]->reads->count : 0;
    *list = (call_list){.calls = rs_arena_take(arena, most * sizeof *list->calls),
                        .callers = rs_arena_take(arena, most * sizeof *list->callers)};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        rs_write *write = writes[i];
        assert(write->binding == target->binding && (write->verb == RS_INSERT || write->identity));
        for (size_t j = 0; write->reads && j < write->reads->count; j++) {
            list->callers[list->count] = (caller){.read = &write->reads->at[j]};
            list->calls[list->count++] = write->reads->at[j];
        }
        rs_call *call = &list->calls[list->count];
        *call = (rs_call){.parameters = parameters_of(write, arena)};
        if (!call->parameters)
            continue;
        list->callers[list->count++] = (caller){.write = write};
        status = writer_for(&call->statement, target, write, err);
    }
    return status;
}

static rs_status take_results(rs_target *target, const call_list *list, rs_arena *arena,
                              rs_error *err)
{
    const rs_table *table = target->binding->table;
    const bool whole = returns_row(target, RS_INSERT);
    const bool returns[] = {[RS_INSERT] = returns_identity(target, RS_INSERT),
                            [RS_UPDATE] = returns_identity(target, RS_UPDATE),
                            [RS_DELETE] = false};
    for (size_t i = 0; i < list->count; i++) {
        const rs_call *call = &list->calls[i];
        rs_write *write = list->callers[i].write;
        if (!write || call->refusal)
            continue;
        if (call->row_count > 1 && write->verb != RS_INSERT)
            return fail_several(target, call->row_count, err);
        if (!call->row_count) {
            write->refusal = table->row_security ? &suppressed : &ignored;
        } else if (whole && write->verb == RS_INSERT) {
            write->after = call->rows;
            write->identity = rs_values_at(call->rows, table->identity, arena);
        } else if (returns[write->verb]) {
            write->identity = call->rows;
        }
    }
    return RS_OK;
}

rs_status rs_target_write(rs_target *target, rs_write *const *writes, size_t count, rs_arena *arena,
                          rs_error *err)
{
    call_list list;
    rs_status status = list_calls(&list, target, writes, count, arena, err);
    if (status != RS_OK)
        return status;
    status = rs_store_call(target->store, list.calls, list.count, arena, err);
    for (size_t i = 0; i < list.count; i++) {
        rs_write *write = list.callers[i].write;
        if (write) {
            write->refusal = list.calls[i].refusal;
            write->is_made = list.calls[i].row_count && !write->refusal;
        } else {
            *list.callers[i].read = list.calls[i];
        }
    }
    if (status == RS_OK)
        status = take_results(target, &list, arena, err);
    if (status == RS_OK && target->images.after)
        status = fetch_after(target, writes, count, arena, err);
    return status;
}

rs_write *rs_write_add(rs_write ***list, const rs_binding *binding, rs_verb verb,
                       const rs_value *values, const rs_matched_row *matched, rs_arena *arena)
{
    rs_write *write = rs_arena_take(arena, sizeof *write);
    *write = (rs_write){.binding = binding,
                        .verb = verb,
                        .values = values,
                        .identity = matched ? matched->identity : NULL,
                        .before = matched ? matched->stored : NULL};
    **list = write;
    *list = &write->next;
    return write;
}

rs_matched_row rs_matched_row_of(const rs_binding *binding, const rs_value *stored, rs_arena *arena)
{
    return (rs_matched_row){.search = &binding->search,
                            .identity = rs_values_at(stored, binding->table->identity, arena),
                            .stored = stored};
}
