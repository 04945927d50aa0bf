/* Regular expressions, by PCRE2. A constant pattern is compiled when it is parsed, and from then
 * on only read, so threads share it. Any other is compiled for each row. */
#define PCRE2_CODE_UNIT_WIDTH 8

#include "base/bounds.h"
#include "base/text.h"
#include "expr/functions/functions.h"

#include <pcre2.h>

enum { MOST_STEPS = 1000000, MOST_HEAP_KIB = 64 << 10, LONGEST_MESSAGE = 128 };

typedef struct {
    pcre2_code *code;
    pcre2_match_context *limits;
    uint32_t group_count;
} pattern;

/* Gives a PCRE2 result, and sets *out only if that is a match. `options` are PCRE2's. */
typedef int pattern_use(rs_value *out, const rs_invocation *call, const pattern *compiled,
                        pcre2_match_data *match, uint32_t options);

static const char *describe(int error, rs_arena *arena)
{
    PCRE2_UCHAR message[LONGEST_MESSAGE];
    pcre2_get_error_message(error, message, sizeof message);
    return rs_arena_strdup(arena, (const char *)message);
}

static void release(void *item)
{
    pattern *compiled = item;
    pcre2_code_free(compiled->code);
    pcre2_match_context_free(compiled->limits);
}

/* What is wrong with `text`; or NULL, and then *out is to be released. */
static const char *compile(pattern *out, rs_text text, rs_arena *arena)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    const uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C;
    *out = (pattern){
        .code = pcre2_compile((PCRE2_SPTR)text.bytes, text.length, options, &error, &offset, NULL)};
    if (!out->code)
        return describe(error, arena);
    out->limits = pcre2_match_context_create(NULL);
    if (!out->limits) {
        release(out);
        return describe(PCRE2_ERROR_NOMEMORY, arena);
    }
    pcre2_set_match_limit(out->limits, MOST_STEPS);
    pcre2_set_heap_limit(out->limits, MOST_HEAP_KIB);
    pcre2_pattern_info(out->code, PCRE2_INFO_CAPTURECOUNT, &out->group_count);
    return NULL;
}

/* The highest group that a replacement names by its number. */
static unsigned long highest_group(const char *replacement)
{
    unsigned long highest = 0;
    for (const char *at = replacement; at && (at = strchr(at, '$')); at += at[1] == '$' ? 2 : 1)
        highest = rs_max(highest, strtoul(at + (at[1] == '{' ? 2 : 1), NULL, 10));
    return highest;
}

rs_mistake rs_prepare_pattern(rs_expr *call, rs_arena *arena)
{
    const char *text = rs_constant_text(call, 1, arena);
    if (!text)
        return (rs_mistake){0};
    pattern *compiled = rs_arena_take(arena, sizeof *compiled);
    const char *trouble = compile(compiled, rs_text_of(text), arena);
    if (trouble)
        return (rs_mistake){call->args[1],
                            rs_arena_format(arena, "has a bad pattern (%s)", trouble),
                            "put \\ before a character such as ( [ * or ? to match it as it is"};
    rs_arena_defer(arena, release, compiled);
    /* Where the system allows no machine code, PCRE2 interprets the pattern. */
    pcre2_jit_compile(compiled->code, PCRE2_JIT_COMPLETE);
    call->prepared = compiled;

    const unsigned long group =
        call->arg_count > 2 ? highest_group(rs_constant_text(call, 2, arena)) : 0;
    if (group <= compiled->group_count)
        return (rs_mistake){0};
    return (rs_mistake){call->args[2],
                        rs_arena_format(arena, "has no group %lu in its pattern", group),
                        "a group is written in parentheses; write $$ for a dollar sign"};
}

static rs_status reject_failure(const rs_invocation *call, int error)
{
    if (error == PCRE2_ERROR_MATCHLIMIT || error == PCRE2_ERROR_DEPTHLIMIT ||
        error == PCRE2_ERROR_HEAPLIMIT)
        return rs_argument_reject(call, 0, "the pattern takes too many steps",
                                  "the limit is 1,000,000; avoid nested repeats such as (a+)+");
    if (error == PCRE2_ERROR_NOMEMORY)
        return rs_result_too_long(call);
    return rs_argument_reject(call, 0, "the pattern cannot be applied",
                              describe(error, call->scope->arena));
}

static rs_status apply(rs_value *out, const rs_invocation *call, pattern_use *use)
{
    pattern own;
    const pattern *compiled = call->expr->prepared ? call->expr->prepared : &own;
    const char *trouble =
        compiled == &own ? compile(&own, rs_argument_text(call, 1), call->scope->arena) : NULL;
    if (trouble)
        return rs_argument_reject(call, 1, "not a valid pattern", trouble);

    pcre2_match_data *match = pcre2_match_data_create(compiled->group_count + 1, NULL);
    int result = match ? use(out, call, compiled, match, 0) : PCRE2_ERROR_NOMEMORY;
    /* The machine code has a small stack, which a long text may outgrow. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = use(out, call, compiled, match, PCRE2_NO_JIT);
    pcre2_match_data_free(match);
    if (compiled == &own)
        release(&own);
    return result >= 0 || result == PCRE2_ERROR_NOMATCH ? RS_OK : reject_failure(call, result);
}

static int test(rs_value *out, const rs_invocation *call, const pattern *compiled,
                pcre2_match_data *match, uint32_t options)
{
    const rs_text text = rs_argument_text(call, 0);
    const int result = pcre2_match(compiled->code, (PCRE2_SPTR)text.bytes, text.length, 0, options,
                                   match, compiled->limits);
    if (result >= 0)
        *out = rs_value_integer(1);
    return result;
}

static int extract(rs_value *out, const rs_invocation *call, const pattern *compiled,
                   pcre2_match_data *match, uint32_t options)
{
    rs_value matched;
    const int result = test(&matched, call, compiled, match, options);
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match) + (compiled->group_count ? 2 : 0);
    if (result >= 0 && span[0] != PCRE2_UNSET)
        *out = rs_value_text(call->args[0].bytes + span[0], span[1] - span[0]);
    return result;
}

static int substitute(rs_value *out, const rs_invocation *call, const pattern *compiled,
                      pcre2_match_data *match, uint32_t options)
{
    const rs_text text = rs_argument_text(call, 0), new = rs_argument_text(call, 2);
    options |=
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
    /* If the first guess is too small, PCRE2 says how much room it needs, with a NUL. */
    PCRE2_SIZE length = rs_min(text.length + new.length, RS_MAX_RECORD_BYTES) + 1;
    int result = PCRE2_ERROR_NOMEMORY;
    for (int attempt = 0; attempt < 2 && result == PCRE2_ERROR_NOMEMORY; attempt++) {
        if (length > RS_MAX_RECORD_BYTES + 1)
            break;
        char *room = rs_arena_take(call->scope->arena, length);
        result = pcre2_substitute(compiled->code, (PCRE2_SPTR)text.bytes, text.length, 0, options,
                                  match, compiled->limits, (PCRE2_SPTR) new.bytes, new.length,
                                  (PCRE2_UCHAR *)room, &length);
        if (result >= 0)
            *out = rs_value_text(room, length);
    }
    return result;
}

rs_status rs_fn_matches(rs_value *out, const rs_invocation *call)
{
    *out = rs_value_integer(0);
    return apply(out, call, test);
}

rs_status rs_fn_regexextract(rs_value *out, const rs_invocation *call)
{
    return apply(out, call, extract);
}

rs_status rs_fn_regexreplace(rs_value *out, const rs_invocation *call)
{
    return apply(out, call, substitute);
}
