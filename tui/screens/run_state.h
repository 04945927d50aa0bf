/* The Run screen's state, shared by run.c and run_confirm.c. */
#ifndef SCREENS_RUN_STATE_H
#define SCREENS_RUN_STATE_H

#include "shell/ui.h"
#include "widgets/list.h"

struct run_state {
    struct confirmation *confirmation; /* NULL unless a run is waiting for its preview. */
    rs_progress progress;
    double seconds;
    bool paused;
    struct list rejects; /* Follows the newest while the run goes on. */
};

static inline struct run_state *run_state(const struct app *app)
{
    return app->ui->states[SCREEN_RUN];
}

#endif
