/* The format of a journal page. Each item starts with a varint, whose low two bits say which
 * images follow and whose others number a table. With neither image it is that table's layout:
 *
 *     layout: name, column count, visible count, the columns' names, identity, names
 *     before: every column's value
 *     after:  the identity's values, the names' values, the fingerprint
 *
 * Counts are varints, a list of columns is a count and their places, and values are packed. */
#include "state/page.h"

#include "scratch/keymap.h"

enum { HAS_BEFORE = 1, HAS_AFTER = 2, IMAGE_BITS = 2, MOST_COLUMNS = 1 << 15 };

uint64_t rs_page_fingerprint(const rs_value *row, size_t count, rs_buffer *scratch)
{
    scratch->length = 0;
    for (size_t i = 0; i < count; i++) {
        /* SQLite gives a whole REAL as an integer when it returns a row that it is writing. */
        const bool whole = row[i].kind == RS_REAL && row[i].real > -0x1p63 &&
                           row[i].real < 0x1p63 && row[i].real == (double)(int64_t)row[i].real;
        const rs_value value = whole ? rs_value_integer((int64_t)row[i].real) : row[i];
        rs_value_pack(scratch, &value);
    }
    return rs_hash(rs_buffer_view(scratch), 0);
}

static size_t count_visible(const rs_table *table)
{
    size_t count = table->column_count;
    while (count && table->columns[count - 1].hidden)
        count--;
    return count;
}

static void write_name(rs_buffer *out, const char *name)
{
    const rs_value value = rs_value_string(name);
    rs_value_pack(out, &value);
}

static void write_list(rs_buffer *out, rs_columns columns)
{
    rs_buffer_varint(out, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        rs_buffer_varint(out, columns.at[i]);
}

static void write_values(rs_buffer *out, const rs_value *row, rs_columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        rs_value_pack(out, &row[columns.at[i]]);
}

/* The table's number in the page, where its layout is written if this is its first mention. */
static size_t number_table(rs_page *page, const rs_table *table, rs_columns names)
{
    for (size_t i = 0; i < page->table_count; i++)
        if (page->tables[i] == table)
            return i;
    rs_buffer *out = &page->bytes;
    rs_buffer_varint(out, page->table_count << IMAGE_BITS);
    write_name(out, table->name);
    rs_buffer_varint(out, table->column_count);
    rs_buffer_varint(out, count_visible(table));
    for (size_t i = 0; i < table->column_count; i++)
        write_name(out, table->columns[i].name);
    write_list(out, table->identity);
    write_list(out, names);
    page->tables =
        rs_grow(page->tables, &page->table_capacity, page->table_count + 1, sizeof *page->tables);
    page->tables[page->table_count] = table;
    return page->table_count++;
}

void rs_page_add(rs_page *page, const rs_edit *edit, rs_columns names)
{
    const rs_table *table = edit->table;
    const size_t number = number_table(page, table, names);
    rs_buffer *out = &page->bytes;
    rs_buffer_varint(out, number << IMAGE_BITS | (edit->before ? HAS_BEFORE : 0U) |
                              (edit->after ? HAS_AFTER : 0U));
    for (size_t i = 0; edit->before && i < table->column_count; i++)
        rs_value_pack(out, &edit->before[i]);
    if (!edit->after)
        return;
    write_values(out, edit->after, table->identity);
    write_values(out, edit->after, names);
    rs_buffer_varint(out, rs_page_fingerprint(edit->after, count_visible(table), &page->scratch));
}

void rs_page_clear(rs_page *page)
{
    page->bytes.length = page->table_count = 0;
}

void rs_page_free(rs_page *page)
{
    rs_buffer_free(&page->bytes);
    rs_buffer_free(&page->scratch);
    free(page->tables);
    *page = (rs_page){0};
}

/* Once it is `damaged`, a reader gives only zeros and NULLs. */
typedef struct {
    rs_text rest;
    rs_arena *arena;
    bool damaged;
} reader;

static size_t read_below(reader *in, size_t bound)
{
    uint64_t number = 0;
    in->damaged |= !rs_text_varint(&number, &in->rest) || number >= bound;
    return in->damaged ? 0 : (size_t)number;
}

static rs_value read_value(reader *in)
{
    rs_value value;
    in->damaged |= !rs_value_unpack(&value, &in->rest);
    return in->damaged ? (rs_value){0} : value;
}

static const char *read_name(reader *in)
{
    const rs_value name = read_value(in);
    in->damaged |= name.kind != RS_TEXT;
    return in->damaged ? NULL : rs_arena_copy(in->arena, name.bytes, name.length);
}

static rs_columns read_list(reader *in, size_t column_count)
{
    const size_t count = read_below(in, column_count + 1);
    size_t *at = rs_arena_array(in->arena, count, sizeof *at);
    for (size_t i = 0; i < count; i++)
        at[i] = read_below(in, column_count);
    return (rs_columns){at, count};
}

static const rs_past_table *read_layout(reader *in)
{
    rs_past_table *layout = rs_arena_array(in->arena, 1, sizeof *layout);
    layout->table = read_name(in);
    layout->column_count = read_below(in, MOST_COLUMNS);
    layout->visible_count = read_below(in, layout->column_count + 1);
    layout->columns = rs_arena_array(in->arena, layout->column_count, sizeof *layout->columns);
    for (size_t i = 0; i < layout->column_count; i++)
        layout->columns[i] = read_name(in);
    layout->identity = read_list(in, layout->column_count);
    layout->names = read_list(in, layout->column_count);
    return layout;
}

static const rs_value *read_before(reader *in, const rs_past_table *layout)
{
    rs_value *row = rs_arena_array(in->arena, layout->column_count, sizeof *row);
    for (size_t i = 0; i < layout->column_count; i++)
        row[i] = read_value(in);
    return row;
}

static const rs_value *read_after(uint64_t *fingerprint, reader *in, const rs_past_table *layout)
{
    rs_value *row = rs_arena_array(in->arena, layout->column_count, sizeof *row);
    for (size_t i = 0; i < layout->column_count; i++)
        row[i].kind = RS_ABSENT;
    for (size_t i = 0; i < layout->identity.count; i++)
        row[layout->identity.at[i]] = read_value(in);
    for (size_t i = 0; i < layout->names.count; i++)
        row[layout->names.at[i]] = read_value(in);
    in->damaged |= !rs_text_varint(fingerprint, &in->rest);
    return row;
}

bool rs_page_read(const rs_past_write **out, size_t *count, rs_text bytes, rs_arena *arena)
{
    reader in = {.rest = bytes, .arena = arena};
    const rs_past_table **layouts = NULL;
    size_t layout_count = 0;
    rs_past_write *writes = NULL;
    *count = 0;
    while (in.rest.length && !in.damaged) {
        const size_t lead = read_below(&in, SIZE_MAX), number = lead >> IMAGE_BITS;
        if (lead == layout_count << IMAGE_BITS) {
            layouts = rs_arena_append(arena, layouts, layout_count, sizeof *layouts);
            layouts[layout_count++] = read_layout(&in);
            continue;
        }
        if (number >= layout_count || !(lead & (HAS_BEFORE | HAS_AFTER)))
            return false;
        writes = rs_arena_append(arena, writes, *count, sizeof *writes);
        rs_past_write *write = &writes[(*count)++];
        write->layout = layouts[number];
        write->before = lead & HAS_BEFORE ? read_before(&in, write->layout) : NULL;
        write->after =
            lead & HAS_AFTER ? read_after(&write->fingerprint, &in, write->layout) : NULL;
    }
    *out = writes;
    return !in.damaged;
}
