/* The open job's rejects, and the slow work on them. A zeroed one has not been read. */
#ifndef MODEL_OPEN_REJECTS_H
#define MODEL_OPEN_REJECTS_H

#include "model/task.h"

struct open_rejects {
    rs_reject_list *list; /* NULL while a task has it, or if it could not be read. */
    rs_monitor *monitor;  /* The one that it was opened with. */
    unsigned epoch;       /* The metadata's epoch when it was last read. */
    struct lines warnings;
    uint64_t counts[RS_OUTCOME_COUNT]; /* Of the last check or load. */
};

/* Keys wait for each of these. A failure becomes the notice, and `then` follows only success. */
typedef void open_rejects_fn(struct app *app);
void open_rejects_read(struct app *app, struct open_rejects *rejects);
void open_rejects_set_alike(struct app *app, struct open_rejects *rejects, open_rejects_fn *then);
void open_rejects_check(struct app *app, struct open_rejects *rejects, open_rejects_fn *then);
void open_rejects_load(struct app *app, struct open_rejects *rejects, open_rejects_fn *then);

void open_rejects_clear(struct open_rejects *rejects);

#endif
