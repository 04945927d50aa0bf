/* Recognise the lines of a paged report that are not rows: its titles again, rules and totals. */
#include "source/fixed/pages.h"

#include "base/text.h"
#include "expr/eval.h"
#include "source/body.h"
#include "source/cell_kind.h"
#include "source/cells.h"

enum { NEAR_END = 256 };

const char rs_repeated_title[] = "a title or heading is repeated";

void rs_page_titles_add(rs_page_titles *titles, rs_text line)
{
    if (titles->count == RS_COUNT(titles->at))
        return;
    titles->at[titles->count].text = line;
    titles->at[titles->count++].numbers_page =
        rs_text_has_word(line, " page seite blatt pagina página blad sida strona ");
}

static size_t next_mark(rs_text text, size_t at, bool skips_digits)
{
    while (at < text.length && ((unsigned char)text.bytes[at] <= ' ' ||
                                (skips_digits && text.bytes[at] >= '0' && text.bytes[at] <= '9')))
        at++;
    return at;
}

static bool reads_alike(rs_text a, rs_text b, bool skips_digits)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        i = next_mark(a, i, skips_digits);
        j = next_mark(b, j, skips_digits);
        if (i == a.length || j == b.length)
            return i == a.length && j == b.length;
        if (a.bytes[i] != b.bytes[j])
            return false;
    }
}

bool rs_page_titles_have(const rs_page_titles *titles, rs_text line)
{
    for (size_t i = 0; i < titles->count; i++)
        if (reads_alike(line, titles->at[i].text, titles->at[i].numbers_page))
            return true;
    return false;
}

/* A dash or two may stand for a missing value. */
static bool is_rule(rs_text line)
{
    line = rs_text_trim(line);
    return line.length > 2 && (*line.bytes == '-' || *line.bytes == '=') &&
           line.bytes[1] == *line.bytes && line.bytes[2] == *line.bytes &&
           rs_text_count(line, "-=+ ") == line.length;
}

/* A footer's words need not keep to the fields, so the whole line is tried too. */
static bool is_footer(rs_text line, rs_cells row, const char *footer)
{
    const rs_text pattern = rs_text_of(footer);
    return rs_like(rs_cells_label(row), pattern) || rs_like(rs_text_trim(line), pattern);
}

/* The record has no origin yet. */
static rs_cells cells_of(const rs_record *record, const rs_reader *reader, rs_arena *arena)
{
    const rs_origin origin = {.layout = &reader->layout};
    const rs_record placed = {.line = record->line, .origin = &origin, .raw = record->raw};
    return reader->layout.format->row(&placed, arena);
}

static bool footer_omits(rs_record *record, rs_reader *reader, rs_arena *arena)
{
    const rs_cells row = cells_of(record, reader, arena);
    if (is_rule(record->raw))
        return true;
    if (is_footer(record->raw, row, reader->layout.spec->footer)) {
        reader->footer_line = reader->footer_line ? reader->footer_line : record->line;
        return true;
    }
    if (!reader->footer_line)
        return false;
    if (rs_cells_filled(row) == 1 || rs_row_is_total(row))
        return true;
    rs_body_spoil_below_footer(record, reader, arena);
    return false;
}

bool rs_page_omits(rs_record *record, rs_reader *reader, const rs_page_titles *titles,
                   rs_arena *arena)
{
    const rs_layout *layout = &reader->layout;
    const rs_source_spec *spec = layout->spec;
    if (rs_page_titles_have(titles, record->raw)) {
        /* A rule may as well lie under a total as under the next page's headings. */
        const bool is_plain = is_rule(record->raw);
        reader->footer_line = is_plain ? reader->footer_line : 0;
        if (spec->skips_repeated_header || (is_plain && spec->footer))
            return true;
        rs_record_spoil(record, layout, rs_repeated_title,
                        "set repeated-header=\"skip\" if the file has several pages", arena);
        return false;
    }
    if (spec->footer)
        return footer_omits(record, reader, arena);
    if (reader->input.window.length < NEAR_END && record->line > spec->skip_lines + 2 &&
        rs_row_is_total(cells_of(record, reader, arena)))
        reader->total_line = record->line;
    return false;
}
