/* Give ${NAME} its value, so that it stays a value wherever it stands. */
#ifndef RS_JOB_VARIABLES_H
#define RS_JOB_VARIABLES_H

#include "job/tree.h"

/* Set the first three, and zero the rest. */
typedef struct {
    const rs_job *job;
    rs_arena *arena; /* For the results. */
    const char *where;
    uint64_t *used;          /* If set, gains a bit for each variable with a query that is met. */
    bool takes_queried;      /* Whether those may stand here, */
    const rs_element *asker; /* and the <variable> that may use only those above it, or NULL. */
    size_t depth, steps;     /* How far defaults that use other variables have led. */
} rs_variables;

bool rs_has_variable(const char *text);

/* Whether -D or the environment gives the value of this <variable>. */
bool rs_variable_is_given(rs_variables *variables, const rs_element *variable);

/* `text` with each "${" written so that it is no variable. */
const char *rs_variables_escape(rs_arena *arena, const char *text);

/* Replace the variables in `text`, a value of `setting` that is not an expression. In a URL's
 * password they are percent-encoded, and in SQL they are quoted, or for ODBC made parameters. One
 * whose query has yet to run stands for its default. */
rs_status rs_variables_expand(const char **out, rs_variables *variables, const rs_element *element,
                              const rs_setting_entry *setting, const char *text, rs_error *err);

/* The first keyword, such as $DATE$, in a setting of `element` that takes it as plain text; or
 * NULL. *setting is then that setting's name. */
const char *rs_stray_keyword(const char **setting, const rs_element *element);

/* What would close the SQL string, name or comment that is open at `at`; NULL if none is. */
const char *rs_sql_closer(const char *text, const char *at);

/* Parse an expression, in which the variables are constants. */
rs_status rs_variables_parse(rs_expr **out, size_t *error_offset, rs_variables *variables,
                             const char *text, bool columns, rs_error *err);

#endif
