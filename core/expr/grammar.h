/* How operators and keywords are written, for both reading and writing expressions. */
#ifndef RS_EXPR_GRAMMAR_H
#define RS_EXPR_GRAMMAR_H

#include "expr/expr.h"

/* How tightly an operator holds its arguments, from the loosest. */
typedef enum {
    RS_BINDS_OR,
    RS_BINDS_AND,
    RS_BINDS_NOT,
    RS_BINDS_COMPARISON,
    RS_BINDS_SUM,
    RS_BINDS_PRODUCT,
    RS_BINDS_SIGN,
    RS_BINDS_VALUE
} rs_precedence;

typedef struct {
    rs_precedence binds;
    rs_yield yields;
    const char *spelling; /* Of an operator or keyword; else NULL. */
    const char *alias;    /* Another spelling, or NULL. */
} rs_grammar;

const rs_grammar *rs_grammar_of(rs_op op);

#endif
