/* The input steps that read a file. */
#include "advise/import/ktr.h"

#include "source/source.h"

static rs_element *add_source(rs_ktr *ktr, const char *type, const char *path)
{
    rs_element *source = rs_element_add(rs_job_root(ktr->job), "source");
    rs_ktr_set(ktr, source, "type", type);
    rs_ktr_set(ktr, source, "path", path);
    if (!*path)
        rs_ktr_refuse(ktr, "it names no file");
    return source;
}

rs_element *rs_ktr_file_source(rs_ktr *ktr, const xmlNode *step, const char *type)
{
    if (rs_ktr_yes(ktr, step, "error_ignored") && !rs_ktr_yes(ktr, step, "error_line_skipped"))
        rs_ktr_refuse(ktr, "it makes NULLs of the values that it cannot read (error_ignored)");
    ktr->allows_rejects |= rs_ktr_yes(ktr, step, "error_ignored");
    if (rs_ktr_is(ktr, step, "noempty", "N"))
        rs_ktr_note(ktr, "empty lines are not rows");
    return add_source(ktr, type, rs_ktr_listed_path(ktr, step));
}

typedef struct {
    long header;  /* Its line, or 0. */
    size_t first; /* The column of the first field, from 0. */
    bool is_text;
} layout;

/* The names in the file's header, if it can be read now. */
static rs_ktr_fields read_header(rs_ktr *ktr, long line)
{
    rs_ktr_fields names = {0};
    rs_job *trial = rs_job_copy(ktr->job);
    rs_spec *spec = NULL;
    rs_source *source = NULL;
    rs_error ignored;
    while (rs_element_child(rs_job_root(trial), "connection"))
        rs_element_remove(rs_element_child(rs_job_root(trial), "connection"));
    for (const xmlNode *p = rs_ktr_find(ktr->root, "info/parameters/parameter"); p;
         p = rs_ktr_next(p))
        rs_job_define(trial, rs_ktr_text(ktr, p, "name"), rs_ktr_text(ktr, p, "default_value"));
    if (rs_spec_new_partial(&spec, trial, &ignored) == RS_OK &&
        strcmp(spec->source.path, "-") != 0) {
        spec->source.header = line;
        if (rs_source_open(&source, &spec->source, &(rs_source_options){0}, &ignored) == RS_OK) {
            const rs_source_properties *properties = rs_source_describe(source);
            for (size_t i = 0; i < properties->field_count; i++)
                rs_ktr_append(
                    ktr, &names,
                    (rs_ktr_field){.name = rs_ktr_format(ktr, "%s", properties->fields[i])});
        }
    }
    rs_source_close(source);
    rs_spec_free(spec);
    rs_job_free(trial);
    return names;
}

void rs_ktr_add_file_field(rs_ktr *ktr, const xmlNode *node, const char *in_file, bool is_text)
{
    rs_ktr_field field = rs_ktr_source_field(ktr, in_file);
    field.name = rs_ktr_text(ktr, node, "name");
    rs_ktr_set_type(&field, rs_ktr_text(ktr, node, "type"));
    if (field.type == RS_TYPE_TEXT)
        rs_ktr_trim(ktr, &field, node);
    const rs_type type = field.type;
    field.type = RS_TYPE_TEXT;
    rs_ktr_read_nulls(ktr, &field, node);
    field.type = type;
    if (is_text)
        rs_ktr_type(ktr, &field, node);
    if (rs_ktr_yes(ktr, node, "repeat")) {
        field.made_by = ktr->step;
        field.reason =
            rs_ktr_format(ktr, "it fills the gaps in \"%s\" from the row above", field.name);
    }
    rs_ktr_add(ktr, field.name, field);
}

/* Kettle takes a file's fields by position, whatever the header calls them. */
static void add_fields(rs_ktr *ktr, const xmlNode *step, rs_element *source, const layout *file)
{
    if (file->header != 1)
        rs_ktr_set(ktr, source, "header",
                   file->header ? rs_ktr_format(ktr, "%ld", file->header) : "no");
    const rs_ktr_fields names =
        file->header && !ktr->step->refusal ? read_header(ktr, file->header) : (rs_ktr_fields){0};
    if (file->header && !names.count)
        rs_ktr_note(ktr, "fields are found by their names in the header, not by position; the "
                         "file could not be read to check those names");
    rs_ktr_texts own = {0};
    for (const xmlNode *f = rs_ktr_find(step, "fields/field"); f; f = rs_ktr_next(f))
        rs_ktr_push(&ktr->arena, &own, rs_ktr_text(ktr, f, "name"));
    size_t column = file->first;
    for (const xmlNode *f = rs_ktr_find(step, "fields/field"); f && !ktr->step->refusal;
         f = rs_ktr_next(f), column++) {
        const char *name = file->header ? rs_ktr_source_name(ktr, &own, column - file->first)
                                        : rs_ktr_format(ktr, "%zu", column + 1);
        if (column < names.count && *names.items[column].name)
            name = names.items[column].name;
        rs_ktr_add_file_field(ktr, f, name, file->is_text);
    }
}

/* In one file, the line gives a row's number. */
static void count_rows_by_line(rs_ktr *ktr, const xmlNode *step, long header_lines)
{
    if (!*rs_ktr_text(ktr, step, "file/filemask"))
        ktr->rows_before = rs_ktr_format(ktr, "LINE() - %ld", header_lines + 1);
}

static void convert_fixed(rs_ktr *ktr, const xmlNode *step, long header_lines)
{
    rs_element *source = rs_ktr_file_source(ktr, step, "fixed");
    rs_ktr_set(ktr, source, "encoding", rs_ktr_with_variables(ktr, step, "encoding"));
    rs_ktr_set(ktr, source, "skip-lines", rs_ktr_format(ktr, "%ld", header_lines));
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        rs_element *field = rs_element_add(source, "field");
        rs_ktr_set(ktr, field, "name", rs_ktr_literal(ktr, node, "name"));
        rs_ktr_set(ktr, field, "start",
                   rs_ktr_format(ktr, "%ld", rs_ktr_number(ktr, node, "position") + 1));
        rs_ktr_set(ktr, field, "width",
                   rs_ktr_format(ktr, "%ld", rs_ktr_number(ktr, node, "length")));
        rs_ktr_add_file_field(ktr, node, rs_ktr_text(ktr, node, "name"), true);
    }
    if (rs_ktr_is(ktr, step, "length", "Bytes"))
        rs_ktr_note(ktr, "widths count characters, not bytes");
    rs_ktr_note(ktr, "every field is trimmed, and a line that ends inside a field other than the "
                     "last is rejected");
    count_rows_by_line(ktr, step, header_lines);
    rs_ktr_add_file_names(ktr, step);
}

static void convert_text(rs_ktr *ktr, const xmlNode *step, rs_element *source, long header_lines)
{
    const char *separator = rs_ktr_with_variables(ktr, step, "separator");
    const char *quote = rs_ktr_with_variables(ktr, step, "enclosure");
    const bool tab = strcmp(separator, "\t") == 0 || strcmp(separator, "\\t") == 0;
    rs_ktr_set(ktr, source, "separator", tab ? "tab" : separator);
    rs_ktr_set(ktr, source, "quote", *quote ? quote : "none");
    rs_ktr_set(ktr, source, "encoding", rs_ktr_with_variables(ktr, step, "encoding"));
    rs_ktr_set(ktr, source, "trim", "no");
    add_fields(ktr, step, source, &(layout){.header = header_lines, .is_text = true});
    count_rows_by_line(ktr, step, header_lines);
    rs_ktr_add_file_names(ktr, step);
}

void rs_ktr_csv_input(rs_ktr *ktr, const xmlNode *step)
{
    const char *path = rs_ktr_path(ktr, rs_ktr_with_variables(ktr, step, "filename"));
    convert_text(ktr, step, add_source(ktr, "csv", path), rs_ktr_yes(ktr, step, "header"));
}

void rs_ktr_text_input(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"footer", "skips a footer"},
        {"line_wrapped", "joins wrapped lines"},
        {"layout_paged", "reads a paged printout"},
        {"filters/filter/filter_string", "filters lines by their text"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    if (!rs_ktr_is(ktr, step, "file/compression", "GZip"))
        rs_ktr_refuse_any(ktr, step,
                          (rs_ktr_unsupported[]){{"file/compression", "unpacks an archive"}, {0}});
    if (!rs_ktr_is(ktr, step, "escapechar", rs_ktr_text(ktr, step, "enclosure")))
        rs_ktr_refuse_any(ktr, step,
                          (rs_ktr_unsupported[]){{"escapechar", "has an escape character"}, {0}});
    const long lines = rs_ktr_number(ktr, step, "nr_headerlines");
    const long header_lines = !rs_ktr_yes(ktr, step, "header") ? 0 : lines > 1 ? lines : 1;
    if (rs_ktr_is(ktr, step, "file/type", "Fixed"))
        convert_fixed(ktr, step, header_lines);
    else
        convert_text(ktr, step, rs_ktr_file_source(ktr, step, "csv"), header_lines);
}

void rs_ktr_excel_input(rs_ktr *ktr, const xmlNode *step)
{
    rs_element *source = rs_ktr_file_source(ktr, step, "xlsx");
    const char *path = rs_element_get(source, "path");
    const char *extension = path ? strrchr(path, '.') : NULL;
    const xmlNode *sheet = rs_ktr_find(step, "sheets/sheet");
    const long row = rs_ktr_number(ktr, sheet, "startrow"),
               column = rs_ktr_number(ktr, sheet, "startcol");
    const bool has_header = rs_ktr_yes(ktr, step, "header");
    if (extension && (rs_name_alike(extension, ".xls") || rs_name_alike(extension, ".ods")))
        rs_ktr_refuse(ktr, "it reads an %s file; save that as .xlsx", extension);
    if (sheet && rs_ktr_next(sheet))
        rs_ktr_refuse(ktr, "it reads several sheets");
    if (row > 0 && !has_header)
        rs_ktr_refuse(ktr, "it skips rows but has no header");
    rs_ktr_refuse_any(ktr, step,
                      (rs_ktr_unsupported[]){{"stoponempty", "stops at an empty row"}, {0}});
    rs_ktr_set(ktr, source, "sheet", rs_ktr_with_variables(ktr, sheet, "name"));
    if (!*rs_ktr_text(ktr, sheet, "name"))
        rs_ktr_note(ktr, "only the first sheet is read, not all of them");
    const layout file = {.header = has_header ? row + 1 : 0,
                         .first = column > 0 ? (size_t)column : 0};
    add_fields(ktr, step, source, &file);
    count_rows_by_line(ktr, step, file.header);
    rs_ktr_add_file_names(ktr, step);
}
