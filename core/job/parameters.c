/* Carry the values of a query's variables inside its text, for a database that has them bound. */
#include "job/parameters.h"

#include "base/text.h"

/* A parameter is MARK, its kind, its bytes in hex, and a full stop. */
enum { MARK = '\x01', KIND_NULL = '-', KIND_NUMBER = 'n', KIND_TEXT = 't' };

void rs_parameter_add(rs_buffer *out, const char *value, bool is_number)
{
    const rs_text text = rs_text_of(value ? value : "");
    rs_buffer_byte(out, MARK);
    rs_buffer_byte(out, (char)(!value ? KIND_NULL : is_number ? KIND_NUMBER : KIND_TEXT));
    rs_hex_to_text(rs_buffer_room(out, text.length * 2), text.bytes, text.length);
    out->length += text.length * 2;
    rs_buffer_byte(out, '.');
}

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* Add what the parameter or string from `at` to `end` stands for. */
static void decode(rs_buffer *out, const char *at, const char *end)
{
    while (at < end) {
        if (*at == MARK) {
            for (at += 2; at + 1 < end && *at != '.'; at += 2)
                rs_buffer_byte(out, (char)(hex_digit(at[0]) * 16 + hex_digit(at[1])));
            at++;
        } else {
            rs_buffer_byte(out, *at);
            at += *at == '\'' ? 2 : 1;
        }
    }
}

static const char *past(const char *at, const char *closer)
{
    const char *found = strstr(at, closer);
    return found ? found + strlen(closer) : at + strlen(at);
}

static bool is_comment(const char *at)
{
    return strncmp(at, "--", 2) == 0 || strncmp(at, "/*", 2) == 0;
}

static bool is_letter(char c)
{
    return rs_ascii_lower(c) >= 'a' && rs_ascii_lower(c) <= 'z';
}

/* A token is a comment, parameter, string, quoted name or word, or else one character. */
static const char *past_token(const char *at)
{
    if (is_comment(at))
        return past(at + 2, *at == '-' ? "\n" : "*/");
    if (*at == MARK)
        return past(at, ".");
    at += rs_ascii_lower(at[0]) == 'n' && at[1] == '\'';
    const char first[] = {*at, '\0'};
    if (strchr("'\"`", *first)) {
        while (*at == *first)
            at = past(at + 1, first);
        return at;
    }
    for (at++; is_letter(*first) && is_letter(*at);)
        at++;
    return at;
}

static bool is_one_query(const char *at)
{
    static const char *const starts[] = {"select", "with", "values", "table"};
    bool started = false, ended = false;
    for (const char *end; *at; at = end) {
        end = past_token(at);
        if (is_comment(at) || strchr(" \t\r\n(", *at))
            continue;
        for (size_t i = 0; !started && i < RS_COUNT(starts); i++)
            started = rs_text_alike((rs_text){at, (size_t)(end - at)}, rs_text_of(starts[i]));
        if (!started || (ended && *at != ';'))
            return false;
        ended = *at == ';';
    }
    return started;
}

static rs_parameter parameter_of(const char *at, const char *end, rs_arena *arena)
{
    if (at[0] == MARK && at[1] == KIND_NULL)
        return (rs_parameter){0};
    rs_buffer bytes = {0};
    if (*at == MARK)
        decode(&bytes, at, end);
    else
        decode(&bytes, strchr(at, '\'') + 1, end - (end[-1] == '\''));
    const char *text = rs_arena_strdup(arena, rs_buffer_string(&bytes));
    rs_buffer_free(&bytes);
    return (rs_parameter){rs_value_string(text), at[0] == MARK && at[1] == KIND_NUMBER};
}

rs_status rs_parameters_extract(rs_bound_query *out, const char *text, const char *where,
                                rs_arena *arena, rs_error *err)
{
    if (!is_one_query(text))
        return rs_fail(err, RS_EJOB, where, "write one SELECT",
                       "a query must be one statement that only reads");
    char *sql = rs_arena_take(arena, strlen(text) + 1);
    *out = (rs_bound_query){.sql = sql};
    for (const char *at = text, *end; *at; at = end) {
        end = past_token(at);
        /* Drivers look for "?" and quotes in comments too. Optimizer hints stay. */
        if (*at == ';' || (is_comment(at) && strncmp(at, "/*+", 3) != 0)) {
            *sql++ = ' ';
            continue;
        }
        if (!memchr(at, MARK, (size_t)(end - at))) {
            sql = rs_copy(sql, at, (size_t)(end - at));
            continue;
        }
        if (*at == '"' || *at == '`' || is_comment(at))
            return rs_fail(err, RS_EJOB, where, "write the name itself, or use table=\"${NAME}\"",
                           "through ODBC a variable is a value, and cannot be part of a name");
        out->parameters =
            rs_arena_append(arena, out->parameters, out->count, sizeof *out->parameters);
        out->parameters[out->count++] = parameter_of(at, end, arena);
        *sql++ = '?';
    }
    *sql = '\0';
    return RS_OK;
}
