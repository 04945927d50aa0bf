/* Find a table's header, and the job's fields in it. */
#include "source/header.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/cells.h"
#include "source/names.h"
#include "source/sheet.h"

enum { NAMES_SHOWN = 12, NAME_BYTES_SHOWN = 40, OWN_COLUMNS = 2 };

/* Blank cells are NULL, and the others terminated text. None of those may come out empty, or a
 * rejects file would be narrower than its source: so an error is its code, and a NUL is "?". */
static rs_cells names_in(rs_cells row, rs_arena *arena)
{
    const bool is_rejects = rs_header_is_rejects(row);
    const size_t width = rs_cells_extent(row);
    rs_value *names = rs_arena_array(arena, width, sizeof *names);
    for (size_t i = 0; i < width; i++) {
        if (rs_cell_is_blank(&row.cells[i]))
            continue;
        const rs_value cell = is_rejects ? rs_sheet_restore(row.cells[i], arena) : row.cells[i];
        const rs_text name =
            cell.kind == RS_FAULT ? rs_sheet_error_in(&cell) : rs_value_show(arena, &cell);
        char *copy = rs_arena_copy(arena, name.bytes, name.length);
        for (char *nul = copy; (nul += strlen(nul)) < copy + name.length;)
            *nul = '?';
        names[i] = rs_value_text(copy, name.length);
    }
    return (rs_cells){names, width, row.line};
}

/* How many columns `field` could mean; *column is one of them. */
static size_t find_column(size_t *column, rs_cells names, const char *field)
{
    bool (*const tests[])(rs_text, rs_text) = {rs_text_equal, rs_field_alike};
    const rs_text wanted = rs_text_of(field);
    size_t found = 0;
    for (size_t test = 0; test < RS_COUNT(tests) && !found; test++) {
        for (size_t i = 0; i < names.count; i++) {
            if (names.cells[i].length && tests[test](rs_value_bytes(&names.cells[i]), wanted)) {
                *column = i;
                found++;
            }
        }
    }
    return found;
}

static size_t count_fields(const rs_shape *shape)
{
    size_t count = shape->field_count;
    for (size_t i = 0; i < shape->part_count; i++)
        count += count_fields(&shape->parts[i]);
    return count;
}

static size_t count_present(const rs_shape *shape, rs_cells names)
{
    size_t count = 0, column;
    for (size_t i = 0; i < shape->field_count; i++)
        count += find_column(&column, names, shape->fields[i]) > 0;
    for (size_t i = 0; i < shape->part_count; i++)
        count += count_present(&shape->parts[i], names);
    return count;
}

bool rs_header_offer(rs_header_search *search, rs_cells row)
{
    const rs_shape *shape = search->reader->shape;
    rs_arena scratch = {0};
    const rs_cells names = names_in(row, &scratch);
    const size_t present = count_present(shape, names);
    rs_arena_free(&scratch);
    if (!names.count)
        return false;
    /* Among rows that have as many of the fields, a row of several cells beats a title. */
    const size_t score = 1 + 2 * present + (names.count > 1);
    if (score > search->score) {
        search->nearest = row;
        search->score = score;
    }
    return present == count_fields(shape);
}

bool rs_header_is_near(const rs_header_search *search)
{
    return search->score > 2;
}

rs_status rs_header_refuse(const rs_header_search *search, rs_error *err)
{
    if (search->score)
        return rs_header_adopt(search->reader, search->nearest, err);
    const bool stated = search->reader->layout.spec->header > 0;
    return rs_fail(err, RS_EJOB, search->reader->name,
                   stated ? "check the source's header setting" : "check that the file is complete",
                   "the file has no header: %s",
                   stated ? "that line is empty" : "it is empty, or its first 50 lines are");
}

/* The number of columns that the most cells agree on. */
static size_t usual_extent(const rs_cells *rows, size_t count)
{
    size_t usual = 0, most_cells = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t extent = rs_cells_extent(rows[i]);
        size_t cells = 0;
        for (size_t j = 0; j < count; j++)
            cells += rs_cells_extent(rows[j]) == extent ? extent : 0;
        if (cells > most_cells) {
            most_cells = cells;
            usual = extent;
        }
    }
    return usual;
}

static bool is_wordy(rs_cells row)
{
    for (size_t i = 0; i < rs_cells_extent(row); i++) {
        const rs_value *cell = &row.cells[i];
        if (cell->kind != RS_TEXT || !cell->length ||
            (cell->bytes[0] >= '0' && cell->bytes[0] <= '9'))
            return false;
    }
    return true;
}

/* A row with gaps above a full row of words only groups the columns. */
static bool is_banner(rs_cells row, rs_cells next)
{
    return rs_cells_filled(row) + 2 <= rs_cells_extent(next) && is_wordy(next);
}

/* Titles and notes are narrower than the table, or have far fewer cells filled than its rows. */
size_t rs_header_guess(const rs_cells *rows, size_t count)
{
    const size_t extent = usual_extent(rows, count);
    size_t fullest = 0;
    for (size_t i = 0; i < count; i++)
        if (rs_cells_extent(rows[i]) == extent)
            fullest = rs_max(fullest, rs_cells_filled(rows[i]));
    for (size_t i = 0; i < count; i++)
        if (rs_cells_extent(rows[i]) >= extent && 2 * rs_cells_filled(rows[i]) >= fullest)
            return i + (i + 1 < count && is_banner(rows[i], rows[i + 1]));
    return 0;
}

static bool is_named(rs_cells row, size_t column, const char *name)
{
    return column < row.count && row.cells[column].kind == RS_TEXT &&
           rs_text_equal(rs_value_bytes(&row.cells[column]), rs_text_of(name));
}

bool rs_header_is_rejects(rs_cells row)
{
    return is_named(row, 0, RS_LINE_FIELD) && is_named(row, 1, RS_REASON_FIELD);
}

rs_cells rs_header_of_numbers(size_t count, rs_arena *arena)
{
    rs_value *cells = rs_arena_array(arena, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = rs_value_integer((int64_t)i + 1);
    return (rs_cells){cells, count, 0};
}

rs_cells rs_header_of_names(const char *const *names, size_t count, rs_arena *arena)
{
    rs_value *cells = rs_arena_array(arena, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = rs_value_string(names[i]);
    return (rs_cells){cells, count, 0};
}

/* The hint for a field that is not there: the nearest name, or else the first few. */
static void advise(rs_buffer *hint, const rs_layout *layout, const char *field)
{
    rs_nearest nearest = {.typed = field};
    for (size_t i = 0; i < layout->width; i++)
        if (*layout->names[i])
            rs_nearest_offer(&nearest, layout->names[i]);
    if (nearest.best && layout->spec->header != RS_HEADER_NONE) {
        rs_buffer_format(hint, "did you mean \"%s\"?", nearest.best);
        return;
    }
    rs_buffer_text(hint, "its fields are");
    for (size_t i = 0; i < rs_min(layout->width, NAMES_SHOWN); i++)
        rs_buffer_format(hint, "%s \"%.*s\"", i ? "," : "", NAME_BYTES_SHOWN, layout->names[i]);
    if (layout->width > NAMES_SHOWN)
        rs_buffer_format(hint, " and %zu more", layout->width - NAMES_SHOWN);
    else if (layout->width == 1 && layout->separator)
        rs_buffer_text(hint, "; if that is several, set the source's separator");
}

static rs_status refuse_field(const rs_reader *reader, const rs_shape *shape, size_t slot,
                              size_t found, rs_error *err)
{
    const char *field = shape->fields[slot];
    const char *user = shape->wheres && shape->wheres[slot] ? shape->wheres[slot] : "the job";
    if (found)
        return rs_fail(err, RS_EJOB, reader->name, "give each of those columns a name of its own",
                       "field \"%s\", which %s uses, is ambiguous: %zu columns have that name",
                       field, user, found);
    rs_buffer hint = {0};
    advise(&hint, &reader->layout, field);
    rs_error_set(err, RS_EJOB, reader->name, rs_buffer_string(&hint),
                 "the source has no field \"%s\", which %s uses", field, user);
    rs_buffer_free(&hint);
    return RS_EJOB;
}

static rs_status pick(size_t *picks, rs_reader *reader, const rs_shape *shape, rs_cells names,
                      rs_error *err)
{
    if (shape->each)
        return rs_fail(err, RS_EJOB, reader->name, "remove it, or read JSON or XML",
                       "a table has no repeated parts, so a <child> cannot have each=\"%s\"",
                       shape->each);
    for (size_t slot = 0; slot < shape->field_count; slot++) {
        size_t *column = &picks[reader->layout.pick_count++];
        const size_t found = find_column(column, names, shape->fields[slot]);
        if (found != 1)
            return refuse_field(reader, shape, slot, found, err);
    }
    rs_status status = RS_OK;
    for (size_t i = 0; i < shape->part_count && status == RS_OK; i++)
        status = pick(picks, reader, &shape->parts[i], names, err);
    return status;
}

static rs_status lay_out(rs_reader *reader, rs_cells names, rs_error *err)
{
    rs_layout *layout = &reader->layout;
    if (names.count - layout->own_columns > RS_MAX_FIELDS)
        return rs_fail(err, RS_EJOB, reader->name, "export only the columns that the job needs",
                       "the source has more fields than the limit of 2,000");
    const size_t room = reader->shape ? count_fields(reader->shape) : names.count;
    size_t *picks = rs_arena_array(reader->arena, room, sizeof *picks);
    layout->picks = picks;
    layout->width = names.count;
    layout->names = rs_arena_array(reader->arena, names.count, sizeof *layout->names);
    for (size_t i = 0; i < names.count; i++) {
        layout->names[i] = names.cells[i].length ? names.cells[i].bytes : "";
        if (!reader->shape && names.cells[i].length && i >= layout->own_columns)
            picks[layout->pick_count++] = i;
    }
    return reader->shape ? pick(picks, reader, reader->shape, names, err) : RS_OK;
}

rs_status rs_header_adopt(rs_reader *reader, rs_cells header, rs_error *err)
{
    rs_layout *layout = &reader->layout;
    layout->header_line = header.line;
    layout->is_rejects = header.line && rs_header_is_rejects(header);
    layout->own_columns = layout->is_rejects ? OWN_COLUMNS : 0;
    const rs_status status = lay_out(reader, names_in(header, reader->arena), err);
    if (status != RS_OK && header.line)
        rs_error_locate(err, reader->name, header.line);
    return status;
}
