/* Write a job's file, all or nothing. */
#include "base/bounds.h"
#include "job/markup.h"
#include "job/paths.h"
#include "job/url.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static rs_status refuse_passwords(const rs_job *job, rs_error *err)
{
    rs_status status = RS_OK;
    for (const rs_element *element = job->root; element; element = rs_element_following(element))
        for (size_t i = 0; status == RS_OK && i < element->type->setting_count; i++)
            status = rs_element_refuse_password(element, &element->type->settings[i], err);
    return status;
}

/* Not mkstemp(), whose files ignore the umask. */
static FILE *open_draft(const char **name, rs_arena *arena, const char *folder)
{
    FILE *file = NULL;
    for (unsigned attempt = 0; !file && (attempt == 0 || errno == EEXIST); attempt++) {
        *name = rs_arena_format(arena, "%s/.rowsmith-%ld-%u", folder, (long)getpid(), attempt);
        file = fopen(*name, "wxe");
    }
    return file;
}

/* `old` is the file that is being replaced, or NULL. Closes `file`; false leaves errno set. */
static bool fill_draft(FILE *file, rs_text text, const struct stat *old)
{
    const int fd = fileno(file);
    /* Only root may give a file away; anyone else still saves, as its new owner. */
    bool good = !old || fchown(fd, old->st_uid, old->st_gid) == 0 || errno == EPERM;
    good = good && (!old || fchmod(fd, old->st_mode & 07777) == 0);
    good = good && fwrite(text.bytes, 1, text.length, file) == text.length;
    good = good && fflush(file) == 0 && fsync(fd) == 0;
    return fclose(file) == 0 && good;
}

static rs_status replace_file(rs_arena *arena, const char *path, rs_text text, rs_error *err)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return rs_fail(err, RS_EIO, path, "choose another name", "this is not an ordinary file");
    if (exists && access(path, W_OK) != 0)
        return rs_fail_errno(err, RS_EIO, path, "save the job");
    char *real = realpath(path, NULL); /* A link stays a link. */
    const char *final = rs_arena_strdup(arena, real ? real : path);
    free(real);
    const char *draft = NULL;
    FILE *file = open_draft(&draft, arena, rs_path_folder(arena, final));
    if (file && fill_draft(file, text, exists ? &old : NULL) && rename(draft, final) == 0)
        return RS_OK;
    const rs_status status = rs_fail_errno(err, RS_EIO, path, "save the job");
    if (file)
        unlink(draft);
    return status;
}

rs_status rs_job_save(rs_job *job, const char *path, rs_error *err)
{
    rs_status status = refuse_passwords(job, err);
    if (status != RS_OK)
        return status;
    rs_job *moved = rs_job_copy(job);
    rs_buffer text = {0};
    rs_job_move(moved, path);
    rs_markup_job(&text, moved, false);
    if (text.length > RS_MAX_JOB_BYTES)
        status = rs_fail(err, RS_EJOB, path, NULL, "the job is larger than the limit of 4 MiB");
    else
        status = replace_file(&moved->arena, path, rs_buffer_view(&text), err);
    if (status == RS_OK) {
        rs_job_move(job, path);
        rs_markup_job(&text, job, true);
    }
    rs_buffer_free(&text);
    rs_job_free(moved);
    return status;
}
