/* Write a query's SELECT, INSERT, UPDATE or DELETE. */
#include "store/sql.h"

#include "base/text.h"

#include <assert.h>

void rs_sql_name(rs_buffer *out, const rs_dialect *dialect, const char *name)
{
    rs_buffer_quoted(out, rs_text_of(name), dialect->quote);
}

const char *rs_sql_quoted(rs_arena *arena, const rs_dialect *dialect, const char *name)
{
    rs_buffer text = {0};
    rs_sql_name(&text, dialect, name);
    const char *quoted = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return quoted;
}

void rs_sql_add(rs_sql *sql, const char *text)
{
    rs_buffer_text(&sql->text, text);
}

void rs_sql_placeholder(rs_sql *sql, size_t parameter, const rs_column *column)
{
    rs_statement_variant *variant = sql->variant;
    variant->bindings = rs_arena_append(&variant->arena, variant->bindings, variant->binding_count,
                                        sizeof *variant->bindings);
    variant->bindings[variant->binding_count++] =
        (rs_placeholder){parameter, column, sql->text.length};
    if (sql->dialect->placeholder)
        rs_buffer_format(&sql->text, "%c%zu", sql->dialect->placeholder, variant->binding_count);
}

size_t rs_query_parameter_count(const rs_query *query)
{
    return query->writes.count + query->keys.count + query->operand_count;
}

bool rs_query_returns_rowid(const rs_query *query)
{
    return query->verb == RS_INSERT && query->returns.count == 1 &&
           query->returns.at[0] == query->table->traits->rowid;
}

static const rs_column *column_at(const rs_query *query, rs_columns list, size_t i)
{
    assert(list.at[i] < query->table->column_count);
    return &query->table->columns[list.at[i]];
}

bool rs_query_omits(const rs_query *query, size_t i, rs_kind kind)
{
    return kind == RS_ABSENT || (kind == RS_NULL && query->verb == RS_INSERT &&
                                 column_at(query, query->writes, i)->automatic);
}

void rs_query_pattern(uint8_t *pattern, const rs_query *query, const rs_value *parameters)
{
    const size_t count = rs_query_parameter_count(query);
    if (!parameters) {
        memset(pattern, RS_TEXT, count);
        return;
    }
    for (size_t i = 0; i < query->writes.count; i++)
        pattern[i] = rs_query_omits(query, i, parameters[i].kind) ? RS_ABSENT : RS_TEXT;
    for (size_t i = query->writes.count; i < count; i++)
        pattern[i] = (uint8_t)parameters[i].kind;
}

/* The column that parameter `i` is written to, or NULL if this variant leaves it out. */
static const rs_column *written(const rs_sql *sql, size_t i)
{
    const rs_column *column = column_at(sql->query, sql->query->writes, i);
    return sql->variant->pattern[i] == RS_ABSENT || column->computed ? NULL : column;
}

/* Add `first` before a list's first item and `later` before the others. */
static void separate(rs_sql *sql, size_t *count, const char *first, const char *later)
{
    rs_sql_add(sql, (*count)++ ? later : first);
}

static void write_returns(rs_sql *sql)
{
    for (size_t i = 0, count = 0; i < sql->query->returns.count; i++) {
        separate(sql, &count, "", ", ");
        rs_sql_add(sql, column_at(sql->query, sql->query->returns, i)->traits->value);
    }
}

static void write_where(rs_sql *sql)
{
    const rs_query *query = sql->query;
    size_t count = 0;
    sql->variant->where_at = sql->text.length;
    for (size_t i = 0; i < query->keys.count; i++) {
        separate(sql, &count, " WHERE ", " AND ");
        rs_sql_compare(sql, column_at(query, query->keys, i), RS_OP_EQ, query->writes.count + i);
    }
    /* A fixed column can be "set" only to what it holds already. */
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_column *column = written(sql, i);
        if (column && column->traits->fixed) {
            separate(sql, &count, " WHERE ", " AND ");
            rs_sql_compare(sql, column, RS_OP_EQ, i);
        }
    }
    if (query->condition) {
        separate(sql, &count, " WHERE ", " AND ");
        rs_sql_condition(sql, query->condition);
    }
    sql->variant->where_end = sql->text.length;
}

static void write_select(rs_sql *sql, const char *function)
{
    const rs_query *query = sql->query;
    rs_sql_add(sql, "SELECT ");
    if (function)
        rs_buffer_format(&sql->text, "%s(", function);
    write_returns(sql);
    rs_buffer_format(&sql->text, "%s%s FROM %s", query->returns.count ? "" : "1",
                     function ? ")" : "", query->table->traits->sql);
    write_where(sql);
    for (size_t i = 0, count = 0; i < query->order.count; i++) {
        separate(sql, &count, " ORDER BY ", ", ");
        const char *column = column_at(query, query->order, i)->traits->ordered;
        if (query->sorts && sql->dialect->unindexed)
            rs_buffer_format(&sql->text, "%s(%s)", sql->dialect->unindexed, column);
        else
            rs_sql_add(sql, column);
        rs_sql_add(sql, query->descending ? " DESC" : "");
    }
    if (query->limit)
        rs_buffer_format(&sql->text, " LIMIT %zu", query->limit);
    if (query->for_update)
        rs_sql_add(sql, sql->dialect->locking);
}

static void write_insert(rs_sql *sql)
{
    const rs_query *query = sql->query;
    size_t count = 0;
    bool insists = false;
    rs_buffer_format(&sql->text, "INSERT INTO %s", query->table->traits->sql);
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_column *column = written(sql, i);
        if (column) {
            separate(sql, &count, " (", ", ");
            rs_sql_add(sql, column->traits->target);
            insists |= column->traits->fixed;
        }
    }
    if (count == 0) {
        rs_sql_add(sql, " DEFAULT VALUES");
        return;
    }
    rs_sql_add(sql, insists ? ") OVERRIDING SYSTEM VALUE" : ")");
    count = 0;
    for (size_t i = 0; i < query->writes.count; i++) {
        if (written(sql, i)) {
            separate(sql, &count, " VALUES (", ", ");
            rs_sql_placeholder(sql, i, written(sql, i));
        }
    }
    rs_sql_add(sql, query->skip_if_duplicate ? ") ON CONFLICT DO NOTHING" : ")");
}

/* An update with nothing to set must still count and return its rows. */
static void write_idle_assignment(rs_sql *sql)
{
    const rs_table *table = sql->query->table;
    const rs_column_traits *idle = table->columns[0].traits;
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        if (!column->computed && !column->hidden && !column->traits->fixed)
            idle = column->traits;
    }
    rs_buffer_format(&sql->text, " SET %s = %s", idle->target, idle->value);
}

static void write_update(rs_sql *sql)
{
    const rs_query *query = sql->query;
    size_t count = 0;
    rs_buffer_format(&sql->text, "UPDATE %s", query->table->traits->sql);
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_column *column = written(sql, i);
        if (column && !column->traits->fixed) {
            separate(sql, &count, " SET ", ", ");
            rs_buffer_format(&sql->text, "%s = ", column->traits->target);
            rs_sql_placeholder(sql, i, column);
        }
    }
    for (size_t i = 0; i < query->resets.count; i++) {
        const rs_column *column = column_at(query, query->resets, i);
        if (!column->computed) {
            separate(sql, &count, " SET ", ", ");
            rs_buffer_format(&sql->text, "%s = %s", column->traits->target, column->traits->reset);
        }
    }
    if (count == 0)
        write_idle_assignment(sql);
    write_where(sql);
}

static void write_query(rs_sql *sql, const char *function)
{
    const rs_query *query = sql->query;
    switch (query->verb) {
    case RS_SELECT:
        write_select(sql, function);
        return;
    case RS_INSERT:
        write_insert(sql);
        break;
    case RS_UPDATE:
        write_update(sql);
        break;
    case RS_DELETE:
        rs_buffer_format(&sql->text, "DELETE FROM %s", query->table->traits->sql);
        write_where(sql);
        break;
    }
    if (query->returns.count && !rs_query_returns_rowid(query)) {
        rs_sql_add(sql, " RETURNING ");
        write_returns(sql);
    }
}

rs_statement_variant *rs_statement_variant_new(const rs_dialect *dialect, const rs_query *query,
                                               const rs_value *parameters, const char *function)
{
    rs_statement_variant *variant = rs_alloc(1, sizeof *variant);
    uint8_t *pattern = rs_arena_take(&variant->arena, rs_query_parameter_count(query));
    rs_query_pattern(pattern, query, parameters);
    variant->query = query;
    variant->pattern = pattern;

    rs_sql sql = {.dialect = dialect, .query = query, .variant = variant};
    write_query(&sql, function);
    variant->sql = rs_arena_copy(&variant->arena, sql.text.bytes, sql.text.length);
    rs_buffer_free(&sql.text);
    return variant;
}

void rs_statement_variant_free(rs_statement_variant *variant)
{
    if (!variant)
        return;
    rs_arena_free(&variant->arena);
    free(variant);
}
