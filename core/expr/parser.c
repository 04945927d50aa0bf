/* Builds an expression's tree by precedence. Whatever fails fills the error and returns NULL. */
#include "base/bounds.h"
#include "base/text.h"
#include "expr/grammar.h"
#include "expr/operand.h"
#include "expr/scanner.h"

/* A chain of sums is not nested, yet its tree leans; this is room for a sum of every field. */
enum { TALLEST_TREE = RS_MAX_FIELDS, SHOWN_TOKEN_BYTES = 60 };

static rs_expr *parse_from(rs_scanner *scanner, rs_precedence loosest, unsigned depth);

static bool is_at(const rs_scanner *scanner, const char *spelling)
{
    return spelling && rs_text_alike(scanner->token.text, rs_text_of(spelling));
}

static bool is_at_operator(const rs_scanner *scanner, rs_op op)
{
    return is_at(scanner, rs_grammar_of(op)->spelling) || is_at(scanner, rs_grammar_of(op)->alias);
}

/* The operator between two values that the token is, if it is one. */
static bool find_infix(rs_op *out, const rs_scanner *scanner)
{
    for (*out = RS_OP_OR; *out <= RS_OP_REMAINDER; (*out)++)
        if (is_at_operator(scanner, *out))
            return true;
    return false;
}

static rs_expr *fail_at(rs_scanner *scanner, size_t offset, const char *hint, const char *message)
{
    rs_scanner_fail(scanner, offset, hint, message);
    return NULL;
}

/* How to write what someone used to SQL or a spreadsheet meant by the token; or NULL. */
static const char *hint_for_habit(const rs_scanner *scanner)
{
    static const struct {
        const char *token, *hint;
    } habits[] = {
        {"<>", "write != for \"is not equal to\""},
        {"==", "write = for \"is equal to\""},
        {"IS", "write = $NULL$ or != $NULL$"},
        {"NULL", "write $NULL$"},
        {"TRUE", "write 1 for true"},
        {"FALSE", "write 0 for false"},
        {"BETWEEN", "write two comparisons, joined by AND"},
        {"&", "write AND or && to join conditions, and CONCAT(a, b) to join texts"},
        {"|", "write OR or || to join conditions"},
        {";", "arguments are separated by commas"},
        {"\u201c", "use straight quotes, not curly ones"},
        {"\u2018", "use straight quotes, not curly ones"},
        {"\u00a0", "this is a no-break space; type a plain one"},
    };
    for (size_t i = 0; i < RS_COUNT(habits); i++)
        if (is_at(scanner, habits[i].token))
            return habits[i].hint;
    return NULL;
}

static rs_expr *fail_expecting(rs_scanner *scanner, const char *expected)
{
    rs_text found = scanner->token.text;
    if (scanner->token.kind == RS_TOKEN_END)
        found = rs_text_of("the end");
    else if (found.length > SHOWN_TOKEN_BYTES || memchr(found.bytes, '\n', found.length))
        found = rs_text_of("this");
    return fail_at(scanner, scanner->offset, hint_for_habit(scanner),
                   rs_arena_format(scanner->arena, "expected %s but found %.*s", expected,
                                   (int)found.length, found.bytes));
}

/* Step over `symbol`, which must be there. */
static bool expect(rs_scanner *scanner, const char *symbol, const char *expected)
{
    if (is_at(scanner, symbol))
        return rs_scanner_advance(scanner);
    fail_expecting(scanner, expected);
    return false;
}

static rs_expr *new_node(rs_scanner *scanner, rs_op op, size_t offset)
{
    rs_expr *node = rs_arena_take(scanner->arena, sizeof *node);
    *node = (rs_expr){.op = op, .offset = offset};
    return node;
}

/* Give `parent` one more argument and return it. Either may be the NULL of a failure. */
static rs_expr *adopt(rs_scanner *scanner, rs_expr *parent, rs_expr *child)
{
    if (!parent || !child)
        return NULL;
    if (child->height >= TALLEST_TREE)
        return fail_at(scanner, scanner->offset, NULL,
                       "the chain of operations is longer than the limit of 2,000");
    parent->args =
        rs_arena_append(scanner->arena, parent->args, parent->arg_count, sizeof *parent->args);
    parent->args[parent->arg_count++] = child;
    parent->height = rs_max(parent->height, child->height + 1);
    return parent;
}

/* Add the values between a pair of parentheses to `parent`. Only a call's may be none. */
static rs_expr *parse_list(rs_scanner *scanner, rs_expr *parent, unsigned depth)
{
    if (!expect(scanner, "(", "a list in parentheses"))
        return NULL;
    bool more = parent->op != RS_OP_CALL || !is_at(scanner, ")");
    while (more) {
        if (!adopt(scanner, parent, parse_from(scanner, RS_BINDS_OR, depth + 1)))
            return NULL;
        more = is_at(scanner, ",");
        if (more && !rs_scanner_advance(scanner))
            return NULL;
    }
    return expect(scanner, ")", "a comma or )") ? parent : NULL;
}

static rs_expr *fail_in_call(rs_scanner *scanner, const rs_expr *call, rs_mistake mistake)
{
    const rs_function *function = call->function;
    rs_arena *arena = scanner->arena;
    return fail_at(scanner, mistake.argument->offset,
                   mistake.hint ? mistake.hint
                                : rs_arena_format(arena, "write %s", function->signature),
                   rs_arena_format(arena, "%s %s", function->name, mistake.trouble));
}

static rs_expr *check_call(rs_scanner *scanner, rs_expr *call)
{
    const rs_function *function = call->function;
    rs_mistake mistake = {0};
    if (call->arg_count < function->least)
        mistake = (rs_mistake){call, "has too few arguments", NULL};
    else if (call->arg_count > function->most)
        mistake = (rs_mistake){call->args[function->most], "has too many arguments", NULL};
    else if (function->unpaired && (call->arg_count - function->least) % 2)
        mistake = (rs_mistake){call->args[call->arg_count - 1], function->unpaired, NULL};
    else if (function->prepare && !scanner->syntax->stand_ins)
        mistake = function->prepare(call, scanner->arena);
    return mistake.argument ? fail_in_call(scanner, call, mistake) : call;
}

static rs_expr *fail_with_unknown(rs_scanner *scanner, const char *word, size_t offset)
{
    rs_nearest nearest = {.typed = word};
    for (size_t i = 0; rs_function_at(i); i++)
        rs_nearest_offer(&nearest, rs_function_at(i)->name);
    rs_arena *arena = scanner->arena;
    return fail_at(scanner, offset,
                   nearest.best ? rs_arena_format(arena, "did you mean %s?", nearest.best) : NULL,
                   rs_arena_format(arena, "there is no function %s", word));
}

static rs_expr *parse_call(rs_scanner *scanner, unsigned depth)
{
    const rs_text text = scanner->token.text;
    const char *word = rs_arena_copy(scanner->arena, text.bytes, text.length);
    const char *hint = hint_for_habit(scanner);
    rs_expr *call = new_node(scanner, RS_OP_CALL, scanner->offset);
    if (!rs_scanner_advance(scanner))
        return NULL;
    if (!is_at(scanner, "("))
        return fail_at(scanner, call->offset,
                       hint ? hint : "write $field$, \"text\", 'column' or FUNCTION(...)",
                       rs_arena_format(scanner->arena, "expected a value but found %s", word));
    call->function = rs_function_find(word);
    if (!call->function)
        return fail_with_unknown(scanner, word, call->offset);
    return parse_list(scanner, call, depth) ? check_call(scanner, call) : NULL;
}

static rs_expr *parse_in(rs_scanner *scanner, rs_expr *in, unsigned depth)
{
    if (!parse_list(scanner, in, depth))
        return NULL;
    rs_list_prepare(in, scanner->arena);
    return in;
}

static rs_expr *parse_prefix(rs_scanner *scanner, rs_op op, unsigned depth)
{
    rs_expr *node = new_node(scanner, op, scanner->offset);
    if (!rs_scanner_advance(scanner))
        return NULL;
    rs_expr *inner = parse_from(scanner, rs_grammar_of(op)->binds, depth + 1);
    if (!inner || op != RS_OP_NEGATE || inner->op != RS_OP_CONSTANT ||
        rs_expr_yields(inner) != RS_YIELDS_NUMBER)
        return adopt(scanner, node, inner);
    rs_scanner_negate(scanner, inner);
    inner->offset = node->offset;
    return inner;
}

static rs_expr *parse_operand(rs_scanner *scanner, rs_precedence loosest, unsigned depth)
{
    rs_op infix;
    if (scanner->token.kind == RS_TOKEN_LEAF) {
        rs_expr *leaf = new_node(scanner, RS_OP_CONSTANT, 0);
        *leaf = scanner->token.leaf;
        return rs_scanner_advance(scanner) ? leaf : NULL;
    }
    if (is_at_operator(scanner, RS_OP_NEGATE))
        return parse_prefix(scanner, RS_OP_NEGATE, depth);
    if (is_at_operator(scanner, RS_OP_NOT) && loosest <= RS_BINDS_NOT)
        return parse_prefix(scanner, RS_OP_NOT, depth);
    if (scanner->token.kind == RS_TOKEN_WORD && !find_infix(&infix, scanner))
        return parse_call(scanner, depth);
    if (!expect(scanner, "(", "a value"))
        return NULL;
    rs_expr *inner = parse_from(scanner, RS_BINDS_OR, depth + 1);
    return inner && expect(scanner, ")", "an operator or )") ? inner : NULL;
}

/* The operator `op` with all that follows it. A run of ANDs, or of ORs, is one node. */
static rs_expr *parse_infix(rs_scanner *scanner, rs_op op, rs_expr *left, unsigned depth)
{
    const rs_precedence binds = rs_grammar_of(op)->binds;
    rs_expr *node = adopt(scanner, new_node(scanner, op, left->offset), left);
    do {
        if (!node || !rs_scanner_advance(scanner))
            return NULL;
        if (op == RS_OP_IN)
            return parse_in(scanner, node, depth);
        node = adopt(scanner, node, parse_from(scanner, binds + 1, depth));
    } while (binds <= RS_BINDS_AND && is_at_operator(scanner, op));
    return node;
}

/* NOT LIKE and NOT IN. */
static rs_expr *parse_denial(rs_scanner *scanner, rs_expr *left, unsigned depth)
{
    rs_op op;
    if (!rs_scanner_advance(scanner))
        return NULL;
    if (!find_infix(&op, scanner) || (op != RS_OP_LIKE && op != RS_OP_IN))
        return fail_expecting(scanner, "LIKE or IN");
    rs_expr *denied = parse_infix(scanner, op, left, depth);
    return adopt(scanner, new_node(scanner, RS_OP_NOT, left->offset), denied);
}

/* An expression whose operators bind no more loosely than `loosest`. */
static rs_expr *parse_from(rs_scanner *scanner, rs_precedence loosest, unsigned depth)
{
    if (depth > RS_MAX_DEPTH)
        return fail_at(scanner, scanner->offset, NULL,
                       "the expression is nested deeper than the limit of 200");
    rs_expr *left = parse_operand(scanner, loosest, depth);
    bool compared = false;
    rs_op op;
    while (left && find_infix(&op, scanner)) {
        const rs_precedence binds =
            op == RS_OP_NOT ? RS_BINDS_COMPARISON : rs_grammar_of(op)->binds;
        if (binds < loosest)
            break;
        if (compared && binds == RS_BINDS_COMPARISON)
            return fail_at(scanner, scanner->offset, "join them with AND or OR",
                           "one comparison cannot follow another");
        compared = binds == RS_BINDS_COMPARISON;
        left = op == RS_OP_NOT ? parse_denial(scanner, left, depth)
                               : parse_infix(scanner, op, left, depth);
    }
    return left;
}

rs_status rs_expr_parse(rs_expr **out, size_t *error_offset, const char *text,
                        const rs_syntax *syntax, rs_arena *arena, rs_error *err)
{
    rs_scanner scanner = {.text = text, .syntax = syntax, .arena = arena, .err = err};
    *out = rs_scanner_advance(&scanner) ? parse_from(&scanner, RS_BINDS_OR, 0) : NULL;
    if (*out && scanner.token.kind != RS_TOKEN_END)
        *out = fail_expecting(&scanner, "an operator");
    if (*out)
        return RS_OK;
    if (error_offset)
        *error_offset = scanner.error_offset;
    return RS_EJOB;
}
