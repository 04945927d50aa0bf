/* The one language of qualifications, formulas, filters and flows: its tree and its parser. */
#ifndef RS_EXPR_EXPR_H
#define RS_EXPR_EXPR_H

#include "value/value.h"

typedef enum {
    RS_OP_CONSTANT, /* `value`: a string, a number, a variable or $NULL$. */
    RS_OP_FIELD,    /* $name$: cell `slot` of the record. */
    RS_OP_COLUMN,   /* 'name': column `slot` of the table. */
    RS_OP_OPERAND,  /* Never parsed: stands for bound value `slot` in a store's condition. */
    RS_OP_USER,
    RS_OP_DATE,
    RS_OP_TIMESTAMP,
    RS_OP_OR, /* These two take two or more arguments, so that a long chain is not deep. */
    RS_OP_AND,
    RS_OP_NOT,
    RS_OP_EQ,
    RS_OP_NE,
    RS_OP_LT,
    RS_OP_LE,
    RS_OP_GT,
    RS_OP_GE,
    RS_OP_LIKE,
    RS_OP_IN, /* The subject, then the list. */
    RS_OP_ADD,
    RS_OP_SUBTRACT,
    RS_OP_MULTIPLY,
    RS_OP_DIVIDE,
    RS_OP_REMAINDER,
    RS_OP_NEGATE,
    RS_OP_CALL
} rs_op;

typedef enum {
    RS_FN_IF,
    RS_FN_COALESCE,
    RS_FN_CONCAT,
    RS_FN_UPPER,
    RS_FN_LOWER,
    RS_FN_TRIM,
    RS_FN_SUBSTR,
    RS_FN_REPLACE,
    RS_FN_LENGTH,
    RS_FN_ROUND,
    RS_FN_ABS,
    RS_FN_UUID,
    RS_FN_PARTITION,
    /* The lookups. The parser sees to it that each argument but the key is a constant text. */
    RS_FN_DBLOOKUP,
    RS_FN_XREFLOOKUP,
    RS_FN_XREFLOOKUPINTERNAL,
    RS_FN_XREFLOOKUPNOLOCK_AKEY,
    RS_FN_XREFLOOKUPNOLOCK_BKEY,
    RS_FN_XREFLOOKUPLOCK_AKEY,
    RS_FN_XREFLOOKUPLOCK_BKEY
} rs_function;

typedef struct rs_expr {
    rs_op op;
    rs_function function;
    const char *name; /* Of a field or column. */
    size_t slot;      /* Set by whoever binds the names. */
    rs_value value;   /* A text has a NUL after it. */
    struct rs_expr **args;
    size_t arg_count;
    size_t offset; /* Where it starts in the parsed text. */
    size_t height; /* Of the tree below it, which the parser keeps low enough for recursion. */
    bool exact;    /* A number with too many digits for a double: `value` is its canonical text. */
} rs_expr;

typedef struct {
    const char *where; /* "file:line", for errors. */
    bool columns;      /* Whether 'column' is allowed. */
    /* The value of ${name}, or a failure. NULL: there are no variables. */
    rs_status (*variable)(const char **value, void *context, const char *name, rs_error *err);
    void *context;
} rs_syntax;

/* Parse `text` into `arena`. A mistake is RS_EJOB, with a message that points at its column,
 * and with its byte offset in *error_offset unless that is NULL. */
rs_status rs_expr_parse(rs_expr **out, size_t *error_offset, const char *text,
                        const rs_syntax *syntax, rs_arena *arena, rs_error *err);

enum {
    RS_USES_FIELD = 1 << 0,
    RS_USES_COLUMN = 1 << 1,
    RS_USES_CLOCK = 1 << 2, /* $TIMESTAMP$, $DATE$ or $USER$. */
    RS_USES_UUID = 1 << 3,
    RS_USES_LOOKUP = 1 << 4
};

/* The RS_USES_ bits of the whole tree. NULL uses nothing. */
unsigned rs_expr_uses(const rs_expr *expr);

typedef enum { RS_YIELDS_ANY, RS_YIELDS_TEXT, RS_YIELDS_NUMBER, RS_YIELDS_TRUTH } rs_yield;

/* What can be told of the result without a row. Fields and columns yield anything. */
rs_yield rs_expr_yields(const rs_expr *expr);

typedef struct {
    const char *name;      /* In capitals. */
    const char *arguments; /* For people: "text, start[, length]". */
    size_t least, most;    /* How many it takes. */
    rs_yield yields;
    size_t key; /* Which argument of a lookup is its key. */
} rs_signature;

/* Of the rs_function numbered `index`; NULL after the last. */
const rs_signature *rs_function_signature(size_t index);
const char *rs_function_name(size_t index);

static inline bool rs_expr_is_lookup(const rs_expr *expr)
{
    return expr->op == RS_OP_CALL && expr->function >= RS_FN_DBLOOKUP;
}

/* Call `visit` on each node, parents first. NULL has no nodes. */
void rs_expr_walk(rs_expr *expr, void (*visit)(rs_expr *node, void *context), void *context);

/* Whether two trees say the same thing. */
bool rs_expr_same(const rs_expr *a, const rs_expr *b);

/* Add the tree as text that parses back to it. If `fields` is given, each field is spelt as its
 * value there instead. */
void rs_expr_to_text(rs_buffer *out, const rs_expr *expr, const rs_value *fields);

#endif
