/* Read and rewrite a simple qualification: equalities joined by AND. */
#include "advise/draft/field_uses.h"
#include "base/text.h"
#include "expr/expr.h"

/* What the qualification calls the column. */
static const char *matched_name(const rs_element *table, const char *column)
{
    const char *alternate = rs_element_get(rs_map_to(table, column), "alternate");
    return alternate ? alternate : column;
}

static bool mentions(const rs_expr *expr, const char *column)
{
    for (size_t i = 0; i < expr->arg_count; i++)
        if (mentions(expr->args[i], column))
            return true;
    return expr->op == RS_OP_COLUMN && rs_name_alike(expr->name, column);
}

bool rs_draft_is_key(const rs_element *table, const char *column)
{
    rs_arena arena = {0};
    const char *text = rs_element_get(rs_element_child(table, "match"), RS_CONTENT);
    const rs_expr *tree = text ? rs_draft_parse(text, true, &arena) : NULL;
    bool found = tree && mentions(tree, matched_name(table, column));
    rs_arena_free(&arena);
    return found;
}

static void start_term(rs_buffer *out)
{
    if (out->length > 0)
        rs_buffer_text(out, " AND ");
}

/* Write the equalities that are not about `column`. False if there is anything else. */
static bool format_others(rs_buffer *out, const rs_expr *expr, const char *column)
{
    for (size_t i = 0; expr->op == RS_OP_AND && i < expr->arg_count; i++)
        if (!format_others(out, expr->args[i], column))
            return false;
    if (expr->op == RS_OP_EQ && !mentions(expr, column)) {
        start_term(out);
        rs_expr_to_text(out, expr, NULL);
    }
    return expr->op == RS_OP_AND || expr->op == RS_OP_EQ;
}

/* False if the map has nothing to give. */
static bool format_term(rs_buffer *out, const rs_element *map, const char *column, rs_arena *arena)
{
    const char *formula = rs_element_get(map, "formula");
    char *field = map && !formula ? rs_element_resolve(map, "from") : NULL;
    if (!formula && !field)
        return false;
    start_term(out);
    rs_buffer_quoted(out, rs_text_of(column), '\'');
    rs_buffer_text(out, " = ");
    const rs_expr *tree = formula ? rs_draft_parse(formula, true, arena) : NULL;
    if (field)
        rs_field_reference(out, field);
    else if (tree && (tree->op == RS_OP_CALL || tree->arg_count == 0))
        rs_buffer_text(out, formula);
    else
        rs_buffer_format(out, "(%s)", formula);
    free(field);
    return true;
}

static rs_status normalize(rs_buffer *out, const rs_element *table, const char *column, bool is_key,
                           rs_arena *arena, rs_error *err)
{
    const rs_element *match = rs_element_child(table, "match");
    const char *text = rs_element_get(match, RS_CONTENT);
    const char *name = matched_name(table, column);
    const rs_expr *tree = text && *text ? rs_draft_parse(text, false, arena) : NULL;
    if (rs_element_get(match, "by"))
        return rs_fail(err, RS_EJOB, NULL, "choose a qualification instead",
                       "this job matches by request ID");
    if (text && *text && !(tree && format_others(out, tree, name)))
        return rs_fail(err, RS_EJOB, NULL, "edit the qualification itself",
                       "the qualification is more than a list of keys");
    if (is_key && !format_term(out, rs_map_to(table, column), name, arena))
        return rs_fail(err, RS_EJOB, NULL, "map it first", "nothing is mapped to \"%s\"", column);
    return RS_OK;
}

static rs_status set_match(rs_element *table, const char *text, rs_error *err)
{
    if (!*text) {
        rs_element_remove(rs_element_child(table, "match"));
        return RS_OK;
    }
    rs_status status = RS_OK;
    const char *mode =
        rs_setting_find(rs_element_name(table), "mode") ? rs_element_get(table, "mode") : NULL;
    if (mode && (strcmp(mode, "append") == 0 || strcmp(mode, "replace") == 0))
        status = rs_element_set(table, "mode", NULL, err);
    return status == RS_OK ? rs_element_set(rs_element_add(table, "match"), RS_CONTENT, text, err)
                           : status;
}

rs_status rs_draft_key(rs_element *table, const char *column, bool is_key, rs_error *err)
{
    rs_arena arena = {0};
    rs_buffer text = {0};
    rs_element *map = rs_map_to(table, column);
    rs_status status = normalize(&text, table, column, is_key, &arena, err);
    if (status == RS_OK)
        status = set_match(table, rs_buffer_string(&text), err);
    /* A child's key tells its rows apart, so it stays in the document's checksum. */
    if (status == RS_OK && map && strcmp(rs_element_name(table), "target") == 0)
        status = rs_element_set(map, "checksum", is_key ? "no" : NULL, err);
    rs_buffer_free(&text);
    rs_arena_free(&arena);
    return status;
}
