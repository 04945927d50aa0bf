/* Parse one JSON value into a tree, keeping every digit of its numbers. */
#include "value/json.h"

#include "base/bounds.h"
#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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
    const char *fault = NULL;
    while (text.length) {
        const bool is_escape = take(&text, '\\');
        const char byte = text.bytes[0];
        advance(&text, 1);
        if (!is_escape || byte != 'u') {
            plain[length++] = (char)(is_escape ? escaped[strchr(escapes, byte) - escapes] : byte);
            continue;
        }
        const int32_t character = take_character(&text);
        if (character == 0)
            fault = "the text holds a NUL character";
        else if (character >= 0xd800 && character <= 0xdfff)
            fault = "the text is not valid UTF-8";
        length += rs_utf8_encode(plain + length, (uint32_t)character);
    }
    if (fault)
        return (rs_value){.kind = RS_FAULT, .length = (uint32_t)strlen(fault), .bytes = fault};
    return rs_value_text(plain, length);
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

/* The first quote, backslash or control character, or else `end`. */
static inline const char *skip_plain(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; (size_t)(end - at) >= sizeof(__m128i); at += sizeof(__m128i)) {
        const __m128i some = _mm_loadu_si128((const __m128i *)at);
        const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(some, _mm_set1_epi8('"')),
                                           _mm_cmpeq_epi8(some, _mm_set1_epi8('\\')));
        const __m128i controls = _mm_cmpeq_epi8(some, _mm_min_epu8(some, _mm_set1_epi8(' ' - 1)));
        const unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(marks, controls));
        if (stops)
            return at + __builtin_ctz(stops);
    }
#endif
    while (at < end && (unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* The opening quote has been taken. */
static bool parse_string(rs_value *out, rs_json_parser *parser)
{
    rs_text *rest = &parser->rest;
    const char *start = rest->bytes;
    for (bool has_escape = false;; has_escape = true) {
        advance(rest, (size_t)(skip_plain(rest->bytes, rest->bytes + rest->length) - rest->bytes));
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
    if (first == '`')
        return "a Markdown code fence (```) is not JSON";
    if (first == '\'')
        return "a string needs double quotes";
    return first == ']' ? "a comma has no value after it" : "a value is missing or misspelt";
}

const char *rs_json_why_no_name(char first)
{
    if (first == '/' || first == '#')
        return why_no_value(first);
    return first == '}' ? "a comma has no member after it" : "a name in double quotes is missing";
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

/* `array` is the start of the member's array that the value is in, or NULL. */
static bool parse_value(rs_json_parser *parser, rs_text name, const char *array);

static bool open_node(rs_json_parser *parser, rs_text name, const char *own, const char *member)
{
    if (!parser->tree)
        return true;
    if (!rs_tree_open(parser->tree, name))
        return fail_limit(parser, RS_TOO_MANY_NODES);
    rs_tree_node *node = &parser->tree->nodes[parser->tree->open];
    node->offset = (uint32_t)(own - parser->start);
    node->member_offset = (uint32_t)(member - parser->start);
    return true;
}

static void close_node(rs_json_parser *parser, rs_value value, bool is_listed, bool is_void)
{
    if (!parser->tree)
        return;
    rs_tree_node *node = rs_tree_close(parser->tree, value);
    node->is_listed = is_listed;
    node->is_void = is_void;
}

/* If a string with no escapes comes next, after at most a space, and `mark` straight after it:
 * what follows them. Else NULL. */
static inline const char *match_string(rs_text *out, const char *at, const char *end, char mark)
{
    at += at < end && *at == ' ';
    if (at == end || *at != '"')
        return NULL;
    const char *close = skip_plain(++at, end);
    *out = (rs_text){at, (size_t)(close - at)};
    return end - close >= 2 && close[0] == '"' && close[1] == mark ? close + 2 : NULL;
}

/* A short cut for the commonest members, each with its comma: "name": "text", */
static void take_plain_members(rs_json_parser *parser)
{
    rs_tree *tree = parser->tree;
    const char *at = parser->rest.bytes, *end = at + parser->rest.length, *next;
    rs_text name, text;
    while (tree->count < rs_min(tree->capacity, RS_MOST_NODES) &&
           (next = match_string(&name, at, end, ':')) &&
           (next = match_string(&text, next, end, ','))) {
        const uint32_t offset = (uint32_t)(text.bytes - 1 - parser->start);
        const size_t index = tree->count++;
        tree->nodes[index] = (rs_tree_node){.name = name,
                                            .value = rs_value_text(text.bytes, text.length),
                                            .parent = tree->open,
                                            .end = (uint32_t)index + 1,
                                            .offset = offset,
                                            .member_offset = offset};
        parser->member_count += parser->depth == 1;
        at = next;
    }
    parser->rest = (rs_text){at, (size_t)(end - at)};
}

static bool parse_members(rs_value *out, rs_json_parser *parser)
{
    if (take_mark(parser, '}'))
        return true;
    out->kind = RS_ABSENT;
    do {
        if (parser->tree)
            take_plain_members(parser);
        rs_value name;
        parser->member_count += parser->depth == 1;
        if (!take_mark(parser, '"'))
            return fail(parser, rs_json_why_no_name(peek(&parser->rest)));
        if (!parse_string(&name, parser))
            return false;
        if (!take_mark(parser, ':'))
            return fail(parser, "a colon is missing");
        if (!parse_value(parser, rs_value_bytes(&name), NULL))
            return false;
    } while (take_mark(parser, ','));
    return take_mark(parser, '}') || fail(parser, "a comma or a closing brace is missing");
}

/* An array is its name repeated. */
static bool parse_items(rs_json_parser *parser, rs_text name, const char *array)
{
    if (take_mark(parser, ']')) {
        if (!open_node(parser, name, array, array))
            return false;
        close_node(parser, (rs_value){.kind = RS_NULL}, true, true);
        return true;
    }
    do {
        if (!parse_value(parser, name, array))
            return false;
    } while (take_mark(parser, ','));
    return take_mark(parser, ']') || fail(parser, "a comma or a closing bracket is missing");
}

static bool parse_value(rs_json_parser *parser, rs_text name, const char *array)
{
    rs_json_skip_space(&parser->rest);
    const char *own = parser->rest.bytes, *member = array ? array : own;
    const bool is_array = take(&parser->rest, '[');
    const bool is_object = !is_array && take(&parser->rest, '{');
    if ((is_array || is_object) && parser->depth == RS_MAX_DEPTH)
        return fail_limit(parser, RS_TOO_DEEP);
    rs_value value = {.kind = RS_NULL};
    parser->depth++;
    const bool parsed = is_array ? parse_items(parser, name, member)
                                 : open_node(parser, name, own, member) &&
                                       (is_object ? parse_members : parse_scalar)(&value, parser);
    parser->depth--;
    if (parsed && !is_array)
        close_node(parser, value, array != NULL, !is_object && value.kind == RS_NULL);
    return parsed;
}

bool rs_json_parse(rs_json_parser *parser)
{
    if (parser->tree)
        rs_tree_clear(parser->tree);
    parser->start = parser->rest.bytes;
    parser->member_count = 0;
    parser->trouble = NULL;
    return parse_value(parser, rs_text_of(""), NULL);
}

const char *rs_json_parse_whole(rs_json_parser *parser, rs_text json)
{
    parser->rest = json;
    if (!rs_json_parse(parser))
        return parser->trouble;
    rs_json_skip_space(&parser->rest);
    return parser->rest.length ? "something follows the value" : NULL;
}

rs_text rs_json_first(rs_text json)
{
    rs_json_parser parser = {.rest = json};
    rs_json_parse(&parser);
    return (rs_text){json.bytes, json.length - parser.rest.length};
}

/* Take the bracket, comma or colon that comes next, and the value after it, if there is one. */
static rs_text take_after_mark(rs_text *rest)
{
    advance(rest, 1);
    rs_json_skip_space(rest);
    const rs_text value = rs_json_first(*rest);
    advance(rest, value.length);
    rs_json_skip_space(rest);
    return value;
}

bool rs_json_next(rs_json_entry *out, rs_text *rest)
{
    if (peek(rest) == '}' || peek(rest) == ']')
        return false;
    *out = (rs_json_entry){.value = take_after_mark(rest)};
    if (peek(rest) == ':') {
        out->name = out->value;
        out->value = take_after_mark(rest);
    }
    return out->value.length > 0;
}

rs_value rs_json_string(rs_text json, rs_arena *arena)
{
    const rs_text inside = {json.bytes + 1, json.length - 2};
    return memchr(inside.bytes, '\\', inside.length) ? unescape(inside, arena)
                                                     : rs_value_text(inside.bytes, inside.length);
}
