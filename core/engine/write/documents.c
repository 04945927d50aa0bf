/* Each table gets the writes of all the documents in one call, in source order, so the round trips
 * depend on the tables and not on the rows. grouping.c allows that only where the order between
 * tables cannot matter. Whatever is out of the ordinary is left to children.c and xref_write.c. */
#include "engine/write/documents.h"

#include "engine/write/children.h"
#include "engine/write/xref_write.h"
#include "scratch/hash_set.h"

/* One row of one table. */
typedef struct node {
    rs_document *document;
    struct node *parent;
    const rs_entry *entry;  /* NULL for a row that is being deleted. */
    const rs_value *values; /* The entry's, with its links. */
    const rs_value *stored;
    rs_write *write;        /* Its own, or NULL. */
    rs_write *first, *last; /* Its own and those below it, as one row alone would order them. */
} node;

typedef struct {
    node *at;
    size_t count;
} nodes;

typedef struct {
    rs_writer *writer;
    rs_arena *arena;
    bool failed;
    rs_error *err;
} writing;

static void fail(writing *w, const node *n)
{
    n->document->failed = w->failed = true;
}

static rs_status unless_failed(const writing *w, rs_status status)
{
    return status == RS_OK && w->failed ? RS_EROW : status;
}

static node *add_node(nodes *list, node *parent, rs_arena *arena)
{
    list->at = rs_arena_append(arena, list->at, list->count, sizeof *list->at);
    list->at[list->count] = (node){.document = parent->document, .parent = parent};
    return &list->at[list->count++];
}

static void append_writes(node *n, rs_write *first, rs_write *last)
{
    if (!first)
        return;
    *(n->last ? &n->last->next : &n->first) = first;
    n->last = last;
}

static void pass_writes_up(nodes children)
{
    for (node *n = children.at; n && n < children.at + children.count; n++)
        append_writes(n->parent, n->first, n->last);
}

static void plan_write(writing *w, node *n, const rs_binding *binding, rs_verb verb)
{
    const rs_matched_row matched =
        n->stored ? rs_matched_row_of(binding, n->stored, w->arena) : (rs_matched_row){0};
    rs_write **end = &n->write;
    rs_write_add(&end, binding, verb, n->values, &matched, w->arena);
}

/* Make the nodes' own writes. A refusal fails the document, unless it `may_refuse`. */
static rs_status make_writes(writing *w, rs_target *target, nodes list, bool may_refuse)
{
    rs_write **writes = rs_arena_take(w->arena, list.count * sizeof *writes);
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i].write)
            writes[count++] = list.at[i].write;
    const rs_status status = rs_target_write(target, writes, count, w->arena, w->err);
    for (size_t i = 0; i < list.count; i++) {
        node *n = &list.at[i];
        if (!n->write)
            continue;
        if (n->write->refusal && !may_refuse)
            fail(w, n);
        append_writes(n, n->write, n->write);
        n->stored = n->write->after;
    }
    return unless_failed(w, status);
}

/* Make the calls that have a statement. Any that is refused fails the node in the same place. */
static rs_status select_all(writing *w, rs_call *calls, nodes askers)
{
    rs_call *made = rs_arena_take(w->arena, askers.count * sizeof *made);
    size_t count = 0;
    for (size_t i = 0; i < askers.count; i++)
        if (calls[i].statement)
            made[count++] = calls[i];
    const rs_status status =
        rs_store_call(w->writer->connection.store, made, count, w->arena, w->err);
    for (size_t i = 0; i < askers.count; i++) {
        if (calls[i].statement)
            calls[i] = *made++;
        if (calls[i].refusal)
            fail(w, &askers.at[i]);
    }
    return unless_failed(w, status);
}

static rs_status clear_children(writing *w, rs_target *target, nodes parents);

static rs_status clear_table(writing *w, rs_target *child, nodes parents)
{
    const rs_binding *binding = child->binding;
    rs_statement *statement = NULL;
    rs_status status = rs_target_selector(&statement, child, binding->links, 0, w->err);
    rs_call *calls = rs_arena_array(w->arena, parents.count, sizeof *calls);
    for (size_t i = 0; i < parents.count; i++) {
        if (parents.at[i].entry || binding->parent->parent)
            calls[i].parameters = rs_child_links(binding, parents.at[i].stored, w->arena);
        calls[i].statement = calls[i].parameters ? statement : NULL;
    }
    if (status == RS_OK)
        status = select_all(w, calls, parents);

    nodes rows = {0};
    for (size_t i = 0; status == RS_OK && i < parents.count; i++) {
        for (size_t j = calls[i].row_count; j-- > 0;) {
            node *n = add_node(&rows, &parents.at[i], w->arena);
            n->stored = calls[i].rows + j * binding->whole.count;
            plan_write(w, n, binding, RS_DELETE);
        }
    }
    if (status == RS_OK)
        status = clear_children(w, child, rows);
    if (status == RS_OK)
        status = make_writes(w, child, rows, false);
    pass_writes_up(rows);
    return status;
}

static rs_status clear_children(writing *w, rs_target *target, nodes parents)
{
    rs_status status = RS_OK;
    for (size_t i = target->binding->child_count; status == RS_OK && parents.count && i-- > 0;)
        if (!target->children[i].binding->spec->history)
            status = clear_table(w, &target->children[i], parents);
    return status;
}

static nodes list_entries(writing *w, const rs_binding *child, size_t part, nodes parents)
{
    nodes list = {0};
    for (node *parent = parents.at; parent < parents.at + parents.count; parent++) {
        const rs_entries *entries = parent->entry ? &parent->entry->parts[part] : NULL;
        if (!entries || !entries->count)
            continue;
        const rs_value *links = rs_child_links(child, parent->stored, w->arena);
        if (!links)
            fail(w, parent);
        for (size_t i = 0; links && i < entries->count; i++) {
            node *n = add_node(&list, parent, w->arena);
            n->entry = &entries->at[i];
            n->values = rs_child_values(n->entry, child, links, w->arena);
        }
    }
    return list;
}

static void decide_child(writing *w, node *n, const rs_binding *binding, const rs_call *found)
{
    n->stored = found->row_count ? found->rows : NULL;
    const bool same =
        n->stored && rs_child_holds(binding, n->stored, n->values, &w->writer->scratch);
    if (found->row_count > 1 || (n->stored && !same && binding->spec->history))
        fail(w, n);
    else if (!same)
        plan_write(w, n, binding, n->stored ? RS_UPDATE : RS_INSERT);
    else if (binding->spec->history)
        n->entry = NULL;
}

static rs_status fill_children(writing *w, rs_target *target, nodes parents);

static rs_status fill_table(writing *w, rs_target *child, nodes rows)
{
    rs_call *calls = rs_arena_array(w->arena, rows.count, sizeof *calls);
    rs_status status = unless_failed(w, RS_OK);
    for (size_t i = 0; status == RS_OK && i < rows.count; i++)
        status = rs_child_finder(&calls[i], child, rows.at[i].entry, rows.at[i].values, w->arena,
                                 w->err);
    if (status == RS_OK)
        status = select_all(w, calls, rows);
    for (size_t i = 0; status == RS_OK && i < rows.count; i++)
        decide_child(w, &rows.at[i], child->binding, &calls[i]);
    status = unless_failed(w, status);
    if (status == RS_OK)
        status = make_writes(w, child, rows, false);
    if (status == RS_OK)
        status = fill_children(w, child, rows);
    pass_writes_up(rows);
    return status;
}

static rs_status fill_children(writing *w, rs_target *target, nodes parents)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && parents.count && i < target->binding->child_count; i++) {
        rs_target *child = &target->children[i];
        status = fill_table(w, child, list_entries(w, child->binding, i, parents));
    }
    return status;
}

static rs_status store_pairs(writing *w, nodes roots)
{
    const rs_context *context = w->writer->context;
    const size_t each = context->spec->xref_count;
    rs_pair_request *requests = rs_arena_array(w->arena, roots.count * each, sizeof *requests);
    const node **owners = rs_arena_array(w->arena, roots.count * each, sizeof *owners);
    size_t count = 0;
    for (const node *n = roots.at; n < roots.at + roots.count; n++) {
        rs_row *row = n->document->row;
        for (size_t i = 0; n->stored && i < each; i++) {
            const rs_xref_spec *xref = &context->spec->xrefs[i];
            rs_pair pair = rs_pair_for(context, xref, row, n->stored);
            if (!rs_pair_source_key(&pair.source_key, w->writer, row, xref)) {
                fail(w, n);
            } else if (pair.source_key.kind != RS_NULL && pair.target_key.kind != RS_NULL) {
                owners[count] = n;
                requests[count++] = (rs_pair_request){.pair = pair, .edits = &row->pairs};
            }
        }
    }
    const rs_status status =
        rs_xref_store_new(w->writer->connection.state, requests, count, w->arena, w->err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (!requests[i].is_stored)
            fail(w, owners[i]);
    return unless_failed(w, status);
}

/* A deferred constraint would have been judged after the row's other writes. */
static bool has_deferred_key(const rs_table *table)
{
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (table->foreign_keys[i].deferred)
            return true;
    return false;
}

static rs_status write_tables(writing *w, nodes roots)
{
    rs_target *target = w->writer->connection.target;
    const bool clears = w->writer->context->spec->mode == RS_MODE_DELSERT;
    const bool may_refuse = !clears && !has_deferred_key(target->binding->table);
    rs_status status = clears ? clear_children(w, target, roots) : RS_OK;
    if (status == RS_OK)
        status = make_writes(w, target, roots, may_refuse);
    for (node *n = roots.at; n < roots.at + roots.count; n++)
        if (n->write && n->write->refusal)
            n->entry = NULL;
    if (status == RS_OK)
        status = fill_children(w, target, roots);
    return status == RS_OK ? store_pairs(w, roots) : status;
}

rs_status rs_documents_write(rs_writer *writer, rs_document *documents, size_t count, rs_error *err)
{
    assert(writer->plan->checks_rows && count > 0);
    rs_store *store = writer->connection.store;
    writing w = {.writer = writer, .arena = &writer->arena, .err = err};
    const nodes roots = {rs_arena_take(w.arena, count * sizeof(node)), count};
    for (size_t i = 0; i < count; i++) {
        const rs_row *row = documents[i].row;
        roots.at[i] = (node){.document = &documents[i],
                             .entry = documents[i].root ? &row->entry : NULL,
                             .stored = row->used_matches ? row->matches->stored : NULL,
                             .write = documents[i].root};
    }
    rs_status status = rs_store_immediate_savepoint(store, err);
    if (status == RS_OK)
        status = write_tables(&w, roots);
    const rs_reject_reason *refusal = NULL;
    if (status == RS_OK || status == RS_EROW)
        status = rs_store_end_savepoint(&refusal, store, !w.failed, w.arena, err);
    for (size_t i = 0; refusal && i < count; i++)
        fail(&w, &roots.at[i]);

    status = unless_failed(&w, status);
    for (size_t i = 0; i < count; i++) {
        documents[i].row->writes = status == RS_OK ? roots.at[i].first : NULL;
        if (status != RS_OK)
            documents[i].row->pairs = (rs_edits){0};
    }
    return status;
}

/* The second of two children with one key has to see the first. */
static bool repeats_a_child(rs_writer *writer, const rs_binding *binding, const rs_entry *entry)
{
    for (size_t i = 0; i < binding->child_count; i++) {
        const rs_binding *child = &binding->children[i];
        const rs_entries *entries = &entry->parts[i];
        const rs_columns keys = child->match.keys;
        rs_hash_set seen = {0};
        for (size_t j = 0; j < entries->count; j++) {
            const rs_value *operands = entries->at[j].operands;
            writer->scratch.length = 0;
            for (size_t k = 0; operands && k < keys.count; k++)
                if (operands[k].kind != RS_ABSENT)
                    rs_column_key(&writer->scratch, &child->table->columns[keys.at[k]],
                                  &operands[k]);
            if (operands && !rs_hash_set_add(&seen, rs_hash(rs_buffer_view(&writer->scratch), 0),
                                             &writer->arena))
                return true;
            if (repeats_a_child(writer, child, &entries->at[j]))
                return true;
        }
    }
    return false;
}

bool rs_document_can_be_grouped(rs_writer *writer, const rs_row *row)
{
    if (row->outcome == RS_DELETED || row->used_matches > 1 ||
        (row->used_matches && !row->matches->stored))
        return false;
    return !rs_row_changes_table(row) ||
           !repeats_a_child(writer, writer->context->root, &row->entry);
}
