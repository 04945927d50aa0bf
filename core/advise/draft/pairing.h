/* Give the fields that a job does not use to the places that lack one. */
#ifndef RS_ADVISE_DRAFT_PAIRING_H
#define RS_ADVISE_DRAFT_PAIRING_H

#include "base/arena.h"

#include <rowsmith/advise.h>

/* A column, or a use of a field that the source lacks, or both. */
typedef struct {
    const rs_column_info *column; /* Or NULL. */
    const char *missing;          /* The field that is lacking, or NULL. */
    const rs_field_info *field;   /* The one that it has, or is given; or NULL. */
    bool wanted;                  /* It takes part in the pairing. */
    const char *reason;           /* Why it was given its field; NULL if it had it already. */
    bool likely;
} rs_vacancy;

typedef struct {
    const rs_profile *profile;
    const rs_table_info *table; /* NULL if it has yet to be made. */
    rs_vacancy *places;         /* In the table's order, including those that have a field. */
    size_t count;
    bool *is_free; /* By field. */
    rs_arena *arena;
} rs_pairing;

/* Give free fields to wanted places: by names and stored values, and then by position. */
void rs_pairing_run(rs_pairing *pairing);

#endif
