/* Trying the job on another file. The job itself does not change. */
#include "forms/other_source.h"

#include "forms/completion.h"
#include "model/metadata.h"
#include "shell/dialog.h"
#include "shell/screen.h"

#include <errno.h>
#include <unistd.h>

static void offer(struct app *app, struct picker *picker, void *context)
{
    (void)app, (void)context;
    picker_offer_files(picker, looks_like_source);
}

static rs_status accept(struct app *app, const char *path, void *context, rs_error *err)
{
    (void)context;
    if (*path && !strpbrk(path, "*?[:") && access(path, R_OK) != 0)
        return refuse(err, "Cannot read %s: %s.", path, strerror(errno));
    text_replace(&app->open_job->source, *path ? text_copy(path) : NULL);
    rs_job_use_source(app->open_job->job, app->open_job->source);
    metadata_refresh(app, true);
    screen_show(app, SCREEN_PREVIEW);
    if (*path)
        notify(app->messages, STYLE_WARNING,
               "Reading %s for now. The job's own source is unchanged.", path);
    return RS_OK;
}

void other_source_ask(struct app *app)
{
    dialog_prompt(
        app,
        &(struct prompt){.title = "Try the job on another file",
                         .help = "This is never saved. No text goes back to the job's own source.",
                         .text = app->open_job->source,
                         .offer = offer,
                         .accept = accept});
}
