/* The operators and functions of the language, each declared once. */
#include "expr/grammar.h"

static const rs_grammar operators[] = {
    [RS_OP_CONSTANT] = {RS_BINDS_VALUE, RS_YIELDS_ANY, "$NULL$", NULL},
    [RS_OP_FIELD] = {RS_BINDS_VALUE, RS_YIELDS_ANY, NULL, NULL},
    [RS_OP_COLUMN] = {RS_BINDS_VALUE, RS_YIELDS_ANY, NULL, NULL},
    [RS_OP_OPERAND] = {RS_BINDS_VALUE, RS_YIELDS_ANY, NULL, NULL},
    [RS_OP_USER] = {RS_BINDS_VALUE, RS_YIELDS_TEXT, "$USER$", NULL},
    [RS_OP_DATE] = {RS_BINDS_VALUE, RS_YIELDS_TEXT, "$DATE$", NULL},
    [RS_OP_TIMESTAMP] = {RS_BINDS_VALUE, RS_YIELDS_TEXT, "$TIMESTAMP$", NULL},
    [RS_OP_OR] = {RS_BINDS_OR, RS_YIELDS_TRUTH, "OR", "||"},
    [RS_OP_AND] = {RS_BINDS_AND, RS_YIELDS_TRUTH, "AND", "&&"},
    [RS_OP_NOT] = {RS_BINDS_NOT, RS_YIELDS_TRUTH, "NOT", "!"},
    [RS_OP_EQ] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "=", NULL},
    [RS_OP_NE] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "!=", NULL},
    [RS_OP_LT] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "<", NULL},
    [RS_OP_LE] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "<=", NULL},
    [RS_OP_GT] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, ">", NULL},
    [RS_OP_GE] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, ">=", NULL},
    [RS_OP_LIKE] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "LIKE", NULL},
    [RS_OP_IN] = {RS_BINDS_COMPARISON, RS_YIELDS_TRUTH, "IN", NULL},
    [RS_OP_ADD] = {RS_BINDS_SUM, RS_YIELDS_NUMBER, "+", NULL},
    [RS_OP_SUBTRACT] = {RS_BINDS_SUM, RS_YIELDS_NUMBER, "-", NULL},
    [RS_OP_MULTIPLY] = {RS_BINDS_PRODUCT, RS_YIELDS_NUMBER, "*", NULL},
    [RS_OP_DIVIDE] = {RS_BINDS_PRODUCT, RS_YIELDS_NUMBER, "/", NULL},
    [RS_OP_REMAINDER] = {RS_BINDS_PRODUCT, RS_YIELDS_NUMBER, "%", NULL},
    [RS_OP_NEGATE] = {RS_BINDS_SIGN, RS_YIELDS_NUMBER, "-", NULL},
    [RS_OP_CALL] = {RS_BINDS_VALUE, RS_YIELDS_ANY, NULL, NULL},
};

#define TABLE_LOOKUP                                                                               \
    "value, \"connection\", \"table\", \"column\", \"result\"", 5, 5, RS_YIELDS_ANY, 0
#define PAIR_LOOKUP "\"label\", key", 2, 2, RS_YIELDS_ANY, 1

static const rs_signature functions[] = {
    [RS_FN_IF] = {"IF", "condition, then, else", 3, 3, RS_YIELDS_ANY, 0},
    [RS_FN_COALESCE] = {"COALESCE", "value, ...", 1, SIZE_MAX, RS_YIELDS_ANY, 0},
    [RS_FN_CONCAT] = {"CONCAT", "text, ...", 1, SIZE_MAX, RS_YIELDS_TEXT, 0},
    [RS_FN_UPPER] = {"UPPER", "text", 1, 1, RS_YIELDS_TEXT, 0},
    [RS_FN_LOWER] = {"LOWER", "text", 1, 1, RS_YIELDS_TEXT, 0},
    [RS_FN_TRIM] = {"TRIM", "text", 1, 1, RS_YIELDS_TEXT, 0},
    [RS_FN_SUBSTR] = {"SUBSTR", "text, start[, length]", 2, 3, RS_YIELDS_TEXT, 0},
    [RS_FN_REPLACE] = {"REPLACE", "text, old, new", 3, 3, RS_YIELDS_TEXT, 0},
    [RS_FN_LENGTH] = {"LENGTH", "text", 1, 1, RS_YIELDS_NUMBER, 0},
    [RS_FN_ROUND] = {"ROUND", "number[, places]", 1, 2, RS_YIELDS_NUMBER, 0},
    [RS_FN_ABS] = {"ABS", "number", 1, 1, RS_YIELDS_NUMBER, 0},
    [RS_FN_UUID] = {"UUID", "", 0, 0, RS_YIELDS_TEXT, 0},
    [RS_FN_PARTITION] = {"PARTITION", "value, n", 2, 2, RS_YIELDS_NUMBER, 0},
    [RS_FN_DBLOOKUP] = {"DBLOOKUP", TABLE_LOOKUP},
    [RS_FN_XREFLOOKUP] = {"XREFLOOKUP", TABLE_LOOKUP},
    [RS_FN_XREFLOOKUPINTERNAL] = {"XREFLOOKUPINTERNAL", PAIR_LOOKUP},
    [RS_FN_XREFLOOKUPNOLOCK_AKEY] = {"XREFLOOKUPNOLOCK_AKEY", PAIR_LOOKUP},
    [RS_FN_XREFLOOKUPNOLOCK_BKEY] = {"XREFLOOKUPNOLOCK_BKEY", PAIR_LOOKUP},
    [RS_FN_XREFLOOKUPLOCK_AKEY] = {"XREFLOOKUPLOCK_AKEY", PAIR_LOOKUP},
    [RS_FN_XREFLOOKUPLOCK_BKEY] = {"XREFLOOKUPLOCK_BKEY", PAIR_LOOKUP},
};

const rs_grammar *rs_grammar_of(rs_op op)
{
    return &operators[op];
}

const rs_signature *rs_function_signature(size_t index)
{
    return index < RS_COUNT(functions) ? &functions[index] : NULL;
}

const char *rs_function_name(size_t index)
{
    return index < RS_COUNT(functions) ? functions[index].name : NULL;
}
