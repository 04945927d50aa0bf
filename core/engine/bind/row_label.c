/* Label a stored row for messages, by the columns that the job matches on. */
#include "engine/bind/row_label.h"

#include "engine/bind/columns.h"

enum { MOST_MAPPED = 3 };

/* Add the columns of `table` that the condition names. */
static void gather(rs_columns *names, const rs_expr *node, const rs_binding *binding,
                   const rs_table *table, rs_arena *arena)
{
    for (size_t i = 0; i < node->arg_count; i++)
        gather(names, node->args[i], binding, table, arena);
    if (node->op != RS_OP_COLUMN)
        return;
    size_t column = node->slot;
    if (table != binding->search.table) {
        const rs_mapping *staged = rs_binding_mapping(binding, column);
        column = rs_table_find(table, staged ? staged->column->name : node->name);
    }
    if (column != RS_NO_COLUMN && !rs_columns_have(*names, column))
        rs_columns_add(names, column, arena);
}

static rs_columns names_in(const rs_table *table, const rs_binding *binding, rs_arena *arena)
{
    rs_columns names = rs_columns_join(binding->links, (rs_columns){0}, arena);
    if (binding->match.condition)
        gather(&names, binding->match.condition, binding, table, arena);
    if (names.count)
        return names;
    if (table->primary_key.count || table != binding->table)
        return rs_table_order(table);
    return (rs_columns){binding->written.at, rs_min(binding->mapping_count, MOST_MAPPED)};
}

rs_columns rs_row_label_columns(const rs_binding *binding, rs_arena *arena)
{
    return names_in(binding->table, binding, arena);
}

rs_columns rs_row_label_searched_columns(const rs_binding *binding, rs_arena *arena)
{
    return names_in(binding->search.table, binding, arena);
}

const char *rs_row_label(const rs_table *table, rs_columns names, const rs_value *row,
                         rs_arena *arena)
{
    rs_buffer out = {0};
    for (size_t i = 0; i < names.count; i++) {
        const rs_text shown = rs_value_show(arena, &row[names.at[i]]);
        rs_buffer_format(&out, "%s%s = ", i ? ", " : "", table->columns[names.at[i]].name);
        if (shown.bytes)
            rs_buffer_add(&out, shown.bytes, shown.length);
        else
            rs_buffer_text(&out, "NULL");
    }
    const char *name = rs_arena_strdup(arena, rs_buffer_string(&out));
    rs_buffer_free(&out);
    return name;
}
