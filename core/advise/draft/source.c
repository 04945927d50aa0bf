/* Draft a job's <source> from a file's name and contents, and list what a source could read. */
#include "advise/draft/columns.h"
#include "advise/draft/draft_edit.h"
#include "advise/profile/sampler.h"
#include "base/text.h"
#include "job/paths.h"
#include "source/files.h"
#include "source/fixed/pages.h"
#include "source/format.h"
#include "source/transport/zip.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { LINES_READ = 500, TITLE_LINES = 4 };

typedef struct {
    rs_contents contents;
    rs_arena arena;
    const char **texts;
    uint64_t *lines;         /* Where the texts are lines: the number of each. */
    bool is_named_delimited; /* And whether their file's name ends in .csv or .tsv. */
} listing;

static void add_text(listing *list, rs_text text)
{
    rs_contents *contents = &list->contents;
    list->texts = rs_arena_append(&list->arena, list->texts, contents->count, sizeof *list->texts);
    list->texts[contents->count++] = rs_arena_copy(&list->arena, text.bytes, text.length);
    contents->texts = list->texts;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static rs_status list_members(listing *list, rs_source_spec spec, rs_monitor *monitor,
                              rs_error *err)
{
    rs_file_list files;
    rs_zip *zip = NULL;
    int fd;
    rs_status status = rs_files_find(&files, &spec, monitor, &list->arena, err);
    if (status == RS_OK)
        status = rs_file_open(&fd, files.paths[0], &spec, monitor, err);
    if (status == RS_OK)
        status = rs_zip_open(&zip, fd, files.paths[0], err);
    for (size_t i = 0; status == RS_OK && i < rs_zip_count(zip); i++)
        if (rs_zip_member(zip, i))
            add_text(list, rs_text_of(rs_zip_member(zip, i)));
    rs_zip_close(zip);
    if (list->texts)
        qsort(list->texts, list->contents.count, sizeof *list->texts, by_bytes);
    return status;
}

static rs_status list_sheets(listing *list, rs_source_spec spec, rs_monitor *monitor, rs_error *err)
{
    spec.sheet = NULL;
    spec.header = RS_HEADER_NONE;
    rs_source *source = NULL;
    const rs_status status =
        rs_source_open(&source, &spec, &(rs_source_options){.monitor = monitor}, err);
    if (status != RS_OK)
        return status;
    const rs_names sheets = rs_source_describe(source)->origin->layout->visible_sheets;
    for (size_t i = 0; i < sheets.count; i++)
        add_text(list, rs_text_of(sheets.names[i]));
    rs_source_close(source);
    return RS_OK;
}

static rs_status list_lines(listing *list, rs_source_spec spec, rs_monitor *monitor, rs_error *err)
{
    static const rs_fixed_field whole = {.name = "line", .width = 1};
    spec.type = RS_SOURCE_FIXED;
    spec.fixed = &whole;
    spec.fixed_count = 1;
    spec.footer = NULL;
    spec.skips_repeated_header = false;
    rs_source *source = NULL;
    rs_block block = {0};
    rs_status status =
        rs_source_open(&source, &spec, &(rs_source_options){.monitor = monitor}, err);
    if (status == RS_OK) {
        list->is_named_delimited = fnmatch("*.[ct]sv?(.gz)", rs_source_name_at(source, 0),
                                           FNM_CASEFOLD | FNM_EXTMATCH) == 0;
        status = rs_source_next(source, &block, LINES_READ, err);
    }
    list->lines = rs_arena_array(&list->arena, block.count, sizeof *list->lines);
    for (size_t i = 0; i < block.count && block.records[i].origin == block.records->origin; i++) {
        list->lines[i] = block.records[i].line;
        add_text(list, block.records[i].raw);
    }
    rs_arena_free(&block.arena);
    rs_source_close(source);
    return status == RS_DONE ? RS_OK : status;
}

static bool is_pipe(const char *path)
{
    struct stat about;
    return strcmp(path, "-") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode));
}

static rs_status list_contents(listing *list, const rs_job *job, rs_contents_kind kind,
                               rs_monitor *monitor, rs_error *err)
{
    rs_spec *spec = NULL;
    rs_status status = rs_spec_new_partial(&spec, job, err);
    if (status == RS_OK && rs_source_has(spec->source.type, RS_IS_FILE) && spec->source.path &&
        !is_pipe(spec->source.path))
        status = (kind == RS_CONTENTS_MEMBERS  ? list_members
                  : kind == RS_CONTENTS_SHEETS ? list_sheets
                                               : list_lines)(list, spec->source, monitor, err);
    rs_spec_free(spec);
    return status;
}

rs_status rs_contents_read(rs_contents **out, const rs_job *job, rs_contents_kind kind,
                           rs_monitor *monitor, rs_error *err)
{
    listing *list = rs_alloc(1, sizeof *list);
    const rs_status status = list_contents(list, job, kind, monitor, err);
    *out = status == RS_OK ? &list->contents : NULL;
    if (status != RS_OK)
        rs_contents_free(&list->contents);
    return status;
}

void rs_contents_free(rs_contents *contents)
{
    if (contents)
        rs_arena_free(&((listing *)contents)->arena);
    free(contents);
}

static void set_number(rs_draft_edit *edit, rs_element *element, const char *setting,
                       uint64_t number)
{
    rs_draft_edit_set(edit, element, setting, rs_arena_format(&edit->arena, "%" PRIu64, number));
}

/* The titles of later pages would hide the blanks between the columns. */
static void drop_later_titles(listing *list)
{
    rs_page_titles titles = {0};
    size_t kept = 0;
    for (size_t i = 0; i < list->contents.count; i++) {
        const rs_text line = rs_text_of(list->texts[i]);
        if (i < TITLE_LINES)
            rs_page_titles_add(&titles, line);
        else if (rs_page_titles_have(&titles, line))
            continue;
        list->lines[kept] = list->lines[i];
        list->texts[kept++] = list->texts[i];
    }
    list->contents.count = kept;
}

/* Whatever is wrong with the file is left for the profile to report. */
bool rs_draft_edit_columns(rs_draft_edit *edit, rs_job *job, bool is_fixed, rs_monitor *monitor)
{
    rs_element *source = rs_element_child(rs_job_root(job), "source");
    listing list = {0};
    rs_error unused;
    list_contents(&list, job, RS_CONTENTS_LINES, monitor, &unused);
    drop_later_titles(&list);
    const rs_column_guess guess = rs_guess_columns(list.texts, list.contents.count, &list.arena);
    is_fixed |= guess.is_convincing && !list.is_named_delimited;
    if (guess.count && is_fixed) {
        rs_draft_edit_set(edit, source, "type", rs_source_type_name(RS_SOURCE_FIXED));
        if (guess.first_row)
            set_number(edit, source, "skip-lines", list.lines[guess.first_row - 1]);
        for (size_t i = 0; i < guess.count; i++) {
            rs_element *field = rs_element_add(source, "field");
            rs_draft_edit_set(edit, field, "name", guess.fields[i].name);
            set_number(edit, field, "start", guess.fields[i].start + 1);
            set_number(edit, field, "width", guess.fields[i].width);
        }
        rs_draft_edit_note(
            edit, RS_NOTE_GUESS, NULL,
            "The file has columns of fixed width, guessed from the blanks between them.");
        if (guess.may_be_row)
            rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                               "Line %" PRIu64
                               " is taken for the headings, but may be data. If it is, "
                               "lower the source's skip-lines by 1.",
                               list.lines[guess.first_row - 1]);
    }
    rs_arena_free(&list.arena);
    return is_fixed;
}

/* Whether the text starts as an object does, or an array of them. */
static bool starts_like_json(const char *const *lines, size_t count)
{
    char marks[4] = "";
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        for (const char *at = lines[i]; *at && length + 1 < sizeof marks; at++)
            if (*at != ' ' && *at != '\t')
                marks[length++] = *at;
    return strncmp(marks, "{\"", 2) == 0 || strcmp(marks, "[{\"") == 0;
}

void rs_draft_edit_doubt_type(rs_draft_edit *edit, const rs_job *job, rs_monitor *monitor)
{
    listing list = {0};
    rs_error unused;
    list_contents(&list, job, RS_CONTENTS_LINES, monitor, &unused);
    if (starts_like_json(list.texts, list.contents.count))
        rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                           "The file looks like JSON, but is read as a table. If it is JSON, use "
                           "--type json.");
    rs_arena_free(&list.arena);
}

/* The name with "*" for each run of digits, so that it fits similar files and tomorrow's file. */
static const char *without_digits(const char *name, rs_arena *arena)
{
    char *pattern = rs_arena_array(arena, 2 * strlen(name) + 1, 1), *end = pattern;
    while (*name) {
        const size_t digits = strspn(name, "0123456789");
        if (!digits && strchr("*?[\\", *name))
            *end++ = '\\';
        *end++ = (char)(digits ? '*' : *name);
        name += rs_max(digits, 1);
    }
    return pattern;
}

/* Notes that come with the data are mostly .txt files. */
static int rate_member(const char *name)
{
    rs_source_type type;
    if (fnmatch("*read?(_|-)me*", name, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
        return 0;
    if (!rs_source_type_of(&type, name))
        return 1;
    return fnmatch("*.txt", name, FNM_CASEFOLD) == 0 ? 2 : 3;
}

/* Returns the name of the member that is likeliest to hold the rows, or else `path`. */
static const char *choose_member(rs_draft_edit *edit, rs_job *job, const char *path,
                                 rs_monitor *monitor)
{
    listing list = {0};
    edit->status = list_contents(&list, job, RS_CONTENTS_MEMBERS, monitor, edit->err);
    const char *best = NULL;
    for (size_t i = 0; i < list.contents.count; i++)
        if (!best || rate_member(list.texts[i]) > rate_member(best))
            best = list.texts[i];
    if (best && list.contents.count > 1)
        rs_draft_edit_set(edit, rs_element_child(rs_job_root(job), "source"), "member",
                          without_digits(best, &edit->arena));
    best = rs_arena_strdup(&edit->arena, best ? best : path);
    rs_arena_free(&list.arena);
    return best;
}

void rs_draft_edit_note_members(rs_draft_edit *edit, const rs_job *job, const char *member,
                                rs_monitor *monitor)
{
    listing list = {0};
    rs_error unused;
    list_contents(&list, job, RS_CONTENTS_MEMBERS, monitor, &unused);
    size_t left = 0;
    const char *likeliest = NULL;
    for (size_t i = 0; i < list.contents.count; i++) {
        const char *name = list.texts[i];
        if (strcmp(member, name) == 0 || fnmatch(member, name, 0) == 0)
            continue;
        left++;
        if (!likeliest || rate_member(name) > rate_member(likeliest))
            likeliest = name;
    }
    if (left)
        rs_draft_edit_note(
            edit, RS_NOTE_GUESS, NULL,
            "Of %zu members, \"%s\" is read, and \"%s\" is not; --member names others.",
            list.contents.count, member, likeliest);
    rs_arena_free(&list.arena);
}

static rs_status find_record(rs_job *job, rs_element *source, rs_monitor *monitor, rs_error *err)
{
    rs_spec *spec = NULL;
    rs_sampler sampler = {0};
    rs_status status = rs_spec_new_partial(&spec, job, err);
    if (status == RS_OK)
        status = rs_sampler_open(
            &sampler, spec,
            (rs_source_options){.monitor = monitor, .survey = 1, .finds_record = true}, err);
    if (status == RS_OK)
        status = rs_element_set(source, "record", rs_source_describe(sampler.source)->record, err);
    rs_sampler_close(&sampler);
    rs_spec_free(spec);
    return status;
}

rs_status rs_draft_source(rs_job *job, const char *path, rs_monitor *monitor, rs_error *err)
{
    rs_element_remove(rs_element_child(rs_job_root(job), "source"));
    rs_job_use_source(job, NULL);
    rs_element *source = rs_element_add(rs_job_root(job), "source");
    rs_source_type type = RS_SOURCE_CSV;
    rs_draft_edit edit = {.table = "", .err = err};
    rs_draft_edit_set(&edit, source, "type", rs_source_type_name(type));
    if (edit.status == RS_OK)
        edit.status = rs_element_set_path(source, "path", path, err);
    const char *name =
        rs_path_is_url(path) ? rs_arena_copy(&edit.arena, path, rs_remote_path_length(path)) : path;
    if (edit.status == RS_OK && rs_name_is_zip(name))
        name = choose_member(&edit, job, name, monitor);
    rs_source_type_of(&type, name);
    rs_draft_edit_set(&edit, source, "type", rs_source_type_name(type));
    if (edit.status == RS_OK && rs_source_has(type, RS_IS_DOCUMENT))
        edit.status = find_record(job, source, monitor, err);
    rs_arena_free(&edit.arena);
    return edit.status;
}
