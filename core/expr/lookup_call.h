/* Which arguments of a lookup are the values of its key. All the others are constant texts. */
#ifndef RS_EXPR_LOOKUP_CALL_H
#define RS_EXPR_LOOKUP_CALL_H

#include "expr/expr.h"

/* The arguments of a table's lookup. Pairs of a further value and its column follow them. */
enum {
    RS_LOOKUP_ARG_VALUE,
    RS_LOOKUP_ARG_CONNECTION,
    RS_LOOKUP_ARG_TABLE,
    RS_LOOKUP_ARG_COLUMN,
    RS_LOOKUP_ARG_RESULT,
    RS_LOOKUP_ARG_FURTHER
};

/* How many values its key has. */
static inline size_t rs_lookup_width(const rs_expr *call)
{
    return 1 + (call->arg_count - call->function->least) / 2;
}

/* Which argument is value `part` of the key. */
static inline size_t rs_lookup_value_at(const rs_expr *call, size_t part)
{
    if (call->function->lookup.kind != RS_LOOKUP_TABLE)
        return 1;
    return part ? RS_LOOKUP_ARG_FURTHER + 2 * (part - 1) : RS_LOOKUP_ARG_VALUE;
}

static inline bool rs_lookup_is_value(const rs_expr *call, size_t at)
{
    return at < RS_LOOKUP_ARG_FURTHER ? at == rs_lookup_value_at(call, 0)
                                      : (at - RS_LOOKUP_ARG_FURTHER) % 2 == 0;
}

/* The name of the column in which a table's lookup searches for value `part`. */
static inline const char *rs_lookup_column(const rs_expr *call, size_t part)
{
    const size_t at = part ? rs_lookup_value_at(call, part) + 1 : RS_LOOKUP_ARG_COLUMN;
    return call->args[at]->value.bytes;
}

/* For messages: the names of all those columns, each in quotes; and a key as one value. */
const char *rs_lookup_show_columns(const rs_expr *call, rs_arena *arena);
rs_value rs_lookup_show_key(const rs_expr *call, const rs_value *key, rs_arena *arena);

#endif
