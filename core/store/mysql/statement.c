/* The SQL for one call, with its values in place, and the selects that stand in for RETURNING. */
#include "store/mysql/driver.h"

static const rs_column *returned(const rs_query *query, size_t i)
{
    return &query->table->columns[query->returns.at[i]];
}

static void add_bound(const rs_my_rendering *call, const rs_placeholder *binding, bool written)
{
    rs_my_add_value(call->out, binding->column, &call->parameters[binding->parameter], written,
                    call->arena);
}

/* The variant's SQL between two of its places. */
static void add_part(const rs_my_rendering *call, size_t from, size_t to)
{
    const rs_statement_variant *variant = call->variant;
    const size_t start = from;
    for (size_t i = 0; i < variant->binding_count; i++) {
        const rs_placeholder *binding = &variant->bindings[i];
        if (binding->at <= start || binding->at > to)
            continue;
        rs_buffer_add(call->out, variant->sql + from, binding->at - from);
        add_bound(call, binding, binding->parameter < variant->query->writes.count);
        from = binding->at;
    }
    rs_buffer_add(call->out, variant->sql + from, to - from);
}

/* A row's hash is shared by any that are just like it. */
static void add_where(const rs_my_rendering *call)
{
    const rs_query *query = call->variant->query;
    bool by_hash = false;
    for (size_t i = 0; i < query->keys.count; i++)
        by_hash |= query->table->columns[query->keys.at[i]].hidden;
    add_part(call, call->variant->where_at, call->variant->where_end);
    rs_buffer_text(call->out, by_hash ? " LIMIT 1" : "");
}

void rs_my_add_select(const rs_my_rendering *call)
{
    add_part(call, 0, strlen(call->variant->sql));
}

void rs_my_add_returns(const rs_my_rendering *call)
{
    const rs_query *query = call->variant->query;
    for (size_t i = 0; i < query->returns.count; i++)
        rs_buffer_format(call->out, "%s%s", i ? ", " : "", returned(query, i)->traits->value);
}

void rs_my_add_insert_head(const rs_my_rendering *call)
{
    const rs_statement_variant *variant = call->variant;
    rs_buffer_format(call->out, "INSERT INTO %s (", variant->query->table->traits->sql);
    for (size_t i = 0; i < variant->binding_count; i++) {
        rs_buffer_text(call->out, i ? "," : "");
        rs_buffer_text(call->out, variant->bindings[i].column->traits->target);
    }
    rs_buffer_text(call->out, ") VALUES ");
}

void rs_my_add_insert_row(const rs_my_rendering *call)
{
    rs_buffer_byte(call->out, '(');
    for (size_t i = 0; i < call->variant->binding_count; i++) {
        if (i)
            rs_buffer_byte(call->out, ',');
        add_bound(call, &call->variant->bindings[i], true);
    }
    rs_buffer_byte(call->out, ')');
}

/* A column that the update can set once more to what it holds. */
static const char *idle_column(const rs_statement_variant *variant)
{
    const rs_query *query = variant->query;
    if (variant->binding_count && variant->bindings->at <= variant->where_at)
        return variant->bindings->column->traits->target;
    const rs_column *column = query->table->columns;
    while (column->computed)
        column++;
    return column->traits->target;
}

/* Each assignment sees those before it, so a last one can put the new values in variables. */
void rs_my_add_update(const rs_my_rendering *call)
{
    const rs_query *query = call->variant->query;
    add_part(call, 0, call->variant->where_at);
    if (query->returns.count) {
        const char *idle = idle_column(call->variant);
        rs_buffer_format(call->out, ", %s = IF(0", idle);
        for (size_t i = 0; i < query->returns.count; i++)
            rs_buffer_format(call->out, " + ifnull(length(@rowsmith_%zu := %s), 0)", i,
                             returned(query, i)->traits->value);
        rs_buffer_format(call->out, ", %s, %s)", idle, idle);
    }
    add_where(call);
}

void rs_my_add_select_updated(const rs_my_rendering *call)
{
    for (size_t i = 0; i < call->variant->query->returns.count; i++)
        rs_buffer_format(call->out, "%s@rowsmith_%zu", i ? ", " : "SELECT ", i);
}

void rs_my_add_delete(const rs_my_rendering *call)
{
    add_part(call, 0, call->variant->where_at);
    add_where(call);
}

static void add_select_from(const rs_my_rendering *call, const char *select)
{
    rs_buffer_text(call->out, select);
    rs_my_add_returns(call);
    rs_buffer_format(call->out, " FROM %s", call->variant->query->table->traits->sql);
}

void rs_my_add_select_deleted(const rs_my_rendering *call)
{
    add_select_from(call, "SELECT ");
    add_where(call);
    rs_buffer_text(call->out, " FOR UPDATE");
}

static const rs_placeholder *binding_for(const rs_my_rendering *call, const rs_column *column)
{
    for (size_t i = 0; i < call->variant->binding_count; i++)
        if (call->variant->bindings[i].column == column)
            return &call->variant->bindings[i];
    return NULL;
}

/* Whether the insert gave a value to each column of a unique key. */
static bool gives_key(const rs_my_rendering *call)
{
    const rs_table *table = call->variant->query->table;
    for (size_t i = 0; i < table->identity.count; i++) {
        const rs_column *column = &table->columns[table->identity.at[i]];
        const rs_placeholder *binding = binding_for(call, column);
        if (!column->hidden && (!binding || call->parameters[binding->parameter].kind == RS_NULL))
            return false;
    }
    return !rs_my_is_keyless(table);
}

static bool is_in_identity(const rs_table *table, const rs_column *column)
{
    for (size_t i = 0; i < table->identity.count; i++)
        if (&table->columns[table->identity.at[i]] == column)
            return true;
    return false;
}

/* By the number that it was given, else by its key, else by all its values. */
void rs_my_add_select_inserted(const rs_my_rendering *call)
{
    const rs_table *table = call->variant->query->table;
    add_select_from(call, "SELECT DISTINCT ");
    for (const rs_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (column->automatic && !binding_for(call, column)) {
            rs_buffer_format(call->out, " WHERE %s = last_insert_id()", column->traits->target);
            return;
        }
    }
    const bool by_key = gives_key(call);
    rs_buffer_text(call->out, " WHERE TRUE");
    for (size_t i = 0; i < call->variant->binding_count; i++) {
        const rs_placeholder *binding = &call->variant->bindings[i];
        if (by_key ? is_in_identity(table, binding->column) : !binding->column->normalizes) {
            rs_buffer_format(call->out, " AND %s <=> ", binding->column->traits->equated);
            add_bound(call, binding, true);
            if (!by_key && rs_my_column_of(binding->column)->collation) {
                rs_buffer_format(call->out, " AND CONVERT(%s USING utf8mb4) COLLATE %s <=> ",
                                 binding->column->traits->value, rs_my_table_of(table)->exact);
                add_bound(call, binding, true);
            }
        }
    }
    rs_buffer_text(call->out, " LIMIT 2");
}
