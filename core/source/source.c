/* A source: its files in turn, read into blocks. */
#include "source/source.h"

#include "source/document/outline.h"
#include "source/document/paths.h"
#include "source/files.h"
#include "source/names.h"
#include "source/reader.h"
#include "source/shortened.h"
#include "source/transport/members.h"

#include <sys/stat.h>

enum { BLOCK_BYTES = 1 << 20, SILENCE_MS = 1000, SURVEYED = 1000 };

struct rs_source {
    const rs_source_spec *spec;
    const rs_format *format;
    rs_source_options options;
    rs_source_properties properties;
    rs_warnings warnings;
    rs_shortened shortened;
    rs_arena arena;

    rs_source_files files; /* None for a format that reads no files. */
    rs_origin *origins;
    size_t count;
    rs_names columns;
    rs_shape all; /* Every field, if no shape was given. */
    rs_outline *outline;
    bool parses_apart; /* Every file suits the format's parse(). */

    size_t current;
    rs_stream *stream;
    rs_reader reader;
    rs_arena reader_arena;
    rs_error end; /* What the next block meets: RS_OK for more, RS_DONE, or a failure. */
};

/* With no shape, the first file of a table decides which fields there are. */
static const rs_shape *shape_for(const rs_source *source, size_t index)
{
    if (source->options.shape)
        return source->options.shape;
    return index == 0 && source->format->row ? NULL : &source->all;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static rs_status fail_changed(const rs_source *source, size_t index, rs_error *err)
{
    return rs_fail(err, RS_EDATA, source->origins[index].name,
                   "run the job again once the file is complete",
                   "the file changed while the source was being read");
}

static rs_status check_file(const rs_source *source, size_t index, const struct stat *now,
                            rs_error *err)
{
    return rs_file_is_unchanged(&source->files.at[index].as_opened, now)
               ? RS_OK
               : fail_changed(source, index, err);
}

static rs_status check_open_file(const rs_source *source, rs_error *err)
{
    struct stat now;
    if (!rs_stream_stat(&now, source->stream) || source->files.at[source->current].member)
        return RS_OK;
    return check_file(source, source->current, &now, err);
}

/* A writer can put the modification time back, but not the change time. A new link, owner or mode
 * moves that too, and is no write. */
static bool was_backdated(const struct stat *was, const struct stat *now)
{
    return (was->st_ctim.tv_sec != now->st_ctim.tv_sec ||
            was->st_ctim.tv_nsec != now->st_ctim.tv_nsec) &&
           was->st_nlink == now->st_nlink && was->st_mode == now->st_mode &&
           was->st_uid == now->st_uid && was->st_gid == now->st_gid;
}

static rs_status check_paths(const rs_source *source, rs_error *err)
{
    const rs_outline *outline = source->options.outline;
    if (!outline || !source->options.shape || source->properties.is_rejects)
        return RS_OK;
    rs_arena arena = {0};
    rs_source_properties seen = source->properties;
    rs_outline_report(&seen, &(rs_shape){0}, outline, &arena);
    const rs_status status =
        rs_paths_need_one(&seen, source->options.shape, source->spec->ignore, RS_EDATA, err);
    rs_arena_free(&arena);
    return status;
}

rs_status rs_source_check(const rs_source *source, rs_error *err)
{
    rs_status status = check_open_file(source, err);
    for (size_t i = 0; status == RS_OK && i < source->files.count; i++) {
        const rs_source_file *file = &source->files.at[i];
        struct stat now;
        if (stat(file->path, &now) == 0 && same_file(&file->as_opened, &now))
            status = was_backdated(&file->as_opened, &now) ? fail_changed(source, i, err)
                                                           : check_file(source, i, &now, err);
    }
    return status == RS_OK ? check_paths(source, err) : status;
}

/* A file that is already open is rewound, since it may be a pipe, or have been replaced. */
static rs_status open_stream(rs_source *source, size_t index, rs_error *err)
{
    if (source->stream && index == source->current)
        return rs_stream_rewind(source->stream, err);
    rs_stream_close(source->stream);
    const bool keep = source->options.rewindable || source->format->needs_seeking;
    source->stream = NULL;
    int fd;
    rs_status status = rs_source_files_open(&fd, &source->files, index, err);
    if (status == RS_OK)
        status = rs_stream_open(&source->stream, fd, source->origins[index].name, keep,
                                source->options.monitor, err);
    if (!source->origins[index].layout && !source->files.at[index].member)
        rs_stream_stat(&source->files.at[index].as_opened, source->stream);
    return status;
}

static rs_status open_reader(rs_source *source, size_t index, rs_arena *arena, rs_error *err)
{
    rs_reader_close(&source->reader);
    rs_arena_reset(&source->reader_arena);
    const rs_status status = source->files.count ? open_stream(source, index, err) : RS_OK;
    source->current = index;
    if (status != RS_OK)
        return status;
    source->reader = (rs_reader){.options = &source->options,
                                 .shape = shape_for(source, index),
                                 .name = source->origins[index].name,
                                 .arena = arena,
                                 .warnings = &source->warnings,
                                 .outline = source->outline};
    return rs_reader_open(&source->reader, source->spec, source->stream, err);
}

static bool same_columns(const rs_layout *a, const rs_layout *b)
{
    if (a->format != b->format || a->width != b->width || !a->routes != !b->routes)
        return false;
    for (size_t i = 0; i < a->width; i++)
        if (strcmp(a->names[i], b->names[i]) != 0)
            return false;
    return !a->separator || strcmp(a->separator, b->separator) == 0;
}

/* Start on a file that inspect() has seen. A run has begun, so no failure is the job's. */
static rs_status turn_to(rs_source *source, size_t index, rs_error *err)
{
    const rs_status status = open_reader(source, index, &source->reader_arena, err);
    if (status != RS_OK)
        return err->status = status == RS_EJOB ? RS_EDATA : status;
    if (!same_columns(&source->reader.layout, source->origins[index].layout))
        return fail_changed(source, index, err);
    return RS_OK;
}

/* Take from the first file's header what the source's fields are. */
static void name_fields(rs_source *source, const rs_layout *layout)
{
    rs_shape *all = &source->all;
    all->fields = rs_arena_array(&source->arena, layout->width, sizeof *all->fields);
    for (size_t i = layout->own_columns; i < layout->width; i++)
        if (*layout->names[i])
            all->fields[all->field_count++] = layout->names[i];
}

/* Open a file, and keep its layout for the whole run. */
static rs_status inspect(rs_source *source, size_t index, rs_error *err)
{
    rs_arena *arena = &source->arena;
    const rs_status status = open_reader(source, index, arena, err);
    if (status != RS_OK)
        return status;
    rs_layout *layout = rs_arena_take(arena, sizeof *layout);
    *layout = source->reader.layout;
    source->origins[index].layout = layout;
    if (source->files.count)
        source->origins[index].modified = source->files.at[index].as_opened.st_mtime;
    source->properties.is_rejects |= layout->is_rejects;
    if (layout->is_rejects && source->spec->home)
        source->origins[index].folder = source->spec->home;
    source->parses_apart &= layout->routes != NULL;
    if (!layout->width)
        return RS_OK;
    if (index == 0)
        name_fields(source, layout);
    const size_t named = layout->width - layout->own_columns;
    size_t *places = rs_arena_array(&source->reader_arena, named, sizeof *places);
    rs_names_merge(places, &source->columns, layout->names + layout->own_columns, named, arena);
    return RS_OK;
}

static const char *name_of(const rs_source_file *file, rs_arena *arena)
{
    if (file->member)
        return rs_arena_format(arena, "%s/%s", file->path, file->member);
    return strcmp(file->path, "-") == 0 ? "stdin" : file->path;
}

static rs_status list_files(rs_source *source, rs_error *err)
{
    rs_arena *arena = &source->arena;
    rs_source_files *files = &source->files;
    *files = (rs_source_files){.spec = source->spec, .monitor = source->options.monitor};
    rs_file_list list;
    rs_status status = rs_files_find(&list, source->spec, files->monitor, arena, err);
    for (size_t i = 0; status == RS_OK && i < list.count; i++)
        status = rs_source_files_add(files, list.paths[i], arena, err);
    if (status != RS_OK)
        return status;
    source->count = files->count;
    source->properties.identity = list.identity;
    source->origins = rs_arena_array(arena, files->count, sizeof *source->origins);
    for (size_t i = 0; i < files->count; i++) {
        source->origins[i].name = name_of(&files->at[i], arena);
        source->origins[i].folder = rs_folder_of(arena, files->at[i].path);
        source->origins[i].path = files->at[i].path;
        if (i > 0)
            source->origins[i].file =
                source->origins[i - 1].file + (files->at[i].path != files->at[i - 1].path);
    }
    return RS_OK;
}

/* A table, a query, or the rows in a job file. */
static void name_origin(rs_source *source)
{
    const rs_source_spec *spec = source->spec;
    const char *name = spec->table ? spec->table : spec->query ? "query" : spec->path;
    rs_origin *origin = source->origins = rs_arena_array(&source->arena, 1, sizeof *origin);
    origin->name = name ? name : rs_source_type_name(spec->type);
    origin->folder = rs_folder_of(&source->arena, spec->where ? spec->where : ".");
    source->count = 1;
    source->properties.identity = spec->query ? spec->query : spec->table;
    if (!source->properties.identity)
        source->properties.identity = rs_source_type_name(spec->type);
}

/* Read the first documents for their paths. A damaged place is left to be met again. */
static rs_status survey(rs_source *source, rs_error *err)
{
    rs_block block = {0};
    rs_status status = RS_OK;
    source->reader.outline = source->outline = rs_outline_new();
    uint64_t left = source->options.survey ? source->options.survey : SURVEYED;
    for (; left && status == RS_OK; left -= block.count)
        status = rs_source_next(source, &block, left < SURVEYED ? left : SURVEYED, err);
    rs_arena_free(&block.arena);
    rs_outline_report(&source->properties, &source->all, source->outline, &source->arena);
    rs_outline_free(source->outline);
    source->reader.outline = source->outline = NULL;
    if (status != RS_OK && status != RS_DONE &&
        (status != RS_EDATA || !source->properties.path_count))
        return status;
    return rs_source_rewind(source, err);
}

static void gather_properties(rs_source *source)
{
    const rs_layout *layout = source->origins[0].layout;
    const bool own_fields = source->format->row || !source->options.shape;
    const rs_shape *shape = own_fields ? &source->all : source->options.shape;
    source->properties.fields = shape->fields;
    source->properties.field_count = shape->field_count;
    source->properties.lists_only_used = !own_fields;
    source->properties.origin = source->origins;
    source->properties.header_line = layout->header_line;
    source->properties.dialect = layout->description;
    source->properties.record = layout->record;
}

static rs_status start(rs_source *source, rs_error *err)
{
    const bool needs_survey = !source->options.shape && !source->format->row;
    source->options.rewindable |= needs_survey;
    source->parses_apart = source->format->parse && source->options.shape;
    rs_status status = RS_OK;
    if (rs_source_has(source->spec->type, RS_IS_FILE))
        status = list_files(source, err);
    else
        name_origin(source);
    for (size_t i = 0; i < source->count && status == RS_OK; i++)
        status = inspect(source, i, err);
    if (status == RS_OK && source->count > 1)
        status = turn_to(source, 0, err);
    if (status == RS_OK && needs_survey)
        status = survey(source, err);
    if (status == RS_OK)
        gather_properties(source);
    return status;
}

rs_status rs_source_open(rs_source **out, const rs_source_spec *spec,
                         const rs_source_options *options, rs_error *err)
{
    rs_source *source = rs_alloc(1, sizeof *source);
    pthread_mutex_init(&source->shortened.lock, NULL);
    source->spec = spec;
    source->format = rs_format_of(spec->type);
    source->options = *options;
    source->properties.keeps_place = options->keeps_place;
    const rs_status status = start(source, err);
    if (status != RS_OK) {
        rs_source_close(source);
        source = NULL;
    }
    *out = source;
    return status;
}

/* A block is begun as patiently as the options allow, and then takes only what is ready. */
static rs_status fill(rs_source *source, rs_block *block, size_t max_rows, rs_error *err)
{
    const int patience_ms = source->options.report_silence ? SILENCE_MS : RS_WAIT_FOREVER;
    size_t bytes = 0;
    rs_status status = rs_monitor_check(source->options.monitor, err);
    while (status == RS_OK && block->count < max_rows && bytes < BLOCK_BYTES) {
        rs_record *record = &block->records[block->count];
        source->reader.input.wait_ms = block->count ? 0 : patience_ms;
        source->reader.only_cuts = block->is_unparsed;
        status = rs_reader_next(record, &source->reader, &block->arena, err);
        if (status == RS_OK) {
            record->origin = &source->origins[source->current];
            bytes += record->raw.length;
            block->count++;
        } else if (status == RS_DONE && source->current + 1 < source->count) {
            status = check_open_file(source, err);
            if (status == RS_OK)
                status = turn_to(source, source->current + 1, err);
        } else if (status == RS_EBUSY && source->stream) {
            block->silence = block->count == 0;
            return RS_OK;
        }
    }
    return status;
}

static double fraction(const rs_source *source)
{
    if (source->end.status != RS_OK)
        return source->end.status == RS_DONE ? 1 : -1;
    const double of_file = rs_reader_fraction(&source->reader);
    return of_file < 0 ? -1 : ((double)source->current + of_file) / (double)source->count;
}

static rs_status read_block(rs_source *source, rs_block *block, size_t max_rows, rs_error *err)
{
    max_rows = rs_min(max_rows, BLOCK_BYTES / sizeof(rs_record));
    rs_arena_reset(&block->arena);
    block->records = rs_arena_take(&block->arena, max_rows * sizeof *block->records);
    block->count = 0;
    block->silence = false;
    block->adds_paths = NULL;
    if (source->end.status == RS_OK) {
        source->end.status = fill(source, block, max_rows, &source->end);
        /* This is also the true cause of any damage that the reader found. */
        if (check_open_file(source, &source->end) != RS_OK)
            block->count = 0;
    }
    block->fraction = fraction(source);
    block->finished_files = source->origins[source->current].file + (source->end.status == RS_DONE);
    if (block->count)
        return RS_OK;
    if (source->end.status != RS_OK && source->end.status != RS_DONE)
        *err = source->end;
    return source->end.status;
}

rs_status rs_source_next(rs_source *source, rs_block *block, size_t max_rows, rs_error *err)
{
    block->is_unparsed = false;
    return read_block(source, block, max_rows, err);
}

rs_status rs_source_read(rs_source *source, rs_block *block, size_t max_rows, rs_error *err)
{
    block->is_unparsed = source->parses_apart;
    return read_block(source, block, max_rows, err);
}

void rs_source_parse(const rs_source *source, rs_block *block)
{
    if (block->is_unparsed && block->count)
        source->format->parse(block, source->options.shape);
    block->is_unparsed = false;
}

void rs_source_accept(const rs_source *source, rs_block *block)
{
    if (block->adds_paths && source->options.outline)
        source->format->outline(source->options.outline, block);
}

rs_status rs_source_rewind(rs_source *source, rs_error *err)
{
    const rs_format *format = source->format;
    source->end.status = format->rewind ? format->rewind(&source->reader, &source->end)
                                        : turn_to(source, 0, &source->end);
    if (source->end.status != RS_OK)
        *err = source->end;
    return source->end.status;
}

const rs_source_properties *rs_source_describe(const rs_source *source)
{
    return &source->properties;
}

const rs_warnings *rs_source_warnings(rs_source *source)
{
    rs_shortened_warn(&source->shortened, &source->warnings);
    return &source->warnings;
}

void rs_source_note_shortened(rs_source *source, const rs_record *record, const char *field,
                              rs_text value)
{
    if (rs_source_has(source->spec->type, RS_HAS_LINES | RS_HAS_HEADER))
        rs_shortened_note(&source->shortened, record, field, value);
}

const rs_names *rs_source_columns(const rs_source *source)
{
    return &source->columns;
}

const char *rs_source_name_at(const rs_source *source, size_t index)
{
    return index < source->count ? source->origins[index].name : NULL;
}

bool rs_source_reads(const rs_source *source, const char *path)
{
    struct stat wanted, own;
    if (stat(path, &wanted) != 0)
        return false;
    for (size_t i = 0; i < source->files.count; i++) {
        const char *own_path = source->files.at[i].path;
        own_path = strcmp(own_path, "-") == 0 ? "/dev/stdin" : own_path;
        if (stat(own_path, &own) == 0 && own.st_dev == wanted.st_dev && own.st_ino == wanted.st_ino)
            return true;
    }
    return false;
}

void rs_source_close(rs_source *source)
{
    if (!source)
        return;
    rs_reader_close(&source->reader);
    rs_stream_close(source->stream);
    rs_source_files_close(&source->files);
    rs_arena_free(&source->reader_arena);
    rs_arena_free(&source->warnings.arena);
    pthread_mutex_destroy(&source->shortened.lock);
    rs_arena_free(&source->arena);
    free(source);
}
