/* The sources and the databases that Start offers. */
#include "screens/start_choices.h"

#include "forms/completion.h"
#include "forms/job_file.h"
#include "forms/server_prompt.h"
#include "model/job_tree.h"
#include "model/open_job.h"

#include <unistd.h>

void start_offer_sources(struct picker *picker)
{
    picker_offer_files(picker, looks_like_source);
    for (size_t i = 0; i < picker->count; i++)
        if (looks_like_source(picker->choices[i].value) &&
            job_file_is_job(picker->choices[i].value))
            text_replace(&picker->choices[i].help, text_copy("a job: open it"));
    if (*picker->entry.text)
        return;
    picker_add(picker, CHOICE_QUERY, NULL, "read from a database");
    picker_add(picker, CHOICE_SAMPLE, NULL, "try Rowsmith on made-up data");
}

/* The databases that the jobs in this folder use. */
static void offer_known_servers(struct picker *picker)
{
    struct picker files = {0};
    entry_set(&files.entry, "");
    picker_offer_files(&files, job_file_is_job);
    for (size_t i = 0; i < files.count; i++) {
        rs_job *job = NULL;
        rs_error err;
        if (rs_job_load(&job, files.choices[i].value, &err) == RS_OK &&
            is_server(job_connection(job)))
            picker_add(picker, database_name(job_connection(job)).text, NULL,
                       phrase("as in %s", files.choices[i].value).text);
        rs_job_free(job);
    }
    picker_clear(&files);
}

void start_offer_databases(const struct app *app, struct picker *picker)
{
    picker_offer_files(picker, looks_like_database);
    if (*picker->entry.text)
        return;
    size_t files = 0;
    while (files < picker->count && *path_name(picker->choices[files].value))
        files++;
    picker->list.cursor = files ? 0 : picker->count; /* A new file is likelier than a folder. */
    struct phrase fresh = phrase("%s.db", source_stem(app->open_job->job).text);
    if (access(fresh.text, F_OK) != 0)
        picker_add(picker, fresh.text, NULL, "a new SQLite file, made when you run");
    offer_known_servers(picker);
    picker_add(picker, CHOICE_POSTGRES, NULL, "add a connection step by step");
    picker_add(picker, CHOICE_MARIADB, NULL, "add a connection step by step");
    picker_add(picker, CHOICE_AR_SYSTEM, NULL, "add a connection step by step; experimental");
}
