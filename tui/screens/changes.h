/* What the History screen uses of the Changes screen. */
#ifndef SCREENS_CHANGES_H
#define SCREENS_CHANGES_H

#include "model/app.h"

/* Read what the run changed, and then show it. */
void changes_show_run(struct app *app, const rs_past_run *run);

/* Ask for a key, and show what every journalled run did to the rows that have it. */
void changes_ask_key(struct app *app);

#endif
