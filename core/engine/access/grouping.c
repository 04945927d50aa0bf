/* What a job's tables allow when its rows can depend on each other. */
#include "engine/access/grouping.h"

#include "engine/transform/lookup.h"

static bool keys_are_stable(const rs_binding *binding)
{
    const rs_qualification *match = &binding->match;
    for (size_t i = 0; i < match->keys.count; i++) {
        const rs_operand *operand = &match->operands[i];
        if (!operand->is_mapped || operand->mapping->spec->empty == RS_EMPTY_KEEP ||
            (operand->uses & RS_USES_UUID) ||
            !rs_column_key_is_exact(&binding->search.table->columns[match->keys.at[i]]))
            return false;
    }
    return match->keys.count > 0;
}

/* A source row's key holds the input of a lookup, and two inputs can give one result. */
bool rs_root_keys_are_stable(const rs_binding *root)
{
    return keys_are_stable(root) && !(rs_expr_uses(root->spec->match) & RS_USES_LOOKUP);
}

static bool is_named(const rs_table *table, const char *name)
{
    return strcmp(table->name, name) == 0;
}

/* Whether the foreign key is just the <link> of `child` to its parent. */
static bool is_link_of(const rs_foreign_key *key, const rs_binding *child)
{
    const rs_table *parent = child->parent->table;
    bool same = is_named(child->table, key->child) && is_named(parent, key->parent) &&
                key->count == child->links.count;
    for (size_t i = 0; same && i < key->count; i++) {
        const size_t from = rs_table_find(child->table, key->child_columns[i]);
        const size_t to = rs_table_find(parent, key->parent_columns[i]);
        same = false;
        for (size_t j = 0; j < child->links.count; j++)
            same |= child->links.at[j] == from && child->parent_links.at[j] == to;
    }
    return same;
}

static bool is_link(const rs_foreign_key *key, const rs_context *context)
{
    for (const rs_binding *child = context->root; (child = rs_binding_next(child));)
        if (is_link_of(key, child))
            return true;
    return false;
}

static bool is_replaced(const rs_binding *binding, const rs_spec *spec)
{
    return binding->parent && spec->mode == RS_MODE_DELSERT && !binding->spec->history;
}

/* A child is deleted before its parent, so a delete has nothing to cascade to along a link. */
static bool cascades(const rs_binding *binding, const rs_context *context)
{
    const rs_table *table = binding->table;
    const bool deletes = context->spec->flow || is_replaced(binding, context->spec);
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (!is_named(table, key->parent))
            continue;
        if (key->cascades_delete && deletes && !is_link(key, context))
            return true;
        for (size_t j = 0; key->cascades_update && j < key->count; j++) {
            const size_t column = rs_table_find(table, key->parent_columns[j]);
            if (rs_columns_have(binding->written, column) ||
                rs_columns_have(binding->resets, column))
                return true;
        }
    }
    return false;
}

bool rs_writes_have_side_effects(const rs_context *context)
{
    return context->root->table->has_triggers || cascades(context->root, context);
}

/* Whether the order of writes to two of the job's tables matters, other than along a link. */
static bool are_related(const rs_binding *one, const rs_binding *other, const rs_context *context)
{
    const rs_table *table = one->table;
    if (is_named(table, other->table->name) || (table->shares_rows && other->table->shares_rows))
        return true;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (is_named(other->table, key->parent) && !is_link(key, context))
            return true;
    }
    return false;
}

/* The default that numbers a column which the job leaves out; or NULL. */
static const char *numbering_of(const rs_binding *binding, size_t at)
{
    const rs_column *column = &binding->table->columns[at];
    return column->automatic && !rs_columns_have(binding->written, at) ? column->default_sql : NULL;
}

static bool share_a_sequence(const rs_binding *one, const rs_binding *other)
{
    for (size_t i = 0; i < one->table->column_count; i++) {
        const char *numbering = numbering_of(one, i);
        for (size_t j = 0; numbering && j < other->table->column_count; j++)
            if (numbering_of(other, j) && strcmp(numbering_of(other, j), numbering) == 0)
                return true;
    }
    return false;
}

/* Whether a constraint ties a child row to the children of other parents. */
static bool spans_parents(const rs_binding *child)
{
    const rs_table *table = child->table;
    for (size_t i = 0; i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        const size_t first = index->columns.count ? index->columns.at[0] : RS_NO_COLUMN;
        const bool is_numbered = first != RS_NO_COLUMN && table->columns[first].automatic &&
                                 !rs_columns_have(child->written, first);
        if (index->unique && !is_numbered && !rs_columns_within(child->links, index->columns))
            return true;
    }
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (strcmp(table->foreign_keys[i].child, table->foreign_keys[i].parent) == 0)
            return true;
    return table->order_matters;
}

static const char *why_child_is_written_in_turn(const rs_binding *child, const rs_spec *spec)
{
    if (!rs_columns_unique(child->parent->table, child->parent_links))
        return "no unique index is on the columns that link a parent to its children";
    if (is_replaced(child, spec))
        return spans_parents(child) ? "a constraint spans the children of different parents" : NULL;
    if (child->match.condition && !keys_are_stable(child))
        return "a child's match is not ANDed equalities on the values that are written";
    return NULL;
}

/* A group of documents is written table by table, which must not change the result. */
static const char *why_documents_are_written_in_turn(const rs_context *context)
{
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding)) {
        if (binding->table->has_triggers)
            return "a table has triggers, and a row makes several writes";
        if (cascades(binding, context))
            return "a foreign key cascades, and a row makes several writes";
        for (const rs_binding *other = context->root; other; other = rs_binding_next(other)) {
            if (other != binding && are_related(binding, other, context))
                return "two of the job's tables are related other than by a link";
            if (other != binding && share_a_sequence(binding, other))
                return "two of the job's tables are numbered from one sequence";
        }
        const char *why =
            binding->parent ? why_child_is_written_in_turn(binding, context->spec) : NULL;
        if (why)
            return why;
    }
    if (context->spec->xref_count && context->root->table->reuses_keys)
        return "the table reuses the keys that cross references name";
    return NULL;
}

static void note_lock(rs_expr *node, void *locks)
{
    *(bool *)locks |= rs_lookup_locks(node);
}

const char *rs_why_no_checked_groups(const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const rs_binding *root = context->root;
    bool locks = false;
    rs_context_walk(context, note_lock, &locks);
    if (locks)
        return "a lookup locks its key";
    if (spec->versions)
        return "each change closes a version";
    const bool side_effects = rs_writes_have_side_effects(context);
    if (spec->alternate_table &&
        (side_effects || (root->match.condition && !rs_root_keys_are_stable(root))))
        return "a staged row can change what another matches";
    if (root->child_count || spec->xref_count)
        return why_documents_are_written_in_turn(context);
    return NULL;
}

static bool is_in_foreign_key(const rs_table *table, size_t column)
{
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        for (size_t j = 0; is_named(table, key->child) && j < key->count; j++)
            if (rs_table_find(table, key->child_columns[j]) == column)
                return true;
    }
    return false;
}

/* A column that a foreign key refers to is in a unique index. */
static bool is_unconstrained(const rs_table *table, size_t column)
{
    for (size_t i = 0; i < table->index_count; i++)
        if (table->indexes[i].unique && rs_columns_have(table->indexes[i].columns, column))
            return false;
    return table->columns[column].is_unchecked && !is_in_foreign_key(table, column);
}

/* Whether a write evaluates an expression, which could fail. */
static bool has_expressions(const rs_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].computed)
            return true;
    for (size_t i = 0; i < table->index_count; i++)
        if (!table->indexes[i].exact)
            return true;
    return false;
}

bool rs_updates_are_unchecked(const rs_context *context)
{
    const rs_binding *root = context->root;
    const rs_table *table = root->table;
    if (root->versions || context->spec->alternate_table || root->resets.count)
        return false;
    if (table->has_triggers || table->row_security || table->order_matters || table->shares_rows ||
        table->is_view || table->identity_moves || has_expressions(table))
        return false;
    for (size_t i = 0; i < root->written.count; i++) {
        const size_t at = root->written.at[i];
        const rs_column *column = &table->columns[at];
        const rs_type type =
            i < root->mapping_count ? root->mappings[i].conversion.type : RS_TYPE_TEXT;
        /* An update gives a key column the value that it has. */
        const bool is_key = rs_columns_have(root->match.keys, at);
        if (type != column->type || !(is_key ? column->is_unchecked : is_unconstrained(table, at)))
            return false;
    }
    return true;
}
