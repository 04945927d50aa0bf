/* Split a qualification into a condition for the store and operands for each row. */
#include "engine/bind/qualification.h"

/* Each value of a list is a parameter of the statement, and is bound again for each row. */
enum { LONGEST_LIST = 10000 };

typedef struct {
    rs_qualification *match;
    const rs_binding *binding;
    const char *where;
    rs_arena *arena;
    rs_error *err;
} splitter;

static bool is_comparison(rs_op op)
{
    return (op >= RS_OP_EQ && op <= RS_OP_GE) || op == RS_OP_IN;
}

static bool is_equality(rs_op op)
{
    return op == RS_OP_EQ || op == RS_OP_IN;
}

static bool names_columns(const rs_expr *expr)
{
    return rs_expr_uses(expr) & RS_USES_COLUMN;
}

static rs_expr *copy_node(const rs_expr *expr, rs_arena *arena)
{
    rs_expr *copy = rs_arena_take(arena, sizeof *copy);
    *copy = *expr;
    copy->args = rs_arena_array(arena, expr->arg_count, sizeof *copy->args);
    return copy;
}

/* The side that argument `at` of a comparison is compared with. */
static const rs_expr *opposite(const rs_expr *comparison, size_t at)
{
    return comparison->args[at == 0 ? 1 : 0];
}

/* Whether argument `at` is a condition in its own right. */
static bool is_tested(const rs_expr *parent, size_t at)
{
    return !parent || parent->op == RS_OP_AND || parent->op == RS_OP_OR ||
           parent->op == RS_OP_NOT || (rs_expr_calls(parent, "IF") && at == 0);
}

static bool is_number(const rs_expr *parent, size_t at)
{
    if (is_comparison(parent->op))
        return rs_expr_yields(opposite(parent, at)) == RS_YIELDS_NUMBER;
    return parent->op >= RS_OP_ADD && parent->op <= RS_OP_NEGATE;
}

/* Have the operand converted as values of the column that it is compared with. */
static void aim(rs_operand *operand, const splitter *s, rs_op op, size_t column)
{
    const rs_mapping *mapping = rs_binding_mapping(s->binding, column);
    operand->column = column;
    operand->mapping = mapping;
    operand->is_mapped = mapping && rs_expr_same(operand->expr, mapping->spec->value);
    operand->conversion.type = s->binding->search.table->columns[column].type;
    if (mapping)
        operand->conversion = mapping->conversion;

    /* 'n' < 2.5 is a fair question of an integer column, so a number stays one. */
    const bool numeric = rs_expr_yields(operand->expr) == RS_YIELDS_NUMBER;
    const bool as_text = operand->conversion.type == RS_TYPE_TEXT && is_equality(op) &&
                         (operand->uses & RS_USES_FIELD);
    if (!numeric || operand->is_mapped || as_text)
        operand->use = RS_OPERAND_CONVERTED;
}

static rs_status check_constant(const rs_operand *operand, const splitter *s)
{
    rs_scope scope = {.arena = s->arena, .err = s->err};
    rs_value value;
    if (operand->expr->op != RS_OP_CONSTANT || rs_operand_eval(&value, operand, &scope) == RS_OK)
        return RS_OK;
    const rs_text shown = rs_value_show(s->arena, &operand->expr->value);
    return rs_fail(s->err, RS_EJOB, s->where, scope.reason.detail,
                   "\"%.*s\" in the qualification: %s", (int)shown.length, shown.bytes,
                   scope.reason.cause);
}

/* Make an operand of `expr`, which is argument `at` of `parent`. */
static rs_status add_operand(rs_expr **out, splitter *s, rs_expr *expr, const rs_expr *parent,
                             size_t at)
{
    rs_qualification *match = s->match;
    match->operands =
        rs_arena_append(s->arena, match->operands, match->operand_count, sizeof(rs_operand));
    rs_operand *operand = &match->operands[match->operand_count];
    *operand = (rs_operand){.expr = expr, .uses = rs_expr_uses(expr), .column = RS_NO_COLUMN};
    *out = copy_node(&(rs_expr){.op = RS_OP_OPERAND, .slot = match->operand_count++}, s->arena);

    if (is_tested(parent, at)) {
        operand->use = RS_OPERAND_TRUTH;
    } else if (parent->op == RS_OP_LIKE) {
        operand->use = RS_OPERAND_CONVERTED;
        operand->conversion.type = RS_TYPE_TEXT;
    } else if (is_number(parent, at)) {
        operand->use = RS_OPERAND_NUMBER;
    } else if (is_comparison(parent->op) && opposite(parent, at)->op == RS_OP_COLUMN) {
        size_t column = 0;
        const rs_status status = rs_table_need(&column, s->binding->search.table,
                                               opposite(parent, at)->name, s->where, s->err);
        if (status != RS_OK)
            return status;
        aim(operand, s, parent->op, column);
    }
    return check_constant(operand, s);
}

/* Text compared with a number is read as one: 'code' > 9 becomes -(-'code') > 9. */
static void compare_as_numbers(rs_expr *comparison, const splitter *s)
{
    for (size_t at = 0; at < 2; at++) {
        const rs_expr *other = opposite(comparison, at);
        if (comparison->args[at]->op != RS_OP_COLUMN || other->op != RS_OP_OPERAND)
            continue;
        rs_operand *operand = &s->match->operands[other->slot];
        if (operand->use != RS_OPERAND_AS_IS || operand->conversion.type != RS_TYPE_TEXT)
            continue;
        for (int twice = 0; twice < 2; twice++) {
            rs_expr *negated = copy_node(&(rs_expr){.op = RS_OP_NEGATE, .arg_count = 1}, s->arena);
            negated->args[0] = comparison->args[at];
            comparison->args[at] = negated;
        }
        operand->column = RS_NO_COLUMN;
    }
}

static rs_status split(rs_expr **out, splitter *s, rs_expr *expr, const rs_expr *parent, size_t at)
{
    if (!names_columns(expr))
        return add_operand(out, s, expr, parent, at);
    rs_expr *node = *out = copy_node(expr, s->arena);
    if (expr->op == RS_OP_COLUMN)
        return rs_table_need(&node->slot, s->binding->search.table, expr->name, s->where, s->err);
    if (rs_expr_is_lookup(expr))
        return rs_fail(s->err, RS_EJOB, s->where,
                       "look up a field, and compare the column with that",
                       "a lookup cannot take a column of the target");
    if (expr->op == RS_OP_IN && expr->arg_count - 1 > LONGEST_LIST)
        return rs_fail(s->err, RS_EJOB, s->where,
                       "test a field in the <filter>, where a list has no limit",
                       "a column is compared with %zu values, and the limit for IN is 10,000",
                       expr->arg_count - 1);
    for (size_t i = 0; i < expr->arg_count; i++) {
        const rs_status status = split(&node->args[i], s, expr->args[i], expr, i);
        if (status != RS_OK)
            return status;
    }
    if (is_comparison(node->op))
        compare_as_numbers(node, s);
    return RS_OK;
}

static void gather_operands(rs_columns *list, const rs_expr *node, rs_arena *arena)
{
    if (node->op == RS_OP_OPERAND)
        rs_columns_add(list, node->slot, arena);
    for (size_t i = 0; i < node->arg_count; i++)
        gather_operands(list, node->args[i], arena);
}

/* Record for each equality's operands what they are ANDed with, given the `outer` ones. */
static void find_conjuncts(const rs_expr *node, rs_columns outer, const splitter *s)
{
    for (size_t i = 0; i < node->arg_count; i++) {
        const rs_expr *arg = node->args[i];
        const bool is_leaf = is_equality(node->op) && arg->op == RS_OP_OPERAND;
        if (is_leaf ? !(s->match->operands[arg->slot].uses & RS_USES_FIELD)
                    : node->op != RS_OP_AND && node->op != RS_OP_OR)
            continue;
        rs_columns conjuncts = rs_columns_join(outer, (rs_columns){0}, s->arena);
        for (size_t j = 0; j < node->arg_count && node->op == RS_OP_AND; j++)
            if (j != i)
                gather_operands(&conjuncts, node->args[j], s->arena);
        if (!is_leaf) {
            find_conjuncts(arg, conjuncts, s);
        } else {
            rs_columns_add(&conjuncts, arg->slot, s->arena);
            s->match->operands[arg->slot].conjuncts = conjuncts.at;
            s->match->operands[arg->slot].conjunct_count = conjuncts.count;
        }
    }
}

/* Collect the columns of a condition that is only ANDed equalities, each of another column. */
static bool find_keys(rs_columns *keys, const rs_expr *node, const splitter *s)
{
    if (node->op == RS_OP_AND) {
        for (size_t i = 0; i < node->arg_count; i++)
            if (!find_keys(keys, node->args[i], s))
                return false;
        return true;
    }
    if (node->op != RS_OP_EQ)
        return false;
    const size_t at = node->args[0]->op == RS_OP_OPERAND ? 0 : 1;
    const rs_expr *column = opposite(node, at);
    if (node->args[at]->op != RS_OP_OPERAND || column->op != RS_OP_COLUMN ||
        rs_columns_have(*keys, column->slot))
        return false;
    rs_columns_add(keys, column->slot, s->arena);
    return true;
}

/* The right side of `term`, if that is 'column' `op` something that names no column. */
static const rs_expr *compared_with(const rs_expr *term, rs_op op, const char *column)
{
    const bool is_one = term->op == op && term->args[0]->op == RS_OP_COLUMN &&
                        (!column || strcmp(term->args[0]->name, column) == 0) &&
                        !names_columns(term->args[1]);
    return is_one ? term->args[1] : NULL;
}

/* If `term` of `all` is 'k' != $NULL$, the fields' value that another term says 'k' is equal to. */
static const rs_expr *kept_from_null(const rs_expr *all, const rs_expr *term)
{
    const rs_expr *null = compared_with(term, RS_OP_NE, NULL);
    if (!null || null->op != RS_OP_CONSTANT || null->value.kind != RS_NULL)
        return NULL;
    for (size_t i = 0; i < all->arg_count; i++) {
        const rs_expr *value = compared_with(all->args[i], RS_OP_EQ, term->args[0]->name);
        if (value && (rs_expr_uses(value) & RS_USES_FIELD))
            return value;
    }
    return NULL;
}

/* 'k' = $k$ AND 'k' != $NULL$ is SQL's equality. To keep it a key, which can be matched in memory,
 * the second term becomes a mark on the operand of the first. */
static rs_status split_all(splitter *s, rs_expr *all)
{
    rs_qualification *match = s->match;
    if (all->op != RS_OP_AND)
        return split(&match->condition, s, all, NULL, 0);
    rs_expr *rest = copy_node(all, s->arena);
    rest->arg_count = 0;
    for (size_t i = 0; i < all->arg_count; i++)
        if (!kept_from_null(all, all->args[i]))
            rest->args[rest->arg_count++] = all->args[i];
    const rs_status status =
        split(&match->condition, s, rest->arg_count == 1 ? rest->args[0] : rest, NULL, 0);
    for (size_t i = 0; i < all->arg_count; i++) {
        const rs_expr *value = kept_from_null(all, all->args[i]);
        for (size_t j = 0; j < match->operand_count; j++)
            if (match->operands[j].expr == value)
                match->guarded = match->operands[j].skips_null = true;
    }
    return status;
}

rs_status rs_qualification_bind(rs_qualification *out, rs_expr *expr, const char *where,
                                const rs_binding *binding, rs_arena *arena, rs_error *err)
{
    *out = (rs_qualification){0};
    if (!expr)
        return RS_OK;
    splitter s = {.match = out, .binding = binding, .where = where, .arena = arena, .err = err};
    const rs_status status = split_all(&s, expr);
    if (status != RS_OK)
        return status;
    out->needs_key = (rs_expr_uses(expr) & RS_USES_FIELD) && !binding->spec->match_empty_key;
    if (!find_keys(&out->keys, out->condition, &s))
        out->keys = (rs_columns){0};
    if (out->needs_key && !out->keys.count) {
        out->guarded = true;
        find_conjuncts(out->condition, (rs_columns){0}, &s);
    }
    return RS_OK;
}

/* Fail if a function is given a column, and the database has no SQL for it. */
static rs_status check_calls(const rs_expr *expr, const char *where, const rs_store *store,
                             rs_error *err)
{
    if (!expr)
        return RS_OK;
    if (expr->op == RS_OP_CALL && !rs_expr_is_lookup(expr) && names_columns(expr) &&
        !rs_store_has_function(store, expr->function->name))
        return rs_fail(err, RS_EJOB, where, "apply it to a field, and compare the column with that",
                       "this database cannot apply %s to a column", expr->function->name);
    if (expr->op == RS_OP_LIKE && names_columns(expr->args[1]) &&
        !rs_store_has_column_patterns(store))
        return rs_fail(err, RS_EJOB, where, "take the pattern from a field, or write it out",
                       "this database cannot take the pattern of a LIKE from a column");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < expr->arg_count; i++)
        status = check_calls(expr->args[i], where, store, err);
    return status;
}

static rs_status check_matches(const rs_table_spec *table, const rs_store *store, rs_error *err)
{
    rs_status status = check_calls(table->match, table->match_where, store, err);
    for (size_t i = 0; status == RS_OK && i < table->child_count; i++)
        status = check_matches(&table->children[i], store, err);
    return status;
}

rs_status rs_qualifications_check(const rs_spec *spec, const rs_store *store, rs_error *err)
{
    const rs_status status = check_matches(&spec->target, store, err);
    if (status != RS_OK || !spec->missing)
        return status;
    return check_calls(spec->missing->scope, spec->missing->where, store, err);
}

static rs_status restage(rs_expr **out, const rs_expr *expr, const rs_binding *root,
                         rs_arena *arena, rs_error *err)
{
    rs_expr *node = *out = copy_node(expr, arena);
    if (expr->op == RS_OP_COLUMN) {
        const rs_mapping *mapping = rs_binding_mapping(root, expr->slot);
        node->name = mapping ? mapping->column->name : expr->name;
        return rs_table_need(&node->slot, root->table, node->name, root->spec->match_where, err);
    }
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < expr->arg_count; i++)
        status = restage(&node->args[i], expr->args[i], root, arena, err);
    return status;
}

rs_status rs_condition_restage(const rs_expr **out, const rs_binding *root, rs_arena *arena,
                               rs_error *err)
{
    rs_expr *condition = NULL;
    const rs_status status = root->match.condition
                                 ? restage(&condition, root->match.condition, root, arena, err)
                                 : RS_OK;
    *out = condition;
    return status;
}
