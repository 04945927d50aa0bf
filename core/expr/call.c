/* The functions. Lookups go out through the scope's callback. */
#include "base/bounds.h"
#include "base/text.h"
#include "expr/operand.h"
#include "value/checksum.h"
#include "value/convert.h"
#include "value/unicode.h"

#include <openssl/rand.h>

enum { MOST_PLAIN_ARGUMENTS = 3 };

static rs_value value_of(rs_text text)
{
    return rs_value_text(text.bytes, text.length);
}

static rs_status eval_text(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    static const rs_conversion text = {.type = RS_TYPE_TEXT};
    const rs_status status = rs_expr_eval(out, expr, scope);
    if (status != RS_OK || rs_convert(out, out, &text, scope->arena, &scope->reason))
        return status;
    rs_scope_blame(scope, expr);
    return RS_EROW;
}

static rs_status eval_whole(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    const rs_status status = rs_eval_number(out, expr, scope);
    if (status == RS_OK && out->kind == RS_REAL)
        return rs_scope_reject(scope, expr, out, "not a whole number", NULL);
    return status;
}

static rs_status reject_length(rs_scope *scope, const rs_expr *call)
{
    return rs_scope_reject(scope, call, NULL, "the formula's result is too long",
                           "the limit is 64 MiB");
}

static rs_status call_if(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    bool holds;
    const rs_status status = rs_expr_test(&holds, call->args[0], scope);
    return status == RS_OK ? rs_expr_eval(out, call->args[holds ? 1 : 2], scope) : status;
}

static rs_status call_coalesce(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    rs_status status = RS_OK;
    *out = (rs_value){.kind = RS_NULL};
    for (size_t i = 0; status == RS_OK && out->kind == RS_NULL && i < call->arg_count; i++)
        status = rs_expr_eval(out, call->args[i], scope);
    return status;
}

static rs_status call_concat(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    rs_value *parts = rs_arena_take(scope->arena, call->arg_count * sizeof *parts);
    size_t length = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        const rs_status status = eval_text(&parts[i], call->args[i], scope);
        if (status != RS_OK)
            return status;
        if (parts[i].kind == RS_NULL)
            parts[i] = rs_value_string("");
        length += parts[i].length;
        if (length > RS_MAX_RECORD_BYTES)
            return reject_length(scope, call);
    }
    char *at = rs_arena_take(scope->arena, length);
    *out = rs_value_text(at, length);
    for (size_t i = 0; i < call->arg_count; i++)
        at = mempcpy(at, parts[i].bytes, parts[i].length);
    return RS_OK;
}

static rs_status reject_missing(rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    return rs_scope_reject(scope, call->args[0], key, "the lookup found nothing",
                           rs_arena_format(scope->arena,
                                           "no row of \"%s\" has it in \"%s\"; set "
                                           "not-found=\"null\" to allow that",
                                           call->args[2]->value.bytes, call->args[3]->value.bytes));
}

static rs_status call_lookup(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    const rs_expr *argument = call->args[rs_function_signature(call->function)->key];
    rs_value key;
    rs_status status = rs_expr_eval(&key, argument, scope);
    *out = (rs_value){.kind = RS_ABSENT};
    if (status == RS_OK && key.kind != RS_NULL)
        status = scope->lookup ? scope->lookup(out, scope, call, &key)
                               : rs_scope_reject(scope, argument, &key, "lookups need a run", NULL);
    if (status != RS_OK || out->kind != RS_ABSENT)
        return status;
    scope->missed = true;
    *out = (rs_value){.kind = RS_NULL};
    const bool in_table = call->function == RS_FN_DBLOOKUP || call->function == RS_FN_XREFLOOKUP;
    return scope->must_find && in_table && key.kind != RS_NULL ? reject_missing(scope, call, &key)
                                                               : RS_OK;
}

static rs_status call_uuid(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    static const size_t groups[] = {4, 2, 2, 2, 6};
    uint8_t bytes[16];
    if (RAND_bytes(bytes, sizeof bytes) != 1)
        return rs_fail(scope->err, RS_EIO, NULL, NULL, "the system gave no random bytes for %s()",
                       rs_function_name(call->function));
    /* Version 4 and variant 1, as RFC 9562 has them. */
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const size_t length = 2 * sizeof bytes + RS_COUNT(groups) - 1;
    char *text = memset(rs_arena_take(scope->arena, length), '-', length);
    for (size_t i = 0, done = 0; i < RS_COUNT(groups); done += groups[i++])
        rs_hex_to_text(text + 2 * done + i, bytes + done, groups[i]);
    *out = rs_value_text(text, length);
    return RS_OK;
}

static rs_status apply_case(rs_value *out, const rs_value *args, const rs_expr *call,
                            rs_scope *scope)
{
    const rs_text text = rs_value_bytes(&args[0]);
    *out = value_of(call->function == RS_FN_UPPER ? rs_text_upper(scope->arena, text)
                                                  : rs_text_lower(scope->arena, text));
    return RS_OK;
}

static rs_status apply_trim(rs_value *out, const rs_value *args, const rs_expr *call,
                            rs_scope *scope)
{
    (void)call, (void)scope;
    *out = value_of(rs_text_trim(rs_value_bytes(&args[0])));
    return RS_OK;
}

static rs_status apply_length(rs_value *out, const rs_value *args, const rs_expr *call,
                              rs_scope *scope)
{
    (void)call, (void)scope;
    *out = rs_value_integer((int64_t)rs_text_characters(rs_value_bytes(&args[0])));
    return RS_OK;
}

static rs_status apply_substr(rs_value *out, const rs_value *args, const rs_expr *call,
                              rs_scope *scope)
{
    rs_text text = rs_value_bytes(&args[0]);
    const int64_t start = args[1].integer;
    const int64_t length = call->arg_count > 2 ? args[2].integer : INT64_MAX;
    if (start == 0)
        return rs_scope_reject(scope, call->args[1], &args[1], "SUBSTR cannot start at 0",
                               "the first character is 1, and the last is -1");
    if (length < 0)
        return rs_scope_reject(scope, call->args[2], &args[2], "SUBSTR has a negative length",
                               NULL);
    const int64_t skipped = start > 0 ? start - 1 : (int64_t)rs_text_characters(text) + start;
    text = rs_text_after(text, skipped > 0 ? (uint64_t)skipped : 0);
    *out = rs_value_text(text.bytes, text.length - rs_text_after(text, (uint64_t)length).length);
    return RS_OK;
}

/* The length of `text` with each `old` made `new`, which is also written unless `to` is NULL. */
static uint64_t replace(char *to, rs_text text, rs_text old, rs_text new)
{
    const char *at = text.bytes, *end = at + text.length, *found;
    uint64_t length = 0;
    while (old.length && (found = memmem(at, (size_t)(end - at), old.bytes, old.length))) {
        if (to)
            memcpy(mempcpy(to + length, at, (size_t)(found - at)), new.bytes, new.length);
        length += (size_t)(found - at) + new.length;
        at = found + old.length;
    }
    if (to)
        memcpy(to + length, at, (size_t)(end - at));
    return length + (size_t)(end - at);
}

static rs_status apply_replace(rs_value *out, const rs_value *args, const rs_expr *call,
                               rs_scope *scope)
{
    const rs_text text = rs_value_bytes(&args[0]);
    const rs_text old = rs_value_bytes(&args[1]), new = rs_value_bytes(&args[2]);
    const uint64_t length = replace(NULL, text, old, new);
    if (length > RS_MAX_RECORD_BYTES)
        return reject_length(scope, call);
    char *result = rs_arena_take(scope->arena, length);
    replace(result, text, old, new);
    *out = rs_value_text(result, length);
    return RS_OK;
}

static rs_status apply_partition(rs_value *out, const rs_value *args, const rs_expr *call,
                                 rs_scope *scope)
{
    if (args[1].integer < 1)
        return rs_scope_reject(scope, call->args[1], &args[1], "PARTITION needs one part or more",
                               NULL);
    const rs_digest digest = rs_digest_of(rs_value_bytes(&args[0]));
    int64_t leading = 0;
    for (size_t i = 0; i < 4; i++)
        leading = leading << 8 | digest.bytes[i];
    *out = rs_value_integer(leading % args[1].integer);
    return RS_OK;
}

typedef rs_status evaluator(rs_value *out, const rs_expr *expr, rs_scope *scope);

/* A function either evaluates its own arguments, or is plain: it has each one read for it, and
 * gives NULL if any is NULL. */
static const struct function {
    evaluator *call;
    rs_status (*apply)(rs_value *out, const rs_value *args, const rs_expr *call, rs_scope *scope);
    evaluator *read[MOST_PLAIN_ARGUMENTS];
} functions[] = {
    [RS_FN_IF] = {.call = call_if},
    [RS_FN_COALESCE] = {.call = call_coalesce},
    [RS_FN_CONCAT] = {.call = call_concat},
    [RS_FN_UPPER] = {.apply = apply_case, .read = {eval_text}},
    [RS_FN_LOWER] = {.apply = apply_case, .read = {eval_text}},
    [RS_FN_TRIM] = {.apply = apply_trim, .read = {eval_text}},
    [RS_FN_SUBSTR] = {.apply = apply_substr, .read = {eval_text, eval_whole, eval_whole}},
    [RS_FN_REPLACE] = {.apply = apply_replace, .read = {eval_text, eval_text, eval_text}},
    [RS_FN_LENGTH] = {.apply = apply_length, .read = {eval_text}},
    [RS_FN_ROUND] = {.apply = rs_eval_round, .read = {rs_eval_number, eval_whole}},
    [RS_FN_ABS] = {.apply = rs_eval_abs, .read = {rs_eval_number}},
    [RS_FN_UUID] = {.call = call_uuid},
    [RS_FN_PARTITION] = {.apply = apply_partition, .read = {eval_text, eval_whole}},
};

rs_status rs_eval_call(rs_value *out, const rs_expr *call, rs_scope *scope)
{
    if (rs_expr_is_lookup(call))
        return call_lookup(out, call, scope);
    const struct function *function = &functions[call->function];
    if (function->call)
        return function->call(out, call, scope);
    rs_value args[MOST_PLAIN_ARGUMENTS] = {0};
    bool any_null = false;
    for (size_t i = 0; i < call->arg_count; i++) {
        const rs_status status = function->read[i](&args[i], call->args[i], scope);
        if (status != RS_OK)
            return status;
        any_null |= args[i].kind == RS_NULL;
    }
    *out = (rs_value){.kind = RS_NULL};
    return any_null ? RS_OK : function->apply(out, args, call, scope);
}
