/* The lookup functions: work out the key, and have the scope answer it. */
#include "expr/functions/functions.h"
#include "expr/lookup_call.h"

/* All but the key's values are constant texts, so that the table is found before the first row. */
rs_mistake rs_prepare_lookup(rs_expr *call, rs_arena *arena)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        if (rs_lookup_is_value(call, i))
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

static rs_value take_text(rs_buffer *buffer, rs_arena *arena)
{
    const rs_value text =
        rs_value_text(rs_arena_copy(arena, buffer->bytes, buffer->length), buffer->length);
    rs_buffer_free(buffer);
    return text;
}

const char *rs_lookup_show_columns(const rs_expr *call, rs_arena *arena)
{
    rs_buffer names = {0};
    for (size_t i = 0; i < rs_lookup_width(call); i++)
        rs_buffer_format(&names, "%s\"%s\"", i ? ", " : "", rs_lookup_column(call, i));
    return take_text(&names, arena).bytes;
}

rs_value rs_lookup_show_key(const rs_expr *call, const rs_value *key, rs_arena *arena)
{
    if (rs_lookup_width(call) == 1)
        return *key;
    rs_buffer values = {0};
    for (size_t i = 0; i < rs_lookup_width(call); i++) {
        const rs_text shown = rs_value_show(arena, &key[i]);
        rs_buffer_text(&values, i ? ", " : "");
        rs_buffer_add(&values, shown.bytes, shown.length);
    }
    return take_text(&values, arena);
}

static rs_status reject(rs_scope *scope, const rs_expr *call, const rs_value *key,
                        const char *cause, const char *detail)
{
    const rs_value shown = rs_lookup_show_key(call, key, scope->arena);
    return rs_scope_reject(scope, call, &shown, cause, detail);
}

static rs_status reject_missing(rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    return reject(
        scope, call, key, "the lookup found nothing",
        rs_arena_format(scope->arena,
                        "no row of \"%s\" has it in %s; set not-found=\"null\" to allow that",
                        call->args[RS_LOOKUP_ARG_TABLE]->value.bytes,
                        rs_lookup_show_columns(call, scope->arena)));
}

static rs_status eval_key(rs_value *key, bool *has_null, const rs_expr *call, rs_scope *scope)
{
    for (size_t i = 0; i < rs_lookup_width(call); i++) {
        const rs_status status =
            rs_expr_eval(&key[i], call->args[rs_lookup_value_at(call, i)], scope);
        if (status != RS_OK)
            return status;
        *has_null |= key[i].kind == RS_NULL;
    }
    return RS_OK;
}

rs_status rs_fn_lookup(rs_value *out, const rs_invocation *call)
{
    rs_scope *scope = call->scope;
    const rs_expr *expr = call->expr;
    const size_t width = rs_lookup_width(expr);
    rs_value single = {0};
    rs_value *key = width == 1 ? &single : rs_arena_array(scope->arena, width, sizeof *key);
    bool has_null = false;
    rs_status status = eval_key(key, &has_null, expr, scope);
    *out = (rs_value){.kind = RS_ABSENT};
    if (status == RS_OK && !has_null)
        status = scope->lookup ? scope->lookup(out, scope, expr, key)
                               : reject(scope, expr, key, "lookups need a run", NULL);
    if (status != RS_OK || out->kind != RS_ABSENT)
        return status;
    scope->missed = true;
    *out = (rs_value){.kind = RS_NULL};
    const bool is_needed = scope->must_find && expr->function->lookup.kind == RS_LOOKUP_TABLE;
    return is_needed && !has_null ? reject_missing(scope, expr, key) : RS_OK;
}
