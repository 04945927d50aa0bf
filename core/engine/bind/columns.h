/* Lists of a table's columns, and the values that go with them. */
#ifndef RS_ENGINE_BIND_COLUMNS_H
#define RS_ENGINE_BIND_COLUMNS_H

#include "store/table.h"

bool rs_columns_have(rs_columns columns, size_t column);
bool rs_columns_within(rs_columns inner, rs_columns outer);

/* Whether some unique index lies wholly within `columns`, so that they name at most one row. */
bool rs_columns_unique(const rs_table *table, rs_columns columns);

/* Add to a list that is empty or was made by these functions. */
void rs_columns_add(rs_columns *columns, size_t column, rs_arena *arena);
rs_columns rs_columns_join(rs_columns first, rs_columns second, rs_arena *arena);

/* Every column of the table, in its order. */
rs_columns rs_columns_all(const rs_table *table, rs_arena *arena);

/* The order in which "first" is meant: the primary key, or with none the identity. */
rs_columns rs_table_order(const rs_table *table);

/* The values of some of a whole row's columns. */
rs_value *rs_values_at(const rs_value *whole, rs_columns columns, rs_arena *arena);

rs_value *rs_values_join(const rs_value *first, size_t first_count, const rs_value *second,
                         size_t second_count, rs_arena *arena);

bool rs_column_holds_numbers(const rs_column *column);

#endif
