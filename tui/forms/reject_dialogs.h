/* The questions that the Rejects screen asks. `rejects` must outlast the dialog. */
#ifndef FORMS_REJECT_DIALOGS_H
#define FORMS_REJECT_DIALOGS_H

#include "model/open_rejects.h"

/* Ask for a cell's new value, converting it as it is typed; and call `then` once it is saved. */
void reject_ask_value(struct app *app, struct open_rejects *rejects, size_t row, size_t cell,
                      open_rejects_fn *then);

/* Say what the last check found, and ask whether to load the rows; and call `then` once they are.
 */
void reject_ask_load(struct app *app, struct open_rejects *rejects, open_rejects_fn *then);

/* "4 inserted, 1 updated": the outcomes of the last check or load, but for rejected rows. */
struct phrase reject_outcomes(const struct open_rejects *rejects);

#endif
