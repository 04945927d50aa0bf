/* Label a stored row for messages, by the columns that the job matches on. */
#ifndef RS_ENGINE_BIND_ROW_LABEL_H
#define RS_ENGINE_BIND_ROW_LABEL_H

#include "engine/bind/binding.h"

/* Of the binding's own table: its links and match columns, else its primary key, else the first
 * few columns that it maps. */
rs_columns rs_row_label_columns(const rs_binding *binding, rs_arena *arena);

/* The same, but of the table that is searched, which for a staging job is the alternate. */
rs_columns rs_row_label_searched_columns(const rs_binding *binding, rs_arena *arena);

/* "sku = A1, site = Leeds", from a whole row. */
const char *rs_row_label(const rs_table *table, rs_columns names, const rs_value *row,
                         rs_arena *arena);

#endif
