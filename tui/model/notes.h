/* Why each guess was made, kept until the operator changes what it is about. */
#ifndef MODEL_NOTES_H
#define MODEL_NOTES_H

#include "model/app.h"

struct note {
    rs_note_kind kind;
    char *table, *column, *field, *text; /* The column and the field may be NULL. */
};

/* Keep the advice's notes, and free it. NULL is allowed. */
void notes_take(struct open_job *open_job, rs_advice *advice);

/* Whether a note is about this column of a <target> or <child>; with NULL, about the table. */
bool note_concerns(const struct note *note, const rs_element *table, const char *column);

void notes_describe(const struct open_job *open_job, struct lines *lines, const rs_element *table,
                    const char *column);

/* Whether the column's mapping has a guess or a warning to review. */
bool notes_has_warning(const struct open_job *open_job, const rs_element *table,
                       const char *column);

void notes_forget(struct open_job *open_job, const rs_element *table, const char *column);
void notes_clear(struct open_job *open_job);

#endif
