/* Find the table that turns a field's words into a column's codes. */
#include "advise/draft/field_uses.h"
#include "advise/profile/type_inference.h"
#include "base/buffer.h"
#include "base/text.h"

#include <rowsmith/propose.h>

const rs_text *rs_lookup_row(const rs_table_info *table, size_t search, rs_text value)
{
    for (size_t i = 0; value.bytes && i < table->sample_rows; i++) {
        const rs_text *row = table->sample + i * table->column_count;
        if (row[search].bytes && rs_text_equal(row[search], value))
            return row;
    }
    return NULL;
}

uint64_t rs_lookup_matches(const rs_table_info *table, size_t search, const rs_field_info *field)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < field->value_count; i++)
        if (rs_lookup_row(table, search, field->values[i].value))
            rows += field->values[i].rows;
    return rows;
}

static bool takes_integers(const rs_column_info *column)
{
    return rs_type_called(column->type) == RS_TYPE_INTEGER;
}

static bool has_words(const rs_field_info *field)
{
    const rs_reading *numbers = rs_reading_for(field, RS_TYPE_INTEGER);
    return field->filled > 0 && !(numbers && numbers->fits * 2 > field->filled);
}

/* The column of `table` that `column` points at; else its integer key; else its first integers. */
static const char *code_column(const rs_table_info *table, const rs_column_info *column)
{
    if (column->parent_table)
        return rs_name_alike(column->parent_table, table->name) ? column->parent_column : NULL;
    const rs_column_info *found = NULL;
    for (const rs_column_info *at = table->columns; at < table->columns + table->column_count; at++)
        if (takes_integers(at) && (!found || (at->primary && !found->primary)))
            found = at;
    return found ? found->name : NULL;
}

bool rs_lookup_guess(rs_lookup *out, const rs_catalog *catalog, const rs_table_info *target,
                     const rs_column_info *column, const rs_field_info *field)
{
    if (!takes_integers(column) || !has_words(field))
        return false;
    const rs_table_info *best = NULL;
    uint64_t most = field->filled / 2;
    for (size_t t = 0; t < catalog->table_count; t++) {
        const rs_table_info *table = &catalog->tables[t];
        const char *result = table == target ? NULL : code_column(table, column);
        for (size_t search = 0; result && search < table->column_count; search++) {
            const uint64_t rows = rs_lookup_matches(table, search, field);
            /* A list of codes is shorter than a table of records that have the same words. */
            if (rows < most || (rows == most && !(best && table->rows < best->rows)))
                continue;
            *out = (rs_lookup){table->name, table->columns[search].name, result};
            best = table;
            most = rows;
        }
    }
    return best != NULL;
}

char *rs_lookup_formula(const rs_lookup *lookup, const char *field)
{
    const char *const names[] = {"", lookup->table, lookup->search, lookup->result};
    rs_buffer text = {0};
    rs_buffer_text(&text, "DBLOOKUP(");
    rs_field_reference(&text, field);
    for (size_t i = 0; i < RS_COUNT(names); i++) {
        rs_buffer_text(&text, ", ");
        rs_buffer_quoted(&text, rs_text_of(names[i]), '"');
    }
    rs_buffer_byte(&text, ')');
    rs_buffer_string(&text);
    return text.bytes;
}
