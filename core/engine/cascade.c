/* Refuse a job whose deletes would cascade into a table that it keeps as history. */
#include "engine/document.h"

typedef struct {
    const rs_setup *setup;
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

static rs_status follow(cascade *c, const rs_foreign_key *key, rs_error *err)
{
    for (const rs_binding *other = c->setup->root; other; other = rs_binding_next(other))
        if (other->spec->history && strcmp(other->table->name, key->child) == 0)
            return rs_fail(err, RS_EJOB, other->spec->where,
                           "link the history to a row that stays, or drop the foreign key's "
                           "ON DELETE action",
                           "deleting from \"%s\" would cascade into the history table \"%s\"",
                           key->parent, key->child);
    const rs_table *child = NULL;
    const rs_status status = rs_store_describe(&child, c->setup->store, key->child, err);
    if (child)
        reach(c, child);
    return status;
}

rs_status rs_document_check(const rs_setup *setup, rs_error *err)
{
    if (!setup->root->child_count)
        return RS_OK;
    cascade c = {.setup = setup};
    if (rs_setup_deletes(setup))
        reach(&c, setup->root->table);
    if (rs_setup_deletes(setup) || setup->spec->mode == RS_MODE_DELSERT)
        reach_children(&c, setup->root);
    rs_status status = RS_OK;
    for (size_t i = 0; i < c.count; i++) {
        const rs_table *table = c.reached[i];
        for (size_t j = 0; status == RS_OK && j < table->foreign_key_count; j++) {
            const rs_foreign_key *key = &table->foreign_keys[j];
            if (key->cascades_delete && strcmp(key->parent, table->name) == 0)
                status = follow(&c, key, err);
        }
    }
    rs_arena_free(&c.arena);
    return status;
}
