/* `archive`: move the files that are recorded as loaded out of the way. */
#include "engine/run/archive.h"

#include "job/paths.h"
#include "source/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

static bool is_in(const struct stat *folder, const char *path, rs_arena *arena)
{
    struct stat own;
    return stat(rs_folder_of(arena, path), &own) == 0 && own.st_dev == folder->st_dev &&
           own.st_ino == folder->st_ino;
}

rs_status rs_archive_check(const rs_once *once, rs_context *context, rs_error *err)
{
    const rs_source_spec *source = &context->spec->source;
    struct stat folder;
    if (!source->archive || stat(source->archive, &folder) != 0)
        return RS_OK;
    if (!S_ISDIR(folder.st_mode))
        return rs_fail(err, RS_EJOB, source->where, "name a folder", "the archive, %s, is a file",
                       source->archive);
    for (size_t i = 0; !source->home && i < once->found_count; i++)
        if (is_in(&folder, once->found[i].path, &context->arena))
            return rs_fail(err, RS_EJOB, source->where, "archive to a folder that it does not read",
                           "the source's path reads %s, which is in the archive",
                           once->found[i].path);
    return RS_OK;
}

static bool has_seen(const rs_once *once, const rs_source_spec *source, const rs_found_file *file,
                     size_t *next)
{
    if (source->files == RS_FILES_LAST && once->found_count &&
        strcmp(file->record.path, once->found->record.path) < 0)
        return true;
    /* Both lists are in name order, so the search starts where the last one ended. */
    for (size_t tried = 0; tried < once->found_count; tried++) {
        const rs_loaded_file *seen = &once->found[(*next)++ % once->found_count].record;
        if (strcmp(seen->path, file->record.path) == 0)
            return memcmp(&seen->digest, &file->record.digest, sizeof seen->digest) == 0;
    }
    return false;
}

void rs_archive_leave_for(const rs_once *once, const rs_once *earlier,
                          const rs_source_spec *its_source)
{
    size_t next = 0;
    for (size_t i = 0; earlier->owner.source && i < once->found_count; i++) {
        rs_found_file *file = &once->found[i];
        file->is_awaited |=
            fnmatch(earlier->owner.source, file->record.path, FNM_PATHNAME | FNM_PERIOD) == 0 &&
            !has_seen(earlier, its_source, file, &next);
    }
}

static bool make_folder(const char *path, rs_arena *arena)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    const char *parent = rs_folder_of(arena, path);
    return errno == ENOENT && strcmp(parent, path) != 0 && make_folder(parent, arena) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST);
}

/* Not every file system can rename without replacing, but those that cannot have links. */
static bool move_if_free(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    return errno == EINVAL && link(from, to) == 0 && unlink(from) == 0;
}

/* Move `from` into the folder as `name`, or else as orders.2.csv, orders.3.csv and so on. */
static bool move_into(const char *folder, const char *from, const char *name, rs_arena *arena)
{
    const char *suffix = strchrnul(name + 1, '.');
    const char *to = rs_path_within(arena, folder, name);
    for (unsigned number = 2; !move_if_free(from, to); number++) {
        if (errno != EEXIST)
            return false;
        to = rs_arena_format(arena, "%s/%.*s.%u%s", folder, (int)(suffix - name), name, number,
                             suffix);
    }
    return true;
}

static bool copy_content(int to, const rs_found_file *file)
{
    const int from = open(file->path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    ssize_t sent = 0;
    while ((sent = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    close(from);
    const struct timespec times[] = {file->about.st_atim, file->about.st_mtim};
    return sent == 0 && fchmod(to, file->about.st_mode & 0777) == 0 && futimens(to, times) == 0 &&
           fsync(to) == 0;
}

/* To another file system. The copy gets its name only when it is whole. */
static bool copy_into(const char *folder, const rs_found_file *file, rs_arena *arena)
{
    char *draft = rs_arena_format(arena, "%s/.rowsmith-XXXXXX", folder);
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool copied =
        copy_content(descriptor, file) && move_into(folder, draft, basename(file->path), arena);
    const int cause = errno;
    close(descriptor);
    if (!copied)
        unlink(draft);
    errno = cause;
    return copied && unlink(file->path) == 0;
}

static bool archive_file(const char *folder, const rs_found_file *file, rs_arena *arena)
{
    struct stat about;
    if (!make_folder(folder, arena) || stat(folder, &about) != 0)
        return false;
    return is_in(&about, file->path, arena) ||
           move_into(folder, file->path, basename(file->path), arena) ||
           (errno == EXDEV && copy_into(folder, file, arena));
}

rs_status rs_archive_files(const rs_once *once, rs_context *context, rs_error *err)
{
    const char *folder = context->spec->source.archive;
    rs_arena arena = {0};
    rs_status status = RS_OK;
    for (size_t i = 0; folder && status == RS_OK && i < once->found_count; i++) {
        const rs_found_file *file = &once->found[i];
        rs_arena_reset(&arena);
        /* One that has been replaced since it was hashed is new, and waits for the next run. */
        if (file->standing != RS_FILE_STALE && !file->is_awaited && rs_found_file_is_intact(file) &&
            !archive_file(folder, file, &arena))
            status = rs_fail(err, RS_EIO, file->path, "fix that; the next run moves it",
                             "the file is loaded, but cannot be moved to %s: %s", folder,
                             strerror(errno));
    }
    rs_arena_free(&arena);
    return status;
}
