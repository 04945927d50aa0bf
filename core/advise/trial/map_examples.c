/* Put source rows through one mapping, and keep examples of what it makes of them. */
#include "advise/trial/map_examples.h"

#include "value/unicode.h"

enum { FIRST_ROWS = 20, MAX_FAILURES = 20 };

/* One row's, before anything is put into words. */
typedef struct {
    rs_text before;
    rs_value after;
    bool failed;
    uint64_t line;
} attempt;

static rs_text cut_short(rs_text text)
{
    if (text.length > RS_MAX_SHOWN_BYTES)
        text.length -= rs_text_after(text, RS_MAX_SHOWN_BYTES).length;
    return text;
}

static rs_text keep_text(rs_text text, rs_arena *arena)
{
    text = cut_short(text);
    return (rs_text){text.bytes ? rs_arena_copy(arena, text.bytes, text.length) : NULL,
                     text.length};
}

static rs_example keep(const attempt *tried, const rs_scope *scope, rs_arena *arena)
{
    rs_example example = {.before = keep_text(tried->before, arena), .line = tried->line};
    const rs_reject_reason cause = {.cause = scope->reason.cause, .detail = scope->reason.detail};
    if (tried->failed)
        example.reason = rs_reject_reason_to_text(arena, &cause);
    else
        example.after = keep_text(rs_value_show(scope->arena, &tried->after), arena);
    return example;
}

/* False if it is new and the set is full. */
static bool add_to_set(rs_example_set *set, size_t limit, const attempt *tried,
                       const rs_scope *scope, rs_arena *arena)
{
    /* No text that a source gives is a lone NUL, so that can stand for NULL. */
    rs_text key = tried->before.bytes ? cut_short(tried->before) : (rs_text){"", 1};
    size_t at = rs_value_counts_count(&set->keys, key, tried->line, limit, arena);
    if (at == RS_NOT_COUNTED)
        return false;
    if (set->keys.items[at].rows == 1) {
        set->items = rs_arena_append(arena, set->items, at, sizeof *set->items);
        set->items[at] = keep(tried, scope, arena);
    }
    set->items[at].rows++;
    return true;
}

typedef struct {
    rs_scope *scope;
    const rs_expr *last;
    rs_text joined;
} field_list;

static void list_field(field_list *list, const rs_expr *node)
{
    if (list->last && list->last->op == node->op && list->last->slot == node->slot)
        return;
    rs_arena *arena = list->scope->arena;
    rs_value value;
    if (node->op == RS_OP_FIELD)
        value = list->scope->fields[node->slot];
    else
        (void)rs_expr_eval(&value, node, list->scope); /* The mapping will say what is wrong. */
    rs_text shown = cut_short(rs_value_show(arena, &value));
    if (list->last) {
        shown.bytes = rs_arena_format(arena, "%.*s, %.*s", (int)list->joined.length,
                                      list->joined.bytes ? list->joined.bytes : "",
                                      (int)shown.length, shown.bytes ? shown.bytes : "");
        shown.length = strlen(shown.bytes);
    }
    list->joined = shown;
    list->last = node;
}

static void list_fields(field_list *list, const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED)
        list_field(list, expr);
    for (size_t i = 0; expr->op != RS_OP_DERIVED && i < expr->arg_count; i++)
        list_fields(list, expr->args[i]);
}

void rs_map_test_add(rs_map_test *test, rs_scope *scope, uint64_t line, rs_arena *arena)
{
    rs_map_trial *result = &test->result;
    field_list inputs = {.scope = scope};
    list_fields(&inputs, test->mapping.spec->value);
    attempt tried = {.before = inputs.joined, .line = line};
    scope->reason = (rs_reject_reason){0};
    tried.failed = rs_mapping_eval(&tried.after, &test->mapping, scope) != RS_OK;

    ++*(tried.failed ? &result->failed : &result->converted);
    if (result->first.count < FIRST_ROWS) {
        size_t at = result->first.count++;
        test->first = rs_arena_append(arena, test->first, at, sizeof *test->first);
        test->first[at] = keep(&tried, scope, arena);
        test->first[at].rows = 1;
    }
    if (tried.failed)
        add_to_set(&test->failures, MAX_FAILURES, &tried, scope, arena);
    if (!add_to_set(&test->values, RS_MAX_SHOWN_VALUES, &tried, scope, arena))
        result->more_values = true;
}

static int commonest_first(const void *left, const void *right)
{
    const rs_example *a = left, *b = right;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

rs_map_trial rs_map_test_finish(rs_map_test *test)
{
    rs_map_trial result = test->result;
    if (test->values.items)
        qsort(test->values.items, test->values.keys.count, sizeof(rs_example), commonest_first);
    result.first.items = test->first;
    result.failures = (rs_examples){test->failures.items, test->failures.keys.count};
    result.values = (rs_examples){test->values.items, test->values.keys.count};
    return result;
}
