/* The Formula step, whose language is that of a spreadsheet. */
#include "advise/import/ktr.h"

#include <assert.h>

enum { DEEPEST = 50, MOST_ARGUMENTS = 64 };

typedef struct {
    rs_ktr *ktr;
    const char *whole, *at;
    size_t depth;
    rs_ktr_field *result; /* Gains the flags of each field that is used. */
} parser;

typedef struct {
    const char *text;
    rs_type type;
} term;

typedef struct {
    const char *name;
    size_t count;        /* Of its arguments; 0 for any number, with `joint` between them. */
    const char *formula; /* @1, @2 and @3 stand for them, and @1 for them all if they are joined. */
    const char *joint;
    rs_type type; /* RS_TYPE_AUTO for that of the second argument. */
} function;

static const function functions[] = {
    {"IF", 3, "IF(@1, @2, @3)", NULL, RS_TYPE_AUTO},
    {"AND", 0, "(@1)", " AND ", RS_TYPE_BOOLEAN},
    {"OR", 0, "(@1)", " OR ", RS_TYPE_BOOLEAN},
    {"NOT", 1, "(NOT @1)", NULL, RS_TYPE_BOOLEAN},
    {"TRUE", 0, "1", NULL, RS_TYPE_BOOLEAN},
    {"FALSE", 0, "0", NULL, RS_TYPE_BOOLEAN},
    {"ISBLANK", 1, "(@1 = $NULL$)", NULL, RS_TYPE_BOOLEAN},
    {"CONCATENATE", 0, "CONCAT(@1)", ", ", RS_TYPE_TEXT},
    {"UPPER", 1, "UPPER(@1)", NULL, RS_TYPE_TEXT},
    {"LOWER", 1, "LOWER(@1)", NULL, RS_TYPE_TEXT},
    {"TRIM", 1, "REGEXREPLACE(TRIM(@1), \" +\", \" \")", NULL, RS_TYPE_TEXT},
    {"LEFT", 2, "LEFT(@1, @2)", NULL, RS_TYPE_TEXT},
    {"RIGHT", 2, "RIGHT(@1, @2)", NULL, RS_TYPE_TEXT},
    {"MID", 3, "SUBSTR(@1, @2, @3)", NULL, RS_TYPE_TEXT},
    {"SUBSTITUTE", 3, "REPLACE(@1, @2, @3)", NULL, RS_TYPE_TEXT},
    {"LEN", 1, "LENGTH(@1)", NULL, RS_TYPE_INTEGER},
    {"ABS", 1, "ABS(@1)", NULL, RS_TYPE_DECIMAL},
    {"INT", 1, "FLOOR(@1)", NULL, RS_TYPE_INTEGER},
    {"ROUND", 2, "ROUND(@1, @2)", NULL, RS_TYPE_DECIMAL},
    {"MOD", 2, "((@1 % @2 + @2) % @2)", NULL, RS_TYPE_DECIMAL},
    {"MIN", 0, "LEAST(@1 + 0)", " + 0, ", RS_TYPE_DECIMAL},
    {"MAX", 0, "GREATEST(@1 + 0)", " + 0, ", RS_TYPE_DECIMAL},
    {"YEAR", 1, "(FORMATDATE(@1, \"%Y\") + 0)", NULL, RS_TYPE_INTEGER},
    {"MONTH", 1, "(FORMATDATE(@1, \"%m\") + 0)", NULL, RS_TYPE_INTEGER},
    {"DAY", 1, "(FORMATDATE(@1, \"%d\") + 0)", NULL, RS_TYPE_INTEGER},
    {"TODAY", 0, "$DATE$", NULL, RS_TYPE_DATE},
    {"NOW", 0, "$TIMESTAMP$", NULL, RS_TYPE_DATETIME},
};

static term comparison(parser *p);

static term give_up(parser *p, const char *what)
{
    rs_ktr_refuse(p->ktr, "its formula %s has %s, which is not converted", p->whole, what);
    p->at = "";
    return (term){"$NULL$", RS_TYPE_AUTO};
}

static bool take(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    const bool found = strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

static const char *take_bytes(parser *p, size_t length)
{
    p->at += length;
    return rs_arena_copy(&p->ktr->arena, p->at - length, length);
}

static term expand(parser *p, const function *f, const term *arguments, size_t count)
{
    rs_buffer out = {0};
    for (const char *at = f->formula; *at; at++) {
        if (*at != '@') {
            rs_buffer_byte(&out, *at);
            continue;
        }
        const char *argument = arguments[*++at - '1'].text;
        assert(argument); /* A formula names only arguments that its function has. */
        rs_buffer_text(&out, argument);
        for (size_t i = 1; f->joint && i < count; i++)
            rs_buffer_format(&out, "%s%s", f->joint, arguments[i].text);
    }
    if (*f->formula == '$') {
        p->result->varies = true;
        rs_ktr_note(p->ktr, "its dates are in UTC, and fixed when the run starts");
    }
    const term whole = {rs_ktr_take_buffer(p->ktr, &out),
                        f->type == RS_TYPE_AUTO ? arguments[1].type : f->type};
    return strlen(whole.text) > RS_KTR_LONGEST_FORMULA ? give_up(p, "too many parts") : whole;
}

static term call(parser *p, const char *name)
{
    term arguments[MOST_ARGUMENTS] = {0};
    size_t count = 0;
    if (take(p, "(") && !take(p, ")")) {
        do
            arguments[count++] = comparison(p);
        while (count < MOST_ARGUMENTS && (take(p, ";") || take(p, ",")));
        if (!take(p, ")"))
            return give_up(p, "a call with no end");
    }
    for (size_t i = 0; i < RS_COUNT(functions); i++)
        if (rs_name_alike(functions[i].name, name) &&
            (functions[i].joint ? count > 0 : count == functions[i].count))
            return expand(p, &functions[i], arguments, count);
    return give_up(p, name);
}

static term field_value(parser *p)
{
    const rs_ktr_field field = rs_ktr_use(p->ktr, take_bytes(p, strcspn(p->at, "]")));
    take(p, "]");
    rs_ktr_merge_flags(p->result, &field);
    const char *value = rs_ktr_argument(p->ktr, &field);
    if (rs_ktr_is_number(&field))
        value = rs_ktr_format(p->ktr, "(%s + 0)", value);
    else if (field.type == RS_TYPE_BOOLEAN)
        value = rs_ktr_format(p->ktr, "IF(%s = $NULL$, $NULL$, IF(%s, 1, 0))", value, value);
    return (term){value, field.type};
}

static term primary(parser *p)
{
    if (take(p, "["))
        return field_value(p);
    if (take(p, "(")) {
        const term inside = comparison(p);
        return take(p, ")") ? inside : give_up(p, "a parenthesis with no end");
    }
    size_t length = 0;
    while (p->at[length] == '"' && strchr(p->at + length + 1, '"'))
        length = (size_t)(strchr(p->at + length + 1, '"') - p->at) + 1;
    if (length)
        return (term){take_bytes(p, length), RS_TYPE_TEXT};
    length = strspn(p->at, "0123456789.");
    if (length)
        return (term){take_bytes(p, length), RS_TYPE_DECIMAL};
    length = strspn(p->at, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return length ? call(p, take_bytes(p, length)) : give_up(p, *p->at ? p->at : "an early end");
}

static bool is_date(term t)
{
    return t.type == RS_TYPE_DATE || t.type == RS_TYPE_DATETIME;
}

static term arithmetic(parser *p, term left, char sign, term right)
{
    if (is_date(left) || is_date(right))
        return give_up(p, "arithmetic on a date");
    if (strlen(left.text) > RS_KTR_LONGEST_FORMULA)
        return give_up(p, "too many parts");
    rs_ktr_note(p->ktr, "arithmetic on NULL gives NULL, and results are kept to 15 digits");
    return (term){rs_ktr_format(p->ktr, "(%s %c %s)", left.text, sign, right.text),
                  RS_TYPE_DECIMAL};
}

static term signed_term(parser *p)
{
    return take(p, "-") ? arithmetic(p, (term){"0", RS_TYPE_INTEGER}, '-', primary(p)) : primary(p);
}

/* Operands, with any of `signs` between them. */
static term chain_of(parser *p, const char *signs, term (*operand)(parser *))
{
    term left = operand(p);
    while (take(p, "") && *p->at && strchr(signs, *p->at)) {
        const char sign = *p->at++;
        left = arithmetic(p, left, sign, operand(p));
    }
    return left;
}

static term product(parser *p)
{
    return chain_of(p, "*/", signed_term);
}

static term joined(parser *p)
{
    const term first = chain_of(p, "+-", product);
    rs_buffer rest = {0};
    while (take(p, "&"))
        rs_buffer_format(&rest, ", %s", chain_of(p, "+-", product).text);
    const char *others = rs_ktr_take_buffer(p->ktr, &rest);
    if (!*others)
        return first;
    rs_ktr_note(p->ktr, "& takes NULL for empty text, and writes a date in ISO form");
    return (term){rs_ktr_format(p->ktr, "CONCAT(%s%s)", first.text, others), RS_TYPE_TEXT};
}

static term comparison(parser *p)
{
    static const char *const operators[][2] = {{"<>", "!="}, {"<=", "<="}, {">=", ">="},
                                               {"=", "="},   {"<", "<"},   {">", ">"}};
    if (p->depth == DEEPEST)
        return give_up(p, "too many levels");
    p->depth++;
    term left = joined(p);
    size_t i = 0;
    while (i < RS_COUNT(operators) && !take(p, operators[i][0]))
        i++;
    if (i < RS_COUNT(operators)) {
        rs_ktr_note(p->ktr, "in comparisons letter case matters, and NULL equals only NULL");
        left =
            (term){rs_ktr_format(p->ktr, "(%s %s %s)", left.text, operators[i][1], joined(p).text),
                   RS_TYPE_BOOLEAN};
    }
    p->depth--;
    return left;
}

static void add_formula(rs_ktr *ktr, const xmlNode *node)
{
    const char *text = rs_ktr_literal(
        ktr, node, rs_ktr_find(node, "formula_string") ? "formula_string" : "formula");
    const char *replaced = rs_ktr_text(ktr, node, "replace_field");
    rs_ktr_field result = {.name = *replaced ? rs_ktr_field_called(ktr, replaced).name
                                             : rs_ktr_text(ktr, node, "field_name"),
                           .constant = true};
    parser p = {.ktr = ktr, .whole = text, .at = text, .result = &result};
    take(&p, "=");
    const term whole = comparison(&p);
    if (take(&p, "") && *p.at)
        give_up(&p, p.at);
    rs_ktr_set_formula(ktr, &result, "%s", whole.text);
    result.type = whole.type;
    result.may_be_empty = whole.type == RS_TYPE_TEXT;
    rs_ktr_cast(ktr, &result, node, rs_ktr_text(ktr, node, "value_type"));
    rs_ktr_derive(ktr, result.name, &result);
    rs_ktr_store(ktr, *replaced ? "" : result.name, result);
}

void rs_ktr_formula(rs_ktr *ktr, const xmlNode *step)
{
    const xmlNode *list = rs_ktr_find(step, "formulas") ? rs_ktr_find(step, "formulas") : step;
    for (const xmlNode *node = rs_ktr_find(list, "formula"); node; node = rs_ktr_next(node))
        add_formula(ktr, node);
}
