/* All that has to be known of a workbook before the cells of one of its sheets can be read. */
#include "source/xlsx/workbook.h"

#include "base/text.h"
#include "source/files.h"

/* Far more sheets, relationships or number formats than a spreadsheet allows itself. */
enum { MOST_ENTRIES = 100000, LARGEST_NUMBER = 1000000000 };

typedef struct {
    const char *id;
    const char *kind; /* The end of its type, which Strict and Transitional files share. */
    const char *path;
} relation;

typedef struct {
    rs_workbook *workbook;
    const rs_reader *reader;
    rs_arena arena;
    const char *folder; /* Of the part whose relations these are. */
    relation *relations;
    size_t relation_count;
    rs_buffer sheet_names;
    bool is_exact; /* The sheet that was found has the very name that was asked for. */
    bool in_cell_styles;
    uint8_t custom[MOST_ENTRIES]; /* One more than the rs_shows of a format, by its id; or 0. */
} loader;

uint64_t rs_leading_number(rs_text text)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.length && text.bytes[i] >= '0' && text.bytes[i] <= '9'; i++)
        number = rs_min(number * 10 + (uint64_t)(text.bytes[i] - '0'), LARGEST_NUMBER);
    return number;
}

static char *attribute(loader *l, const rs_tag *tag, const char *name)
{
    const rs_text value = rs_tag_attribute(tag, name);
    return rs_arena_copy(&l->arena, value.bytes, value.length);
}

static bool is_set(loader *l, const rs_tag *tag, const char *name)
{
    const char *flag = attribute(l, tag, name);
    return strcmp(flag, "1") == 0 || strcmp(flag, "true") == 0;
}

/* The name in the archive of `target`, which is absolute or starts at the loader's folder. */
static const char *resolve(loader *l, const char *target)
{
    if (target[0] == '/')
        return target + 1;
    const char *folder = l->folder;
    for (; strncmp(target, "../", 3) == 0; target += 3)
        folder = rs_folder_of(&l->arena, folder);
    target += strncmp(target, "./", 2) == 0 ? 2 : 0;
    return strcmp(folder, ".") == 0 ? target : rs_arena_format(&l->arena, "%s/%s", folder, target);
}

static rs_status on_relation(void *context, const rs_tag *tag, rs_error *err)
{
    loader *l = context;
    if (strcmp(tag->name, "Relationship") != 0)
        return RS_OK;
    if (l->relation_count == MOST_ENTRIES)
        return rs_fail_workbook(err, l->reader->name, "it has too many parts");
    l->relations = rs_arena_append(&l->arena, l->relations, l->relation_count, sizeof(relation));
    l->relations[l->relation_count++] =
        (relation){attribute(l, tag, "Id"), basename(attribute(l, tag, "Type")),
                   resolve(l, attribute(l, tag, "Target"))};
    return RS_OK;
}

/* `part` is "" for the package itself. */
static rs_status load_relations(loader *l, const char *part, rs_error *err)
{
    static const rs_sax_handlers handlers = {.start = on_relation};
    l->folder = rs_folder_of(&l->arena, part);
    l->relations = NULL;
    l->relation_count = 0;
    const char *path = resolve(l, rs_arena_format(&l->arena, "_rels/%s.rels", basename(part)));
    return rs_package_parse(l->workbook->package, path, &handlers, l, err);
}

/* The path of the first relation of that kind, and of that id unless it is NULL; or NULL. */
static const char *related(const loader *l, const char *kind, const char *id)
{
    for (size_t i = 0; i < l->relation_count; i++)
        if (strcmp(l->relations[i].kind, kind) == 0 && (!id || strcmp(l->relations[i].id, id) == 0))
            return l->relations[i].path;
    return NULL;
}

static void offer_sheet(loader *l, const rs_tag *tag)
{
    rs_workbook *workbook = l->workbook;
    const char *wanted = l->reader->layout.spec->sheet;
    const char *name = attribute(l, tag, "name");
    const char *path = related(l, "worksheet", attribute(l, tag, "id"));
    if (!path)
        return;
    rs_buffer_format(&l->sheet_names, "%s \"%s\"", l->sheet_names.length ? "," : "its sheets are",
                     name);
    workbook->sheet_count++;
    if (!strcasestr(attribute(l, tag, "state"), "hidden")) {
        rs_arena *arena = l->reader->arena;
        rs_names *visible = &workbook->visible;
        visible->names = rs_arena_append(arena, visible->names, visible->count, sizeof name);
        visible->names[visible->count++] = rs_arena_strdup(arena, name);
    }
    if (l->is_exact || (wanted && !rs_field_alike(rs_text_of(name), rs_text_of(wanted))))
        return;
    l->is_exact = !wanted || strcmp(name, wanted) == 0;
    workbook->sheet_name = rs_arena_strdup(l->reader->arena, name);
    workbook->sheet_path = rs_arena_strdup(l->reader->arena, path);
}

static rs_status on_workbook(void *context, const rs_tag *tag, rs_error *err)
{
    loader *l = context;
    if (l->sheet_names.length > RS_MIB)
        return rs_fail_workbook(err, l->reader->name, "it has too many sheets");
    if (tag->depth == 1 && strcmp(tag->name, "workbookPr") == 0) {
        l->workbook->from_1904 = is_set(l, tag, "date1904");
    } else if (tag->depth == 1 && strcmp(tag->name, "calcPr") == 0) {
        l->workbook->awaits_calculation = is_set(l, tag, "fullCalcOnLoad");
    } else if (strcmp(tag->name, "sheet") == 0) {
        offer_sheet(l, tag);
    }
    return RS_OK;
}

static rs_status find_sheet(loader *l, rs_error *err)
{
    static const rs_sax_handlers handlers = {.start = on_workbook};
    const char *name = l->reader->name;
    rs_status status = load_relations(l, "", err);
    if (status != RS_OK)
        return status;
    const char *path = related(l, "officeDocument", NULL);
    if (!path || strstr(path, ".bin"))
        return rs_fail(err, RS_EJOB, name, "open it and save it as .xlsx", "the file is %s",
                       path ? "a binary .xlsb workbook" : "not a workbook");
    status = load_relations(l, path, err);
    if (status == RS_OK)
        status = rs_package_parse(l->workbook->package, path, &handlers, l, err);
    if (status != RS_OK || l->workbook->sheet_path)
        return status;
    if (!l->sheet_names.length)
        return rs_fail(err, RS_EJOB, name, "check that it is a workbook", "the file has no sheets");
    return rs_fail(err, RS_EJOB, name, rs_buffer_string(&l->sheet_names),
                   "the workbook has no sheet \"%s\"", l->reader->layout.spec->sheet);
}

static rs_status on_style(void *context, const rs_tag *tag, rs_error *err)
{
    (void)err;
    loader *l = context;
    if (tag->depth == 1)
        l->in_cell_styles = strcmp(tag->name, "cellXfs") == 0;
    if (tag->depth != 2)
        return RS_OK;
    const uint64_t id = rs_leading_number(rs_tag_attribute(tag, "numFmtId"));
    if (strcmp(tag->name, "numFmt") == 0 && id < MOST_ENTRIES) {
        l->custom[id] = (uint8_t)(1 + rs_format_code_shows(rs_tag_attribute(tag, "formatCode")));
    } else if (l->in_cell_styles && l->workbook->styles.length < RS_MIB) {
        const bool is_custom = id < MOST_ENTRIES && l->custom[id];
        rs_buffer_byte(&l->workbook->styles,
                       (char)(is_custom ? l->custom[id] - 1U : rs_builtin_format_shows(id)));
    }
    return RS_OK;
}

static rs_status load(loader *l, rs_error *err)
{
    static const rs_sax_handlers style_handlers = {.start = on_style};
    rs_workbook *workbook = l->workbook;
    rs_status status = find_sheet(l, err);
    const char *styles = related(l, "styles", NULL);
    const char *strings = related(l, "sharedStrings", NULL);
    if (status == RS_OK && styles)
        status = rs_package_parse(workbook->package, styles, &style_handlers, l, err);
    if (status == RS_OK && strings)
        status = rs_strings_load(&workbook->strings, workbook->package, strings, err);
    return status;
}

rs_status rs_workbook_open(rs_workbook *workbook, rs_reader *reader, rs_error *err)
{
    workbook->strings.name = reader->name;
    rs_status status = rs_package_open(&workbook->package, reader, err);
    if (status != RS_OK)
        return status;
    loader *l = rs_alloc(1, sizeof *l);
    l->workbook = workbook;
    l->reader = reader;
    status = load(l, err);
    rs_buffer_free(&l->sheet_names);
    rs_arena_free(&l->arena);
    free(l);
    return status;
}

void rs_workbook_close(rs_workbook *workbook)
{
    rs_package_close(workbook->package);
    rs_buffer_free(&workbook->styles);
    rs_strings_free(&workbook->strings);
}
