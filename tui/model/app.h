/* The workbench's state, in six parts. Only the main thread uses it. Actions and callbacks take
 * the app; a function that needs only one part takes that part. */
#ifndef MODEL_APP_H
#define MODEL_APP_H

#include "model/messages.h"
#include "model/open_job.h"

enum workbench_color { WORKBENCH_COLOR_AUTO, WORKBENCH_COLOR_ALWAYS, WORKBENCH_COLOR_NEVER };

struct workbench_options {
    const char *const
        *arguments; /* None, FOLDER, JOB, a Kettle or Hop file, or SOURCE [DATABASE]. */
    size_t argument_count;
    const char *const *defines; /* Each is NAME=VALUE. */
    size_t define_count;
    const char *source, *database; /* Overrides of the job's own, or NULL. */
    enum workbench_color color;    /* NO_COLOR turns automatic colour off. */
    bool mouse;
    size_t memory_bytes; /* 0 for the engine's default. */
};

struct app {
    const struct workbench_options *options;
    struct open_job *open_job;
    struct metadata *metadata;
    struct runner *runner;
    struct tasks *tasks;
    struct messages *messages;
    struct ui *ui; /* Defined in shell/, so model/ cannot read it. */
};

#endif
