/* Finds the function call that a place in an unfinished expression is inside. */
#ifndef MODEL_CALL_SITE_H
#define MODEL_CALL_SITE_H

#include "widgets/words.h"

enum { CALL_SITE_ARGUMENTS = 5 };

struct call_site {
    const char *signature;                   /* Static; NULL outside any call. */
    size_t argument;                         /* From 0. */
    const char *starts[CALL_SITE_ARGUMENTS]; /* Of the first arguments, up to that one. */
};

/* The innermost call that is still open at `offset`. */
struct call_site call_site_at(const char *text, size_t offset);

/* An earlier argument without its quotes, if it is a string; otherwise empty. */
struct phrase call_site_string(const struct call_site *site, size_t argument);

#endif
