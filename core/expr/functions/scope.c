/* The functions that the scope answers: the row's place, and lookups. */
#include "expr/functions/functions.h"

rs_status rs_fn_filename(rs_value *out, const rs_invocation *call)
{
    *out = rs_value_string(call->scope->file);
    return RS_OK;
}

rs_status rs_fn_line(rs_value *out, const rs_invocation *call)
{
    if (call->scope->line)
        *out = rs_value_integer((int64_t)call->scope->line);
    return RS_OK;
}

/* Each argument but the key is a constant text, so that its table is found before the first row. */
rs_mistake rs_prepare_lookup(rs_expr *call, rs_arena *arena)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        if (i == call->function->lookup.key)
            continue;
        const char *name = rs_constant_text(call, i, arena);
        if (!name)
            return (rs_mistake){call->args[i], "needs a name in double quotes", NULL};
        /* A variable that looks like a number may still be a label. */
        call->args[i]->value = rs_value_string(name);
        call->args[i]->exact = false;
    }
    return (rs_mistake){0};
}

static rs_status reject_missing(rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    return rs_scope_reject(scope, call->args[0], key, "the lookup found nothing",
                           rs_arena_format(scope->arena,
                                           "no row of \"%s\" has it in \"%s\"; set "
                                           "not-found=\"null\" to allow that",
                                           call->args[2]->value.bytes, call->args[3]->value.bytes));
}

rs_status rs_fn_lookup(rs_value *out, const rs_invocation *call)
{
    rs_scope *scope = call->scope;
    const rs_function *function = call->expr->function;
    const rs_expr *argument = call->expr->args[function->lookup.key];
    rs_value key;
    rs_status status = rs_expr_eval(&key, argument, scope);
    *out = (rs_value){.kind = RS_ABSENT};
    if (status == RS_OK && key.kind != RS_NULL)
        status = scope->lookup ? scope->lookup(out, scope, call->expr, &key)
                               : rs_scope_reject(scope, argument, &key, "lookups need a run", NULL);
    if (status != RS_OK || out->kind != RS_ABSENT)
        return status;
    scope->missed = true;
    *out = (rs_value){.kind = RS_NULL};
    const bool is_needed = scope->must_find && function->lookup.kind == RS_LOOKUP_TABLE;
    return is_needed && key.kind != RS_NULL ? reject_missing(scope, call->expr, &key) : RS_OK;
}
