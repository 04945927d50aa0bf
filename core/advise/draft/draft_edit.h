/* One act of drafting: edits to a job, and the notes that explain them. */
#ifndef RS_ADVISE_DRAFT_DRAFT_EDIT_H
#define RS_ADVISE_DRAFT_DRAFT_EDIT_H

#include "advise/draft/field_matching.h"

typedef struct {
    rs_advice advice;
    rs_arena arena;
    rs_note *notes;
    const rs_draft_options *options;
    const char *table;             /* The name of the one being drafted, */
    const rs_table_info *existing; /* and what the catalog has of it, or NULL. */
    rs_status status;              /* The first failure, after which nothing more is set. */
    rs_error *err;
} rs_drafter;

rs_drafter *rs_drafter_new(const rs_draft_options *options, const char *table, rs_error *err);

/* Hand over the notes, or after a failure free them. */
rs_status rs_drafter_finish(rs_advice **out, rs_drafter *drafter);

/* `about` may be NULL. */
void rs_drafter_note(rs_drafter *drafter, rs_note_kind kind, const rs_pairing *about,
                     const char *format, ...) RS_PRINTF(4, 5);

/* Set a setting to exactly `value`, even if that looks like a variable. NULL removes it. */
void rs_drafter_set(rs_drafter *drafter, rs_element *element, const char *setting,
                    const char *value);

/* The table's <map> to `column`, or NULL. */
rs_element *rs_map_to(const rs_element *table, const char *column);

/* maps.c: fill `map` with the pairing and the likeliest conversion. */
void rs_drafter_map(rs_drafter *drafter, rs_element *map, const rs_pairing *pairing);

/* keys.c: mark the pairings that make the key, reading the job's source to see whether it repeats.
 * Returns them in the order of the qualification, with *repeats set; none if there is no key. */
rs_pairings rs_drafter_key(bool *repeats, rs_drafter *drafter, const rs_job *job,
                           rs_pairings pairings);

#endif
