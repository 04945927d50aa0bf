/* Guess from their cells which of a table's first rows is its header, and whether it has one. A
 * heading differs in kind from the cells below it, and a value does not. */
#include "source/looks.h"

#include "base/text.h"
#include "source/cell_kind.h"
#include "source/cells.h"

#include <ctype.h>

enum { FIRST_YEAR = 1800, LAST_YEAR = 2100, WIDEST_TITLE = 4 };

static const char heading_words[] =
    " id name code type date time title description value key label text category status email"
    " url city country state region address number no amount price qty quantity sku year month"
    " note notes comment first last firstname lastname username source target question answer"
    " group class item word phone town nom nombre nome naam codigo datum fecha ";
static const char title_words[] =
    " report export exported summary generated printed created updated table sheet statement"
    " january february march april june july august september october november december ";

static rs_text text_at(rs_cells row, size_t column)
{
    const bool is_text = column < row.count && row.cells[column].kind == RS_TEXT;
    return is_text ? rs_text_trim(rs_value_bytes(&row.cells[column])) : rs_text_of("");
}

static rs_cell_kind kind_at(rs_cells row, size_t column)
{
    return column < row.count ? rs_cell_kind_of(&row.cells[column]) : RS_CELL_MISSING;
}

/* The cell's number if it is whole and has up to four digits; else -1. */
static int64_t small_number_at(rs_cells row, size_t column)
{
    if (column < row.count && row.cells[column].kind == RS_INTEGER)
        return row.cells[column].integer >= 0 && row.cells[column].integer <= 9999
                   ? row.cells[column].integer
                   : -1;
    const rs_text text = text_at(row, column);
    if (!text.length || text.length > 4 || rs_text_count(text, "0123456789") < text.length)
        return -1;
    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++)
        number = number * 10 + (text.bytes[i] - '0');
    return number;
}

static bool is_year(int64_t number)
{
    return number >= FIRST_YEAR && number <= LAST_YEAR;
}

/* Whether the row ends in three or more cells that count up by one, or has two years in step. */
static bool counts_columns(rs_cells row, int64_t highest_start)
{
    size_t run = 1;
    for (size_t i = 1; i < rs_cells_extent(row); i++) {
        const int64_t before = small_number_at(row, i - 1), number = small_number_at(row, i);
        if (is_year(before) && is_year(number) && number != before && llabs(number - before) <= 10)
            return true;
        run = before >= 0 && number == before + 1 && (run > 1 || before <= highest_start) ? run + 1
                                                                                          : 1;
    }
    return run >= 3;
}

/* Whether the first row numbers the columns, or gives their years, as the rows below do not. */
static bool has_numbered_headings(const rs_cells *rows, size_t count)
{
    size_t others = 0;
    for (size_t i = 1; i < count; i++)
        others += counts_columns(rows[i], INT64_MAX);
    return counts_columns(rows[0], 1) && 4 * others < count - 1;
}

static bool starts_small(rs_text text)
{
    return text.length && islower((unsigned char)text.bytes[0]);
}

/* The columns in which a row is like, or unlike, the rows below it. */
typedef struct {
    size_t unlike, like;             /* In kind. */
    size_t words_unlike, words_like; /* Words, in their form or by occurring again. */
    size_t named;                    /* Cells with a word that headings often have. */
} contrast;

static void compare_words(contrast *found, const rs_cells *rows, size_t count, size_t column)
{
    const rs_text top = text_at(rows[0], column), second = text_at(rows[1], column);
    size_t filled = 0, same = 0, coded = 0, other_case = 0, other_length = 0;
    for (size_t i = 1; i < count; i++) {
        const rs_text text = text_at(rows[i], column);
        filled += text.length > 0;
        /* A header that is repeated has its other cells repeated too. */
        const size_t beside = column ? column - 1 : 1;
        same += rs_text_equal(text, top) &&
                !rs_text_equal(text_at(rows[i], beside), text_at(rows[0], beside));
        coded += rs_text_same_pattern(top, text);
        other_case += text.length && starts_small(text) != starts_small(top);
        other_length += text.length == second.length && text.length != top.length;
    }
    if (same || 2 * coded > filled)
        found->words_like++;
    else if (filled && (other_case == filled || (other_length == filled && filled > 4)))
        found->words_unlike++;
}

static void compare_column(contrast *found, const rs_cells *rows, size_t count, size_t column)
{
    const rs_cell_kind top = kind_at(rows[0], column);
    size_t kinds[RS_CELL_KINDS] = {0}, thousands = 0;
    for (size_t i = 1; i < count; i++) {
        kinds[kind_at(rows[i], column)]++;
        thousands += small_number_at(rows[i], column) >= 1000;
    }
    const size_t filled = count - 1 - kinds[RS_CELL_MISSING];
    if (top == RS_CELL_MISSING || !filled)
        return;
    if (top != RS_CELL_WORDS) {
        const bool heads_year = is_year(small_number_at(rows[0], column)) && !thousands;
        found->like += kinds[top] && !heads_year;
        found->unlike += !kinds[top] || (heads_year && column > 0 && !found->like);
    } else if (4 * kinds[RS_CELL_WORDS] <= filled) {
        found->unlike++;
    } else {
        compare_words(found, rows, count, column);
    }
}

static contrast contrast_of(const rs_cells *rows, size_t count)
{
    contrast found = {0};
    if (has_numbered_headings(rows, count))
        return (contrast){.unlike = 1};
    for (size_t column = 0; column < rows[0].count; column++) {
        compare_column(&found, rows, count, column);
        const rs_text text = text_at(rows[0], column);
        found.named += kind_at(rows[0], column) == RS_CELL_WORDS && rs_text_count(text, " ") <= 2 &&
                       rs_text_has_word(text, heading_words);
    }
    return found;
}

static bool is_plainly_header(const rs_cells *rows, size_t count)
{
    if (count < 2)
        return false;
    const contrast found = contrast_of(rows, count);
    return found.unlike && !found.like && !found.words_like;
}

/* Whether the first row lacks only a heading over the labels that start every other row. */
static bool has_blank_corner(const rs_cells *rows, size_t count)
{
    if (count < 2 || !rs_cell_is_blank(&rows[0].cells[0]) ||
        rs_cells_filled(rows[0]) + 1 != rs_cells_extent(rows[0]))
        return false;
    for (size_t i = 1; i < count; i++)
        if (rs_cell_is_blank(&rows[i].cells[0]) ||
            rs_cells_extent(rows[i]) > rs_cells_extent(rows[0]))
            return false;
    return true;
}

/* Whether a label is followed by three or more numbers that rise evenly, as 400, 410 and 420 do. */
static bool is_scale(rs_cells row)
{
    const size_t extent = rs_cells_extent(row);
    const int64_t step = small_number_at(row, 2) - small_number_at(row, 1);
    for (size_t i = 3; i < extent; i++)
        if (small_number_at(row, i) - small_number_at(row, i - 1) != step)
            return false;
    return extent > 3 && step > 0 && kind_at(row, 0) == RS_CELL_WORDS;
}

rs_looks rs_looks_judge(const rs_cells *rows, size_t count)
{
    const contrast found = contrast_of(rows, count);
    if (found.unlike > found.like)
        return count > 3 && is_plainly_header(rows + 1, count - 1) ? RS_LOOKS_TWO_HEADERS
                                                                   : RS_LOOKS_HEADER;
    if (has_blank_corner(rows, count))
        return !found.like || small_number_at(rows[0], 1) == 0 ? RS_LOOKS_HEADER : RS_LOOKS_UNSURE;
    if (count > 2 && is_scale(rows[0]) && !is_scale(rows[1]) && !found.words_like)
        return RS_LOOKS_UNSURE;
    if (found.unlike)
        return found.named ? RS_LOOKS_HEADER : RS_LOOKS_UNSURE;
    if (found.like)
        return found.named > found.like + found.words_like ? RS_LOOKS_UNSURE : RS_LOOKS_DATA;
    const bool is_named = found.named > found.words_like && (found.named > 1 || rows[0].count <= 3);
    if (is_named || found.words_unlike > found.words_like || (count == 1 && found.named))
        return RS_LOOKS_HEADER;
    const bool mostly_like = 2 * found.words_like >= rs_cells_filled(rows[0]);
    return mostly_like && !found.named && !found.words_unlike && count > 2 ? RS_LOOKS_DATA
                                                                           : RS_LOOKS_UNSURE;
}

/* The number of cells that the table's rows fill. A wide row counts for many titles. */
static size_t usual_fill(const rs_cells *rows, size_t count)
{
    size_t *fills = rs_alloc(count, sizeof *fills);
    for (size_t i = 0; i < count; i++)
        fills[i] = rs_cells_filled(rows[i]);
    size_t usual = 0, most_cells = 0;
    for (size_t i = 0; i < count; i++) {
        size_t cells = 0;
        for (size_t j = 0; j < count; j++)
            cells += fills[j] == fills[i] ? rs_max(1, fills[i] * (fills[i] - 1)) : 0;
        if (cells > most_cells) {
            most_cells = cells;
            usual = fills[i];
        }
    }
    free(fills);
    return usual;
}

static bool is_wordy(rs_cells row)
{
    for (size_t i = 0; i < rs_cells_extent(row); i++)
        if (kind_at(row, i) != RS_CELL_WORDS)
            return false;
    return true;
}

static bool reads_as_title(rs_cells row)
{
    const rs_text label = rs_cells_label(row);
    bool has_title_word =
        label.length && (label.bytes[0] == '#' || label.bytes[label.length - 1] == ':');
    for (size_t i = 0; i < row.count; i++)
        has_title_word |=
            rs_text_has_word(text_at(row, i), title_words) || kind_at(row, i) == RS_CELL_MOMENT;
    return has_title_word && rs_cells_filled(row) <= WIDEST_TITLE;
}

/* Whether the first row is a title, or groups the columns, above the header in the second. */
static bool gives_way(const rs_cells *rows, size_t count)
{
    if (count < 2)
        return false;
    const size_t filled = rs_cells_filled(rows[0]), next_filled = rs_cells_filled(rows[1]);
    const bool is_narrower = rs_cells_extent(rows[0]) < rs_cells_extent(rows[1]);
    if (has_blank_corner(rows, count))
        return false;
    if (is_plainly_header(rows + 1, count - 1))
        return filled < next_filled ||
               (count > 3 && filled == next_filled && reads_as_title(rows[0]));
    if (filled >= next_filled)
        return false;
    if (is_wordy(rows[1]))
        return (is_narrower && filled + 2 <= next_filled &&
                rs_looks_judge(rows + 1, count - 1) == RS_LOOKS_HEADER) ||
               contrast_of(rows + 1, count - 1).named > contrast_of(rows, count).named;
    return false;
}

/* Titles and notes have far fewer cells filled than the table's rows. Lines of a name and a value
 * may have nearly as many, and so the table starts at the first fuller row if that is a header. */
size_t rs_looks_start(const rs_cells *rows, size_t count)
{
    const size_t usual = usual_fill(rows, count);
    size_t start = 0;
    while (2 * rs_cells_filled(rows[start]) < usual ||
           (usual > 1 && rs_cells_filled(rows[start]) == 1 && rs_cells_extent(rows[start]) == 1))
        start++;
    if (start && rs_cells_filled(rows[start - 1]) > 1 &&
        rs_looks_judge(rows + start, count - start) == RS_LOOKS_DATA)
        return start - 1;
    size_t full = start;
    while (rs_cells_filled(rows[full]) < usual)
        full++;
    if (full > start && !has_blank_corner(rows + start, count - start) &&
        is_plainly_header(rows + full, count - full))
        start = full;
    while (gives_way(rows + start, count - start))
        start++;
    return start;
}
