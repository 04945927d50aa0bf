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

static const char *glob_for(rs_ktr *ktr, const char *expression)
{
    static const char *const forms[][2] = {
        {".*", "*"},      {".+", "?*"}, {"\\.", "."}, {"\\-", "-"},
        {"\\d", "[0-9]"}, {".", "?"},   {"^", ""},    {"$", ""},
    };
    rs_buffer glob = {0};
    for (const char *at = expression; *at;) {
        size_t form = 0;
        while (form < RS_COUNT(forms) && strncmp(at, forms[form][0], strlen(forms[form][0])) != 0)
            form++;
        size_t length = strncmp(at, "${", 2) == 0 ? strcspn(at, "}")
                        : *at == '['              ? strcspn(at, "]")
                                                  : 0;
        if (!length && form < RS_COUNT(forms)) {
            rs_buffer_text(&glob, forms[form][1]);
            at += strlen(forms[form][0]);
            continue;
        }
        if (strchr("\\*+?(){|", *at))
            rs_ktr_refuse(ktr, "no glob says what its file mask \"%s\" does", expression);
        length += at[length] != '\0';
        rs_buffer_add(&glob, at, length);
        at += length;
    }
    return rs_ktr_keep(ktr, &glob);
}

/* The path or glob of a step that has a list of files. */
static const char *listed_path(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_obstacle obstacles[] = {
        {"accept_filenames", "takes its files from another step"},
        {"file/exclude_filemask", "leaves out some files"},
        {"file/include_subfolders", "reads subfolders"},
        {"limit", "reads only the first rows"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, obstacles);
    const xmlNode *name = rs_ktr_find(step, "file/name");
    if (name && (rs_ktr_next(name) || rs_ktr_next(name->parent)))
        rs_ktr_refuse(ktr, "it lists several files; name them with one wildcard");
    if (rs_ktr_yes(ktr, step, "error_ignored") && !rs_ktr_yes(ktr, step, "error_line_skipped"))
        rs_ktr_refuse(ktr, "it makes NULLs of the values that it cannot read (error_ignored)");
    ktr->bears_errors |= rs_ktr_yes(ktr, step, "error_ignored");
    if (rs_ktr_is(ktr, step, "noempty", "N"))
        rs_ktr_note(ktr, "empty lines are no longer rows");
    const char *path = rs_ktr_path(ktr, rs_ktr_live(ktr, name, ""));
    const char *mask = rs_ktr_live(ktr, step, "file/filemask");
    if (!*mask)
        return path;
    return rs_ktr_format(ktr, "%s%s%s", path, !*path || path[strlen(path) - 1] == '/' ? "" : "/",
                         glob_for(ktr, mask));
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

static void add_field(rs_ktr *ktr, const xmlNode *node, const char *in_file, const layout *file)
{
    rs_ktr_field field = rs_ktr_source_field(ktr, in_file);
    field.name = rs_ktr_text(ktr, node, "name");
    rs_ktr_bare_type(&field, rs_ktr_text(ktr, node, "type"));
    if (field.type == RS_TYPE_TEXT)
        rs_ktr_trim(ktr, &field, node);
    const rs_type type = field.type;
    field.type = RS_TYPE_TEXT;
    if (*rs_ktr_text(ktr, node, "nullif"))
        rs_ktr_null_if(ktr, &field, rs_ktr_fixed(ktr, node, "nullif"));
    if (*rs_ktr_text(ktr, node, "ifnull"))
        rs_ktr_if_null(ktr, &field, rs_ktr_fixed(ktr, node, "ifnull"), "");
    field.type = type;
    if (file->is_text)
        rs_ktr_type(ktr, &field, node);
    if (rs_ktr_yes(ktr, node, "repeat")) {
        field.maker = ktr->step;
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
        rs_ktr_note(ktr, "fields are now found by their names in the header, not by position; the "
                         "file could not be read to check those names");
    size_t column = file->first;
    for (const xmlNode *f = rs_ktr_find(step, "fields/field"); f; f = rs_ktr_next(f), column++) {
        const char *name =
            file->header ? rs_ktr_text(ktr, f, "name") : rs_ktr_format(ktr, "%zu", column + 1);
        if (column < names.count && *names.items[column].name)
            name = names.items[column].name;
        add_field(ktr, f, name, file);
    }
}

static void add_file_facts(rs_ktr *ktr, const xmlNode *step)
{
    static const char *const properties[] = {
        "rownum_field",
        "filename_field",
        "include_field",
        "filefield",
        "sheetfield",
        "sheetrownumfield",
        "rownumfield",
        "shortFileFieldName",
        "pathFieldName",
        "hiddenFieldName",
        "lastModificationTimeFieldName",
        "uriNameFieldName",
        "rootUriNameFieldName",
        "extensionFieldName",
        "sizeFieldName",
    };
    for (size_t i = 0; i < RS_COUNT(properties); i++) {
        rs_ktr_field field = rs_ktr_source_field(ktr, rs_ktr_text(ktr, step, properties[i]));
        field.maker = ktr->step;
        field.reason = rs_ktr_format(ktr, "it adds \"%s\", which is not in the file (%s)",
                                     field.name, properties[i]);
        rs_ktr_add(ktr, field.name, field);
    }
}

static void convert_text(rs_ktr *ktr, const xmlNode *step, const char *path, long header_lines)
{
    rs_element *source = add_source(ktr, "csv", path);
    const char *separator = rs_ktr_live(ktr, step, "separator");
    const char *quote = rs_ktr_live(ktr, step, "enclosure");
    const bool tab = strcmp(separator, "\t") == 0 || strcmp(separator, "\\t") == 0;
    rs_ktr_set(ktr, source, "separator", tab ? "tab" : separator);
    rs_ktr_set(ktr, source, "quote", *quote ? quote : "none");
    rs_ktr_set(ktr, source, "encoding", rs_ktr_live(ktr, step, "encoding"));
    rs_ktr_set(ktr, source, "trim", "no");
    const layout file = {.header = rs_ktr_yes(ktr, step, "header") ? header_lines : 0,
                         .is_text = true};
    add_fields(ktr, step, source, &file);
    add_file_facts(ktr, step);
}

void rs_ktr_csv_input(rs_ktr *ktr, const xmlNode *step)
{
    convert_text(ktr, step, rs_ktr_path(ktr, rs_ktr_live(ktr, step, "filename")), 1);
}

void rs_ktr_text_input(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_obstacle obstacles[] = {
        {"footer", "skips a footer"},
        {"line_wrapped", "joins wrapped lines"},
        {"layout_paged", "reads a paged printout"},
        {"filters/filter/filter_string", "filters lines by their text"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, obstacles);
    if (rs_ktr_is(ktr, step, "file/type", "Fixed"))
        rs_ktr_refuse(ktr, "its fields have fixed widths");
    if (!rs_ktr_is(ktr, step, "file/compression", "GZip"))
        rs_ktr_refuse_any(ktr, step,
                          (rs_ktr_obstacle[]){{"file/compression", "unpacks an archive"}, {0}});
    if (!rs_ktr_is(ktr, step, "escapechar", rs_ktr_text(ktr, step, "enclosure")))
        rs_ktr_refuse_any(ktr, step,
                          (rs_ktr_obstacle[]){{"escapechar", "has an escape character"}, {0}});
    const long lines = rs_ktr_number(ktr, step, "nr_headerlines");
    convert_text(ktr, step, listed_path(ktr, step), lines > 1 ? lines : 1);
}

void rs_ktr_excel_input(rs_ktr *ktr, const xmlNode *step)
{
    const char *path = listed_path(ktr, step);
    const char *extension = strrchr(path, '.');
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
                      (rs_ktr_obstacle[]){{"stoponempty", "stops at an empty row"}, {0}});
    rs_element *source = add_source(ktr, "xlsx", path);
    rs_ktr_set(ktr, source, "sheet", rs_ktr_live(ktr, sheet, "name"));
    if (!*rs_ktr_text(ktr, sheet, "name"))
        rs_ktr_note(ktr, "only the first sheet is read, not all of them");
    const layout file = {.header = has_header ? row + 1 : 0,
                         .first = column > 0 ? (size_t)column : 0};
    add_fields(ktr, step, source, &file);
    add_file_facts(ktr, step);
}
