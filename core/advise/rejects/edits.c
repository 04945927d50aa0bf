/* The file of edits is text: a line that names its version, and then records. Each is a line with
 * a kind, a row's hash, and a number, which for an edit is the length of the entry that follows. */
#include "advise/rejects/edits.h"

#include "base/bounds.h"
#include "base/buffer.h"
#include "base/text.h"
#include "scratch/keymap.h"
#include "source/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define FIRST_LINE "rowsmith reject edits 1\n"

enum { EDITED = 'e', CLOSED = 'c' };

struct rs_reject_edits {
    const char *path;
    rs_keymap *known; /* By kind and hash: the entry, or the time up to which it is closed. */
    rs_buffer pending;
};

static rs_key key_of(uint64_t room[2], char kind, uint64_t content)
{
    room[0] = (uint64_t)kind;
    room[1] = content;
    return rs_key_of((rs_text){(const char *)room, 2 * sizeof *room});
}

/* RS_DONE at the end, or at a record that was cut short. */
static rs_status read_record(rs_reject_edits *edits, FILE *file, rs_buffer *entry, rs_error *err)
{
    char line[64], *rest = NULL;
    if (!fgets(line, sizeof line, file) || (!strchr(line, '\n') && feof(file)))
        return RS_DONE;
    const uint64_t content = strtoull(line + 1, &rest, 16), number = strtoull(rest, &rest, 10);
    const bool is_edit = *line == EDITED;
    if (*rest != '\n' || (is_edit ? number > 8 * (uint64_t)RS_MAX_RECORD_BYTES : *line != CLOSED))
        return rs_fail(err, RS_EDATA, edits->path, "move it away to start from the rejects files",
                       "the file of edits is damaged");
    rs_text value = {(const char *)&number, sizeof number};
    if (is_edit) {
        char *room = rs_buffer_room(entry, number);
        if (fread(room, 1, number, file) != number)
            return RS_DONE;
        value = (rs_text){room, number};
    }
    uint64_t key[2];
    return rs_keymap_put(edits->known, key_of(key, *line, content), value, err);
}

/* A last record that was cut short is removed, so that the next one starts in its place. */
static rs_status read_records(rs_reject_edits *edits, FILE *file, rs_error *err)
{
    char line[sizeof FIRST_LINE];
    if (!fgets(line, sizeof line, file))
        return RS_OK;
    if (strcmp(line, FIRST_LINE) != 0)
        return rs_fail(err, RS_EDATA, edits->path, "move it away to start from the rejects files",
                       "this is not a file of edits that this release can read");
    rs_buffer entry = {0};
    rs_status status = RS_OK;
    off_t whole = 0;
    while (status == RS_OK) {
        whole = ftello(file);
        status = read_record(edits, file, &entry, err);
    }
    rs_buffer_free(&entry);
    if (status != RS_DONE)
        return status;
    if (ferror(file) || (ftello(file) > whole && truncate(edits->path, whole) != 0))
        return rs_fail_errno(err, RS_EIO, edits->path, "read the edits");
    return RS_OK;
}

rs_status rs_reject_edits_open(rs_reject_edits **out, const char *path, rs_error *err)
{
    rs_reject_edits *edits = *out = rs_alloc(1, sizeof *edits);
    *edits = (rs_reject_edits){.path = path, .known = rs_keymap_new(64 * RS_MIB, 0)};
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? RS_OK : rs_fail_errno(err, RS_EIO, path, "read the edits");
    flock(fileno(file), LOCK_EX);
    const rs_status status = read_records(edits, file, err);
    fclose(file);
    return status;
}

void rs_reject_edits_close(rs_reject_edits *edits)
{
    if (!edits)
        return;
    rs_keymap_free(edits->known);
    rs_buffer_free(&edits->pending);
    free(edits);
}

rs_status rs_reject_edits_find(rs_text *entry, bool *is_closed, rs_reject_edits *edits,
                               rs_reject_id id, rs_arena *arena, rs_error *err)
{
    uint64_t key[2], closed_ns = 0;
    rs_text found;
    rs_status status = rs_keymap_get(&found, edits->known, key_of(key, CLOSED, id.content), err);
    if (status != RS_OK)
        return status;
    if (found.bytes)
        memcpy(&closed_ns, found.bytes, sizeof closed_ns);
    *is_closed = found.bytes && id.file_ns <= closed_ns;
    status = rs_keymap_get(&found, edits->known, key_of(key, EDITED, id.content), err);
    if (status == RS_OK && found.length && !*is_closed)
        *entry = (rs_text){rs_arena_copy(arena, found.bytes, found.length), found.length};
    return status;
}

static void add_record(rs_reject_edits *edits, char kind, uint64_t content, uint64_t number)
{
    rs_buffer_format(&edits->pending, "%c %016" PRIx64 " %" PRIu64 "\n", kind, content, number);
}

void rs_reject_edits_set(rs_reject_edits *edits, rs_reject_id id, rs_text entry)
{
    add_record(edits, EDITED, id.content, entry.length);
    rs_buffer_add(&edits->pending, entry.bytes, entry.length);
}

void rs_reject_edits_set_closed(rs_reject_edits *edits, rs_reject_id id, bool is_closed)
{
    add_record(edits, CLOSED, id.content, is_closed ? id.file_ns : 0);
}

static rs_status append(const rs_reject_edits *edits, int fd, rs_error *err)
{
    flock(fd, LOCK_EX);
    const off_t size = lseek(fd, 0, SEEK_END);
    if ((size || rs_write_all(fd, rs_text_of(FIRST_LINE))) &&
        rs_write_all(fd, rs_buffer_view(&edits->pending)))
        return RS_OK;
    const rs_status status = rs_fail_errno(err, RS_EIO, edits->path, "save the change");
    (void)!ftruncate(fd, size);
    return status;
}

rs_status rs_reject_edits_save(rs_reject_edits *edits, rs_error *err)
{
    if (!edits->pending.length)
        return RS_OK;
    const int fd = open(edits->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    rs_status status = fd < 0 ? RS_EIO : append(edits, fd, err);
    if (fd < 0 || (close(fd) != 0 && status == RS_OK))
        status = rs_fail_errno(err, RS_EIO, edits->path, "save the change");
    edits->pending.length = 0;
    return status;
}
