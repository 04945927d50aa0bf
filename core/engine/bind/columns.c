/* Lists of a table's columns. */
#include "engine/bind/columns.h"

bool rs_columns_have(rs_columns columns, size_t column)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.at[i] == column)
            return true;
    return false;
}

void rs_columns_add(rs_columns *columns, size_t column, rs_arena *arena)
{
    size_t *at = rs_arena_append(arena, (size_t *)columns->at, columns->count, sizeof *at);
    at[columns->count++] = column;
    columns->at = at;
}

rs_columns rs_columns_join(rs_columns first, rs_columns second, rs_arena *arena)
{
    rs_columns both = {0};
    for (size_t i = 0; i < first.count + second.count; i++)
        rs_columns_add(&both, i < first.count ? first.at[i] : second.at[i - first.count], arena);
    return both;
}

rs_columns rs_columns_all(const rs_table *table, rs_arena *arena)
{
    rs_columns all = {0};
    for (size_t i = 0; i < table->column_count; i++)
        rs_columns_add(&all, i, arena);
    return all;
}

bool rs_columns_within(rs_columns inner, rs_columns outer)
{
    for (size_t i = 0; i < inner.count; i++)
        if (!rs_columns_have(outer, inner.at[i]))
            return false;
    return true;
}

bool rs_columns_unique(const rs_table *table, rs_columns columns)
{
    for (size_t i = 0; !table->has_dependents && i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        if (index->unique && index->exact && rs_columns_within(index->columns, columns))
            return true;
    }
    return false;
}

rs_columns rs_table_order(const rs_table *table)
{
    return table->primary_key.count ? table->primary_key : table->identity;
}

rs_value *rs_values_at(const rs_value *whole, rs_columns columns, rs_arena *arena)
{
    rs_value *values = rs_arena_take(arena, columns.count * sizeof *values);
    for (size_t i = 0; i < columns.count; i++)
        values[i] = whole[columns.at[i]];
    return values;
}

rs_value *rs_values_join(const rs_value *first, size_t first_count, const rs_value *second,
                         size_t second_count, rs_arena *arena)
{
    rs_value *both = rs_arena_take(arena, (first_count + second_count) * sizeof *both);
    if (first_count)
        memcpy(both, first, first_count * sizeof *both);
    if (second_count)
        memcpy(both + first_count, second, second_count * sizeof *both);
    return both;
}

bool rs_column_holds_numbers(const rs_column *column)
{
    return column->type == RS_TYPE_INTEGER || column->type == RS_TYPE_REAL ||
           column->type == RS_TYPE_DECIMAL;
}
