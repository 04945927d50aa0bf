/* The implementations that the rows of table.c name, and what they share. */
#ifndef RS_EXPR_FUNCTIONS_FUNCTIONS_H
#define RS_EXPR_FUNCTIONS_FUNCTIONS_H

#include "expr/operand.h"

/* One call, for one row. */
struct rs_invocation {
    const rs_expr *expr;
    rs_scope *scope;
    const rs_value *args; /* Read as the function's `takes` says; none is NULL. */
    size_t count;
};

static inline rs_text rs_argument_text(const rs_invocation *call, size_t at)
{
    return rs_value_bytes(&call->args[at]);
}

/* Reject the row for the value of argument `at`. `detail` may be NULL. */
static inline rs_status rs_argument_reject(const rs_invocation *call, size_t at, const char *cause,
                                           const char *detail)
{
    return rs_scope_reject(call->scope, call->expr->args[at], &call->args[at], cause, detail);
}

static inline rs_status rs_result_text(rs_value *out, rs_text text)
{
    *out = rs_value_text(text.bytes, text.length);
    return RS_OK;
}

/* Reject the row for a result of more than RS_MAX_RECORD_BYTES. */
static inline rs_status rs_result_too_long(const rs_invocation *call)
{
    return rs_scope_reject(call->scope, call->expr, NULL, "the formula's result is too long",
                           "the limit is 64 MiB");
}

/* The text of argument `at`, with a NUL after it, if that is a constant and not NULL; else NULL. */
const char *rs_constant_text(const rs_expr *call, size_t at, rs_arena *arena);

/* choice.c */
rs_function_body rs_fn_if, rs_fn_coalesce, rs_fn_nullif, rs_fn_case, rs_fn_least, rs_fn_greatest;
rs_function_returns rs_returns_any, rs_returns_first, rs_returns_rest, rs_returns_case;

/* text.c */
rs_function_body rs_fn_concat, rs_fn_upper, rs_fn_lower, rs_fn_trim, rs_fn_ltrim, rs_fn_rtrim,
    rs_fn_substr, rs_fn_left, rs_fn_right, rs_fn_lpad, rs_fn_rpad, rs_fn_replace, rs_fn_split,
    rs_fn_instr, rs_fn_length;

/* pattern.c */
rs_function_body rs_fn_matches, rs_fn_regexextract, rs_fn_regexreplace;
rs_function_prepare rs_prepare_pattern;

/* number.c */
rs_function_body rs_fn_round, rs_fn_abs, rs_fn_floor, rs_fn_ceil;

/* date.c */
rs_function_body rs_fn_parsedate, rs_fn_formatdate, rs_fn_dateadd, rs_fn_datediff;
rs_function_prepare rs_prepare_parsedate, rs_prepare_formatdate, rs_prepare_unit;

/* hash.c */
rs_function_body rs_fn_sha256, rs_fn_md5, rs_fn_partition, rs_fn_uuid;

/* scope.c */
rs_function_body rs_fn_filename, rs_fn_line, rs_fn_lookup;
rs_function_prepare rs_prepare_lookup;

#endif
