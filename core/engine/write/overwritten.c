/* PostgreSQL keeps each version of a row until the commit, and passes them all to reach the newest,
 * so many updates of one row take quadratic time. Where the plan shows that nothing can see or
 * refuse the values in between, only the match index follows them. */
#include "engine/write/overwritten.h"

#include "base/text.h"
#include "source/utf8.h"

/* An entry of an index is refused beyond some 2,700 bytes. */
enum { MOST_BYTES = 2000 };

static bool is_storable_text(rs_text text)
{
    return !text.length ||
           (!memchr(text.bytes, '\0', text.length) && rs_utf8_span(text) == text.length);
}

/* Whether the row sets every mapped column, to a value that the database is sure to take. */
static bool cannot_be_refused(const rs_row *row, const rs_binding *root)
{
    size_t bytes = 0;
    for (size_t i = 0; i < root->mapping_count; i++) {
        const rs_value *value = &row->entry.values[i];
        const bool needs_value = root->mappings[i].column->not_null ||
                                 rs_columns_have(root->match.keys, root->written.at[i]);
        if (value->kind == RS_ABSENT || (value->kind == RS_NULL && needs_value) ||
            (value->kind == RS_TEXT && !is_storable_text(rs_value_bytes(value))))
            return false;
        bytes += rs_value_has_bytes(value) ? value->length : 0;
    }
    return bytes <= MOST_BYTES;
}

static bool is_change_from(const rs_row *later, const rs_row *row, const rs_binding *root)
{
    return root->compare == RS_COMPARE_NONE ||
           (row->has_row_hash && later->has_row_hash &&
            memcmp(&row->row_hash, &later->row_hash, sizeof row->row_hash) != 0);
}

static bool overwrites(const rs_row *later, const rs_row *row, const rs_binding *root)
{
    return rs_text_equal(later->key.bytes, row->key.bytes) && later->flow == row->flow &&
           row->flow != RS_FLOW_DELETE && is_change_from(later, row, root) &&
           cannot_be_refused(row, root) && cannot_be_refused(later, root);
}

static int by_key_then_position(const void *left, const void *right)
{
    const rs_row *a = *(rs_row *const *)left, *b = *(rs_row *const *)right;
    if (a->key.hash != b->key.hash)
        return a->key.hash < b->key.hash ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void rs_overwritten_mark(rs_writer *writer, rs_row *const *rows, size_t count)
{
    rs_row **keyed = rs_arena_take(&writer->arena, count * sizeof *keyed);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        assert(rows[i]->converted && !rows[i]->decided);
        if (rows[i]->key_state == RS_KEY_READ)
            keyed[kept++] = rows[i];
    }
    qsort(keyed, kept, sizeof *keyed, by_key_then_position);
    for (size_t i = 0; i + 1 < kept; i++)
        keyed[i]->overwritten = overwrites(keyed[i + 1], keyed[i], writer->context->root);
}

size_t rs_overwritten_skip(rs_row **sent, rs_writer *writer, rs_row *const *busy, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        rs_row *row = busy[i];
        /* The later row must be matched from the index too, since the table will be behind. */
        if (!row->overwritten || row->outcome != RS_UPDATED || !row->from_index) {
            sent[kept++] = row;
            continue;
        }
        rs_write **list = &row->writes;
        rs_write_add(&list, writer->context->root, RS_UPDATE, row->entry.values, row->matches,
                     &writer->arena);
    }
    return kept;
}
