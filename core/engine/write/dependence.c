/* Each row's writes are reduced to hashes: of the rows that it changes, of the values that it
 * puts into or takes out of the columns that others search, and of the keys that it pairs. A later
 * row is independent if it searches for none of them. Any doubt counts as dependence. */
#include "engine/write/dependence.h"

#include "engine/write/xref_write.h"
#include "scratch/hash_set.h"

/* Seeds, which keep the kinds of hash apart. */
enum { IDENTITY, SOURCE_KEY, TARGET_KEY, FIRST_COLUMN };

/* What the rows so far will write. */
typedef struct {
    rs_writer *writer;
    const rs_binding *root;
    rs_hash_set hashes;
    rs_columns searched; /* The root table's columns that a match or a lookup searches. */
    bool *unknown;       /* By column: it gets a value that only the database knows. */
    bool inserts, updates, deletes, pairs;
} effects;

static uint64_t hash_value(const effects *e, size_t column, const rs_value *value)
{
    rs_buffer *key = &e->writer->scratch;
    key->length = 0;
    rs_column_key(key, &e->root->table->columns[column], value);
    return rs_hash(rs_buffer_view(key), FIRST_COLUMN + column);
}

static uint64_t hash_identity(const effects *e, const rs_matched_row *matched)
{
    rs_buffer *key = &e->writer->scratch;
    key->length = 0;
    for (size_t i = 0; i < e->root->table->identity.count; i++)
        rs_value_pack(key, &matched->identity[i]);
    return rs_hash(rs_buffer_view(key), IDENTITY);
}

static uint64_t hash_pair_key(const effects *e, const rs_value *key, uint64_t kind)
{
    return rs_hash(rs_value_show(&e->writer->arena, key), kind);
}

static void add(effects *e, uint64_t hash)
{
    rs_hash_set_add(&e->hashes, hash, &e->writer->arena);
}

/* What the row's insert or update sets the column to; NULL if it leaves the column out. */
static const rs_value *written_value(const rs_binding *root, const rs_row *row, size_t column)
{
    for (size_t i = 0; i < root->written.count; i++) {
        const bool is_set =
            row->outcome == RS_INSERTED || i >= root->mapping_count || root->mappings[i].updated;
        if (root->written.at[i] == column && is_set && row->entry.values[i].kind != RS_ABSENT)
            return &row->entry.values[i];
    }
    return NULL;
}

/* Whether a column that the row's values leave out is set all the same. */
static bool is_filled_in(const rs_binding *root, const rs_row *row, size_t at)
{
    const rs_column *column = &root->table->columns[at];
    if (column->computed || at == root->checksum)
        return true;
    if (row->outcome == RS_UPDATED)
        return rs_columns_have(root->resets, at);
    return column->has_default || column->automatic || root->id != RS_NO_MAPPING;
}

static void note_column(effects *e, const rs_row *row, const rs_value *stored, size_t at)
{
    const rs_column *column = &e->root->table->columns[at];
    if (stored)
        add(e, hash_value(e, at, &stored[at]));
    if (row->outcome == RS_DELETED)
        return;
    const rs_value *value = written_value(e->root, row, at);
    if (value && (value->kind != RS_NULL || !column->automatic))
        add(e, hash_value(e, at, value));
    else if (value || is_filled_in(e->root, row, at) || (row->outcome == RS_UPDATED && !stored))
        e->unknown[at] = true;
    else if (row->outcome == RS_INSERTED)
        add(e, hash_value(e, at, &(rs_value){.kind = RS_NULL}));
}

static void note_writes(effects *e, const rs_row *row)
{
    e->inserts |= row->outcome == RS_INSERTED;
    e->updates |= row->outcome == RS_UPDATED;
    e->deletes |= row->outcome == RS_DELETED;
    if (e->writer->context->spec->alternate_table)
        return;
    for (size_t i = 0; i < rs_max(row->used_matches, 1); i++) {
        const rs_matched_row *matched = row->used_matches ? &row->matches[i] : NULL;
        if (matched && e->writer->plan->checks_matches)
            add(e, hash_identity(e, matched));
        for (size_t j = 0; j < e->searched.count; j++)
            note_column(e, row, matched ? matched->stored : NULL, e->searched.at[j]);
    }
}

static void note_pairs(effects *e, const rs_row *row)
{
    const rs_spec *spec = e->writer->context->spec;
    e->pairs = true;
    for (size_t i = 0; i < spec->xref_count; i++) {
        rs_value key;
        if (rs_pair_source_key(&key, e->writer, row, &spec->xrefs[i]) && key.kind != RS_NULL)
            add(e, hash_pair_key(e, &key, SOURCE_KEY));
    }
    const size_t key = e->root->table->primary_key.at[0];
    for (size_t i = 0; i < row->used_matches; i++)
        if (row->matches[i].stored)
            add(e, hash_pair_key(e, &row->matches[i].stored[key], TARGET_KEY));
}

static bool may_be_written(const effects *e, size_t column, const rs_value *value)
{
    return e->unknown[column] || !rs_column_key_is_exact(&e->root->table->columns[column]) ||
           rs_hash_set_has(&e->hashes, hash_value(e, column, value));
}

/* Whether a row that is inserted or updated may then satisfy this part of the condition. */
static bool may_satisfy(const effects *e, const rs_expr *node, const rs_value *operands)
{
    if (node->op == RS_OP_AND || node->op == RS_OP_OR) {
        const bool decisive = node->op == RS_OP_OR;
        for (size_t i = 0; i < node->arg_count; i++)
            if (may_satisfy(e, node->args[i], operands) == decisive)
                return decisive;
        return !decisive;
    }
    if (node->op != RS_OP_EQ)
        return true;
    const size_t side = node->args[0]->op == RS_OP_COLUMN ? 0 : 1;
    const rs_expr *column = node->args[side], *operand = node->args[1 - side];
    if (column->op != RS_OP_COLUMN || operand->op != RS_OP_OPERAND ||
        e->root->match.operands[operand->slot].column != column->slot)
        return true;
    const rs_value *value = &operands[operand->slot];
    if (value->kind == RS_ABSENT ||
        (value->kind == RS_NULL && e->root->table->columns[column->slot].not_null))
        return false;
    return may_be_written(e, column->slot, value);
}

/* Whether a unique index keeps every other row from getting the key that the row has found. */
static bool holds_unique_key(const rs_binding *root, const rs_row *row)
{
    bool holds = row->match_count && rs_columns_unique(root->table, root->match.keys);
    for (size_t i = 0; holds && i < root->match.keys.count; i++)
        holds = row->entry.operands[i].kind != RS_NULL;
    return holds;
}

static bool match_may_change(const effects *e, const rs_row *row)
{
    for (size_t i = 0; i < row->match_count; i++)
        if (rs_hash_set_has(&e->hashes, hash_identity(e, &row->matches[i])))
            return true;
    return (e->inserts || e->updates) && !holds_unique_key(e->root, row) &&
           may_satisfy(e, e->root->match.condition, row->entry.operands);
}

static bool pair_may_change(const effects *e, const rs_lookup_use *use)
{
    const rs_spec *spec = e->writer->context->spec;
    const rs_side side = use->source->side;
    if (use->found && e->deletes)
        return true;
    for (size_t i = 0; e->pairs && i < spec->xref_count; i++) {
        if (strcmp(spec->xrefs[i].label, use->source->label) != 0)
            continue;
        if (spec->xrefs[i].side != side ||
            rs_hash_set_has(&e->hashes, hash_pair_key(e, use->key, SOURCE_KEY)))
            return true;
        /* A two-way pair can be displaced by another that has its target key. */
        if (side != RS_SIDE_ONE_WAY && use->found &&
            (e->inserts || rs_hash_set_has(&e->hashes, hash_pair_key(e, &use->answer, TARGET_KEY))))
            return true;
    }
    return false;
}

static bool searches_root(const effects *e, const rs_lookup_source *source)
{
    return source->table && strcmp(source->table->name, e->root->table->name) == 0 &&
           !e->writer->context->spec->alternate_table;
}

/* A row that has the key, before or after its write, has each of the key's values. */
static bool key_may_be_written(const effects *e, const rs_lookup_use *use)
{
    const rs_columns columns = use->source->columns;
    for (size_t i = 0; i < columns.count; i++)
        if (!may_be_written(e, columns.at[i], &use->key[i]))
            return false;
    return true;
}

static bool lookup_may_change(const effects *e, const rs_lookup_use *use)
{
    const bool writes = e->inserts || e->updates || e->deletes;
    if (!use->source->table)
        return pair_may_change(e, use);
    if (searches_root(e, use->source))
        return writes && key_may_be_written(e, use);
    return use->source->may_show_writes && (writes || e->pairs);
}

static bool is_dependent(const effects *e, const rs_group_member *member)
{
    for (const rs_lookup_use *use = member->lookups; use; use = use->next)
        if (lookup_may_change(e, use))
            return true;
    return member->was_matched && e->writer->plan->checks_matches &&
           match_may_change(e, member->row);
}

static void add_searched(effects *e, size_t column)
{
    if (!rs_columns_have(e->searched, column))
        rs_columns_add(&e->searched, column, &e->writer->arena);
}

static void add_if_column(rs_expr *node, void *e)
{
    if (node->op == RS_OP_COLUMN)
        add_searched(e, node->slot);
}

static void add_if_looked_up(effects *e, const rs_lookup_source *source)
{
    if (!searches_root(e, source))
        return;
    for (size_t i = 0; i < source->columns.count; i++)
        add_searched(e, source->columns.at[i]);
}

size_t rs_independent_members(rs_writer *writer, const rs_group_member *members, size_t count)
{
    assert(count > 0);
    const rs_binding *root = writer->context->root;
    effects e = {.writer = writer, .root = root};
    e.unknown = rs_arena_array(&writer->arena, root->table->column_count, sizeof *e.unknown);
    if (writer->plan->checks_matches)
        rs_expr_walk(root->match.condition, add_if_column, &e);
    for (size_t i = 0; i < count; i++)
        for (const rs_lookup_use *use = members[i].lookups; use; use = use->next)
            add_if_looked_up(&e, use->source);

    for (size_t i = 0; i < count; i++) {
        const rs_row *row = members[i].row;
        if (i && is_dependent(&e, &members[i]))
            return i;
        if (row->decided)
            continue;
        if (rs_row_changes_table(row))
            note_writes(&e, row);
        if (writer->context->spec->xref_count && writer->connection.lookups)
            note_pairs(&e, row);
    }
    return count;
}
