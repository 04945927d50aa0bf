/* For a server's dialect: what sort of value each part of a condition has, and SQL templates. */
#ifndef RS_STORE_SORT_H
#define RS_STORE_SORT_H

#include "store/sql.h"

typedef enum { RS_SORT_NULL, RS_SORT_TEXT, RS_SORT_NUMBER, RS_SORT_TRUTH } rs_sort;

rs_sort rs_sql_sort(const rs_sql *sql, const rs_expr *expr);

/* The template for a call of one of `functions`. */
const char *rs_sql_call_template(const rs_sql_function *functions, const rs_expr *call);

/* Add the template. In it, @ and a letter call `write` for the argument of `expr` whose number
 * follows, with * for all of them, or with neither for `expr` itself. The letter s becomes t if
 * `expr` is text, and otherwise n. */
void rs_sql_expand(rs_sql *sql, const char *template, const rs_expr *expr,
                   void (*write)(rs_sql *sql, const rs_expr *expr, char letter));

#endif
