/* Cuts an expression's text into tokens, and points at its mistakes. */
#ifndef RS_EXPR_SCANNER_H
#define RS_EXPR_SCANNER_H

#include "expr/expr.h"

typedef enum {
    RS_TOKEN_END,
    RS_TOKEN_WORD,
    RS_TOKEN_SYMBOL,
    RS_TOKEN_LEAF /* A constant, keyword, field or column. */
} rs_token_kind;

typedef struct {
    rs_token_kind kind;
    rs_text text; /* As it was written. */
    rs_expr leaf;
} rs_token;

/* Set `text`, `syntax`, `arena` and `err`, zero the rest, and advance to the first token. */
typedef struct {
    const char *text;
    const rs_syntax *syntax;
    rs_arena *arena;
    rs_error *err;
    rs_token token;
    size_t offset;         /* Of the token. */
    size_t error_offset;   /* Of the mistake, after a failure. */
    size_t variable_bytes; /* Put in so far. */
} rs_scanner;

/* These two fail by filling the scanner's error and returning false. */
bool rs_scanner_advance(rs_scanner *scanner);
bool rs_scanner_fail(rs_scanner *scanner, size_t offset, const char *hint, const char *message);

/* Change the sign of a numeric constant, keeping all its digits. */
void rs_scanner_negate(rs_scanner *scanner, rs_expr *number);

#endif
