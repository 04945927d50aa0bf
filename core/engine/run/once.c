/* once="yes": separate the source's new files from those that the job has loaded. */
#include "engine/run/once.h"

#include "base/monitor.h"
#include "base/text.h"
#include "job/paths.h"
#include "scratch/keymap.h"
#include "source/files.h"
#include "state/search_path.h"

#include <errno.h>
#include <unistd.h>

enum { READ_BYTES = 128 << 10 };

typedef struct {
    rs_once *once;
    rs_context *context;
    rs_arena *arena;
    rs_hasher *hasher;
    char *buffer;
    const char *folder, *real_folder; /* Of the last file that was named. */

    const rs_loaded_file *loaded;
    size_t loaded_count;
    rs_keymap *by_name; /* The digest of the last load under each name. */
    rs_keymap
        *contents; /* The digests that pass a file over whatever its name; "new" if in this run. */
} chooser;

static bool appends(const rs_spec *spec)
{
    return spec->mode == RS_MODE_APPEND && !spec->replaces;
}

static rs_text bytes_of(const rs_digest *digest)
{
    return (rs_text){(const char *)digest->bytes, sizeof digest->bytes};
}

static bool same_digest(const rs_loaded_file *a, const rs_loaded_file *b)
{
    return rs_text_equal(bytes_of(&a->digest), bytes_of(&b->digest));
}

bool rs_found_file_is_intact(const rs_found_file *file)
{
    struct stat now;
    /* A remote file is read from the one copy that was downloaded. */
    return rs_path_is_url(file->path) ||
           (stat(file->path, &now) == 0 && rs_file_is_unchanged(&file->about, &now));
}

/* The absolute path, with any byte that is not UTF-8 written as %XX so that a server takes it. */
static const char *recorded_path(chooser *c, const char *path)
{
    const char *folder = rs_folder_of(c->arena, path);
    if (!c->folder || strcmp(c->folder, folder) != 0)
        c->real_folder = rs_path_real(c->arena, c->folder = folder);
    rs_buffer escaped = {0};
    for (rs_text rest = rs_text_of(rs_path_within(c->arena, c->real_folder, basename(path)));
         rest.length;) {
        const char *start = rest.bytes;
        if (rs_text_next(&rest) < 0)
            rs_buffer_format(&escaped, "%%%02X", (unsigned char)*start);
        else
            rs_buffer_add(&escaped, start, (size_t)(rest.bytes - start));
    }
    const char *copy = rs_arena_copy(c->arena, escaped.bytes, escaped.length);
    rs_buffer_free(&escaped);
    return copy;
}

/* Add the file's next `count` bytes to the hash, or as many as it has. */
static rs_status absorb(chooser *c, int descriptor, const char *path, uint64_t count, rs_error *err)
{
    rs_status status = RS_OK;
    while (status == RS_OK && count) {
        const ssize_t got = read(descriptor, c->buffer, rs_min(count, READ_BYTES));
        if (got <= 0)
            return got ? rs_fail_errno(err, RS_EIO, path, "read the file") : RS_OK;
        rs_hasher_add(c->hasher, (rs_text){c->buffer, (size_t)got});
        count -= (uint64_t)got;
        status = rs_monitor_check(c->context->options.monitor, err);
    }
    return status;
}

static rs_status open_file(int *descriptor, const chooser *c, const char *path, rs_error *err)
{
    return rs_file_open(descriptor, path, &c->context->spec->source, c->context->options.monitor,
                        err);
}

/* A file that is not there is left out. */
static rs_status hash_file(chooser *c, const char *path, rs_error *err)
{
    if (!rs_path_is_url(path) && access(path, F_OK) != 0 && errno == ENOENT)
        return RS_OK;
    int descriptor;
    rs_status status = open_file(&descriptor, c, path, err);
    if (status != RS_OK)
        return status;
    rs_found_file *file = &c->once->found[c->once->found_count++];
    file->path = path;
    status = fstat(descriptor, &file->about) == 0
                 ? absorb(c, descriptor, path, (uint64_t)file->about.st_size, err)
                 : rs_fail_errno(err, RS_EIO, path, "read the file");
    close(descriptor);
    file->record = (rs_loaded_file){.path = recorded_path(c, path),
                                    .digest = rs_hasher_finish(c->hasher),
                                    .bytes = (uint64_t)file->about.st_size,
                                    .modified = file->about.st_mtime};
    return status;
}

static rs_status find_files(chooser *c, rs_error *err)
{
    const rs_source_spec *source = &c->context->spec->source;
    rs_file_list list;
    rs_status status = rs_files_find(&list, source, c->context->options.monitor, c->arena, err);
    if (status != RS_OK && !(status == RS_EJOB && list.identity))
        return status;
    if (!list.identity)
        return rs_fail(err, RS_EJOB, source->path, "save it to a file, and load that",
                       "once=\"yes\" needs a file, and cannot recognise what comes through a pipe");
    c->once->owner.source = list.identity;
    c->once->found = rs_arena_array(c->arena, list.count, sizeof *c->once->found);
    c->once->chosen = rs_arena_array(c->arena, list.count, sizeof *c->once->chosen);
    status = RS_OK; /* To find no file is to find nothing new. */
    for (size_t i = 0; status == RS_OK && i < list.count; i++)
        status = hash_file(c, list.paths[i], err);
    return status;
}

/* An appending job knows every content that it has loaded; another, the last under each name. */
static rs_status learn_loaded(chooser *c, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = c->loaded_count; status == RS_OK && i-- > 0;) {
        const rs_loaded_file *file = &c->loaded[i];
        const rs_text digest = bytes_of(&file->digest);
        rs_text later = {0};
        if (!appends(c->context->spec))
            status =
                rs_keymap_add(&later, c->by_name, rs_key_of(rs_text_of(file->path)), digest, err);
        if (status == RS_OK && !later.bytes)
            status = rs_keymap_put(c->contents, rs_key_of(digest), rs_text_of(""), err);
    }
    return status;
}

/* Once the last file is archived, an older one that was never loaded would take its place. */
static bool is_stale(chooser *c, const rs_loaded_file *file, const rs_loaded_file *last)
{
    const rs_source_spec *source = &c->context->spec->source;
    return source->archive && !source->home && strcmp(file->path, last->path) < 0 &&
           file->modified <= last->modified;
}

static rs_status judge(chooser *c, rs_found_file *file, rs_error *err)
{
    const rs_spec *spec = c->context->spec;
    const rs_loaded_file *last = c->once->last_loaded;
    if (spec->source.files == RS_FILES_LAST && !appends(spec)) {
        if (last && same_digest(&file->record, last))
            file->standing = RS_FILE_LOADED;
        else if (last && is_stale(c, &file->record, last))
            file->standing = RS_FILE_STALE;
        return RS_OK;
    }
    const rs_text digest = bytes_of(&file->record.digest);
    rs_text named, known;
    rs_status status =
        rs_keymap_get(&named, c->by_name, rs_key_of(rs_text_of(file->record.path)), err);
    if (status == RS_OK)
        status = rs_keymap_add(&known, c->contents, rs_key_of(digest), rs_text_of("new"), err);
    if (status != RS_OK || !(named.bytes ? rs_text_equal(named, digest) : known.bytes != NULL))
        return status;
    /* A copy would look new as soon as its original had been loaded with other content. */
    const bool is_copy = !appends(spec) && !named.bytes && !known.length;
    file->standing = is_copy ? RS_FILE_COPY : RS_FILE_LOADED;
    return RS_OK;
}

static int by_size(const void *left, const void *right)
{
    const rs_loaded_file *a = left, *b = right;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* A file with only a header is the start of every other. */
static bool has_rows(const chooser *c, const rs_loaded_file *file)
{
    const rs_once *once = c->once;
    rs_source_spec spec = c->context->spec->source;
    for (size_t i = 0; !file->rows && i < once->chosen_count; i++)
        if (once->chosen[i]->record.path == file->path)
            spec.chosen = &once->chosen[i]->path, spec.chosen_count = 1;
    if (!spec.chosen)
        return file->rows > 0;
    rs_source *source = NULL;
    rs_block block = {0};
    rs_error ignored;
    const bool found = rs_source_open(&source, &spec, &(rs_source_options){0}, &ignored) == RS_OK &&
                       rs_source_next(source, &block, 1, &ignored) == RS_OK;
    rs_arena_free(&block.arena);
    rs_source_close(source);
    return found;
}

/* Refuse the file if it starts with the whole of one of `others`, which are in order of size. */
static rs_status check_start(chooser *c, const rs_found_file *file, const rs_loaded_file *others,
                             rs_error *err)
{
    int descriptor;
    rs_status status = open_file(&descriptor, c, file->path, err);
    if (status != RS_OK)
        return status;
    rs_loaded_file start = {0};
    for (; status == RS_OK && others->bytes < file->record.bytes; others++) {
        if (others->bytes > start.bytes) {
            status = absorb(c, descriptor, file->path, others->bytes - start.bytes, err);
            start = (rs_loaded_file){.bytes = others->bytes, .digest = rs_hasher_peek(c->hasher)};
        }
        if (status == RS_OK && same_digest(&start, others) && has_rows(c, others))
            status = rs_fail(err, RS_EJOB, file->path,
                             "put only the new rows in a file, with the header, or have the job "
                             "match its rows",
                             "the file extends %s, %s, so its first rows would be appended twice",
                             others->path, others->rows ? "which is loaded" : "which is new too");
    }
    rs_hasher_finish(c->hasher);
    close(descriptor);
    return status;
}

static rs_status check_extensions(chooser *c, rs_error *err)
{
    const rs_once *once = c->once;
    const size_t count = c->loaded_count + once->chosen_count;
    rs_loaded_file *all = rs_arena_array(c->arena, count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = i < c->loaded_count ? c->loaded[i] : once->chosen[i - c->loaded_count]->record;
    qsort(all, count, sizeof *all, by_size);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < once->chosen_count; i++)
        status = check_start(c, once->chosen[i], all, err);
    return status;
}

/* It may have been corrected since, or moved, or both. */
static bool is_same_file(const rs_loaded_file *now, const rs_loaded_file *then)
{
    if (same_digest(now, then) || strcmp(now->path, then->path) == 0)
        return true;
    return strcmp(basename(now->path), basename(then->path)) == 0 && !rs_path_is_url(then->path) &&
           access(then->path, F_OK) != 0;
}

/* Resume records belong to a source, so under another the file would be read from its start. */
static rs_status refuse_if_chosen(void *context, const char *source,
                                  const rs_loaded_file *unfinished, rs_error *err)
{
    const rs_once *once = context;
    for (size_t i = 0; i < once->chosen_count; i++)
        if (is_same_file(&once->chosen[i]->record, unfinished))
            return rs_fail(err, RS_EJOB, once->chosen[i]->path,
                           "put it back there and resume that run, or use --restart to load "
                           "every row again",
                           "an interrupted run on %s had not finished this file, so some of its "
                           "rows could be appended twice",
                           source);
    return RS_OK;
}

/* Move each to the front in turn: the file with its content, or else the one with its name. */
static void put_first(rs_once *once, const rs_unfinished_files *unfinished)
{
    size_t placed = 0;
    for (const rs_loaded_file *wanted = unfinished->files;
         wanted && wanted < unfinished->files + unfinished->count; wanted++) {
        size_t at = placed;
        while (at < once->chosen_count && !same_digest(&once->chosen[at]->record, wanted))
            at++;
        for (size_t i = placed; at == once->chosen_count && i < once->chosen_count; i++)
            if (strcmp(once->chosen[i]->record.path, wanted->path) == 0)
                at = i;
        if (at == once->chosen_count)
            continue;
        rs_found_file *file = once->chosen[at];
        memmove(&once->chosen[placed + 1], &once->chosen[placed],
                (at - placed) * sizeof *once->chosen);
        once->chosen[placed++] = file;
    }
}

/* With files="last", a new file takes the place of one that is half loaded. */
static void warn_of_gone(const chooser *c, const rs_unfinished_files *unfinished)
{
    const rs_once *once = c->once;
    if (c->context->spec->source.files == RS_FILES_LAST && once->chosen_count)
        return;
    for (size_t i = 0; i < unfinished->count; i++) {
        size_t at = 0;
        while (at < once->found_count &&
               !is_same_file(&once->found[at].record, &unfinished->files[i]))
            at++;
        if (at == once->found_count)
            rs_context_notice(c->context, RS_NOTICE_WARNING,
                              "an interrupted run had not finished %s, which is no longer there; "
                              "put it back to load the rest",
                              unfinished->files[i].path);
    }
}

static rs_status choose(chooser *c, rs_state *state, rs_error *err)
{
    rs_once *once = c->once;
    rs_context *context = c->context;
    rs_status status =
        rs_search_path_check_files(context->store, context->root->table, once->owner.job, err);
    if (status == RS_OK)
        status = rs_loaded_files(&c->loaded, &c->loaded_count, state, once->owner.job,
                                 once->owner.table, c->arena, err);
    once->last_loaded = c->loaded_count ? &c->loaded[c->loaded_count - 1] : NULL;
    if (status == RS_OK)
        status = learn_loaded(c, err);
    if (status == RS_OK)
        status = find_files(c, err);
    for (size_t i = 0; status == RS_OK && i < once->found_count; i++) {
        status = judge(c, &once->found[i], err);
        if (once->found[i].standing == RS_FILE_NEW)
            once->chosen[once->chosen_count++] = &once->found[i];
    }
    if (status != RS_OK)
        return status;

    rs_unfinished_files unfinished = {0};
    if (!context->options.restart)
        status = rs_unfinished_files_load(&unfinished, state, &once->owner, c->arena, err);
    if (status == RS_OK && !context->options.restart && appends(context->spec))
        status = rs_unfinished_files_elsewhere(state, &once->owner, refuse_if_chosen, once,
                                               c->arena, err);
    warn_of_gone(c, &unfinished);
    put_first(once, &unfinished);
    context->rows_before = unfinished.rows_before;
    return status == RS_OK && appends(context->spec) ? check_extensions(c, err) : status;
}

rs_status rs_once_choose(rs_once *out, rs_context *context, rs_error *err)
{
    *out = (rs_once){.owner = {context->spec->name, context->root->table->name, NULL, 1, 1}};
    chooser c = {.once = out,
                 .context = context,
                 .arena = &context->arena,
                 .hasher = rs_hasher_new(rs_text_of("")),
                 .buffer = rs_alloc(READ_BYTES, 1),
                 .by_name = rs_keymap_new(context->options.memory_bytes / 4, 0),
                 .contents = rs_keymap_new(context->options.memory_bytes / 4, 0)};
    rs_state *state = rs_state_new(context->store);
    const char *activity = rs_monitor_announce(context->options.monitor, "looking for new files");
    const rs_status status = choose(&c, state, err);
    rs_monitor_announce(context->options.monitor, activity);
    rs_state_free(state);
    rs_keymap_free(c.contents);
    rs_keymap_free(c.by_name);
    free(c.buffer);
    rs_hasher_free(c.hasher);

    rs_source_spec *source = &context->spec->source;
    source->chosen = rs_arena_array(&context->arena, out->chosen_count, sizeof *source->chosen);
    for (size_t i = 0; i < out->chosen_count; i++)
        source->chosen[source->chosen_count++] = out->chosen[i]->path;
    return status;
}
