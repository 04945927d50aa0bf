/* What the tests of job files share: a scratch folder to work in, and files in it. */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include "base/buffer.h"

#include "unit.h"

#include <ftw.h>
#include <rowsmith/job.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONNECTION "<connection url='sqlite:shop.db'/>"
#define CSV        "<source type='csv' path='in.csv'/>"
#define BY_ID      "<match>'id' = $id$</match><map from='id' to='id'/>"
#define TARGET     "<target table='t'>" BY_ID "</target>"

static inline int enter_scratch_folder(void **state)
{
    char *folder = rs_strdup("/tmp/rowsmith-job-XXXXXX");
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *info, int kind,
                               struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static inline int leave_scratch_folder(void **state)
{
    const int result = chdir("/") | nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

#define IN_FOLDER(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

static inline void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

/* `body` starts on line 2. */
static inline void write_job(const char *path, const char *body)
{
    rs_buffer text = {0};
    rs_buffer_format(&text, "<transformation version='1'>\n%s</transformation>", body);
    write_file(path, rs_buffer_string(&text));
    rs_buffer_free(&text);
}

static inline void assert_ok(rs_status status, const rs_error *err)
{
    if (status != RS_OK)
        fail_msg("%s: %s", err->where, err->message);
}

static inline rs_job *load(const char *path)
{
    rs_job *job = NULL;
    rs_error err;
    assert_ok(rs_job_load(&job, path, &err), &err);
    return job;
}

static inline rs_job *job_at(const char *path, const char *body)
{
    write_job(path, body);
    return load(path);
}

static inline void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no \"%s\" in: %s", part, text);
}

#endif
