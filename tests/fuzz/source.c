/* Fuzzes the readers of files. An input is the file, except for a workbook. */
#include "config.h"

#include "fuzz.h"
#include "source/rejects.h"
#include "value/unicode.h"

#include <stdio.h>
#ifdef HAVE_LIBZIP
#include <zip.h>
#endif

/* Everything that a reading gave, in a form that can be compared. */
struct reading {
    rs_buffer cells;
    rs_status end;
};

static void note_item(rs_buffer *out, const rs_item *item, const rs_shape *shape, rs_arena *arena)
{
    for (size_t i = 0; i < shape->field_count; i++) {
        const rs_value *cell = &item->cells[i];
        assert(cell->kind != RS_TEXT || rs_text_is_utf8(rs_value_bytes(cell)));
        /* A rejects file keeps neither a fault's wording nor a number's kind. */
        const rs_text shown = rs_value_show(arena, cell);
        const rs_value text = shown.bytes ? rs_value_text(shown.bytes, shown.length) : *cell;
        rs_value_pack(out, cell->kind == RS_FAULT ? &(rs_value){.kind = RS_ABSENT} : &text);
    }
    for (size_t i = 0; i < shape->part_count; i++) {
        rs_buffer_varint(out, item->parts[i].count);
        for (size_t j = 0; j < item->parts[i].count; j++)
            note_item(out, &item->parts[i].items[j], &shape->parts[i], arena);
    }
}

static void note_block(rs_buffer *out, rs_block *block, const rs_shape *shape, rs_rejects *rejects)
{
    for (size_t i = 0; i < block->count; i++) {
        const rs_record *record = &block->records[i];
        rs_error err;
        assert(record->line > 0 && (!record->malformed || record->malformed->cause[0]));
        rs_record_show(&block->arena, record);
        if (!record->malformed)
            note_item(out, &record->item, shape, &block->arena);
        if (rejects && rs_rejects_add(rejects, record, "=\"a\", <b>", &err) != RS_OK)
            abort();
    }
}

/* Read in blocks of `rows`, and unless `rejects_path` is NULL reject every row to there. */
static struct reading read_all(const rs_source_spec *spec, const rs_shape *shape, size_t rows,
                               const char *rejects_path)
{
    rs_source *source;
    rs_error err;
    struct reading reading = {
        .end = rs_source_open(&source, spec, &(rs_source_options){.shape = shape}, &err)};
    rs_rejects *rejects = source && rejects_path ? rs_rejects_new(source, rejects_path, 0) : NULL;
    rs_block block = {0};
    while (reading.end == RS_OK) {
        reading.end = rs_source_next(source, &block, rows, &err);
        if (reading.end == RS_OK)
            note_block(&reading.cells, &block, shape, rejects);
    }
    assert(reading.end == RS_DONE || err.message[0]);
    uint64_t bytes;
    if (rejects && rs_rejects_sync(rejects, &bytes, &err) != RS_OK)
        abort();
    rs_arena_free(&block.arena);
    rs_rejects_free(rejects);
    rs_source_close(source);
    return reading;
}

static bool same_cells(const struct reading *a, const struct reading *b)
{
    return rs_text_equal(rs_buffer_view(&a->cells), rs_buffer_view(&b->cells));
}

/* The size of the blocks changes nothing, and rejected rows come back with the same values. */
static void read_three_ways(rs_source_spec spec, const rs_shape *shape, rs_arena *arena)
{
    const char *rejects_path = fuzz_file(arena, rs_text_of(""));
    struct reading singly = read_all(&spec, shape, 1, NULL);
    struct reading whole = read_all(&spec, shape, 1000, rejects_path);
    assert(singly.end == whole.end && same_cells(&singly, &whole));
    spec.path = rejects_path;
    struct reading rejected = read_all(&spec, shape, 1000, NULL);
    assert(whole.cells.length == 0 || (rejected.end == RS_DONE && same_cells(&whole, &rejected)));
    rs_buffer_free(&rejected.cells);
    rs_buffer_free(&whole.cells);
    rs_buffer_free(&singly.cells);
    remove(rejects_path);
}

/* Fields whose names a rejects file has for itself are left out. */
static rs_shape shape_of(const char *const *fields, size_t count, rs_arena *arena)
{
    rs_shape shape = {.fields = rs_arena_array(arena, count, sizeof *shape.fields),
                      .wheres = rs_arena_array(arena, count, sizeof *shape.wheres)};
    for (size_t i = 0; i < count; i++)
        if (!strcasestr(fields[i], "rowsmith_"))
            shape.fields[shape.field_count++] = fields[i];
    return shape;
}

/* Take every field that the source turns out to have, and any one part that repeats. */
static void read_file(rs_source_spec spec, const char *path, rs_arena *arena)
{
    static const char *const part_fields[] = {".", "id", "@id", "../id"};
    rs_source *survey;
    rs_error err;
    spec.path = path;
    if (rs_source_open(&survey, &spec, &(rs_source_options){0}, &err) != RS_OK) {
        assert(!survey && err.message[0]);
        return;
    }
    const rs_source_properties *properties = rs_source_describe(survey);
    rs_shape shape = shape_of(properties->fields, properties->field_count, arena);
    rs_shape part = shape_of(part_fields, RS_COUNT(part_fields), arena);
    for (size_t i = 0; i < properties->path_count; i++)
        part.each = properties->paths[i].repeats ? properties->paths[i].path : part.each;
    shape.parts = &part;
    shape.part_count = part.each != NULL;
    spec.record = properties->record;
    read_three_ways(spec, &shape, arena);
    rs_source_close(survey);
}

static void read_content(rs_source_spec spec, rs_text content, rs_arena *arena)
{
    const char *path = fuzz_file(arena, content);
    read_file(spec, path, arena);
    remove(path);
}

void fuzz_csv(rs_text input, rs_arena *arena)
{
    const char *nulls[] = {"NA"};
    const rs_source_spec specs[] = {
        {.type = RS_SOURCE_CSV},
        {.separator = ";", .quote = "", .header = RS_HEADER_NONE, .keep_spaces = true},
        {.quote = "'", .encoding = "CP1252", .ignore = "#%", .nulls = nulls, .null_count = 1},
    };
    for (size_t i = 0; i < RS_COUNT(specs); i++)
        read_content(specs[i], input, arena);
}

void fuzz_fixed(rs_text input, rs_arena *arena)
{
    static const rs_fixed_field fields[] = {{.name = "a", .start = 0, .width = 4},
                                            {.name = "b", .start = 5, .width = 8},
                                            {.name = "c", .start = 13, .width = 2}};
    rs_source_spec spec = {
        .type = RS_SOURCE_FIXED, .fixed = fields, .fixed_count = RS_COUNT(fields)};
    read_content(spec, input, arena);
    spec.encoding = "CP1252";
    spec.ignore = "#%";
    spec.skip_lines = 1;
    read_content(spec, input, arena);
}

void fuzz_json(rs_text input, rs_arena *arena)
{
    read_content((rs_source_spec){.type = RS_SOURCE_JSON}, input, arena);
}

void fuzz_xml(rs_text input, rs_arena *arena)
{
    read_content((rs_source_spec){.type = RS_SOURCE_XML}, input, arena);
}

#ifdef HAVE_LIBZIP
/* A changed archive would only fail its checksums, so the input is the parts, with a form feed
 * between each two. The first line of a part is its name. */
void fuzz_xlsx(rs_text input, rs_arena *arena)
{
    const char *path = fuzz_file(arena, rs_text_of(""));
    zip_t *archive = zip_open(path, ZIP_TRUNCATE, NULL);
    assert(archive);
    while (input.length) {
        rs_text part = fuzz_take(&input, '\f');
        const rs_text name = fuzz_take(&part, '\n');
        zip_source_t *bytes = zip_source_buffer(archive, part.bytes, part.length, 0);
        const zip_int64_t index =
            zip_file_add(archive, rs_arena_copy(arena, name.bytes, name.length), bytes, 0);
        if (index < 0)
            zip_source_free(bytes);
        else
            zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
    }
    if (zip_close(archive) != 0)
        zip_discard(archive);
    read_file((rs_source_spec){.type = RS_SOURCE_XLSX}, path, arena);
    remove(path);
}
#endif
