/* Fuzzes expressions. An input is the value of every field and variable on one line, and then an
 * expression. */
#include "expr/eval.h"
#include "fuzz.h"

#include <math.h>

static rs_status give_variable(const char **value, void *context, const char *name, rs_error *err)
{
    *value = context;
    return name[0] ? RS_OK : rs_fail(err, RS_EJOB, NULL, NULL, "the variable has no name");
}

static rs_status find_text(rs_value *out, rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    (void)scope;
    assert(rs_expr_is_lookup(call) && key->kind != RS_NULL);
    *out = key->kind == RS_TEXT ? *key : (rs_value){.kind = RS_ABSENT};
    return RS_OK;
}

static void evaluate(const rs_expr *expr, const rs_value *field, rs_arena *arena)
{
    rs_error err;
    rs_value result;
    rs_scope scope = {.fields = field,
                      .columns = field,
                      .lookup = find_text,
                      .must_find = true,
                      .arena = arena,
                      .err = &err};
    if (rs_expr_eval(&result, expr, &scope) != RS_OK)
        assert(scope.reason.cause[0]);
    else if (result.kind == RS_REAL)
        assert(isfinite(result.real));
    else
        assert(result.kind == RS_NULL || result.kind == RS_INTEGER || result.kind == RS_TEXT);
}

static void format_and_parse(const rs_expr *expr, const rs_syntax *syntax, rs_arena *arena)
{
    rs_buffer spelt = {0};
    rs_expr *again;
    rs_error err;
    rs_expr_to_text(&spelt, expr, NULL);
    /* `a NOT IN (b)` is spelt `NOT a IN (b)`, which is nested one deeper. */
    if (rs_expr_parse(&again, NULL, rs_buffer_string(&spelt), syntax, arena, &err) == RS_OK)
        assert(rs_expr_same(expr, again));
    else
        assert(strstr(err.message, "nested deeper"));
    rs_buffer_free(&spelt);
}

void fuzz_expression(rs_text input, rs_arena *arena)
{
    const rs_text first = fuzz_take(&input, '\n');
    const rs_value field = rs_value_text(first.bytes, first.length);
    const rs_syntax syntax = {.columns = true,
                              .variable = give_variable,
                              .context = rs_arena_copy(arena, first.bytes, first.length)};
    const char *text = rs_arena_copy(arena, input.bytes, input.length);
    rs_expr *expr;
    rs_error err;
    size_t offset;
    if (rs_expr_parse(&expr, &offset, text, &syntax, arena, &err) != RS_OK) {
        assert(err.message[0] && offset <= strlen(text));
        return;
    }
    format_and_parse(expr, &syntax, arena);
    evaluate(expr, &field, arena);
    evaluate(expr, &(rs_value){.kind = RS_NULL}, arena);
}
