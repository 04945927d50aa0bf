/* Recognise the lines in a table that are not rows: a repeated header, and the footer. */
#include "source/body.h"

#include "base/text.h"
#include "expr/eval.h"
#include "source/cells.h"

#include <inttypes.h>

/* Where files were joined, each may have brought its BOM, which also hides a quote. */
static rs_text without_bom(rs_text text)
{
    static const char bom[] = "\xef\xbb\xbf";
    const size_t length = strlen(bom);
    if (text.length < length || memcmp(text.bytes, bom, length) != 0)
        return text;
    text = (rs_text){text.bytes + length, text.length - length};
    const bool quoted =
        text.length >= 2 && text.bytes[0] == '"' && text.bytes[text.length - 1] == '"';
    return quoted ? (rs_text){text.bytes + 1, text.length - 2} : text;
}

bool rs_row_repeats_header(rs_cells row, const rs_layout *header, rs_arena *scratch)
{
    if (!header->header_line || header->is_rejects || header->headed < 2 ||
        rs_cells_extent(row) != header->headed)
        return false;
    for (size_t i = 0; i < header->headed; i++) {
        const rs_text text = without_bom(rs_value_show(scratch, &row.cells[i]));
        if (!rs_text_equal(text, rs_text_of(header->headings[i])))
            return false;
    }
    return true;
}

static bool is_footer(const rs_layout *layout, rs_cells row)
{
    const char *footer = layout->spec->footer;
    return footer && !layout->is_rejects && rs_like(rs_cells_label(row), rs_text_of(footer));
}

bool rs_body_omits(rs_record *record, rs_reader *reader, rs_cells row, rs_arena *arena)
{
    const rs_layout *layout = &reader->layout;
    if (is_footer(layout, row) && !reader->footer_line) {
        reader->footer_line = record->line;
        return true;
    }
    if (rs_row_repeats_header(row, layout, arena)) {
        reader->footer_line = 0;
        if (layout->spec->skips_repeated_header)
            return true;
        rs_record_spoil(record, layout, "the header is repeated",
                        "set repeated-header=\"skip\" if the file is several joined together",
                        arena);
    } else if (reader->footer_line) {
        if (rs_cells_filled(row) == 1)
            return true;
        const char *detail =
            rs_arena_format(arena, "the source's footer setting ends the table at line %" PRIu64,
                            reader->footer_line);
        rs_record_spoil(record, layout, "a row below the footer", detail, arena);
    }
    return false;
}
