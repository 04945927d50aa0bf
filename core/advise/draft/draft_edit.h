/* One drafting step: edits to a job, and the notes that explain them. */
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
} rs_draft_edit;

rs_draft_edit *rs_draft_edit_new(const rs_draft_options *options, const char *table, rs_error *err);

/* Hand over the notes, or after a failure free them. */
rs_status rs_draft_edit_finish(rs_advice **out, rs_draft_edit *edit);

/* `about` may be NULL. */
void rs_draft_edit_note(rs_draft_edit *edit, rs_note_kind kind, const rs_field_match *about,
                        const char *format, ...) RS_PRINTF(4, 5);

/* Set a setting to exactly `value`, even if that looks like a variable. NULL removes it. */
void rs_draft_edit_set(rs_draft_edit *edit, rs_element *element, const char *setting,
                       const char *value);

/* The table's <map> to `column`, or NULL. */
rs_element *rs_map_to(const rs_element *table, const char *column);

/* source.c: give the source the fields that its columns of blanks show. Unless it `is_fixed`, that
 * is done only if the file looks so, and sets the type. Returns whether it is fixed. */
bool rs_draft_edit_columns(rs_draft_edit *edit, rs_job *job, bool is_fixed, rs_monitor *monitor);

/* source.c: warn if a source that is read as a table looks like JSON. */
void rs_draft_edit_doubt_type(rs_draft_edit *edit, const rs_job *job, rs_monitor *monitor);

/* source.c: say so if the source's `member` leaves out some of its zip file. */
void rs_draft_edit_note_members(rs_draft_edit *edit, const rs_job *job, const char *member,
                                rs_monitor *monitor);

/* mappings.c: fill `map` with the pairing and the likeliest conversion. */
void rs_draft_edit_map(rs_draft_edit *edit, rs_element *map, const rs_field_match *field_match);

/* keys.c: mark the pairings that make the key, reading the job's source to see whether it repeats.
 * Returns them in the order of the qualification, with *repeats set; none if there is no key. */
rs_field_matches rs_draft_edit_key(bool *repeats, rs_draft_edit *edit, const rs_job *job,
                                   rs_field_matches field_matches);

#endif
