/* The sorted form of a long IN list, which is searched by halves. */
#include "expr/operand.h"

enum { SHORTEST_SORTED = 8 };

typedef struct {
    rs_value *values; /* Not NULL, and all RS_TEXT or all RS_INTEGER. */
    size_t count;
} sorted_list;

static int order(const void *left, const void *right)
{
    const rs_value *a = left, *b = right;
    if (a->kind == RS_INTEGER)
        return (a->integer > b->integer) - (a->integer < b->integer);
    return rs_order_bytes(rs_value_bytes(a), rs_value_bytes(b));
}

void rs_list_prepare(rs_expr *in, rs_arena *arena)
{
    const size_t count = in->arg_count - 1;
    const rs_kind kind = in->args[1]->value.kind;
    if (count < SHORTEST_SORTED || (kind != RS_TEXT && kind != RS_INTEGER))
        return;
    rs_value *values = rs_arena_take(arena, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const rs_expr *item = in->args[i + 1];
        if (item->op != RS_OP_CONSTANT || item->exact || item->value.kind != kind)
            return;
        values[i] = item->value;
    }
    qsort(values, count, sizeof *values, order);
    sorted_list *list = rs_arena_take(arena, sizeof *list);
    *list = (sorted_list){values, count};
    in->prepared = list;
}

bool rs_list_search(bool *found, const rs_value *subject, const rs_expr *in)
{
    const sorted_list *list = in->prepared;
    /* A store's condition has operands in place of the constants, and they may be converted. */
    if (!list || in->args[1]->op != RS_OP_CONSTANT)
        return false;
    *found = false;
    if (subject->kind == RS_NULL || subject->kind == RS_ABSENT)
        return true;
    rs_value key = *subject;
    rs_reject_reason ignored;
    if (list->values->kind == RS_TEXT ? rs_is_number(subject, in->args[0])
                                      : !rs_expr_number(&key, subject, &ignored))
        return false;
    if (key.kind == RS_REAL)
        return true;
    *found = bsearch(&key, list->values, list->count, sizeof key, order) != NULL;
    return true;
}
