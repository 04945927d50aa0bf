/* Messages to the operator. */
#ifndef MODEL_MESSAGES_H
#define MODEL_MESSAGES_H

#include "widgets/lines.h"

struct messages {
    struct lines notice;       /* Shown in place of the screen's hint until the next key. */
    struct lines exit_summary; /* Printed after the workbench closes. */
    int height;                /* Screen lines that the notice or the hint takes. */
};

/* Replace the notice. */
void notify(struct messages *messages, enum style style, const char *format, ...) FORMATS(3, 4);
void notify_error(struct messages *messages, const rs_error *err);

/* Describe a mistake in the operator's input, and return RS_EJOB. */
rs_status refuse(rs_error *err, const char *format, ...) FORMATS(2, 3);

#endif
