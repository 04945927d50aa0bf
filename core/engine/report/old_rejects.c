/* Keep an earlier run's rejects until each has come back or been loaded. */
#include "engine/report/old_rejects.h"

#include "base/text.h"
#include "source/rejects.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_ROWS = 1024 };

struct rs_old_rejects {
    rs_context *context;
    const char *path, *dated_path;
    time_t written_at;
    rs_keymap *open; /* By a row's tag: not empty until it is accounted for. */
    uint64_t open_count;
    bool unreadable, has_keyless;
    bool awaits_commit; /* Some are accounted for by rows that could yet be rolled back. */
    rs_buffer tag;
    rs_arena scratch;
};

static rs_key tag_of(rs_old_rejects *old, const rs_row *row, const rs_source *source)
{
    if (row->key_state == RS_KEY_READ)
        return row->key;
    old->tag.length = 0;
    rs_arena_reset(&old->scratch);
    rs_rejects_content(&old->tag, source, row->record, &old->scratch);
    return rs_key_of(rs_buffer_view(&old->tag));
}

static rs_status take_block(rs_old_rejects *old, const rs_block *block, const rs_source *source,
                            rs_converter *converter, rs_error *err)
{
    rs_status status = RS_OK;
    rs_arena_reset(converter->scope.arena);
    for (size_t i = 0; status == RS_OK && i < block->count; i++) {
        rs_row row = {.record = &block->records[i]};
        status = rs_row_apply_filter(&row, converter, err);
        old->has_keyless |= row.key_state != RS_KEY_READ;
        if (status == RS_OK)
            status = rs_keymap_put(old->open, tag_of(old, &row, source), rs_text_of("1"), err);
    }
    return status;
}

static bool read_rows(rs_old_rejects *old, rs_converter *converter)
{
    const rs_context *context = old->context;
    rs_source_spec spec = context->spec->source;
    if (strcmp(rs_rejects_extension(context->source), ".csv") == 0)
        spec.type = RS_SOURCE_CSV;
    spec.path = old->path;
    const rs_source_options options = {.shape = &context->spec->shape,
                                       .monitor = context->options.monitor};
    rs_source *source = NULL;
    rs_block block = {0};
    rs_error err;
    rs_status status = rs_source_open(&source, &spec, &options, &err);
    while (status == RS_OK && (status = rs_source_next(source, &block, BLOCK_ROWS, &err)) == RS_OK)
        status = take_block(old, &block, source, converter, &err);
    const bool is_rejects = status == RS_DONE && rs_source_describe(source)->is_rejects;
    rs_arena_free(&block.arena);
    rs_source_close(source);
    return is_rejects;
}

rs_old_rejects *rs_old_rejects_read(rs_context *context, const char *path, rs_converter *converter)
{
    struct stat about;
    if (lstat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size)
        return NULL;
    rs_old_rejects *old = rs_alloc(1, sizeof *old);
    *old = (rs_old_rejects){.context = context,
                            .path = path,
                            .written_at = about.st_mtime,
                            .open = rs_keymap_new(context->options.memory_bytes / 32, 0)};
    old->unreadable = !read_rows(old, converter);
    old->open_count = old->unreadable ? 0 : rs_keymap_count(old->open);
    return old;
}

void rs_old_rejects_free(rs_old_rejects *old)
{
    if (!old)
        return;
    rs_keymap_free(old->open);
    rs_buffer_free(&old->tag);
    rs_arena_free(&old->scratch);
    free(old);
}

static rs_status see_row(rs_old_rejects *old, const rs_row *row, rs_error *err)
{
    const rs_key tag = tag_of(old, row, old->context->source);
    rs_text open;
    const rs_status status = rs_keymap_get(&open, old->open, tag, err);
    if (status != RS_OK || !open.length)
        return status;
    old->open_count--;
    old->awaits_commit |= row->outcome != RS_REJECTED;
    return rs_keymap_put(old->open, tag, rs_text_of(""), err);
}

rs_status rs_old_rejects_see(rs_old_rejects *old, const rs_row *rows, size_t count, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && old && old->open_count && i < count; i++) {
        const rs_row *row = &rows[i];
        const bool passed_over =
            row->foreign || row->outcome == RS_SKIPPED || row->outcome == RS_SUPERSEDED;
        if (!passed_over && (row->key_state == RS_KEY_READ || old->has_keyless))
            status = see_row(old, row, err);
    }
    return status;
}

void rs_old_rejects_committed(rs_old_rejects *old)
{
    if (old && !old->context->options.dry_run)
        old->awaits_commit = false;
}

rs_status rs_old_rejects_move(rs_old_rejects *old, rs_error *err)
{
    if (!old || old->dated_path)
        return RS_OK;
    rs_arena *arena = &old->context->arena;
    const char *extension = rs_path_extension(old->path);
    size_t length = (size_t)(extension - old->path);
    const size_t word = strlen(".rejects");
    if (length > word && memcmp(extension - word, ".rejects", word) == 0)
        length -= word;
    const char *dated = rs_rejects_reserve(rs_arena_copy(arena, old->path, length), old->written_at,
                                           extension, arena);
    if (rename(old->path, dated) != 0) {
        const rs_status status =
            rs_fail_errno(err, RS_EIO, old->path, "keep the earlier rejects under a dated name");
        unlink(dated);
        return status;
    }
    old->dated_path = dated;
    return RS_OK;
}

void rs_old_rejects_conclude(rs_old_rejects *old)
{
    if (!old || !old->dated_path)
        return;
    const bool accounted_for = !old->unreadable && !old->open_count && !old->awaits_commit;
    if (!accounted_for || unlink(old->dated_path) != 0)
        rs_context_notice(
            old->context, RS_NOTICE_INFO,
            "%s held earlier rejects that this run has not loaded; they are kept in %s", old->path,
            old->dated_path);
}
