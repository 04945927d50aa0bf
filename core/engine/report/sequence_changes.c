/* The changes of all a sequence's jobs. The file is overwritten only at the end, since it might
 * turn out to be a later job's source. */
#include "engine/report/sequence_changes.h"

#include "base/text.h"
#include "engine/report/outcome_log.h"
#include "engine/report/reviewed.h"
#include "job/paths.h"
#include "scratch/spool.h"

#include <stdio.h>
#include <unistd.h>

enum { KEPT_IN_MEMORY = 4 << 20 };

struct rs_sequence_changes {
    const rs_sequence_binding *binding;
    rs_review *review; /* Or NULL. */
    FILE *file;        /* Or NULL. */
    rs_spool *lines;
    rs_buffer line;
    bool is_uncommitted; /* The file has been written, and the commit is yet to come. */
};

static rs_status take_line(void *context, rs_text line, rs_error *err)
{
    rs_sequence_changes *changes = context;
    const rs_sequence_binding *binding = changes->binding;
    if (binding->sequence->file) {
        rs_buffer *named = &changes->line;
        named->length = 0;
        rs_buffer_text(named, "{\"job\": ");
        rs_buffer_json(named, rs_text_of(binding->sequence->entries[binding->position].name));
        rs_buffer_format(named, ", \"job_number\": %zu, ", binding->position + 1);
        rs_buffer_add(named, line.bytes + 1, line.length - 1);
        line = rs_buffer_view(named);
    }
    const rs_status status = changes->review ? rs_review_line(changes->review, line, err) : RS_OK;
    return status == RS_OK && changes->file ? rs_spool_add(changes->lines, line, err) : status;
}

static bool is_same_path(const char *a, const char *b, rs_arena *arena)
{
    return b && strcmp(rs_path_real(arena, a), rs_path_real(arena, b)) == 0;
}

static rs_status open_file(rs_sequence_changes *changes, const char *reviewed_path, rs_error *err)
{
    const rs_sequence_binding *binding = changes->binding;
    const char *path = binding->options.changes_path;
    rs_arena *arena = &binding->contexts[0]->arena;
    const bool is_reviewed = is_same_path(path, reviewed_path, arena);
    if (is_reviewed || is_same_path(path, binding->sequence->path, arena))
        return rs_fail(err, RS_EJOB, path, "name another file",
                       "this is the %s file, and would be overwritten",
                       is_reviewed ? "reviewed" : "sequence");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < binding->sequence->count; i++)
        status = rs_outcome_log_check_path(binding->contexts[i], path, err);
    if (status == RS_OK && !(changes->file = fopen(path, "ae")))
        return rs_fail_errno(err, RS_EJOB, path, "write the changes");
    return status;
}

rs_status rs_sequence_changes_open(rs_sequence_changes **out, rs_sequence_binding *binding,
                                   const char *reviewed_path, rs_error *err)
{
    rs_sequence_changes *changes = rs_alloc(1, sizeof *changes);
    *changes = (rs_sequence_changes){.binding = binding, .lines = rs_spool_new(KEPT_IN_MEMORY)};
    rs_status status = RS_OK;
    if (reviewed_path)
        status = rs_review_open(&changes->review, reviewed_path, binding->contexts,
                                binding->sequence->count, binding->sequence->file != NULL, err);
    if (status == RS_OK && binding->options.changes_path)
        status = open_file(changes, reviewed_path, err);
    *out = status == RS_OK ? changes : NULL;
    if (status != RS_OK) {
        rs_sequence_changes_close(changes);
        return status;
    }
    binding->options.details = true;
    binding->outer.on_change = take_line;
    binding->outer.context = changes;
    return RS_OK;
}

/* A pipe cannot be cut back, and has no need to be. */
static void empty(FILE *file)
{
    (void)fflush(file);
    (void)!ftruncate(fileno(file), 0);
}

rs_status rs_sequence_changes_finish(rs_sequence_changes *changes, rs_error *err)
{
    rs_status status = changes->review ? rs_review_finish(changes->review, err) : RS_OK;
    if (status != RS_OK || !changes->file)
        return status;
    empty(changes->file);
    changes->is_uncommitted = true;
    rs_text line;
    rs_spool_rewind(changes->lines);
    while ((status = rs_spool_next(&line, changes->lines, err)) == RS_OK &&
           fwrite(line.bytes, line.length, 1, changes->file) == 1)
        continue;
    if (status == RS_OK || (status == RS_DONE && fflush(changes->file) != 0))
        return rs_fail_errno(err, RS_EIO, changes->binding->options.changes_path,
                             "write the changes");
    return status == RS_DONE ? RS_OK : status;
}

void rs_sequence_changes_keep(rs_sequence_changes *changes)
{
    if (changes)
        changes->is_uncommitted = false;
}

void rs_sequence_changes_close(rs_sequence_changes *changes)
{
    if (!changes)
        return;
    if (changes->is_uncommitted)
        empty(changes->file);
    if (changes->file)
        (void)fclose(changes->file);
    rs_review_close(changes->review);
    rs_spool_free(changes->lines);
    rs_buffer_free(&changes->line);
    free(changes);
}
