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
} rs_field_match;

typedef struct {
    rs_field_match *at;
    size_t count;
} rs_field_matches;

/* One for each of the table's columns, from the fields of `part` (NULL for the record's own). */
rs_field_matches rs_match_fields(const rs_profile *profile, const char *part,
                                 const rs_table_info *table, rs_arena *arena);

/* One for each of those fields, with a name that no other has and that is not `taken` (or NULL). */
rs_field_matches rs_match_fields_to_new_columns(const rs_profile *profile, const char *part,
                                                const rs_catalog *catalog, const char *taken,
                                                rs_arena *arena);

/* The one that takes `field`, or NULL. */
rs_field_match *rs_field_match_of(rs_field_matches field_matches, const rs_field_info *field);

/* Whether the field is a column with neither a heading nor values. */
bool rs_field_is_gap(const rs_field_info *field);

/* Whether it is a field of `part` that a job can name: not one that the header has twice. */
bool rs_field_is_usable(const rs_profile *profile, const rs_field_info *field, const char *part);

/* Whether most of what the table's column number `column` holds is in the field too. */
bool rs_field_shares_values(const rs_profile *profile, const rs_field_info *field,
                            const rs_table_info *table, size_t column);

/* Whether most of its values could become what the column holds. */
bool rs_field_could_convert(const rs_field_info *field, const rs_column_info *column);

#endif
