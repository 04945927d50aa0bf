/* A qualification as rows of "column, comparison, value". Each part is kept as it is written. */
#ifndef FORMS_CONDITIONS_H
#define FORMS_CONDITIONS_H

#include <rowsmith/job.h>

enum condition_part { PART_COLUMN, PART_COMPARISON, PART_VALUE, PART_COUNT };

struct condition {
    bool after_or; /* Else it follows AND, or is the first. */
    char *parts[PART_COUNT];
};

/* A zeroed one is empty. */
struct conditions {
    struct condition *rows;
    size_t count;
};

/* Ends with a NULL `value`. */
extern const rs_choice condition_comparisons[];

/* Replace the rows with those of `text`, which may be NULL. False if rows cannot show it. */
bool conditions_parse(struct conditions *conditions, const char *text);

/* The expression, to be freed; NULL if there are no rows. */
char *conditions_text(const struct conditions *conditions);

/* Add a row with no parts, and give it. */
struct condition *conditions_add(struct conditions *conditions);
void conditions_remove(struct conditions *conditions, size_t row);
void conditions_clear(struct conditions *conditions);

#endif
