/* Find a table's header, and the job's fields in it. */
#include "source/header.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/cells.h"
#include "source/names.h"
#include "source/sheet.h"

enum { MISSING_BYTES_SHOWN = 1400, NAMES_SHOWN = 12, NAME_BYTES_SHOWN = 40, OWN_COLUMNS = 2 };

#define UNHEADED "column "

/* A header as it is written, and with a name for each column. */
typedef struct {
    const char **headings, **names;
    size_t width, headed;
} column_names;

/* No cell that is filled may come out empty, or a rejects file would be narrower than its source:
 * so an error is its code, and a NUL is "?". */
static const char *heading_in(rs_value cell, bool is_rejects, rs_arena *arena)
{
    if (rs_cell_is_blank(&cell))
        return "";
    cell = is_rejects ? rs_sheet_restore(cell, arena) : cell;
    const rs_text name =
        cell.kind == RS_FAULT ? rs_sheet_error_in(&cell) : rs_value_show(arena, &cell);
    char *copy = rs_arena_copy(arena, name.bytes, name.length);
    for (char *nul = copy; (nul += strlen(nul)) < copy + name.length;)
        *nul = '?';
    return copy;
}

/* "column 3" for no heading; "note (1)" and "note (2)" for one that is there twice. */
static const char *name_of(const column_names *all, size_t column, rs_arena *arena)
{
    const char *heading = all->headings[column];
    if (!*heading)
        return rs_arena_format(arena, UNHEADED "%zu", column + 1);
    size_t place = 0, count = 0;
    for (size_t i = 0; i < rs_min(all->headed, RS_MAX_FIELDS); i++) {
        count += strcmp(all->headings[i], heading) == 0;
        place = i == column ? count : place;
    }
    return count > 1 ? rs_arena_format(arena, "%s (%zu)", heading, place) : heading;
}

bool rs_header_lacks_name(const char *field)
{
    const size_t length = strlen(UNHEADED);
    return strncmp(field, UNHEADED, length) == 0 &&
           strspn(field + length, "0123456789") == strlen(field + length);
}

static column_names names_in(rs_cells row, const rs_source_spec *spec, rs_arena *arena)
{
    const bool is_rejects = rs_header_is_rejects(row);
    column_names all = {.headed = rs_cells_extent(row)};
    /* One column past the limit is enough to be refused. */
    const size_t stated = is_rejects || !all.headed ? 0 : rs_min(spec->columns, RS_MAX_FIELDS + 1);
    all.width = rs_max(all.headed, stated);
    all.headings = rs_arena_array(arena, all.width, sizeof *all.headings);
    all.names = rs_arena_array(arena, all.width, sizeof *all.names);
    for (size_t i = 0; i < all.width; i++)
        all.headings[i] = i < all.headed ? heading_in(row.cells[i], is_rejects, arena) : "";
    for (size_t i = 0; i < all.width; i++)
        all.names[i] = name_of(&all, i, arena);
    return all;
}

/* How many columns `field` could mean; *column is one of them. */
static size_t find_column(size_t *column, const column_names *all, const char *field)
{
    const struct {
        const char **among;
        bool (*fits)(rs_text, rs_text);
    } tries[] = {{all->headings, rs_text_equal},
                 {all->headings, rs_field_alike},
                 {all->names, rs_field_alike}};
    const rs_text wanted = rs_text_of(field);
    size_t found = 0;
    for (size_t t = 0; t < RS_COUNT(tries) && !found; t++) {
        for (size_t i = 0; i < all->width; i++) {
            if (*tries[t].among[i] && tries[t].fits(rs_text_of(tries[t].among[i]), wanted)) {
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

static size_t count_present(const rs_shape *shape, const column_names *names)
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
    const column_names names = names_in(row, search->reader->layout.spec, &scratch);
    const size_t present = count_present(shape, &names);
    rs_arena_free(&scratch);
    if (!names.headed)
        return false;
    /* Among rows that have as many of the fields, a row of several cells beats a title. */
    const size_t score = 1 + 2 * present + (names.headed > 1);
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

static bool is_listed(const rs_names *list, const char *field)
{
    for (size_t i = 0; i < list->count; i++)
        if (rs_field_alike(rs_text_of(list->names[i]), rs_text_of(field)))
            return true;
    return false;
}

static void list_missing(rs_names *missing, const rs_shape *shape, const column_names *names,
                         rs_arena *arena)
{
    for (size_t slot = 0, column; slot < shape->field_count; slot++) {
        if (find_column(&column, names, shape->fields[slot]) ||
            is_listed(missing, shape->fields[slot]))
            continue;
        missing->names =
            rs_arena_append(arena, missing->names, missing->count, sizeof *missing->names);
        missing->names[missing->count++] = shape->fields[slot];
    }
    for (size_t i = 0; i < shape->part_count; i++)
        if (!shape->parts[i].each)
            list_missing(missing, &shape->parts[i], names, arena);
}

/* Name each missing field after the first, as far as an error has room. */
static void name_other_missing(rs_buffer *out, const rs_reader *reader, const column_names *names)
{
    rs_names missing = {0};
    list_missing(&missing, reader->shape, names, reader->arena);
    size_t i = 1;
    for (; i < missing.count && out->length < MISSING_BYTES_SHOWN; i++)
        rs_buffer_format(out, "%s \"%.*s\"", i == 1 ? "; it also lacks" : ",", NAME_BYTES_SHOWN,
                         missing.names[i]);
    if (i < missing.count)
        rs_buffer_format(out, " and %zu more", missing.count - i);
}

static rs_status refuse_field(const rs_reader *reader, const column_names *names,
                              const rs_shape *shape, size_t slot, size_t found, rs_error *err)
{
    const char *field = shape->fields[slot];
    const char *user = shape->wheres ? shape->wheres[slot] : NULL;
    if (!user || !*user)
        user = "the job";
    if (found)
        return rs_fail(err, RS_EJOB, reader->name,
                       "write it as in its heading; if two are the same, add (1) or (2) to it",
                       "field \"%s\", which %s uses, is ambiguous: %zu columns have that name",
                       field, user, found);
    rs_buffer hint = {0}, others = {0};
    name_other_missing(&others, reader, names);
    advise(&hint, &reader->layout, field);
    rs_error_set(err, RS_EJOB, reader->name, rs_buffer_string(&hint),
                 "the source has no field \"%s\", which %s uses%s", field, user,
                 rs_buffer_string(&others));
    rs_buffer_free(&others);
    rs_buffer_free(&hint);
    return RS_EJOB;
}

static rs_status pick(size_t *picks, rs_reader *reader, const rs_shape *shape,
                      const column_names *names, rs_error *err)
{
    if (shape->each)
        return rs_fail(err, RS_EJOB, reader->name, "remove it, or read JSON or XML",
                       "a table has no repeated parts, so a <child> cannot have each=\"%s\"",
                       shape->each);
    for (size_t slot = 0; slot < shape->field_count; slot++) {
        size_t *column = &picks[reader->layout.pick_count++];
        const size_t found = find_column(column, names, shape->fields[slot]);
        if (found != 1)
            return refuse_field(reader, names, shape, slot, found, err);
    }
    rs_status status = RS_OK;
    for (size_t i = 0; i < shape->part_count && status == RS_OK; i++)
        status = pick(picks, reader, &shape->parts[i], names, err);
    return status;
}

static rs_status lay_out(rs_reader *reader, column_names names, rs_error *err)
{
    rs_layout *layout = &reader->layout;
    if (names.width - layout->own_columns > RS_MAX_FIELDS)
        return rs_fail(err, RS_EJOB, reader->name, "export only the columns that the job needs",
                       "the source has more fields than the limit of 2,000");
    const size_t room = reader->shape ? count_fields(reader->shape) : names.width;
    size_t *picks = rs_arena_array(reader->arena, room, sizeof *picks);
    layout->picks = picks;
    layout->headings = names.headings;
    layout->names = names.names;
    layout->width = names.width;
    layout->headed = names.headed;
    if (reader->shape)
        return pick(picks, reader, reader->shape, &names, err);
    for (size_t i = layout->own_columns; i < names.width; i++)
        picks[layout->pick_count++] = i;
    return RS_OK;
}

rs_status rs_header_adopt(rs_reader *reader, rs_cells header, rs_error *err)
{
    rs_layout *layout = &reader->layout;
    layout->header_line = header.line;
    layout->is_rejects = header.line && rs_header_is_rejects(header);
    layout->own_columns =
        layout->is_rejects ? OWN_COLUMNS + is_named(header, OWN_COLUMNS, RS_FILE_FIELD) : 0;
    const rs_status status = lay_out(reader, names_in(header, layout->spec, reader->arena), err);
    if (status != RS_OK && header.line)
        rs_error_locate(err, reader->name, header.line);
    return status;
}
