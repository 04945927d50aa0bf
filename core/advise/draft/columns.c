/* Guess the fields of a fixed-width file from its columns of blanks. */
#include "advise/draft/columns.h"

#include "base/text.h"
#include "source/looks.h"

enum { WIDEST = 2000, TITLE_LINES = 10, TRAILER_LINES = 2, ROWS_JUDGED = 100 };

/* A line with one byte for each character, which is '?' if it is not ASCII. */
static const char *flatten(const char *line, rs_arena *arena)
{
    char *flat = rs_arena_array(arena, WIDEST + 1, 1);
    rs_text rest = rs_text_of(line);
    for (size_t i = 0; i < WIDEST && rest.length; i++) {
        const int32_t character = rs_text_next(&rest);
        flat[i] = (char)(character > 0 && character < 0x80 ? character : '?');
    }
    return flat;
}

static bool is_inked(const char *flat, size_t column)
{
    return flat[column] && flat[column] != ' ';
}

static bool is_rule(const char *flat)
{
    return !flat[strspn(flat, " -=_+")];
}

static bool has_gap(const char *flat)
{
    const char *blank = strchr(flat + strspn(flat, " "), ' ');
    return blank && blank[strspn(blank, " ")];
}

/* A form feed starts a page, and so a title. */
static bool shows_columns(const char *flat)
{
    return !is_rule(flat) && flat[0] != '\f';
}

/* Columns in a row, each of which some line has a character in. */
typedef struct {
    size_t start, end;
} span;

typedef struct {
    span at[WIDEST / 2];
    size_t count;
} spans;

static void find_spans(spans *out, const char *const *flat, size_t from, size_t to)
{
    out->count = 0;
    for (size_t column = 0; column < WIDEST; column++) {
        size_t line = from;
        while (line < to && (!is_inked(flat[line], column) || !shows_columns(flat[line])))
            line++;
        if (line == to)
            continue;
        if (!out->count || out->at[out->count - 1].end < column)
            out->at[out->count++].start = column;
        out->at[out->count - 1].end = column + 1;
    }
}

static bool has_ink(const char *flat, span in)
{
    for (size_t column = in.start; column < in.end; column++)
        if (is_inked(flat, column))
            return true;
    return false;
}

/* A title does not: it fills few of the columns, or runs through the blanks between them. */
static bool fits(const char *flat, const spans *body)
{
    size_t filled = 0, crossed = 0, aligned = 0;
    for (size_t i = 0; i < body->count; i++) {
        const span in = body->at[i];
        const size_t next = i + 1 < body->count ? body->at[i + 1].start : in.end;
        filled += has_ink(flat, (span){in.start, next});
        aligned += !in.start || !is_inked(flat, in.start - 1);
        crossed += next > in.end && strcspn(flat + in.end, " ") >= next - in.end;
    }
    const bool is_prose = !strstr(flat, "  ") && aligned < body->count;
    return !is_prose && 2 * filled > body->count && 4 * crossed < body->count;
}

static bool has_digit_word(const char *flat)
{
    for (const char *at = flat; *at; at++)
        if (*at >= '0' && *at <= '9' && (at == flat || at[-1] == ' ' || at[-1] == '-'))
            return true;
    return false;
}

/* Whether the first of the lines is a heading, to judge by what they have in each span. */
static rs_looks judge_top(const spans *all, const char *const *flat, size_t count, rs_arena *arena)
{
    rs_cells *rows = rs_arena_array(arena, count, sizeof *rows);
    for (size_t line = 0; line < count; line++) {
        rs_value *cells = rs_arena_array(arena, all->count, sizeof *cells);
        for (size_t i = 0; i < all->count; i++) {
            const char *start = flat[line] + all->at[i].start;
            cells[i] = rs_value_text(start, strnlen(start, all->at[i].end - all->at[i].start));
        }
        rows[line] = (rs_cells){cells, all->count, line};
    }
    return rs_looks_judge(rows, count);
}

/* What has no heading of its own, such as a second word, belongs to the column before it. */
static void join_unheaded(spans *all, const char *heading)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (kept && !has_ink(heading, all->at[i]))
            all->at[kept - 1].end = all->at[i].end;
        else
            all->at[kept++] = all->at[i];
    }
    all->count = kept;
}

static size_t count_inked(const char *const *flat, size_t from, size_t to, size_t column)
{
    size_t count = 0;
    for (size_t line = from; line < to; line++)
        count += is_inked(flat[line], column);
    return count;
}

/* Longer values grow into the blanks: text to the right, and numbers to the left. */
static size_t boundary(span before, span next, const char *const *flat, size_t from, size_t to)
{
    if (count_inked(flat, from, to, next.end - 1) <= count_inked(flat, from, to, next.start))
        return next.start;
    const bool is_flush = count_inked(flat, from, to, before.end - 1) == to - from;
    return is_flush ? before.end + 1 : (before.end + next.start + 1) / 2;
}

static const char *name_field(const rs_column_guess *guess, const char *heading, rs_arena *arena)
{
    const rs_fixed_field *field = &guess->fields[guess->count];
    rs_text rest = rs_text_of(heading ? heading : ""), name = rest;
    for (size_t i = 0; i < field->start + field->width && rest.length; i++) {
        rs_text_next(&rest);
        if (i < field->start)
            name = rest;
    }
    name = rs_text_trim((rs_text){name.bytes, (size_t)(rest.bytes - name.bytes)});
    bool is_usable = name.length > 0;
    for (size_t i = 0; i < guess->count; i++)
        is_usable &= !rs_text_alike(name, rs_text_of(guess->fields[i].name));
    for (size_t i = 0; i < name.length; i++)
        is_usable &= (unsigned char)name.bytes[i] >= ' ';
    return is_usable ? rs_arena_copy(arena, name.bytes, name.length)
                     : rs_arena_format(arena, "field_%zu", guess->count + 1);
}

static bool is_delimited(const char *const *flat, size_t from, size_t to)
{
    for (const char *delimiter = ",;|\t"; *delimiter; delimiter++) {
        size_t lines = 0;
        for (size_t line = from; line < to; line++)
            lines += strchr(flat[line], *delimiter) != NULL;
        if (strchr(flat[from], *delimiter) && 2 * lines > to - from)
            return true;
    }
    return false;
}

static bool is_padded(const char *const *flat, size_t from, size_t to)
{
    size_t padded = 0;
    for (size_t line = from; line < to; line++) {
        const char *blanks = strstr(flat[line] + strspn(flat[line], " "), "  ");
        padded += blanks && blanks[strspn(blanks, " ")];
    }
    return 2 * padded >= to - from;
}

/* The lines from the headings, or else the first row, to the last row. */
typedef struct {
    size_t top, end;
} table_lines;

/* The middle of the file shows the columns, and the table is the lines around it that fit them. */
static table_lines find_table(spans *all, const char *const *flat, size_t count)
{
    size_t top = rs_min(count / 2, TITLE_LINES);
    size_t end = count - (count > TITLE_LINES ? TRAILER_LINES : 0);
    if (end == count && top + 1 < end && strstr(flat[top], "  ") && !strstr(flat[end - 1], "  ")) {
        find_spans(all, flat, top, end - 1);
        end -= !fits(flat[end - 1], all);
    }
    find_spans(all, flat, top, end);
    while (end < count && fits(flat[end], all))
        end++;
    for (size_t line = top; line-- > 0;)
        if (!is_rule(flat[line]) && fits(flat[line], all))
            top = line;

    /* A rule of dashes near the top lies under the headings. */
    for (size_t line = top + 2; line < rs_min(top + 4, end); line++)
        if (is_rule(flat[line]) && !has_digit_word(flat[line - 1]))
            top = line - 1;
    /* Headings need not stand over their values if a rule in several pieces marks the columns. */
    if (top >= 2 && is_rule(flat[top - 1]) && has_gap(flat[top - 1]) && has_digit_word(flat[top]))
        top -= 2;
    return (table_lines){top, end};
}

rs_column_guess rs_guess_columns(const char *const *lines, size_t count, rs_arena *arena)
{
    const char **flat = rs_arena_array(arena, count, sizeof *flat);
    for (size_t i = 0; i < count; i++)
        flat[i] = flatten(lines[i], arena);
    spans *all = rs_arena_take(arena, sizeof *all);
    const table_lines table = find_table(all, flat, count);
    const size_t top = table.top, end = table.end;
    if (!all->count)
        return (rs_column_guess){0};
    find_spans(all, flat, top, end);
    const bool is_ruled = top + 1 < count && is_rule(flat[top + 1]);
    const rs_looks looks = is_ruled ? RS_LOOKS_HEADER
                           : has_digit_word(flat[top])
                               ? RS_LOOKS_DATA
                               : judge_top(all, flat + top, rs_min(end - top, ROWS_JUDGED), arena);
    const bool has_heading = looks != RS_LOOKS_DATA;
    rs_column_guess guess = {.first_row = top + has_heading + is_ruled,
                             .may_be_row = looks == RS_LOOKS_UNSURE};
    if (has_heading)
        join_unheaded(all, flat[top]);
    guess.fields = rs_arena_array(arena, all->count, sizeof *guess.fields);
    for (size_t start = 0; guess.count < all->count; guess.count++) {
        const span *in = &all->at[guess.count];
        const size_t stop = guess.count + 1 < all->count
                                ? boundary(in[0], in[1], flat, rs_min(guess.first_row, end), end)
                                : in->end + RS_LAST_FIELD_ROOM;
        rs_fixed_field *field = &guess.fields[guess.count];
        *field = (rs_fixed_field){.start = start, .width = stop - start};
        field->name = name_field(&guess, has_heading ? lines[top] : NULL, arena);
        start = stop;
    }
    guess.is_convincing = guess.count > 1 && end - top > 1 && is_padded(flat, top, end) &&
                          !is_delimited(flat, top, end);
    return guess;
}
