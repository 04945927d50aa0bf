/* The job that is being edited, and what belongs to it. undo_stack.h replaces and closes it. */
#ifndef MODEL_OPEN_JOB_H
#define MODEL_OPEN_JOB_H

#include "widgets/words.h"

#include <rowsmith.h>

struct open_job {
    rs_job *job;         /* Undo replaces it, so keep no element from one key to the next. */
    char *path;          /* Its file; NULL until it is first saved. */
    struct phrase stamp; /* That file's size and time when it was last opened or saved. */

    /* Overrides, which are applied to every version of the job and never saved. */
    char *source, *database;    /* Or NULL. */
    const char *const *defines; /* Each is NAME=VALUE. */
    size_t define_count;

    struct undo_stack *undo_stack;
    struct note *notes;
    size_t note_count;
};

#endif
