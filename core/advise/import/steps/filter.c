/* FilterRows: a tree of conditions, folded from left to right with no precedence. */
#include "advise/import/ktr.h"

typedef struct {
    const char *text;
    const char *joiner; /* The loosest operator at its top, or NULL if it needs no parentheses. */
} clause;

static const char *within(rs_ktr *ktr, clause part, const char *joiner)
{
    if (!part.joiner || strcmp(part.joiner, joiner) == 0)
        return part.text;
    return rs_ktr_format(ktr, "(%s)", part.text);
}

static clause negated(rs_ktr *ktr, clause part)
{
    return (clause){rs_ktr_format(ktr, "NOT (%s)", part.text), NULL};
}

static const char *like(rs_ktr *ktr, const char *before, const char *text, const char *after)
{
    rs_buffer pattern = {0};
    const bool has_wildcards = !*before && !*after;
    rs_buffer_text(&pattern, before);
    for (; *text; text++) {
        /* Kettle makes a regular expression of its LIKE. */
        if (has_wildcards && strchr("\\[*+(){|^$", *text))
            rs_ktr_refuse(ktr, "its LIKE holds a regular expression");
        if (has_wildcards && strchr("%?.", *text))
            rs_buffer_byte(&pattern, *text == '%' ? '%' : '_');
        else
            rs_buffer_format(&pattern, strchr("%_[", *text) ? "[%c]" : "%c", *text);
    }
    rs_buffer_text(&pattern, after);
    return rs_ktr_quote(ktr, rs_ktr_take_buffer(ktr, &pattern), '"');
}

/* The field in a form that compares as its type does. */
static const char *comparable(rs_ktr *ktr, const rs_ktr_field *field)
{
    const char *value = rs_ktr_plain_number(ktr, field);
    if (field->type == RS_TYPE_BOOLEAN)
        return rs_ktr_format(ktr, "IF(%s = $NULL$, $NULL$, IF(%s, 1, 0))", value, value);
    if (!rs_ktr_is_date(field))
        return value;
    if (field->format && strcmp(field->format, "%Y-%m-%d") != 0 &&
        strcmp(field->format, "%Y-%m-%d %H:%M:%S") != 0)
        rs_ktr_refuse(ktr, "it compares the date \"%s\", which is not in ISO form", field->name);
    return rs_ktr_format(ktr, "IF(LENGTH(%s) = 10, CONCAT(%s, \" 00:00:00\"), %s)", value, value,
                         value);
}

/* `text` as a constant of the field's type; `mask` is for a date. */
static const char *constant(rs_ktr *ktr, const rs_ktr_field *field, const char *text,
                            const char *mask)
{
    if (field->type == RS_TYPE_TEXT || field->type == RS_TYPE_AUTO)
        return rs_ktr_quote(ktr, text, '"');
    const bool date = rs_ktr_is_date(field);
    const rs_conversion conversion = {
        .type = date                      ? RS_TYPE_DATETIME
                : rs_ktr_is_number(field) ? RS_TYPE_DECIMAL
                                          : field->type,
        .format = date && *mask ? rs_ktr_date_format(ktr, mask) : NULL,
    };
    rs_value value = rs_value_string(text);
    rs_reject_reason reason;
    if (!rs_convert(&value, &value, &conversion, &ktr->arena, &reason)) {
        rs_ktr_refuse(ktr, "it compares \"%s\" with \"%s\": %s", field->name, text, reason.cause);
        return "$NULL$";
    }
    const rs_text shown = rs_value_show(&ktr->arena, &value);
    return rs_ktr_format(ktr, date ? "\"%.*s\"" : "%.*s", (int)shown.length, shown.bytes);
}

static const char *list(rs_ktr *ktr, const rs_ktr_field *field, const char *text)
{
    rs_buffer items = {0};
    for (char *rest = rs_arena_strdup(&ktr->arena, text); rest;)
        rs_buffer_format(&items, "%s%s", items.length ? ", " : "",
                         constant(ktr, field, strsep(&rest, ";"), ""));
    return rs_ktr_take_buffer(ktr, &items);
}

/* NULL if the function is no comparison. */
static const char *comparison(rs_ktr *ktr, rs_ktr_field *left, const char *function,
                              const xmlNode *node)
{
    static const char *const operators[][2] = {{"=", "="},   {"<>", "!="}, {"<", "<"},
                                               {"<=", "<="}, {">", ">"},   {">=", ">="}};
    size_t i = 0;
    while (i < RS_COUNT(operators) && strcmp(function, operators[i][0]) != 0)
        i++;
    if (i == RS_COUNT(operators))
        return NULL;
    if (strchr("<>", *operators[i][1]))
        rs_ktr_note(ktr, "%s is false if either side is NULL", function);
    const char *right = "$NULL$";
    const char *text = rs_ktr_literal(ktr, node, "value/text");
    if (*rs_ktr_text(ktr, node, "rightvalue")) {
        const rs_ktr_field other = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "rightvalue"));
        right = rs_ktr_format(ktr, "%s%s", comparable(ktr, &other),
                              rs_ktr_is_number(left) ? " + 0" : "");
    } else if (*text && !rs_ktr_yes(ktr, node, "value/isnull")) {
        if (left->type == RS_TYPE_AUTO)
            rs_ktr_set_type(left, rs_ktr_text(ktr, node, "value/type"));
        right = constant(ktr, left, text, rs_ktr_text(ktr, node, "value/mask"));
    }
    return rs_ktr_format(ktr, "%s %s %s", comparable(ktr, left), operators[i][1], right);
}

static const char *test(rs_ktr *ktr, const xmlNode *node)
{
    static const char *const patterns[][3] = {
        {"CONTAINS", "%", "%"}, {"STARTS WITH", "", "%"}, {"ENDS WITH", "%", ""}, {"LIKE", "", ""}};
    const char *function = rs_ktr_text(ktr, node, "function");
    if (rs_name_alike(function, "TRUE"))
        return "1 = 1";
    rs_ktr_field left = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "leftvalue"));
    const char *text = rs_ktr_literal(ktr, node, "value/text");
    const char *compared = comparison(ktr, &left, function, node);
    if (compared)
        return compared;
    if (rs_name_alike(function, "IS NULL") || rs_name_alike(function, "IS NOT NULL"))
        return rs_ktr_format(ktr, "%s %s $NULL$", rs_ktr_value(ktr, &left),
                             rs_name_alike(function, "IS NULL") ? "=" : "!=");
    if (*rs_ktr_text(ktr, node, "rightvalue"))
        rs_ktr_refuse(ktr, "it uses %s between two fields", function);
    if (rs_name_alike(function, "IN LIST"))
        return rs_ktr_format(ktr, "%s IN (%s)", comparable(ktr, &left), list(ktr, &left, text));
    rs_ktr_as_text(ktr, &left, "");
    if (rs_name_alike(function, "REGEXP"))
        return rs_ktr_format(ktr, "COALESCE(MATCHES(%s, %s), 0)", rs_ktr_value(ktr, &left),
                             rs_ktr_pattern(ktr, text, "", true));
    for (size_t i = 0; i < RS_COUNT(patterns); i++)
        if (rs_name_alike(function, patterns[i][0]))
            return rs_ktr_format(ktr, "%s LIKE %s", left.formula,
                                 like(ktr, patterns[i][1], text, patterns[i][2]));
    rs_ktr_refuse(ktr, "it uses %s", function);
    return "";
}

static clause join(rs_ktr *ktr, clause left, const char *how, clause right)
{
    if (rs_name_alike(how, "XOR"))
        return (clause){rs_ktr_format(ktr, "(%s) != (%s)", left.text, right.text), NULL};
    if (rs_name_alike(how, "AND NOT") || rs_name_alike(how, "OR NOT"))
        right = negated(ktr, right);
    else if (!rs_name_alike(how, "AND") && !rs_name_alike(how, "OR"))
        rs_ktr_refuse(ktr, "it joins conditions with \"%s\"", how);
    const char *joiner = rs_ascii_lower(*how) == 'o' ? "OR" : "AND";
    return (clause){rs_ktr_format(ktr, "%s %s %s", within(ktr, left, joiner), joiner,
                                  within(ktr, right, joiner)),
                    joiner};
}

static clause condition(rs_ktr *ktr, const xmlNode *node)
{
    const xmlNode *part = rs_ktr_find(node, "conditions/condition");
    clause whole = part ? condition(ktr, part) : (clause){test(ktr, node), NULL};
    while (part && (part = rs_ktr_next(part)) && !ktr->step->refusal) {
        whole = join(ktr, whole, rs_ktr_text(ktr, part, "operator"), condition(ktr, part));
        if (strlen(whole.text) > RS_KTR_LONGEST_FORMULA)
            rs_ktr_refuse(ktr, "it makes a condition longer than the limit of 32 KiB");
    }
    return rs_ktr_yes(ktr, node, "negated") ? negated(ktr, whole) : whole;
}

void rs_ktr_add_filter(rs_ktr *ktr, const char *condition)
{
    /* A job filters before it looks for repeated keys, so a later filter becomes its flow. */
    const char **filter = ktr->unique ? &ktr->late_filter : &ktr->filter;
    *filter = *filter ? rs_ktr_format(ktr, "(%s) AND (%s)", *filter, condition) : condition;
}

void rs_ktr_filter(rs_ktr *ktr, const xmlNode *step)
{
    const clause whole = condition(ktr, rs_ktr_find(step, "compare/condition"));
    const char *next = ktr->step->next->name;
    const bool if_true = rs_name_alike(rs_ktr_text(ktr, step, "send_true_to"), next);
    const bool if_false = rs_name_alike(rs_ktr_text(ktr, step, "send_false_to"), next);
    if (!if_true || !if_false)
        rs_ktr_add_filter(ktr, if_false ? negated(ktr, whole).text : whole.text);
}
