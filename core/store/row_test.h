/* Test and order whole rows as a query says, where no database does it. */
#ifndef RS_STORE_ROW_TEST_H
#define RS_STORE_ROW_TEST_H

#include "store/store.h"

typedef struct {
    const rs_query *query;
    const rs_value *keys, *operands;
    rs_arena passing; /* For one row. */
    rs_buffer left, right;
} rs_row_test;

/* `keys` are a call's parameters without those that it writes. Both arguments are borrowed. */
rs_row_test rs_row_test_for(const rs_query *query, const rs_value *keys);

void rs_row_test_free(rs_row_test *test);

/* Whether the row has the query's keys and meets its condition. */
bool rs_row_test_passes(rs_row_test *test, const rs_value *row);

/* Whether it compares a column with an operand, in either order. */
bool rs_comparison_is_plain(size_t *column, size_t *operand, const rs_expr *left,
                            const rs_expr *right);

/* Which of two rows comes first in the query's order, as strcmp() says it. */
int rs_rows_order(const rs_query *query, const rs_value *a, const rs_value *b);

#endif
