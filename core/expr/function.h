/* All that is known of a function: its row of the table in functions/table.c. */
#ifndef RS_EXPR_FUNCTION_H
#define RS_EXPR_FUNCTION_H

#include "value/value.h"

struct rs_expr;
typedef struct rs_invocation rs_invocation;

typedef enum { RS_YIELDS_ANY, RS_YIELDS_TEXT, RS_YIELDS_NUMBER, RS_YIELDS_TRUTH } rs_yield;

typedef enum {
    RS_LOOKUP_NONE,
    RS_LOOKUP_TABLE,
    RS_LOOKUP_ONE_WAY, /* These three read the cross references. */
    RS_LOOKUP_A_KEY,
    RS_LOOKUP_B_KEY
} rs_lookup_kind;

/* What is wrong with a constant argument. A zeroed one says that nothing is. */
typedef struct {
    const struct rs_expr *argument;
    const char *trouble; /* Follows the function's name in the message. */
    const char *hint;    /* NULL for the function's signature. */
} rs_mistake;

/* Work out a call. *out is NULL to begin with. */
typedef rs_status rs_function_body(rs_value *out, const rs_invocation *call);

/* Check a parsed call's constant arguments, and do in `arena` what need not be done for each row.
 */
typedef rs_mistake rs_function_prepare(struct rs_expr *call, rs_arena *arena);

/* Whether argument `at` of `count` may be the result. */
typedef bool rs_function_returns(size_t at, size_t count);

typedef struct {
    const char *name;      /* In capitals. */
    const char *signature; /* For people: "SUBSTR(text, start[, length])". */
    size_t least, most;    /* How many arguments it takes. */
    const char *unpaired;  /* If those after `least` come in pairs, the trouble with an odd one. */
    /* How each argument is read: as (t)ext, a (n)umber, a (w)hole number or a (c)ount, which is not
     * negative. The last letter serves for any more, and a NULL among them makes the result NULL.
     * A function without `takes` evaluates its own arguments. */
    const char *takes;
    rs_yield yields;
    unsigned uses; /* RS_USES_ bits. */
    rs_function_body *body;
    rs_function_prepare *prepare; /* Or NULL. */
    rs_function_returns *returns; /* Only for a function that gives one of its arguments. */
    struct {
        rs_lookup_kind kind;
        bool locks;
        bool takes_first; /* Of several rows, which otherwise reject the source row. */
    } lookup;
} rs_function;

/* NULL after the last. */
const rs_function *rs_function_at(size_t index);

/* In any letter case. NULL if there is none. */
const rs_function *rs_function_find(const char *name);

#endif
