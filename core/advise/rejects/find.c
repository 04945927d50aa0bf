/* Find a job's rejects files, and the rows in them that are still to be fixed. */
#include "advise/rejects/list.h"

#include "base/text.h"
#include "job/paths.h"
#include "scratch/hash_set.h"
#include "source/rejects.h"

#include <dirent.h>
#include <rowsmith/status.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    uint64_t written_ns;
    bool is_loaded; /* A run has read it as its source, and has filed what it rejected again. */
} rejects_file;

typedef struct {
    rs_reject_list *list;
    rejects_file *files;
    size_t file_count;
    const rejects_file *file;     /* The one that is being read, */
    const rs_reject_group *group; /* its group, */
    rs_keymap *in_file;           /* and how often it has had each row. */
    rs_hash_set listed;
    size_t bytes;
    rs_buffer text;
} finder;

enum { NS_PER_SECOND = 1000000000 };

/* The first word on a file holds. */
static void add_file(finder *self, const char *path, bool is_loaded)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size)
        return;
    path = rs_path_real(&self->list->arena, path);
    for (size_t i = 0; i < self->file_count; i++)
        if (strcmp(self->files[i].path, path) == 0)
            return;
    self->files =
        rs_arena_append(&self->list->passing, self->files, self->file_count, sizeof *self->files);
    self->files[self->file_count++] = (rejects_file){
        path, (uint64_t)about.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)about.st_mtim.tv_nsec,
        is_loaded};
}

static void add_logged_files(finder *self)
{
    rs_overview *overview = rs_overview_new(SIZE_MAX / 2);
    rs_overview_add_job(overview, self->list->job);
    const rs_job_status *job = rs_overview_at(overview, 0);
    for (size_t i = 0; i < job->run_count; i++) {
        const rs_logged_run *run = job->runs[i];
        const bool finished = run->state == RS_JOB_OK || run->state == RS_JOB_REJECTS;
        if (run->rejects_path)
            add_file(self, run->rejects_path, false);
        for (size_t j = 0; run->loaded_rejects && finished && j < run->file_count; j++)
            add_file(self, run->files[j].path, true);
    }
    rs_overview_free(overview);
}

/* Each STEM.rejects-TIMESTAMP file in the folder. */
static void add_dated_files(finder *self, const char *folder, const char *stem)
{
    rs_arena *arena = &self->list->passing;
    const char *start = rs_arena_format(arena, "%s.rejects-", stem);
    const size_t length = strlen(start);
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strncmp(name, start, length) == 0 && name[length] >= '0' && name[length] <= '9')
            add_file(self, rs_arena_format(arena, "%s/%s", folder, name), false);
    }
    if (listing)
        closedir(listing);
}

static void add_named_files(finder *self, const char *path)
{
    rs_arena *arena = &self->list->passing;
    const char *stem = rs_path_stem(arena, path), *last = rs_path_extension(stem);
    add_file(self, path, false);
    if (strcmp(last, ".rejects") == 0)
        stem = rs_arena_copy(arena, stem, (size_t)(last - stem));
    add_dated_files(self, rs_path_folder(arena, path), stem);
}

static int newest_first(const void *left, const void *right)
{
    const rejects_file *a = left, *b = right;
    if (a->written_ns != b->written_ns)
        return a->written_ns > b->written_ns ? -1 : 1;
    return strcmp(b->path, a->path);
}

static rs_text take_text(finder *self)
{
    const rs_text text = rs_buffer_view(&self->text);
    self->text.length = 0;
    return (rs_text){rs_arena_copy(&self->list->arena, text.bytes, text.length), text.length};
}

static rs_entry_layout layout_of(rs_reject_list *list, const rs_source *source)
{
    const rs_spec *spec = list->context->spec;
    if (rs_source_has(spec->source.type, RS_IS_DOCUMENT))
        return (rs_entry_layout){
            .type = spec->source.type,
            .fields = {.names = spec->shape.fields, .count = spec->shape.field_count}};
    const rs_names *columns = rs_source_columns(source);
    const char **names = rs_arena_array(&list->arena, columns->count, sizeof *names);
    for (size_t i = 0; i < columns->count; i++)
        names[i] = rs_arena_strdup(&list->arena, columns->names[i]);
    return (rs_entry_layout){.type = RS_SOURCE_CSV,
                             .fields = {.names = names, .count = columns->count},
                             .own_columns = rs_source_describe(source)->keeps_place ? 3 : 2};
}

static const rs_reject_group *group_of(finder *self, const rs_source *source,
                                       const rs_rejects_format *rejects_format)
{
    rs_reject_list *list = self->list;
    if (rejects_format->head)
        rejects_format->head(&self->text, source);
    const rs_text head = take_text(self);
    for (const rs_reject_group *group = list->groups; group; group = group->next)
        if (rs_text_equal(group->head, head))
            return group;
    if (rejects_format->tail)
        rejects_format->tail(&self->text, source);
    rs_reject_group *group = rs_arena_take(&list->arena, sizeof *group);
    *group = (rs_reject_group){layout_of(list, source), head, take_text(self), list->groups};
    return list->groups = group;
}

/* Equal rows of one file are told apart by their order. In a job that appends, so are those of
 * different files: each is a row of its own. */
static rs_reject_id identify(finder *self, const rs_source *source, const rs_record *record)
{
    const rs_spec *spec = self->list->context->spec;
    const bool appends = spec->mode == RS_MODE_APPEND && !spec->replaces;
    rs_reject_id id = {.file_ns = self->file->written_ns};
    rs_rejects_content(&self->text, source, record, &self->list->scratch);
    id.content =
        rs_hash(rs_buffer_view(&self->text), rs_hash(self->group->head, appends ? id.file_ns : 0));
    self->text.length = 0;
    return id;
}

static rs_status number_repeat(rs_reject_id *id, finder *self, rs_error *err)
{
    const uint64_t content = id->content;
    const rs_key key = rs_key_of((rs_text){(const char *)&content, sizeof content});
    uint64_t repeats = 0;
    rs_text seen;
    const rs_status status = rs_keymap_get(&seen, self->in_file, key, err);
    if (status != RS_OK)
        return status;
    if (seen.bytes)
        memcpy(&repeats, seen.bytes, sizeof repeats);
    id->content = rs_hash(key.bytes, repeats++);
    return rs_keymap_put(self->in_file, key, (rs_text){(const char *)&repeats, sizeof repeats},
                         err);
}

static void describe(rs_reject_row *row, finder *self, const rs_source *source,
                     const rs_record *record)
{
    rs_reject_list *list = self->list;
    const rs_rejects_format *rejects_format = record->origin->layout->format->rejects;
    const rs_value reason = rejects_format->own_field(record, RS_REASON_FIELD, &list->scratch);
    rs_record placed = *record;
    placed.line = rs_record_first_place(record, &list->scratch).line;
    row->public = (rs_reject){
        .path = self->file->path,
        .rejected_unix = (int64_t)(self->file->written_ns / NS_PER_SECOND),
        .line = placed.line,
        .first_reason = reason.kind == RS_TEXT ? rs_value_copy(&list->arena, &reason).bytes : "",
        .edited = row->entry.bytes != NULL};
    if (row->public.edited)
        return;
    rejects_format->entry(&self->text, source, &placed, row->public.first_reason, &list->scratch);
    row->entry = take_text(self);
}

static rs_status take_record(void *context, const rs_source *source, const rs_record *record,
                             rs_error *err)
{
    finder *self = context;
    rs_reject_list *list = self->list;
    rs_arena_reset(&list->scratch);
    if (!self->group)
        self->group = group_of(self, source, record->origin->layout->format->rejects);
    rs_reject_row row = {.group = self->group, .id = identify(self, source, record)};
    bool is_closed = false;
    rs_status status = number_repeat(&row.id, self, err);
    if (status != RS_OK || !rs_hash_set_add(&self->listed, row.id.content, &list->passing))
        return status;
    status = rs_reject_edits_find(&row.entry, &is_closed, list->edits, row.id, &list->arena, err);
    if (status != RS_OK || is_closed)
        return status;
    describe(&row, self, source, record);
    self->bytes += sizeof row + 2 * row.entry.length;
    if (self->bytes > list->context->options.memory_bytes)
        return rs_fail(err, RS_EDATA, self->file->path, "fix those that are, or raise --memory",
                       "there is no memory for the rest of it");
    list->rows.at =
        rs_arena_append(&list->arena, list->rows.at, list->rows.count, sizeof(rs_reject_row *));
    list->rows.at[list->rows.count++] =
        memcpy(rs_arena_take(&list->arena, sizeof row), &row, sizeof row);
    return RS_OK;
}

static void reverse(rs_reject_row **rows, size_t first, size_t end)
{
    for (; first + 1 < end; first++, end--) {
        rs_reject_row *row = rows[first];
        rows[first] = rows[end - 1];
        rows[end - 1] = row;
    }
}

/* The newest is read first, so that a repeated row is listed where it was last rejected. */
static rs_status read_files(finder *self, rs_error *err)
{
    rs_reject_list *list = self->list;
    if (self->file_count)
        qsort(self->files, self->file_count, sizeof *self->files, newest_first);
    for (size_t i = 0; i < self->file_count; i++) {
        if (self->files[i].is_loaded)
            continue;
        const size_t first = list->rows.count;
        self->file = &self->files[i];
        self->group = NULL;
        self->in_file = rs_keymap_new(list->context->options.memory_bytes / 8, 0);
        const rs_status status = rs_reject_list_read(
            list, self->file->path, list->context->options.monitor, take_record, self, err);
        rs_keymap_free(self->in_file);
        if (status == RS_ECANCELLED)
            return status;
        if (status != RS_OK)
            rs_context_notice(list->context, RS_NOTICE_WARNING, "Not all of %s is listed: %s%s%s",
                              self->file->path, err->message, *err->hint ? "; " : "", err->hint);
        reverse(list->rows.at, first, list->rows.count);
    }
    reverse(list->rows.at, 0, list->rows.count);
    return RS_OK;
}

rs_status rs_reject_list_find(rs_reject_list *list, rs_error *err)
{
    const rs_spec *spec = list->context->spec;
    const char *folder = spec->folder && *spec->folder ? spec->folder : ".";
    char *name = rs_arena_strdup(&list->passing, spec->name);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    rs_status status = rs_reject_edits_open(
        &list->edits, rs_arena_format(&list->arena, "%s/%s.rejects-edits", folder, name), err);
    if (status != RS_OK)
        return status;
    finder self = {.list = list};
    add_logged_files(&self);
    add_dated_files(&self, folder, name);
    if (spec->rejects_path)
        add_named_files(&self, spec->rejects_path);
    status = read_files(&self, err);
    rs_buffer_free(&self.text);
    return status;
}
