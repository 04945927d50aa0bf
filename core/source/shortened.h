/* Remember the first long number that a spreadsheet has shortened, to warn of it once. */
#ifndef RS_SOURCE_SHORTENED_H
#define RS_SOURCE_SHORTENED_H

#include "source/source.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    const rs_origin *origin; /* NULL if there is none. */
    uint64_t line;
    char value[16], field[128];
} rs_shortened;

/* Keep it if it comes before the one that is kept. Any thread may call this. */
void rs_shortened_note(rs_shortened *first, const rs_record *record, const char *field,
                       rs_text value);

/* Add the warning, if there is one to give, and forget it. */
void rs_shortened_warn(rs_shortened *first, rs_warnings *warnings);

#endif
