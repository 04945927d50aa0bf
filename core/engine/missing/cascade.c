/* Follow a job's deletes along foreign keys, to the rows that it must not lose. */
#include "engine/missing/cascade.h"

#include "engine/bind/columns.h"

typedef struct {
    const rs_context *context;
    rs_arena arena;
    const rs_table **reached; /* The tables that a delete can remove rows from. */
    size_t count;
} cascade;

static void reach(cascade *c, const rs_table *table)
{
    for (size_t i = 0; i < c->count; i++)
        if (strcmp(c->reached[i]->name, table->name) == 0)
            return;
    c->reached = rs_arena_append(&c->arena, c->reached, c->count, sizeof *c->reached);
    c->reached[c->count++] = table;
}

static void reach_children(cascade *c, const rs_binding *binding)
{
    for (size_t i = 0; i < binding->child_count; i++) {
        if (binding->children[i].spec->history)
            continue;
        reach(c, binding->children[i].table);
        reach_children(c, &binding->children[i]);
    }
}

/* Judges one foreign key that a delete sets off. RS_DONE if it is not to be followed further. */
typedef rs_status judge_fn(const rs_context *context, const rs_foreign_key *key, rs_error *err);

static rs_status spare_history(const rs_context *context, const rs_foreign_key *key, rs_error *err)
{
    for (const rs_binding *other = context->root; other; other = rs_binding_next(other))
        if (other->spec->history && strcmp(other->table->name, key->child) == 0)
            return rs_fail(err, RS_EJOB, other->spec->where,
                           "link the history to a row that stays, or drop the foreign key's "
                           "ON DELETE action",
                           "deleting from \"%s\" would cascade into the history table \"%s\"",
                           key->parent, key->child);
    return RS_OK;
}

/* A key from the target to itself is judged row by row, in rs_self_reference_has_dependents(). */
static rs_status spare_target(const rs_context *context, const rs_foreign_key *key, rs_error *err)
{
    const char *target = context->root->table->name;
    if (!key->deletes_children)
        return RS_DONE;
    if (strcmp(key->child, target) != 0 || strcmp(key->parent, target) == 0)
        return RS_OK;
    return rs_fail(err, RS_EJOB, context->spec->missing->where,
                   "mark the rows instead, or drop a foreign key's ON DELETE CASCADE",
                   "deleting from \"%s\" would cascade to \"%s\" and back, to rows that the "
                   "source still has",
                   target, key->parent);
}

static rs_status follow(cascade *c, judge_fn *judge, const rs_foreign_key *key, rs_error *err)
{
    const rs_table *child = NULL;
    rs_status status = judge(c->context, key, err);
    if (status == RS_OK)
        status = rs_store_describe(&child, c->context->store, key->child, err);
    if (child)
        reach(c, child);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status walk(const rs_context *context, judge_fn *judge, rs_error *err)
{
    cascade c = {.context = context};
    if (rs_context_deletes(context))
        reach(&c, context->root->table);
    if (rs_context_deletes(context) || context->spec->mode == RS_MODE_DELSERT)
        reach_children(&c, context->root);
    rs_status status = RS_OK;
    for (size_t i = 0; i < c.count; i++) {
        const rs_table *table = c.reached[i];
        for (size_t j = 0; status == RS_OK && j < table->foreign_key_count; j++) {
            const rs_foreign_key *key = &table->foreign_keys[j];
            if (key->cascades_delete && strcmp(key->parent, table->name) == 0)
                status = follow(&c, judge, key, err);
        }
    }
    rs_arena_free(&c.arena);
    return status;
}

rs_status rs_cascade_check(const rs_context *context, rs_error *err)
{
    const rs_missing_spec *missing = context->spec->missing;
    const rs_status status = context->root->child_count ? walk(context, spare_history, err) : RS_OK;
    return status == RS_OK && missing && !missing->mark ? walk(context, spare_target, err) : status;
}

static rs_status never_leads_back(const rs_context *context, const rs_foreign_key *key,
                                  rs_error *err)
{
    const rs_table *child = NULL;
    const rs_status status = rs_store_describe(&child, context->store, key->child, err);
    if (status != RS_OK || !child)
        return status;
    return child->has_triggers || strcmp(child->name, context->root->table->name) == 0 ? RS_EROW
                                                                                       : RS_OK;
}

bool rs_vanished_rows_are_independent(const rs_context *context)
{
    const rs_table *table = context->root->table;
    if (table->has_triggers)
        return false;
    if (!context->spec->missing->mark)
        return !context->root->child_count &&
               walk(context, never_leads_back, &(rs_error){0}) == RS_OK;
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (table->foreign_keys[i].cascades_update &&
            strcmp(table->foreign_keys[i].parent, table->name) == 0)
            return false;
    return true;
}

const rs_self_reference *rs_self_references_of(const rs_table *table, rs_arena *arena)
{
    rs_self_reference *first = NULL;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (!key->deletes_children || strcmp(key->child, key->parent) != 0)
            continue;
        rs_self_reference *self_reference = rs_arena_array(arena, 1, sizeof *self_reference);
        for (size_t j = 0; j < key->count; j++) {
            rs_columns_add(&self_reference->parent, rs_table_find(table, key->parent_columns[j]),
                           arena);
            rs_columns_add(&self_reference->child, rs_table_find(table, key->child_columns[j]),
                           arena);
        }
        /* SQLite lets a key name a column that is not there, and then refuses every delete. */
        if (rs_columns_have(self_reference->parent, RS_NO_COLUMN))
            continue;
        self_reference->next = first;
        first = self_reference;
    }
    return first;
}

static rs_status find_dependent(bool *out, const rs_self_reference *self_reference,
                                rs_target *target, const rs_value *stored, rs_arena *arena,
                                rs_error *err)
{
    const rs_value *key = rs_values_at(stored, self_reference->parent, arena);
    for (size_t i = 0; i < self_reference->parent.count; i++)
        if (key[i].kind == RS_NULL)
            return RS_OK;
    rs_statement *dependents = NULL;
    rs_call call = {0};
    rs_status status = rs_target_selector(&dependents, target, self_reference->child, 2, err);
    if (status == RS_OK)
        status = rs_statement_run(&call, dependents, key, arena, err);
    /* A row may be its own parent. */
    const rs_columns identity = target->binding->table->identity;
    *out = call.row_count > 1;
    for (size_t i = 0; call.row_count == 1 && i < identity.count; i++)
        *out |= !rs_value_identical(&call.rows[identity.at[i]], &stored[identity.at[i]]);
    return status;
}

rs_status rs_self_reference_has_dependents(bool *out, const rs_self_reference *self_reference,
                                           rs_target *target, const rs_value *stored,
                                           rs_arena *arena, rs_error *err)
{
    rs_status status = RS_OK;
    for (*out = false; status == RS_OK && !*out && self_reference;
         self_reference = self_reference->next)
        status = find_dependent(out, self_reference, target, stored, arena, err);
    return status;
}
