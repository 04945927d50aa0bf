/* The tokens of an expression. Variables become values here, so they can never be syntax. */
#include "expr/scanner.h"

#include "base/bounds.h"
#include "base/text.h"
#include "expr/grammar.h"
#include "value/numeral.h"
#include "value/unicode.h"

#define DIGITS  "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

enum {
    LONGEST_NUMBER = 300, /* Digits; any such number is within a double's range. */
    SHOWN_EACH_SIDE = 50  /* Characters of a long line, around a mistake. */
};

/* Add the characters of `text`, less the first `skipped` and at most SHOWN_EACH_SIDE of them, so
 * that each takes one column. Returns how many there were to add. */
static size_t add_shown(rs_buffer *out, rs_text text, size_t skipped)
{
    size_t count = 0;
    for (; text.length; count++) {
        const char *start = text.bytes;
        const int32_t character = rs_text_next(&text);
        if (count < skipped || count - skipped >= SHOWN_EACH_SIDE)
            continue;
        if (character < ' ')
            rs_buffer_byte(out, ' ');
        else
            rs_buffer_add(out, start, (size_t)(text.bytes - start));
    }
    return count - rs_min(count, skipped);
}

bool rs_scanner_fail(rs_scanner *scanner, size_t offset, const char *hint, const char *message)
{
    const char *at = scanner->text + offset, *start = at;
    while (start > scanner->text && start[-1] != '\n')
        start--;
    const rs_text before = {start, (size_t)(at - start)};
    const size_t column = rs_text_characters(before);
    const size_t skipped = column - rs_min(column, SHOWN_EACH_SIDE);

    rs_buffer line = {0};
    rs_buffer_text(&line, skipped ? "..." : "");
    size_t caret = line.length;
    caret += add_shown(&line, before, skipped);
    if (add_shown(&line, (rs_text){at, strcspn(at, "\r\n")}, 0) > SHOWN_EACH_SIDE)
        rs_buffer_text(&line, "...");
    rs_error_set(scanner->err, RS_EJOB, scanner->syntax->where, hint,
                 "%.500s, at column %zu:\n  %s\n  %*s^", message, column + 1,
                 rs_buffer_string(&line), (int)caret, "");
    rs_buffer_free(&line);
    scanner->error_offset = offset;
    return false;
}

static bool fail(rs_scanner *scanner, const char *hint, const char *message)
{
    return rs_scanner_fail(scanner, scanner->offset, hint, message);
}

static void set_text(rs_scanner *scanner, rs_text text)
{
    const char *copy = rs_arena_copy(scanner->arena, text.bytes, text.length);
    scanner->token.leaf.value = rs_value_text(copy, text.length);
}

static void set_number(rs_scanner *scanner, rs_expr *leaf, const rs_numeral *numeral)
{
    int64_t integer;
    leaf->exact = false;
    if (rs_numeral_integer(&integer, numeral)) {
        leaf->value = rs_value_integer(integer);
    } else if (numeral->count <= RS_SURE_DIGITS) {
        leaf->value = rs_value_real(rs_numeral_real(numeral));
    } else {
        const rs_text text = rs_numeral_to_text(scanner->arena, numeral);
        leaf->value = rs_value_text(text.bytes, text.length);
        leaf->exact = true;
    }
}

void rs_scanner_negate(rs_scanner *scanner, rs_expr *number)
{
    rs_numeral numeral;
    rs_numeral_parse(&numeral, rs_value_show(scanner->arena, &number->value), ".", NULL);
    numeral.negative = !numeral.negative && numeral.count > 0;
    set_number(scanner, number, &numeral);
}

static bool scan_number(rs_scanner *scanner)
{
    rs_text *text = &scanner->token.text;
    text->length = strspn(text->bytes, DIGITS "." LETTERS);
    const char *end = text->bytes + text->length;
    if (rs_ascii_lower(end[-1]) == 'e' && (*end == '+' || *end == '-'))
        text->length += 1 + strspn(end + 1, DIGITS);
    rs_numeral numeral;
    if (!rs_numeral_parse(&numeral, *text, ".", NULL))
        return fail(scanner, "text goes between double quotes", "this is not a number");
    if (rs_numeral_width(&numeral) > LONGEST_NUMBER)
        return fail(scanner, NULL, "this number is longer than the limit of 300 digits");
    set_number(scanner, &scanner->token.leaf, &numeral);
    return true;
}

/* Take the variable at the front of `text` and add its value. */
static bool expand(rs_scanner *scanner, rs_buffer *out, const char **text)
{
    const char *start = *text + strlen("${"), *end = strchr(start, '}'), *value = NULL;
    if (!end)
        return fail(scanner, "in a string, $${ stands for ${", "a ${ has no closing }");
    *text = end + 1;
    const rs_syntax *syntax = scanner->syntax;
    if (!syntax->variable)
        return fail(scanner, "in a string, $${ stands for ${", "there are no variables here");
    const char *name = rs_arena_copy(scanner->arena, start, (size_t)(end - start));
    if (syntax->variable(&value, syntax->context, name, scanner->err) != RS_OK) {
        scanner->error_offset = scanner->offset;
        return false;
    }
    scanner->variable_bytes += strlen(value);
    if (scanner->variable_bytes > RS_MAX_RECORD_BYTES)
        return fail(scanner, NULL, "the variables add up to more than the limit of 64 MiB");
    rs_buffer_text(out, value);
    return true;
}

/* Make the token a text: `text` with its variables put in. */
static bool set_expanded(rs_scanner *scanner, const char *text)
{
    rs_buffer expanded = {0};
    bool ok = true;
    while (ok && *text) {
        if (strncmp(text, "$${", strlen("$${")) == 0) {
            rs_buffer_text(&expanded, "${");
            text += strlen("$${");
        } else if (strncmp(text, "${", strlen("${")) == 0) {
            ok = expand(scanner, &expanded, &text);
        } else {
            rs_buffer_byte(&expanded, *text++);
        }
    }
    set_text(scanner, rs_buffer_view(&expanded));
    rs_buffer_free(&expanded);
    return ok;
}

/* A bare variable is a number if that loses nothing of it, so 12.5 is one and 007 is not. */
static bool scan_variable(rs_scanner *scanner, size_t length)
{
    rs_token *token = &scanner->token;
    token->text.length = length;
    if (!set_expanded(scanner, rs_arena_copy(scanner->arena, token->text.bytes, length)))
        return false;
    const rs_syntax *syntax = scanner->syntax;
    const char *name =
        rs_arena_copy(scanner->arena, token->text.bytes + strlen("${"), length - strlen("${}"));
    const rs_kind kind = syntax->kind ? syntax->kind(syntax->context, name) : RS_ABSENT;
    if (kind == RS_NULL)
        token->leaf.value = (rs_value){.kind = RS_NULL};
    if (kind != RS_ABSENT)
        return true;
    const rs_text value = rs_value_bytes(&token->leaf.value);
    rs_numeral numeral;
    if (rs_numeral_parse(&numeral, value, ".", NULL) &&
        rs_numeral_width(&numeral) <= LONGEST_NUMBER &&
        rs_text_equal(rs_numeral_to_text(scanner->arena, &numeral), value))
        set_number(scanner, &token->leaf, &numeral);
    return true;
}

/* What stands between the token's first character and its partner, with doubled ones undone.
 * NULL if there is no partner. */
static const char *take_quoted(rs_scanner *scanner)
{
    rs_text *text = &scanner->token.text;
    const char quote = text->bytes[0], *end = strchr(text->bytes + 1, quote);
    while (end && end[1] == quote)
        end = strchr(end + 2, quote);
    if (!end)
        return NULL;
    text->length = (size_t)(end + 1 - text->bytes);
    char *inside = rs_arena_take(scanner->arena, text->length), *to = inside;
    for (const char *from = text->bytes + 1; from < end; from += *from == quote ? 2 : 1)
        *to++ = *from;
    *to = '\0';
    return inside;
}

static bool scan_string(rs_scanner *scanner)
{
    const char *inside = take_quoted(scanner);
    if (!inside)
        return fail(scanner, "a \" inside a string is written \"\"",
                    "this string has no closing \"");
    return set_expanded(scanner, inside);
}

static bool scan_column(rs_scanner *scanner)
{
    rs_expr *leaf = &scanner->token.leaf;
    leaf->op = RS_OP_COLUMN;
    leaf->name = take_quoted(scanner);
    if (!scanner->syntax->columns)
        return fail(scanner, "write \"text\" for a string, or $name$ for a source field",
                    "single quotes name a column, which only <match> and <missing> can use");
    if (!leaf->name)
        return fail(scanner, "a ' inside a name is written ''", "this column has no closing '");
    return leaf->name[0] || fail(scanner, "empty text is written \"\"", "this column has no name");
}

static bool scan_field(rs_scanner *scanner)
{
    static const rs_op keywords[] = {RS_OP_CONSTANT, RS_OP_USER, RS_OP_DATE, RS_OP_TIMESTAMP};
    rs_token *token = &scanner->token;
    const char *name = take_quoted(scanner);
    if (!name)
        return fail(scanner, "a field is written $name$, and a variable ${NAME}",
                    "this field has no closing $");
    for (size_t i = 0; i < RS_COUNT(keywords); i++) {
        token->leaf.op = keywords[i];
        if (rs_text_equal(token->text, rs_text_of(rs_grammar_of(keywords[i])->spelling)))
            return true;
    }
    token->leaf.op = RS_OP_FIELD;
    token->leaf.name = name;
    return name[0] || fail(scanner, NULL, "this field has no name");
}

/* The length of the ${NAME} at `at`, or 0. One that a $ follows is a field with a brace. */
static size_t variable_length(const char *at)
{
    if (at[1] != '{')
        return 0;
    const size_t close = 1 + strcspn(at + 1, "}$");
    return at[close] == '}' && at[close + 1] != '$' ? close + 1 : 0;
}

static size_t symbol_length(const char *at)
{
    static const char *const pairs[] = {"!=", "<=", ">=", "&&", "||", "<>", "=="};
    for (size_t i = 0; i < RS_COUNT(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0)
            return 2;
    rs_text rest = {at, strnlen(at, 4)};
    rs_text_next(&rest);
    return (size_t)(rest.bytes - at);
}

static bool scan_token(rs_scanner *scanner, const char *at)
{
    rs_token *token = &scanner->token;
    if (*at == '"')
        return scan_string(scanner);
    if (*at == '\'')
        return scan_column(scanner);
    if (*at == '$') {
        const size_t length = variable_length(at);
        return length ? scan_variable(scanner, length) : scan_field(scanner);
    }
    if (strchr(DIGITS ".", *at))
        return scan_number(scanner);
    const size_t letters = strspn(at, LETTERS DIGITS);
    token->kind = letters ? RS_TOKEN_WORD : RS_TOKEN_SYMBOL;
    token->text.length = letters ? letters : symbol_length(at);
    return true;
}

bool rs_scanner_advance(rs_scanner *scanner)
{
    const char *after = scanner->text + scanner->offset + scanner->token.text.length;
    const char *at = after + strspn(after, " \t\r\n");
    /* What is missing at the end is missing just after the last token, not on some later line. */
    scanner->offset = (size_t)((*at ? at : after) - scanner->text);
    scanner->token = (rs_token){
        .kind = *at ? RS_TOKEN_LEAF : RS_TOKEN_END,
        .text = {at, 0},
        .leaf = {.op = RS_OP_CONSTANT, .offset = scanner->offset},
    };
    return !*at || scan_token(scanner, at);
}
