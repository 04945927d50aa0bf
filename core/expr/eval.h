/* Evaluate an expression for one row. Trees are only read, so threads may share them. */
#ifndef RS_EXPR_EVAL_H
#define RS_EXPR_EVAL_H

#include "expr/expr.h"

typedef struct rs_scope rs_scope;

/* Answer the lookup `call` for a key of rs_lookup_width() values, of which none is NULL. *out is
 * RS_ABSENT if nothing is found. May reject the row (RS_EROW, with the scope's reason) or fail. */
typedef rs_status rs_lookup_fn(rs_value *out, rs_scope *scope, const rs_expr *call,
                               const rs_value *key);

/* A derived field's value for one row. A zeroed one has not been worked out. */
typedef struct {
    rs_value value;
    bool known;
    bool missed; /* A lookup in it found nothing. */
} rs_derived;

struct rs_scope {
    const rs_value *fields;        /* By slot. */
    const rs_value *columns;       /* By slot, where a store evaluates part of a condition. */
    const rs_value *operands;      /* Likewise. */
    const rs_value *record_fields; /* What derived fields read, when `fields` are a child's. */
    rs_derived *derived;           /* By slot; or NULL, to work each out whenever it is used. */
    const char *file;              /* The row's place; NULL and 0 if it has none. */
    uint64_t line;
    rs_value user, date, timestamp;
    const char *folder; /* Where the row's attachments are, if not where its mappings say. */
    rs_lookup_fn *lookup;
    void *lookup_context;
    bool must_find; /* A DBLOOKUP or XREFLOOKUP that finds nothing rejects the row. */
    bool missed;    /* Set when any lookup finds nothing or has a NULL key; it then gives NULL. */
    rs_arena *arena;
    rs_reject_reason reason; /* Filled on RS_EROW. */
    rs_error *err;           /* Filled on any other failure, which only a lookup can have. */
};

/* RS_EROW if the row is at fault. The result borrows from the scope's values, its arena or the
 * tree, and is never RS_FAULT or RS_ABSENT. */
rs_status rs_expr_eval(rs_value *out, const rs_expr *expr, rs_scope *scope);

/* Evaluate as a condition. NULL is false. */
rs_status rs_expr_test(bool *out, const rs_expr *expr, rs_scope *scope);

/* Read a value as arithmetic does: RS_INTEGER, RS_REAL or NULL. False if it is no number. */
bool rs_expr_number(rs_value *out, const rs_value *in, rs_reject_reason *reason);

/* Whether `text` fits the LIKE `pattern`, in time no worse than the product of their lengths. */
bool rs_like(rs_text text, rs_text pattern);

#endif
