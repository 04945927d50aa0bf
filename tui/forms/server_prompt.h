/* Asks for a connection to a server step by step. */
#ifndef FORMS_SERVER_PROMPT_H
#define FORMS_SERVER_PROMPT_H

#include "model/app.h"

/* The choices, among databases, that lead here. */
#define CHOICE_POSTGRES  "(a PostgreSQL server)"
#define CHOICE_AR_SYSTEM "(an AR System server)"
#define CHOICE_MARIADB   "(a MariaDB or MySQL server)"

bool is_server_choice(const char *text);

/* Call `then` with the URL, which holds a password only if `with_password` let one be typed. */
void server_prompt_open(struct app *app, const char *choice, bool with_password,
                        void (*then)(struct app *app, const char *url));

#endif
