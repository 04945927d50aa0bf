/* Parse one JSON value into a tree, keeping every digit of its numbers. */
#include "source/json/parse.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/cells.h"
#include "source/utf8.h"

static void advance(rs_text *text, size_t count)
{
    text->bytes += count;
    text->length -= count;
}

static char peek(const rs_text *text)
{
    return (char)(text->length ? text->bytes[0] : '\0');
}

static bool take(rs_text *text, char wanted)
{
    if (peek(text) != wanted)
        return false;
    advance(text, 1);
    return true;
}

void rs_json_skip_space(rs_text *text)
{
    for (char c = peek(text); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = peek(text))
        advance(text, 1);
}

static bool take_mark(rs_json_parser *parser, char mark)
{
    rs_json_skip_space(&parser->rest);
    return take(&parser->rest, mark);
}

static bool fail(rs_json_parser *parser, const char *trouble)
{
    parser->trouble = parser->rest.length ? trouble : "it ends too soon";
    return false;
}

static bool fail_limit(rs_json_parser *parser, const char *trouble)
{
    parser->trouble = trouble;
    parser->past_limit = true;
    return false;
}

/* The character of the \u escape, or pair of them, that has just begun. */
static int32_t take_character(rs_text *text)
{
    const int32_t unit = rs_utf16_unit(*text);
    advance(text, 4);
    if (text->length < 6 || memcmp(text->bytes, "\\u", 2) != 0)
        return unit;
    const int32_t joined = rs_utf16_join(unit, rs_utf16_unit((rs_text){text->bytes + 2, 4}));
    advance(text, joined < 0 ? 0 : 6);
    return joined < 0 ? unit : joined;
}

static const char escapes[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";

/* The escapes have been checked. */
static rs_value unescape(rs_text text, rs_arena *arena)
{
    char *plain = rs_arena_take(arena, text.length);
    size_t length = 0;
    while (text.length) {
        const bool is_escape = take(&text, '\\');
        const char byte = text.bytes[0];
        advance(&text, 1);
        if (!is_escape)
            plain[length++] = byte;
        else if (byte != 'u')
            plain[length++] = escaped[strchr(escapes, byte) - escapes];
        else
            length += rs_utf8_encode(plain + length, (uint32_t)take_character(&text));
    }
    return rs_cell_vetted(rs_value_text(plain, length));
}

static bool skip_escape(rs_json_parser *parser)
{
    rs_text *rest = &parser->rest;
    if (take(rest, 'u')) {
        const bool is_valid = rs_utf16_unit(*rest) >= 0;
        advance(rest, is_valid || rest->length < 4 ? rs_min(rest->length, 4) : 0);
        return is_valid || fail(parser, "\\u needs four hex digits");
    }
    if (!peek(rest) || !strchr(escapes, peek(rest)))
        return fail(parser, "a backslash in a string must be doubled");
    advance(rest, 1);
    return true;
}

/* The opening quote has been taken. */
static bool parse_string(rs_value *out, rs_json_parser *parser)
{
    rs_text *rest = &parser->rest;
    const char *start = rest->bytes;
    for (bool has_escape = false;; has_escape = true) {
        size_t plain = 0;
        while (plain < rest->length && (unsigned char)rest->bytes[plain] >= ' ' &&
               rest->bytes[plain] != '"' && rest->bytes[plain] != '\\')
            plain++;
        advance(rest, plain);
        const rs_text text = {start, (size_t)(rest->bytes - start)};
        if (take(rest, '"')) {
            *out = has_escape && parser->tree ? unescape(text, parser->arena)
                                              : rs_value_text(text.bytes, text.length);
            return true;
        }
        if (!take(rest, '\\'))
            return fail(parser, "a string is not closed, or holds a control character");
        if (!skip_escape(parser))
            return false;
    }
}

static bool take_digits(rs_text *text)
{
    const size_t before = text->length;
    while (peek(text) >= '0' && peek(text) <= '9')
        advance(text, 1);
    return text->length < before;
}

static bool take_number(rs_text *text)
{
    take(text, '-');
    if (!take(text, '0') && !take_digits(text))
        return false;
    if (take(text, '.') && !take_digits(text))
        return false;
    if (!take(text, 'e') && !take(text, 'E'))
        return true;
    if (!take(text, '+'))
        take(text, '-');
    return take_digits(text);
}

static bool take_word(rs_text *text, const char *word)
{
    while (*word && take(text, *word))
        word++;
    return !*word;
}

static const char *why_no_value(char first)
{
    if (first == 'N' || first == 'I')
        return "NaN, Infinity and None are not JSON: write null";
    if (first == '/' || first == '#')
        return "JSON has no comments";
    if (first == '\'')
        return "a string needs double quotes";
    return first == ']' ? "a comma has no value after it" : "a value is missing or misspelt";
}

static bool parse_scalar(rs_value *out, rs_json_parser *parser)
{
    rs_text *rest = &parser->rest;
    const char *start = rest->bytes;
    const char first = peek(rest);
    if (take(rest, '"'))
        return parse_string(out, parser);
    const char *word = first == 't'   ? "true"
                       : first == 'f' ? "false"
                       : first == 'n' ? "null"
                                      : NULL;
    if (!(word ? take_word(rest, word) : take_number(rest)))
        return fail(parser, why_no_value(first));
    *out = first == 'n' ? (rs_value){.kind = RS_NULL}
                        : rs_value_text(start, (size_t)(rest->bytes - start));
    return true;
}

static bool parse_value(rs_json_parser *parser, rs_text name, bool is_listed);

static bool open_node(rs_json_parser *parser, rs_text name)
{
    return !parser->tree || rs_tree_open(parser->tree, name) ||
           fail_limit(parser, RS_TOO_MANY_NODES);
}

static void close_node(rs_json_parser *parser, rs_value value, bool is_listed, bool is_void)
{
    if (!parser->tree)
        return;
    rs_tree_node *node = rs_tree_close(parser->tree, value);
    node->is_listed = is_listed;
    node->is_void = is_void;
}

static bool parse_members(rs_value *out, rs_json_parser *parser)
{
    if (take_mark(parser, '}'))
        return true;
    out->kind = RS_ABSENT;
    size_t count = 0;
    do {
        rs_value name;
        if (++count > RS_MAX_FIELDS + 2 && parser->depth == 1)
            return fail_limit(parser, "the record has more members than the limit of 2,000 fields");
        if (!take_mark(parser, '"'))
            return fail(parser, peek(&parser->rest) == '}' ? "a comma has no member after it"
                                                           : "a name in double quotes is missing");
        if (!parse_string(&name, parser))
            return false;
        if (!take_mark(parser, ':'))
            return fail(parser, "a colon is missing");
        if (!parse_value(parser, rs_value_bytes(&name), false))
            return false;
    } while (take_mark(parser, ','));
    return take_mark(parser, '}') || fail(parser, "a comma or a closing brace is missing");
}

/* An array is its name repeated. */
static bool parse_items(rs_json_parser *parser, rs_text name)
{
    if (take_mark(parser, ']')) {
        if (!open_node(parser, name))
            return false;
        close_node(parser, (rs_value){.kind = RS_NULL}, true, true);
        return true;
    }
    do {
        if (!parse_value(parser, name, true))
            return false;
    } while (take_mark(parser, ','));
    return take_mark(parser, ']') || fail(parser, "a comma or a closing bracket is missing");
}

static bool parse_value(rs_json_parser *parser, rs_text name, bool is_listed)
{
    const bool is_array = take_mark(parser, '[');
    const bool is_object = !is_array && take(&parser->rest, '{');
    if ((is_array || is_object) && parser->depth == RS_MAX_DEPTH)
        return fail_limit(parser, RS_TOO_DEEP);
    rs_value value = {.kind = RS_NULL};
    parser->depth++;
    const bool parsed = is_array ? parse_items(parser, name)
                                 : open_node(parser, name) &&
                                       (is_object ? parse_members : parse_scalar)(&value, parser);
    parser->depth--;
    if (parsed && !is_array)
        close_node(parser, value, is_listed, !is_object && value.kind == RS_NULL);
    return parsed;
}

bool rs_json_parse(rs_json_parser *parser)
{
    if (parser->tree)
        rs_tree_clear(parser->tree);
    return parse_value(parser, rs_text_of(""), false);
}
