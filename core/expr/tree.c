/* What is known of a tree without a row, and writing it back as text. */
#include "base/text.h"
#include "expr/grammar.h"

static unsigned own_uses(const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD)
        return RS_USES_FIELD;
    if (expr->op == RS_OP_COLUMN)
        return RS_USES_COLUMN;
    if (expr->op == RS_OP_USER || expr->op == RS_OP_DATE || expr->op == RS_OP_TIMESTAMP)
        return RS_USES_CLOCK;
    return expr->op == RS_OP_CALL ? expr->function->uses : 0;
}

unsigned rs_expr_uses(const rs_expr *expr)
{
    if (!expr)
        return 0;
    unsigned uses = own_uses(expr);
    for (size_t i = 0; i < expr->arg_count; i++)
        uses |= rs_expr_uses(expr->args[i]);
    return uses;
}

static bool is_null_constant(const rs_expr *expr)
{
    return expr->op == RS_OP_CONSTANT && expr->value.kind == RS_NULL;
}

/* What all the results of a choice yield, leaving $NULL$ aside. */
static rs_yield common_yield(const rs_expr *call)
{
    rs_yield common = RS_YIELDS_ANY;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (!rs_choice_returns(call, i) || is_null_constant(call->args[i]))
            continue;
        const rs_yield yields = rs_expr_yields(call->args[i]);
        if (yields == RS_YIELDS_ANY || (common != RS_YIELDS_ANY && yields != common))
            return RS_YIELDS_ANY;
        common = yields;
    }
    return common;
}

rs_yield rs_expr_yields(const rs_expr *expr)
{
    if (expr->op == RS_OP_CONSTANT && !is_null_constant(expr))
        return expr->value.kind == RS_TEXT && !expr->exact ? RS_YIELDS_TEXT : RS_YIELDS_NUMBER;
    if (rs_expr_is_choice(expr))
        return common_yield(expr);
    return expr->op == RS_OP_CALL ? expr->function->yields : rs_grammar_of(expr->op)->yields;
}

void rs_expr_walk(rs_expr *expr, void (*visit)(rs_expr *node, void *context), void *context)
{
    if (!expr)
        return;
    visit(expr, context);
    for (size_t i = 0; i < expr->arg_count; i++)
        rs_expr_walk(expr->args[i], visit, context);
}

static bool same_node(const rs_expr *a, const rs_expr *b)
{
    if (a->op != b->op || a->arg_count != b->arg_count)
        return false;
    if (a->op == RS_OP_CONSTANT)
        return a->exact == b->exact && rs_value_identical(&a->value, &b->value);
    if (a->op == RS_OP_CALL)
        return a->function == b->function;
    /* Names that differ in case may be two fields, which binding shows by their slots. */
    return a->slot == b->slot && rs_name_alike(a->name, b->name);
}

bool rs_expr_same(const rs_expr *a, const rs_expr *b)
{
    if (!a || !b)
        return a == b;
    bool same = same_node(a, b);
    for (size_t i = 0; same && i < a->arg_count; i++)
        same = rs_expr_same(a->args[i], b->args[i]);
    return same;
}

static void format_string(rs_buffer *out, rs_text text)
{
    rs_buffer_byte(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        if (c == '"' || (c == '$' && i + 1 < text.length && text.bytes[i + 1] == '{'))
            rs_buffer_byte(out, c);
        rs_buffer_byte(out, c);
    }
    rs_buffer_byte(out, '"');
}

static void format_value(rs_buffer *out, const rs_value *value, bool exact)
{
    rs_arena arena = {0};
    const rs_text shown = rs_value_show(&arena, value);
    if (!shown.bytes)
        rs_buffer_text(out, rs_grammar_of(RS_OP_CONSTANT)->spelling);
    else if (rs_value_has_bytes(value) && !exact)
        format_string(out, shown);
    else
        rs_buffer_add(out, shown.bytes, shown.length);
    rs_arena_free(&arena);
}

static void format_list(rs_buffer *out, const rs_expr *expr, size_t first, const rs_value *fields)
{
    rs_buffer_byte(out, '(');
    for (size_t i = first; i < expr->arg_count; i++) {
        rs_buffer_text(out, i > first ? ", " : "");
        rs_expr_to_text(out, expr->args[i], fields);
    }
    rs_buffer_byte(out, ')');
}

static void format_argument(rs_buffer *out, const rs_expr *parent, size_t at,
                            const rs_value *fields)
{
    const rs_precedence outer = rs_grammar_of(parent->op)->binds;
    const rs_precedence inner = rs_grammar_of(parent->args[at]->op)->binds;
    const bool leads_its_like = at == 0 && (outer == RS_BINDS_NOT || outer >= RS_BINDS_SUM);
    const bool bare = inner > outer || (inner == outer && leads_its_like);
    rs_buffer_text(out, bare ? "" : "(");
    rs_expr_to_text(out, parent->args[at], fields);
    rs_buffer_text(out, bare ? "" : ")");
}

static void format_operation(rs_buffer *out, const rs_expr *expr, const rs_value *fields)
{
    const char *spelling = rs_grammar_of(expr->op)->spelling;
    if (expr->op == RS_OP_NOT || expr->op == RS_OP_NEGATE)
        rs_buffer_format(out, "%s%s", spelling, expr->op == RS_OP_NOT ? " " : "");
    format_argument(out, expr, 0, fields);
    for (size_t i = 1; i < expr->arg_count; i++) {
        rs_buffer_format(out, " %s ", spelling);
        if (expr->op == RS_OP_IN) {
            format_list(out, expr, i, fields);
            return;
        }
        format_argument(out, expr, i, fields);
    }
}

void rs_expr_to_text(rs_buffer *out, const rs_expr *expr, const rs_value *fields)
{
    const rs_grammar *grammar = rs_grammar_of(expr->op);
    if (grammar->binds != RS_BINDS_VALUE) {
        format_operation(out, expr, fields);
    } else if (expr->op == RS_OP_CALL) {
        rs_buffer_text(out, expr->function->name);
        format_list(out, expr, 0, fields);
    } else if (expr->op == RS_OP_CONSTANT) {
        format_value(out, &expr->value, expr->exact);
    } else if (expr->op == RS_OP_FIELD && fields) {
        format_value(out, &fields[expr->slot], false);
    } else if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED || expr->op == RS_OP_COLUMN) {
        rs_buffer_quoted(out, rs_text_of(expr->name), expr->op == RS_OP_COLUMN ? '\'' : '$');
    } else {
        rs_buffer_text(out, expr->op == RS_OP_OPERAND ? "?" : grammar->spelling);
    }
}
