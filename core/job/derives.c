/* Derived fields: find each by its name, and put its tree where it is used. */
#include "job/derives.h"

#include "base/bounds.h"
#include "base/text.h"
#include "value/unicode.h"

/* A tree is shared by all its users, but is walked once for each. */
enum { MOST_NODES = 200000, TALLEST_TREE = RS_MAX_FIELDS };

typedef struct {
    size_t nodes, height;
} extent;

/* How far the search for cycles has come with one derived field. */
typedef struct visit {
    const rs_derive_spec *derive;
    struct visit *next; /* While it is open: the one that it is waiting for. */
    bool open;
    extent size; /* Zero until it has been measured. */
} visit;

typedef struct {
    visit *visits;
    rs_error *err;
} search;

static bool same_name(const char *a, const char *b)
{
    return rs_text_same_letters(rs_text_of(a), rs_text_of(b));
}

const rs_element *rs_derive_find(const rs_element *user, const char *name)
{
    const rs_element *derive = rs_element_child(user->job->root, "derive");
    while (derive && !same_name(rs_element_raw(derive, "name"), name))
        derive = rs_element_next(derive, "derive");
    return derive == user ? NULL : derive;
}

static size_t slot_of(const rs_spec *spec, const char *name)
{
    size_t slot = 0;
    while (slot < spec->derive_count && !same_name(spec->derives[slot].name, name))
        slot++;
    return slot;
}

/* Inside the derived field `own`, its name means the source's field. */
static void link_fields(const rs_spec *spec, rs_expr *expr, size_t own)
{
    for (size_t i = 0; i < expr->arg_count; i++)
        link_fields(spec, expr->args[i], own);
    const size_t slot = expr->op == RS_OP_FIELD ? slot_of(spec, expr->name) : own;
    if (slot == own || slot == spec->derive_count)
        return;
    expr->op = RS_OP_DERIVED;
    expr->slot = slot;
    expr->args = &spec->derives[slot].value;
    expr->arg_count = 1;
}

void rs_derives_link(const rs_spec *spec, rs_expr *expr)
{
    if (expr)
        link_fields(spec, expr, spec->derive_count);
}

static void unlink_fields(rs_expr *node, void *context)
{
    (void)context;
    if (node->op == RS_OP_DERIVED)
        *node = (rs_expr){.op = RS_OP_FIELD, .name = node->name};
}

static rs_status refuse_cycle(const visit *first, const search *s)
{
    rs_buffer path = {0};
    const visit *at = first;
    do {
        rs_buffer_format(&path, "$%s$ uses ", at->derive->name);
        at = at->next;
    } while (at != first);
    rs_error_set(s->err, RS_EJOB, first->derive->where, "work one of them out from source fields",
                 "the derived fields form a cycle: %s$%s$", rs_buffer_string(&path),
                 first->derive->name);
    rs_buffer_free(&path);
    return RS_EJOB;
}

static rs_status refuse_size(const visit *at, const search *s)
{
    return rs_fail(s->err, RS_EJOB, at->derive->where, NULL,
                   "\"%s\", with the derived fields in it written out, is over the limit of "
                   "200,000 parts or 2,000 levels",
                   at->derive->name);
}

static rs_status measure_derive(visit *at, size_t depth, const search *s);

static rs_status measure(extent *out, const rs_expr *expr, visit *in, size_t depth, const search *s)
{
    *out = (extent){1, 1};
    if (depth > TALLEST_TREE)
        return refuse_size(in, s);
    for (size_t i = 0; i < expr->arg_count; i++) {
        extent part;
        rs_status status;
        if (expr->op == RS_OP_DERIVED) {
            in->next = &s->visits[expr->slot];
            status = measure_derive(in->next, depth + 1, s);
            part = in->next->size;
        } else {
            status = measure(&part, expr->args[i], in, depth + 1, s);
        }
        if (status != RS_OK)
            return status;
        *out = (extent){out->nodes + part.nodes, rs_max(out->height, part.height + 1)};
    }
    return out->nodes > MOST_NODES || out->height > TALLEST_TREE ? refuse_size(in, s) : RS_OK;
}

static rs_status measure_derive(visit *at, size_t depth, const search *s)
{
    if (at->open)
        return refuse_cycle(at, s);
    if (at->size.nodes)
        return RS_OK;
    at->open = true;
    const rs_status status = measure(&at->size, at->derive->value, at, depth, s);
    at->open = false;
    return status;
}

static rs_status check(const rs_spec *spec, rs_arena *arena, rs_error *err)
{
    const search s = {rs_arena_array(arena, spec->derive_count, sizeof(visit)), err};
    for (size_t i = 0; i < spec->derive_count; i++) {
        const rs_derive_spec *derive = s.visits[i].derive = &spec->derives[i];
        if (slot_of(spec, derive->name) != i)
            return rs_fail(err, RS_EJOB, derive->where, "rename one of them",
                           "two derived fields are called \"%s\"", derive->name);
    }
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < spec->derive_count; i++)
        status = measure_derive(&s.visits[i], 0, &s);
    return status;
}

rs_status rs_derives_build(rs_spec *spec, rs_job *resolved, rs_error *err)
{
    for (const rs_element *e = rs_element_child(resolved->root, "derive"); e;
         e = rs_element_next(e, "derive")) {
        spec->derives = rs_arena_append(&resolved->arena, spec->derives, spec->derive_count,
                                        sizeof *spec->derives);
        spec->derives[spec->derive_count++] =
            (rs_derive_spec){rs_element_where(e), rs_element_raw(e, "name"), e->expr};
    }
    for (size_t i = 0; i < spec->derive_count; i++)
        link_fields(spec, spec->derives[i].value, i);
    const rs_status status = check(spec, &resolved->arena, err);
    while (status != RS_OK && spec->derive_count)
        rs_expr_walk(spec->derives[--spec->derive_count].value, unlink_fields, NULL);
    return status;
}
