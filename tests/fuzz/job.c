/* Fuzzes job files and the pipelines that become them. An input is the file. */
#include "fuzz.h"
#include "job/spec.h"

#include <rowsmith/import.h>
#include <stdio.h>

static rs_job *load(rs_text content, rs_arena *arena)
{
    const char *path = fuzz_file(arena, content);
    rs_job *job;
    rs_error err;
    if (rs_job_load(&job, path, &err) != RS_OK)
        assert(!job && err.message[0]);
    remove(path);
    return job;
}

static void resolve(const rs_job *job)
{
    rs_spec *spec;
    rs_error err;
    const bool whole = rs_spec_new(&spec, job, &err) == RS_OK;
    assert(whole || err.message[0]);
    rs_spec_free(spec);
    const bool partly = rs_spec_new_partial(&spec, job, &err) == RS_OK;
    assert(partly || !whole);
    rs_spec_free(spec);
}

/* What is saved can be loaded, and is then saved the same. Releases the job. */
static void exercise(rs_job *job, rs_arena *arena)
{
    resolve(job);
    char *saved = rs_job_text(job);
    rs_job *loaded = load(rs_text_of(saved), arena);
    assert(loaded);
    char *saved_again = rs_job_text(loaded);
    assert(strcmp(saved, saved_again) == 0);
    free(saved_again);
    rs_job_free(loaded);
    free(saved);
    rs_job_free(job);
}

void fuzz_job(rs_text input, rs_arena *arena)
{
    rs_job *job = load(input, arena);
    if (job)
        exercise(job, arena);
}

void fuzz_import(rs_text input, rs_arena *arena)
{
    const char *path = fuzz_file(arena, input);
    rs_job *job;
    rs_error err;
    const rs_status status = rs_job_import(&job, path, &(rs_import_options){0}, &err);
    remove(path);
    if (status == RS_OK)
        exercise(job, arena);
    else
        assert(!job && err.message[0]);
}
