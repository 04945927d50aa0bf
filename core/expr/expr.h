/* The one language of qualifications, formulas, filters and flows: its tree and its parser. */
#ifndef RS_EXPR_EXPR_H
#define RS_EXPR_EXPR_H

#include "expr/function.h"

typedef enum {
    RS_OP_CONSTANT, /* `value`: a string, a number, a variable or $NULL$. */
    RS_OP_FIELD,    /* $name$: cell `slot` of the record. */
    RS_OP_COLUMN,   /* 'name': column `slot` of the table. */
    RS_OP_OPERAND,  /* Never parsed: stands for bound value `slot` in a store's condition. */
    RS_OP_DERIVED,  /* Never parsed: $name$ is derived field `slot`, whose tree is its argument. */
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

typedef struct rs_expr {
    rs_op op;
    const rs_function *function;
    const void *prepared; /* What a call or an IN has worked out from its constants; or NULL. */
    const char *name;     /* Of a field or column. */
    size_t slot;          /* Set by whoever binds the names. */
    rs_value value;       /* A text has a NUL after it. */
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
    /* RS_TEXT or RS_NULL if ${name} is that, whatever its value looks like. May be NULL. */
    rs_kind (*kind)(void *context, const char *name);
    void *context;
    bool stand_ins; /* Those values are not the real ones, so constant arguments are not checked. */
} rs_syntax;

/* Parse `text` into `arena`. A mistake is RS_EJOB, with a message that points at its column,
 * and with its byte offset in *error_offset unless that is NULL. */
rs_status rs_expr_parse(rs_expr **out, size_t *error_offset, const char *text,
                        const rs_syntax *syntax, rs_arena *arena, rs_error *err);

enum {
    RS_USES_FIELD = 1 << 0, /* Anything of the source row. */
    RS_USES_COLUMN = 1 << 1,
    RS_USES_CLOCK = 1 << 2, /* $TIMESTAMP$, $DATE$ or $USER$. */
    RS_USES_UUID = 1 << 3,
    RS_USES_LOOKUP = 1 << 4,
    RS_USES_PLACE = 1 << 5 /* FILENAME() or LINE(). */
};

/* The RS_USES_ bits of the whole tree. NULL uses nothing. */
unsigned rs_expr_uses(const rs_expr *expr);

/* What is known of the result without a row. Fields and columns yield anything. */
rs_yield rs_expr_yields(const rs_expr *expr);

static inline bool rs_expr_calls(const rs_expr *expr, const char *name)
{
    return expr->op == RS_OP_CALL && strcmp(expr->function->name, name) == 0;
}

static inline bool rs_expr_is_lookup(const rs_expr *expr)
{
    return expr->op == RS_OP_CALL && (expr->function->uses & RS_USES_LOOKUP);
}

/* Whether its result is always one of its arguments, or NULL, as that of IF() is. */
static inline bool rs_expr_is_choice(const rs_expr *expr)
{
    return expr->op == RS_OP_DERIVED || (expr->op == RS_OP_CALL && expr->function->returns);
}

/* Whether argument `at` of a choice may be its result. */
static inline bool rs_choice_returns(const rs_expr *choice, size_t at)
{
    return choice->op == RS_OP_DERIVED || choice->function->returns(at, choice->arg_count);
}

/* Call `visit` on each node, parents first. NULL has no nodes. */
void rs_expr_walk(rs_expr *expr, void (*visit)(rs_expr *node, void *context), void *context);

/* Whether two trees say the same thing. */
bool rs_expr_same(const rs_expr *a, const rs_expr *b);

/* Add the tree as text that parses back to it. If `fields` is given, each field is written as its
 * value there instead. */
void rs_expr_to_text(rs_buffer *out, const rs_expr *expr, const rs_value *fields);

#endif
