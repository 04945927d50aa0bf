/* Recognise a line under a header that is no row: a rule of dashes, or the columns' units. */
#include "advise/draft/subheading.h"

#include "base/text.h"
#include "source/cell_kind.h"

enum { LONGEST_UNIT = 16 };

static const char unit_words[] =
    " s sec ms min h hr hours days years m mm cm km ft mi g mg kg t lb lbs l ml pa kpa hpa mbar bar"
    " psi c f k °c °f ° deg degc degf degrees v mv a ma w kw mw kwh mwh hz rpm mph ppm ppb µg ug"
    " pcs percent usd eur gbp € £ utc yyyy hh unit units ";

static rs_text text_in(const rs_value *cell)
{
    return cell->kind == RS_TEXT ? rs_text_trim(rs_value_bytes(cell)) : rs_text_of("");
}

/* A lone dash, or two in every cell, is how some files write a missing value. */
static bool is_rule(rs_cells row)
{
    size_t longest = 0;
    for (size_t i = 0; i < row.count; i++) {
        const rs_text text = text_in(&row.cells[i]);
        if (!rs_cell_is_blank(&row.cells[i]) &&
            (!text.length || rs_text_count(text, "-=+:") < text.length))
            return false;
        longest = rs_max(longest, rs_text_count(text, "-="));
    }
    return longest > 2;
}

static bool is_unit(rs_text text)
{
    return text.length && text.length <= LONGEST_UNIT &&
           (strchr("([%$", text.bytes[0]) || rs_text_has_word(text, unit_words));
}

static bool holds_numbers(const rs_cells *rows, size_t count, size_t column)
{
    size_t numbers = 0, words = 0;
    for (size_t i = 0; i < count; i++) {
        const rs_cell_kind kind =
            column < rows[i].count ? rs_cell_kind_of(&rows[i].cells[column]) : RS_CELL_MISSING;
        numbers += kind == RS_CELL_NUMBER || kind == RS_CELL_MOMENT;
        words += kind == RS_CELL_WORDS;
    }
    return numbers > 1 && !words;
}

/* Units stand over columns of numbers. Any other text but a label in front makes it a row. */
static bool is_units(const rs_cells *rows, size_t count)
{
    size_t units = 0;
    for (size_t i = 0; i < rows[0].count; i++) {
        const rs_cell_kind kind = rs_cell_kind_of(&rows[0].cells[i]);
        if (kind == RS_CELL_MISSING)
            continue;
        const bool over_numbers = holds_numbers(rows + 1, count - 1, i);
        const rs_text text = text_in(&rows[0].cells[i]);
        const bool is_label = i == 0 && rs_text_has_word(text, " unit units ");
        if (kind != RS_CELL_WORDS || !(over_numbers || is_label))
            return false;
        units += over_numbers && is_unit(text);
    }
    return units && 2 * units >= rs_cells_filled(rows[0]);
}

const char *rs_subheading_kind(const rs_cells *rows, size_t count)
{
    return is_rule(rows[0]) ? "dashes" : is_units(rows, count) ? "units" : NULL;
}

const char *rs_pattern_for_line(rs_text line, rs_arena *arena)
{
    char *pattern = rs_arena_array(arena, 3 * line.length + 1, 1), *end = pattern;
    for (size_t i = 0; i < line.length && !strchr("\r\n", line.bytes[i]); i++) {
        const bool is_special = strchr("%_[", line.bytes[i]);
        if (is_special)
            *end++ = '[';
        *end++ = line.bytes[i];
        if (is_special)
            *end++ = ']';
    }
    return pattern;
}
