/* A source's files in reading order, with each zip file replaced by the members that are read. */
#include "source/transport/members.h"

#include "base/buffer.h"
#include "source/files.h"
#include "source/transport/zip.h"

#include <fnmatch.h>
#include <unistd.h>

enum { MEMBERS_NAMED = 8 };

void rs_source_files_close(rs_source_files *files)
{
    rs_zip_close(files->zip);
    files->zip = NULL;
    files->zip_path = NULL;
}

/* Leaves no zip file open if `path` is something else. A pipe is not even opened. */
static rs_status open_zip(rs_source_files *files, const char *path, rs_error *err)
{
    struct stat about;
    if (files->zip_path == path)
        return RS_OK;
    rs_source_files_close(files);
    if (strcmp(path, "-") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode)))
        return RS_OK;
    int fd;
    const rs_status status = rs_file_open(&fd, path, files->spec, files->monitor, err);
    if (status != RS_OK)
        return status;
    char start[2];
    if (fstat(fd, &files->zip_about) != 0 || pread(fd, start, sizeof start, 0) != sizeof start ||
        memcmp(start, "PK", sizeof start) != 0) {
        close(fd);
        return RS_OK;
    }
    files->zip_path = path;
    return rs_zip_open(&files->zip, fd, path, err);
}

static void add(rs_source_files *files, rs_source_file file, rs_arena *arena)
{
    files->at = rs_arena_append(arena, files->at, files->count, sizeof file);
    files->at[files->count++] = file;
}

static bool has_member(const rs_zip *zip, const char *wanted)
{
    for (size_t i = 0; i < rs_zip_count(zip); i++)
        if (rs_zip_member(zip, i) && strcmp(rs_zip_member(zip, i), wanted) == 0)
            return true;
    return false;
}

static rs_status refuse_choice(const rs_source_files *files, rs_error *err)
{
    rs_buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < rs_zip_count(files->zip); i++) {
        const char *name = rs_zip_member(files->zip, i);
        if (name && count++ < MEMBERS_NAMED)
            rs_buffer_format(&names, "%s%s", names.length ? ", " : "", name);
    }
    rs_buffer_text(&names, count > MEMBERS_NAMED ? " and more" : "");
    static const char hint[] = "set the source's member to a name, or to a glob such as *.csv";
    if (!count)
        rs_error_set(err, RS_EJOB, files->zip_path, "fetch it again", "the zip file is empty");
    else if (files->spec->member)
        rs_error_set(err, RS_EJOB, files->zip_path, hint, "no member matches \"%s\"; it holds %s",
                     files->spec->member, rs_buffer_string(&names));
    else
        rs_error_set(err, RS_EJOB, files->zip_path, hint, "the zip file has %zu members: %s", count,
                     rs_buffer_string(&names));
    rs_buffer_free(&names);
    return RS_EJOB;
}

static int by_member(const void *left, const void *right)
{
    const rs_source_file *a = left, *b = right;
    const int order = strcmp(a->member, b->member);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static rs_status add_members(rs_source_files *files, rs_arena *arena, rs_error *err)
{
    const char *pattern = files->spec->member;
    const size_t before = files->count;
    for (size_t i = 0; i < rs_zip_count(files->zip); i++) {
        const char *name = rs_zip_member(files->zip, i);
        if (name && (!pattern || strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0))
            add(files,
                (rs_source_file){files->zip_path, rs_arena_strdup(arena, name), i,
                                 files->zip_about},
                arena);
    }
    const size_t added = files->count - before;
    if (!added || (added > 1 && !pattern))
        return refuse_choice(files, err);
    qsort(files->at + before, added, sizeof *files->at, by_member);
    return RS_OK;
}

rs_status rs_source_files_add(rs_source_files *files, const char *path, rs_arena *arena,
                              rs_error *err)
{
    const rs_source_spec *spec = files->spec;
    if (spec->member || rs_name_is_zip(path)) {
        const rs_status status = open_zip(files, path, err);
        if (status != RS_OK)
            return status;
        /* A workbook is a zip file too. */
        if (files->zip && !has_member(files->zip, "[Content_Types].xml"))
            return add_members(files, arena, err);
        /* What replaces the job's own file, such as its rejects, need not be packed. */
        if (spec->member && (!spec->is_replaced || rs_name_is_zip(path)))
            return rs_fail(err, RS_EJOB, path, "check the file, or remove the source's member",
                           "the source names a member, but this is not a zip file");
    }
    add(files, (rs_source_file){.path = path}, arena);
    return RS_OK;
}

rs_status rs_source_files_open(int *fd, rs_source_files *files, size_t index, rs_error *err)
{
    const rs_source_file *file = &files->at[index];
    if (!file->member)
        return rs_file_open(fd, file->path, files->spec, files->monitor, err);
    const rs_status status = open_zip(files, file->path, err);
    if (status != RS_OK)
        return status;
    if (!files->zip || !rs_file_is_unchanged(&file->as_opened, &files->zip_about))
        return rs_fail(err, RS_EDATA, file->path, "run the job again once the file is complete",
                       "the file changed while the source was being read");
    return rs_zip_unpack(fd, files->zip, file->index, files->monitor, err);
}
