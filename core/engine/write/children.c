/* A document's children: the rows that one record puts in the tables below its own. */
#include "engine/write/children.h"

#include "engine/transform/compare.h"

/* Whole rows of one table. */
typedef struct {
    const rs_value *values;
    size_t count, width;
    bool pending; /* The select has only been queued. */
} found_rows;

static const rs_value *row_at(const found_rows *rows, size_t index)
{
    return rows->values + index * rows->width;
}

static rs_status reject(rs_row_savepoint *savepoint, const rs_target *target, const char *cause)
{
    const char *table = target->binding->table->name;
    return rs_row_savepoint_reject(
        savepoint, (rs_reject_reason){
                       .cause = cause,
                       .detail = rs_arena_format(&savepoint->writer->arena, "in table %s", table)});
}

static rs_status select_rows(found_rows *out, rs_row_savepoint *savepoint, const rs_target *target,
                             rs_statement *statement, const rs_value *parameters)
{
    rs_call call = {.statement = statement, .parameters = parameters};
    bool pending = false;
    const rs_status status =
        savepoint->selects
            ? rs_select_batch_get(&pending, savepoint->selects, &call, savepoint->err)
            : rs_store_call(target->store, &call, 1, &savepoint->writer->arena, savepoint->err);
    *out = (found_rows){call.rows, call.row_count, target->binding->whole.count, pending};
    return status == RS_OK && call.refusal ? rs_row_savepoint_reject(savepoint, *call.refusal)
                                           : status;
}

static rs_status select_by(found_rows *out, rs_row_savepoint *savepoint, rs_target *target,
                           rs_columns keys, const rs_value *values, size_t limit)
{
    rs_statement *statement = NULL;
    const rs_status status = rs_target_selector(&statement, target, keys, limit, savepoint->err);
    return status == RS_OK ? select_rows(out, savepoint, target, statement, values) : status;
}

const rs_value *rs_child_links(const rs_binding *child, const rs_value *parent, rs_arena *arena)
{
    for (size_t i = 0; parent && i < child->parent_links.count; i++)
        if (parent[child->parent_links.at[i]].kind == RS_NULL)
            return NULL;
    return parent ? rs_values_at(parent, child->parent_links, arena) : NULL;
}

/* As rs_child_links(), but rejects the row if another parent has the same values. */
static rs_status link_values(const rs_value **out, rs_row_savepoint *savepoint, rs_target *target,
                             const rs_binding *child, const rs_value *parent)
{
    const rs_columns columns = child->parent_links;
    *out = rs_child_links(child, parent, &savepoint->writer->arena);
    if (!*out || rs_columns_unique(target->binding->table, columns))
        return RS_OK;
    found_rows parents = {0};
    const rs_status status = select_by(&parents, savepoint, target, columns, *out, 2);
    if (status == RS_OK && parents.count > 1)
        return reject(savepoint, target, "another parent has the value that links its children");
    return status;
}

static rs_status clear_child(rs_row_savepoint *savepoint, rs_target *child, const rs_value *links)
{
    rs_arena *arena = &savepoint->writer->arena;
    found_rows rows = {0};
    rs_status status = select_by(&rows, savepoint, child, child->binding->links, links, 0);
    /* The last first, in case a row points at one before it. */
    for (size_t i = rows.count; status == RS_OK && i-- > 0;) {
        const rs_matched_row matched = rs_matched_row_of(child->binding, row_at(&rows, i), arena);
        status = rs_children_clear(savepoint, child, matched.stored);
        if (status == RS_OK)
            status = rs_row_savepoint_write(
                savepoint, child,
                rs_write_add(&savepoint->list, child->binding, RS_DELETE, NULL, &matched, arena));
    }
    return status;
}

rs_status rs_children_clear(rs_row_savepoint *savepoint, rs_target *target, const rs_value *parent)
{
    rs_status status = RS_OK;
    for (size_t i = target->binding->child_count; status == RS_OK && i-- > 0;) {
        rs_target *child = &target->children[i];
        const rs_value *links = NULL;
        if (!child->binding->spec->history)
            status = link_values(&links, savepoint, target, child->binding, parent);
        if (status == RS_OK && links)
            status = clear_child(savepoint, child, links);
    }
    return status;
}

const rs_value *rs_child_values(const rs_entry *entry, const rs_binding *child,
                                const rs_value *links, rs_arena *arena)
{
    return rs_values_join(entry->values, child->mapping_count, links, child->links.count, arena);
}

/* The values that a history row gives its primary key; NULL if it leaves some to the database. */
static const rs_value *given_key(const rs_binding *binding, const rs_value *values, rs_arena *arena)
{
    const rs_columns key = binding->table->primary_key;
    rs_value *whole = rs_arena_array(arena, binding->whole.count, sizeof *whole);
    for (size_t i = 0; i < binding->written.count; i++)
        whole[binding->written.at[i]] = values[i];
    for (size_t i = 0; i < key.count; i++)
        if (whole[key.at[i]].kind == RS_NULL || whole[key.at[i]].kind == RS_ABSENT)
            return NULL;
    return key.count ? rs_values_at(whole, key, arena) : NULL;
}

rs_status rs_child_finder(rs_call *out, rs_target *child, const rs_entry *entry,
                          const rs_value *values, rs_arena *arena, rs_error *err)
{
    const rs_binding *binding = child->binding;
    *out =
        (rs_call){.parameters = binding->spec->history ? given_key(binding, values, arena) : NULL};
    if (out->parameters)
        return rs_target_selector(&out->statement, child, binding->table->primary_key, 1, err);
    if (!entry->operands)
        return RS_OK;
    out->parameters = rs_values_join(values + binding->mapping_count, binding->links.count,
                                     entry->operands, binding->match.operand_count, arena);
    return rs_target_matcher(&out->statement, child, err);
}

static rs_status find_child(found_rows *out, rs_row_savepoint *savepoint, rs_target *child,
                            const rs_entry *entry, const rs_value *values)
{
    rs_call call;
    *out = (found_rows){0};
    const rs_status status =
        rs_child_finder(&call, child, entry, values, &savepoint->writer->arena, savepoint->err);
    if (status != RS_OK || !call.statement)
        return status;
    return select_rows(out, savepoint, child, call.statement, call.parameters);
}

bool rs_child_holds(const rs_binding *child, const rs_value *stored, const rs_value *values,
                    rs_buffer *scratch)
{
    for (size_t i = 0; i < child->written.count; i++) {
        const size_t at = child->written.at[i];
        const bool counts = i >= child->mapping_count || child->mappings[i].in_checksum;
        if (counts &&
            !rs_column_holds(&child->table->columns[at], &stored[at], &values[i], scratch))
            return false;
    }
    return true;
}

/* Write the entry over `stored`, or with NULL as a new row; then its own children. */
static rs_status put_child(rs_row_savepoint *savepoint, rs_target *child, const rs_entry *entry,
                           const rs_value *values, const rs_value *stored)
{
    const rs_binding *binding = child->binding;
    rs_arena *arena = &savepoint->writer->arena;
    const bool same =
        stored && rs_child_holds(binding, stored, values, &savepoint->writer->scratch);
    if (stored && binding->spec->history)
        return same ? RS_OK
                    : reject(savepoint, child, "history has other values under the same key");
    if (same)
        return rs_children_fill(savepoint, child, entry, stored);

    const rs_matched_row matched =
        stored ? rs_matched_row_of(binding, stored, arena) : (rs_matched_row){0};
    rs_write *write = rs_write_add(&savepoint->list, binding, stored ? RS_UPDATE : RS_INSERT,
                                   values, &matched, arena);
    const rs_status status = rs_row_savepoint_write(savepoint, child, write);
    return status == RS_OK ? rs_children_fill(savepoint, child, entry, write->after) : status;
}

static rs_status fill_child(rs_row_savepoint *savepoint, rs_target *child, const rs_entry *entry,
                            const rs_value *links)
{
    const rs_multi_match multi = savepoint->writer->context->spec->multi_match;
    const rs_value *values =
        rs_child_values(entry, child->binding, links, &savepoint->writer->arena);
    found_rows rows;
    rs_status status = find_child(&rows, savepoint, child, entry, values);
    if (status != RS_OK || (rows.count > 1 && multi == RS_MULTI_SKIP))
        return status;
    if (rows.count > 1 && multi == RS_MULTI_ERROR)
        return reject(savepoint, child, "several child rows match");
    if (!rows.count)
        return put_child(savepoint, child, entry, values, NULL);
    for (size_t i = 0; status == RS_OK && i < (multi == RS_MULTI_ALL ? rows.count : 1); i++)
        status = put_child(savepoint, child, entry, values, row_at(&rows, i));
    return status;
}

rs_status rs_children_fill(rs_row_savepoint *savepoint, rs_target *target, const rs_entry *entry,
                           const rs_value *parent)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < target->binding->child_count; i++) {
        rs_target *child = &target->children[i];
        const rs_entries *entries = &entry->parts[i];
        const rs_value *links = NULL;
        if (entries->count)
            status = link_values(&links, savepoint, target, child->binding, parent);
        if (status == RS_OK && entries->count && !links)
            return reject(savepoint, child, "the parent's column that links its children is NULL");
        for (size_t j = 0; status == RS_OK && j < entries->count; j++)
            status = fill_child(savepoint, child, &entries->at[j], links);
    }
    return status;
}

static rs_status children_are_stored(bool *out, rs_row_savepoint *savepoint, rs_target *target,
                                     const rs_entry *entry, const rs_value *parent);

static rs_status entry_is(bool *out, rs_row_savepoint *savepoint, rs_target *child,
                          const rs_entry *entry, const rs_value *values, const rs_value *stored)
{
    *out = rs_child_holds(child->binding, stored, values, &savepoint->writer->scratch);
    return *out ? children_are_stored(out, savepoint, child, entry, stored) : RS_OK;
}

/* Whether each entry is a stored row of its own, and if `alone`, whether there are no others.
 * A table need not keep their order. */
static rs_status child_is_among(bool *out, rs_row_savepoint *savepoint, rs_target *child,
                                const rs_entries *entries, const rs_value *links, bool alone)
{
    rs_arena *arena = &savepoint->writer->arena;
    found_rows rows = {0};
    rs_status status = select_by(&rows, savepoint, child, child->binding->links, links, 0);
    *out = rows.pending;
    if (rows.pending)
        return status;
    bool *taken = rs_arena_array(arena, rows.count, sizeof *taken);
    *out = alone ? rows.count == entries->count : rows.count >= entries->count;
    for (size_t i = 0; status == RS_OK && *out && i < entries->count; i++) {
        const rs_value *values = rs_child_values(&entries->at[i], child->binding, links, arena);
        *out = false;
        for (size_t tried = 0; status == RS_OK && !*out && tried < rows.count; tried++) {
            const size_t at = (i + tried) % rows.count;
            if (!taken[at])
                status =
                    entry_is(out, savepoint, child, &entries->at[i], values, row_at(&rows, at));
            taken[at] |= *out;
        }
    }
    return status;
}

/* Whether some entry has neither a match nor, in history, a key by which find_child() could look.
 */
static bool has_unnamed(const rs_binding *binding, const rs_entries *entries, const rs_value *links,
                        rs_arena *arena)
{
    for (size_t i = 0; i < entries->count; i++) {
        const rs_entry *entry = &entries->at[i];
        const bool has_key =
            binding->spec->history &&
            given_key(binding, rs_child_values(entry, binding, links, arena), arena);
        if (!has_key && !entry->operands)
            return true;
    }
    return false;
}

static rs_status child_is_stored(bool *out, rs_row_savepoint *savepoint, rs_target *child,
                                 const rs_entries *entries, const rs_value *links)
{
    const rs_binding *binding = child->binding;
    const bool replaced =
        savepoint->writer->context->spec->mode == RS_MODE_DELSERT && !binding->spec->history;
    if (replaced || has_unnamed(binding, entries, links, &savepoint->writer->arena))
        return child_is_among(out, savepoint, child, entries, links, replaced);
    rs_status status = RS_OK;
    *out = true;
    for (size_t i = 0; status == RS_OK && *out && i < entries->count; i++) {
        const rs_entry *entry = &entries->at[i];
        const rs_value *values = rs_child_values(entry, binding, links, &savepoint->writer->arena);
        found_rows rows;
        status = find_child(&rows, savepoint, child, entry, values);
        *out = status == RS_OK && (rows.count || rows.pending);
        if (*out && !rows.pending)
            status = entry_is(out, savepoint, child, entry, values, row_at(&rows, 0));
    }
    return status;
}

static rs_status children_are_stored(bool *out, rs_row_savepoint *savepoint, rs_target *target,
                                     const rs_entry *entry, const rs_value *parent)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && *out && i < target->binding->child_count; i++) {
        rs_target *child = &target->children[i];
        const rs_value *links = NULL;
        status = link_values(&links, savepoint, target, child->binding, parent);
        *out = !entry->parts[i].count;
        if (status == RS_OK && links)
            status = child_is_stored(out, savepoint, child, &entry->parts[i], links);
    }
    return status;
}

rs_status rs_children_are_stored(bool *out, rs_writer *writer, rs_select_batch *selects,
                                 const rs_entry *entry, const rs_value *parent, rs_error *err)
{
    rs_row_savepoint savepoint = {.writer = writer, .selects = selects, .err = err};
    *out = true;
    const rs_status status =
        children_are_stored(out, &savepoint, writer->connection.target, entry, parent);
    /* Whatever is wrong with the document, writing it will say so. */
    *out &= status == RS_OK;
    return status == RS_EROW ? RS_OK : status;
}
