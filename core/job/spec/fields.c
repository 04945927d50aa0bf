/* Give each source field that a job uses a slot in the shape of its records. */
#include "base/bounds.h"
#include "job/derives.h"
#include "job/spec/build.h"

typedef struct {
    rs_shape *shape;
    const rs_element *user;
    rs_taking taking;
} binding;

/* A field past the limit still counts, so that the spec's check finds it, but is not searched. */
static void bind_field(rs_expr *node, const binding *bound)
{
    rs_shape *shape = bound->shape;
    for (node->slot = 0; node->slot < shape->field_count; node->slot++)
        if (node->slot == RS_MAX_FIELDS || (strcmp(shape->fields[node->slot], node->name) == 0 &&
                                            shape->takings[node->slot] == bound->taking))
            return;
    rs_arena *arena = &bound->user->job->arena;
    shape->fields = rs_arena_append(arena, shape->fields, node->slot, sizeof *shape->fields);
    shape->wheres = rs_arena_append(arena, shape->wheres, node->slot, sizeof *shape->wheres);
    shape->takings = rs_arena_append(arena, shape->takings, node->slot, sizeof *shape->takings);
    shape->takings[node->slot] = bound->taking;
    shape->fields[node->slot] = node->name;
    shape->wheres[shape->field_count++] = rs_element_where(bound->user);
}

/* The tree of a derived field is bound once, and not by those that use it. */
static void bind_fields(rs_expr *expr, const binding *bound)
{
    if (expr->op == RS_OP_FIELD)
        bind_field(expr, bound);
    for (size_t i = 0; expr->op != RS_OP_DERIVED && i < expr->arg_count; i++)
        bind_fields(expr->args[i], bound);
}

void rs_spec_bind_fields(const rs_element *element, rs_shape *shape)
{
    bind_fields(element->expr, &(binding){shape, element, RS_TAKE_VALUE});
}

rs_expr *rs_spec_expression(const rs_spec *spec, const rs_element *element, rs_shape *shape)
{
    if (!element || !element->expr)
        return NULL;
    rs_derives_link(spec, element->expr);
    rs_spec_bind_fields(element, shape);
    return element->expr;
}

rs_expr *rs_spec_field(const rs_spec *spec, const rs_element *element, const char *setting,
                       rs_shape *shape)
{
    const char *name = rs_element_raw(element, setting);
    if (!name)
        return NULL;
    rs_expr *expr = rs_arena_array(&element->job->arena, 1, sizeof *expr);
    *expr = (rs_expr){.op = RS_OP_FIELD, .name = name};
    const bool is_whole =
        rs_element_is(element, "map") && rs_element_says(element, "type", "json") &&
        rs_element_says(rs_element_child(element->job->root, "source"), "type", "json");
    rs_derives_link(spec, expr);
    bind_fields(expr, &(binding){shape, element, is_whole ? RS_TAKE_JSON : RS_TAKE_VALUE});
    return expr;
}
