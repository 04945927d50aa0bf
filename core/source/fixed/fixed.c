/* Lines of text whose fields are known by their places, which are counted in characters. */
#include "base/text.h"
#include "expr/eval.h"
#include "source/cells.h"
#include "source/fixed/pages.h"
#include "source/header.h"
#include "source/sheet.h"

typedef struct {
    rs_page_titles titles;
    rs_arena arena;
} fixed_reader;

static rs_status fixed_open(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    if (!spec->fixed_count)
        return rs_fail(err, RS_EJOB, spec->where,
                       "add <field name=\"NAME\" start=\"1\" width=\"10\"/> for each column",
                       "a fixed-width source needs a <field>");
    const rs_status status = rs_input_decode(&reader->input, spec->encoding, spec->where, err);
    if (status != RS_OK)
        return status;
    reader->state = rs_alloc(1, sizeof(fixed_reader));
    const char **names = rs_arena_array(reader->arena, spec->fixed_count, sizeof *names);
    for (size_t i = 0; i < spec->fixed_count; i++)
        names[i] = spec->fixed[i].name;
    reader->layout.description = rs_arena_format(reader->arena, "fixed width, %s",
                                                 spec->encoding ? spec->encoding : "UTF-8");
    return rs_header_adopt(reader, rs_header_of_names(names, spec->fixed_count, reader->arena),
                           err);
}

static bool is_ascii(rs_text line)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < line.length; i++)
        bits |= (unsigned char)line.bytes[i];
    return bits < 0x80;
}

/* What is left of a line, after `column` characters. */
typedef struct {
    rs_text rest;
    size_t column;
    bool is_ascii;
} cursor;

/* Move to `column`, or to the end of the line, and return what was passed. */
static rs_text advance(cursor *at, size_t column)
{
    const char *start = at->rest.bytes;
    if (at->is_ascii) {
        const size_t step = rs_min(column - at->column, at->rest.length);
        at->rest = (rs_text){start + step, at->rest.length - step};
        at->column += step;
    }
    for (; at->column < column && at->rest.length; at->column++)
        rs_text_next(&at->rest);
    return (rs_text){start, (size_t)(at->rest.bytes - start)};
}

/* Fill in a cell for each field. Returns how many there are, which is fewer if the line ends
 * inside a field other than the last. */
static size_t cut(rs_value *cells, rs_text line, const rs_source_spec *spec)
{
    cursor at = {line, 0, is_ascii(line)};
    for (size_t i = 0; i < spec->fixed_count; i++) {
        const rs_fixed_field *field = &spec->fixed[i];
        const size_t end = field->start + field->width;
        advance(&at, field->start);
        const rs_text text = rs_text_trim(advance(&at, end));
        cells[i] = text.length ? rs_value_text(text.bytes, text.length) : (rs_value){0};
        if (at.column > field->start && at.column < end)
            return i + 1;
    }
    return spec->fixed_count;
}

static rs_cells fixed_row(const rs_record *record, rs_arena *arena)
{
    const rs_source_spec *spec = record->origin->layout->spec;
    rs_value *cells = rs_arena_take(arena, spec->fixed_count * sizeof *cells);
    return (rs_cells){cells, cut(cells, record->raw, spec), record->line};
}

static void take(rs_record *record, const rs_layout *layout, rs_arena *arena)
{
    const rs_source_spec *spec = layout->spec;
    rs_value *all = rs_arena_take(arena, spec->fixed_count * sizeof *all);
    const size_t count = cut(all, record->raw, spec);
    if (count < spec->fixed_count) {
        const rs_fixed_field *field = &spec->fixed[count - 1];
        const char *detail =
            rs_arena_format(arena, "it ends inside %s (characters %zu to %zu)", field->name,
                            field->start + 1, field->start + field->width);
        rs_record_spoil(record, layout, "the line is too short", detail, arena);
        return;
    }
    const bool has_nul = memchr(record->raw.bytes, '\0', record->raw.length);
    rs_value *cells = rs_arena_take(arena, layout->pick_count * sizeof *cells);
    for (size_t i = 0; i < layout->pick_count; i++) {
        cells[i] = layout->picks[i] < count ? all[layout->picks[i]] : (rs_value){0};
        if (rs_layout_interprets(layout))
            cells[i] = rs_cell_interpret(cells[i], layout, arena);
        if (has_nul)
            cells[i] = rs_cell_vetted(cells[i]);
    }
    record->item.cells = cells;
}

/* A pattern need not allow for the spaces that pad a line to its full length. */
static bool is_ignored(rs_text line, rs_text pattern)
{
    rs_text unpadded = line;
    while (unpadded.length && unpadded.bytes[unpadded.length - 1] == ' ')
        unpadded.length--;
    return rs_like(unpadded, pattern) || rs_like(line, pattern);
}

static rs_status read_line(rs_text *line, rs_record *record, rs_input *input, rs_error *err)
{
    rs_place at = input->start;
    const rs_status status = rs_input_line(line, input, &at, err);
    if (status != RS_OK)
        return status;
    record->line = at.line;
    rs_input_pass(input, &at, line->length);
    rs_input_consume(input, at);
    return RS_OK;
}

/* A heading over one field may as well be a value, and many skipped lines are more than titles. */
static void keep_title(rs_reader *reader, rs_text line)
{
    const rs_source_spec *spec = reader->layout.spec;
    fixed_reader *fixed = reader->state;
    if (spec->skips_repeated_header ||
        (spec->fixed_count > 1 && spec->skip_lines <= RS_HEADER_LINES))
        rs_page_titles_add(
            &fixed->titles,
            (rs_text){rs_arena_copy(&fixed->arena, line.bytes, line.length), line.length});
}

static bool is_row(rs_record *record, rs_text line, rs_reader *reader, rs_arena *arena)
{
    const rs_source_spec *spec = reader->layout.spec;
    const fixed_reader *fixed = reader->state;
    if (!rs_text_trim(line).length || (spec->ignore && is_ignored(line, rs_text_of(spec->ignore))))
        return false;
    if (record->line <= spec->skip_lines) {
        keep_title(reader, line);
        return false;
    }
    record->raw = line;
    return !rs_page_omits(record, reader, &fixed->titles, arena);
}

static rs_status fixed_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    rs_text line;
    do {
        const rs_status status = read_line(&line, record, &reader->input, err);
        if (status != RS_OK)
            return status;
    } while (!is_row(record, line, reader, arena));
    record->raw = (rs_text){rs_arena_copy(arena, line.bytes, line.length), line.length};
    if (!record->malformed)
        take(record, &reader->layout, arena);
    return RS_OK;
}

static void fixed_close(rs_reader *reader)
{
    fixed_reader *fixed = reader->state;
    rs_arena_free(&fixed->arena);
    free(fixed);
}

const rs_format rs_fixed_format = {.rejects = &rs_sheet_rejects,
                                   .open = fixed_open,
                                   .next = fixed_next,
                                   .close = fixed_close,
                                   .row = fixed_row};
