/* The functions of text. Positions and lengths count characters, not bytes. */
#include "base/text.h"
#include "base/bounds.h"
#include "expr/functions/functions.h"
#include "value/unicode.h"

static rs_text first_characters(rs_text text, uint64_t count)
{
    return (rs_text){text.bytes, text.length - rs_text_after(text, count).length};
}

static const char *find(rs_text text, rs_text part)
{
    return memmem(text.bytes, text.length, part.bytes, part.length);
}

/* What follows the first `part` in `text`, which was `found`. */
static rs_text past(rs_text text, const char *found, rs_text part)
{
    const char *start = found + part.length;
    return (rs_text){start, text.length - (size_t)(start - text.bytes)};
}

rs_status rs_fn_concat(rs_value *out, const rs_invocation *call)
{
    rs_arena *arena = call->scope->arena;
    rs_value *parts = rs_arena_take(arena, call->count * sizeof *parts);
    size_t length = 0;
    for (size_t i = 0; i < call->count; i++) {
        const rs_status status = rs_eval_text(&parts[i], call->expr->args[i], call->scope);
        if (status != RS_OK)
            return status;
        if (parts[i].kind == RS_NULL)
            parts[i] = rs_value_string("");
        length += parts[i].length;
        if (length > RS_MAX_RECORD_BYTES)
            return rs_result_too_long(call);
    }
    char *at = rs_arena_take(arena, length);
    *out = rs_value_text(at, length);
    for (size_t i = 0; i < call->count; i++)
        at = rs_copy(at, parts[i].bytes, parts[i].length);
    return RS_OK;
}

rs_status rs_fn_upper(rs_value *out, const rs_invocation *call)
{
    return rs_result_text(out, rs_text_upper(call->scope->arena, rs_argument_text(call, 0)));
}

rs_status rs_fn_lower(rs_value *out, const rs_invocation *call)
{
    return rs_result_text(out, rs_text_lower(call->scope->arena, rs_argument_text(call, 0)));
}

rs_status rs_fn_trim(rs_value *out, const rs_invocation *call)
{
    return rs_result_text(out, rs_text_trim(rs_argument_text(call, 0)));
}

/* Whether LTRIM or RTRIM removes `character`. In UTF-8, no character is part of another. */
static bool is_trimmed(const rs_invocation *call, rs_text character)
{
    return call->count > 1 ? find(rs_argument_text(call, 1), character) != NULL
                           : rs_text_trim(character).length == 0;
}

rs_status rs_fn_ltrim(rs_value *out, const rs_invocation *call)
{
    rs_text text = rs_argument_text(call, 0);
    while (text.length && is_trimmed(call, first_characters(text, 1)))
        rs_text_next(&text);
    return rs_result_text(out, text);
}

rs_status rs_fn_rtrim(rs_value *out, const rs_invocation *call)
{
    rs_text text = rs_argument_text(call, 0);
    while (text.length) {
        size_t last = text.length - 1;
        while (last > 0 && (text.bytes[last] & 0xc0) == 0x80)
            last--;
        if (!is_trimmed(call, (rs_text){text.bytes + last, text.length - last}))
            break;
        text.length = last;
    }
    return rs_result_text(out, text);
}

rs_status rs_fn_length(rs_value *out, const rs_invocation *call)
{
    *out = rs_value_integer((int64_t)rs_text_characters(rs_argument_text(call, 0)));
    return RS_OK;
}

rs_status rs_fn_substr(rs_value *out, const rs_invocation *call)
{
    rs_text text = rs_argument_text(call, 0);
    const int64_t start = call->args[1].integer;
    const int64_t length = call->count > 2 ? call->args[2].integer : INT64_MAX;
    if (start == 0)
        return rs_argument_reject(call, 1, "SUBSTR cannot start at 0",
                                  "the first character is 1, and the last is -1");
    if (length < 0)
        return rs_argument_reject(call, 2, "SUBSTR has a negative length", NULL);
    const int64_t skipped = start > 0 ? start - 1 : (int64_t)rs_text_characters(text) + start;
    text = rs_text_after(text, skipped > 0 ? (uint64_t)skipped : 0);
    return rs_result_text(out, first_characters(text, (uint64_t)length));
}

rs_status rs_fn_left(rs_value *out, const rs_invocation *call)
{
    const uint64_t count = (uint64_t)call->args[1].integer;
    return rs_result_text(out, first_characters(rs_argument_text(call, 0), count));
}

rs_status rs_fn_right(rs_value *out, const rs_invocation *call)
{
    const rs_text text = rs_argument_text(call, 0);
    const uint64_t count = (uint64_t)call->args[1].integer, all = rs_text_characters(text);
    return rs_result_text(out, rs_text_after(text, all > count ? all - count : 0));
}

static rs_status pad(rs_value *out, const rs_invocation *call, bool on_left)
{
    const rs_text text = rs_argument_text(call, 0), fill = rs_argument_text(call, 2);
    const uint64_t wanted = (uint64_t)call->args[1].integer, have = rs_text_characters(text);
    const uint64_t per_fill = rs_text_characters(fill);
    if (wanted <= have || per_fill == 0)
        return rs_result_text(out, text);
    if (wanted > RS_MAX_RECORD_BYTES)
        return rs_result_too_long(call);
    const uint64_t fills = (wanted - have) / per_fill;
    const rs_text rest = first_characters(fill, (wanted - have) % per_fill);
    const size_t padding = fills * fill.length + rest.length;
    if (padding + text.length > RS_MAX_RECORD_BYTES)
        return rs_result_too_long(call);

    char *result = rs_arena_take(call->scope->arena, padding + text.length);
    char *at = on_left ? result : result + text.length;
    for (uint64_t i = 0; i < fills; i++)
        at = rs_copy(at, fill.bytes, fill.length);
    rs_copy(at, rest.bytes, rest.length);
    rs_copy(on_left ? result + padding : result, text.bytes, text.length);
    return rs_result_text(out, (rs_text){result, padding + text.length});
}

rs_status rs_fn_lpad(rs_value *out, const rs_invocation *call)
{
    return pad(out, call, true);
}

rs_status rs_fn_rpad(rs_value *out, const rs_invocation *call)
{
    return pad(out, call, false);
}

/* How often `part` is in `text`, without overlapping. The empty text is in it nowhere. */
static size_t occurrences(rs_text text, rs_text part)
{
    size_t count = 0;
    for (const char *found; part.length && (found = find(text, part)); count++)
        text = past(text, found, part);
    return count;
}

rs_status rs_fn_replace(rs_value *out, const rs_invocation *call)
{
    rs_text text = rs_argument_text(call, 0);
    const rs_text old = rs_argument_text(call, 1), new = rs_argument_text(call, 2);
    const size_t count = occurrences(text, old);
    const size_t length = text.length - count * old.length + count * new.length;
    if (length > RS_MAX_RECORD_BYTES)
        return rs_result_too_long(call);
    char *at = rs_arena_take(call->scope->arena, length);
    *out = rs_value_text(at, length);
    for (size_t i = 0; i < count; i++) {
        const char *found = find(text, old);
        at = rs_copy(rs_copy(at, text.bytes, (size_t)(found - text.bytes)), new.bytes, new.length);
        text = past(text, found, old);
    }
    rs_copy(at, text.bytes, text.length);
    return RS_OK;
}

rs_status rs_fn_split(rs_value *out, const rs_invocation *call)
{
    rs_text text = rs_argument_text(call, 0);
    const rs_text separator = rs_argument_text(call, 1);
    int64_t part = call->args[2].integer;
    if (separator.length == 0)
        return rs_argument_reject(call, 1, "SPLIT has an empty separator", NULL);
    if (part == 0)
        return rs_argument_reject(call, 2, "SPLIT has no part 0",
                                  "the first part is 1, and the last is -1");
    if (part < 0)
        part += (int64_t)occurrences(text, separator) + 2;
    const char *end = find(text, separator);
    for (; end && part > 1; part--) {
        text = past(text, end, separator);
        end = find(text, separator);
    }
    if (part == 1)
        *out = rs_value_text(text.bytes, end ? (size_t)(end - text.bytes) : text.length);
    return RS_OK;
}

rs_status rs_fn_instr(rs_value *out, const rs_invocation *call)
{
    const rs_text text = rs_argument_text(call, 0);
    const char *found = find(text, rs_argument_text(call, 1));
    const rs_text before = {text.bytes, found ? (size_t)(found - text.bytes) : 0};
    *out = rs_value_integer(found ? (int64_t)rs_text_characters(before) + 1 : 0);
    return RS_OK;
}
