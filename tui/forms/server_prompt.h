/* Asks for a PostgreSQL connection step by step. */
#ifndef FORMS_SERVER_PROMPT_H
#define FORMS_SERVER_PROMPT_H

#include "model/app.h"

/* The choice, among databases, that leads here. */
#define CHOICE_SERVER "(a PostgreSQL server)"

/* Call `then` with the URL, which holds a password only if `with_password` let one be typed. */
void server_prompt_open(struct app *app, bool with_password,
                        void (*then)(struct app *app, const char *url));

#endif
