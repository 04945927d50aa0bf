/* Find the field that each column of a table most likely comes from. */
#ifndef RS_ADVISE_DRAFT_FIELD_MATCHING_H
#define RS_ADVISE_DRAFT_FIELD_MATCHING_H

#include "base/arena.h"

#include <rowsmith/advise.h>

/* A column and its field. */
typedef struct {
    const char *name;
    const rs_column_info *column; /* NULL in a table that has yet to be made. */
    const rs_field_info *field;   /* NULL if it is left alone. */
    const char *why;              /* A sentence, if the field is only a guess; else NULL. */
    bool is_key;
} rs_pairing;

typedef struct {
    rs_pairing *at;
    size_t count;
} rs_pairings;

/* One for each of the table's columns, from the fields of `part` (NULL for the record's own). */
rs_pairings rs_pair_columns(const rs_profile *profile, const char *part, const rs_table_info *table,
                            rs_arena *arena);

/* One for each of those fields, with a name that no other has and that is not `taken` (or NULL). */
rs_pairings rs_pair_new_columns(const rs_profile *profile, const char *part,
                                const rs_catalog *catalog, const char *taken, rs_arena *arena);

/* The one that takes `field`, or NULL. */
rs_pairing *rs_pairing_of(rs_pairings pairings, const rs_field_info *field);

/* Whether the field is a column with neither a heading nor values. */
bool rs_field_is_gap(const rs_field_info *field);

#endif
