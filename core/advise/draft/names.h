/* Make column names from field names, and judge how alike two names are. */
#ifndef RS_ADVISE_DRAFT_NAMES_H
#define RS_ADVISE_DRAFT_NAMES_H

#include "base/arena.h"

/* `text` in lower case, with `_` for each character that is no letter or digit. */
const char *rs_name_plain(const char *text, rs_arena *arena);

/* Whether a job file can hold it: XML has no spelling for most control characters. */
bool rs_name_is_savable(rs_text text);

/* A name taken apart: "EmployeeNo" and "employee_no" are the same two words. */
typedef struct {
    const char *joined;
    const char **words;
    size_t count;
} rs_words;

rs_words rs_words_of(const char *name, rs_arena *arena);

/* In rising order. */
typedef enum {
    RS_NAMES_UNLIKE = 0,
    RS_NAMES_OVERLAP = 2, /* One has more words than the other: "Name" and full_name. */
    RS_NAMES_CLOSE = 4,   /* But for short forms and small words: "Hire Date" and hired_on. */
    RS_NAMES_AKIN = 5,    /* But for short forms: "Employee No" and emp_no. */
    RS_NAMES_SAME = 8     /* But for case and punctuation. */
} rs_likeness;

rs_likeness rs_words_compare(const rs_words *a, const rs_words *b);

/* Whether the name ends in a word such as "id" or "code". */
bool rs_words_suggest_key(const rs_words *name);

#endif
