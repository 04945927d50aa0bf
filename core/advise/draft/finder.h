/* The search for a file's layout, shared by layout.c and the files that it calls. */
#ifndef RS_ADVISE_DRAFT_FINDER_H
#define RS_ADVISE_DRAFT_FINDER_H

#include "advise/draft/draft_edit.h"
#include "advise/profile/sampler.h"
#include "source/cells.h"

typedef struct {
    rs_draft_edit *edit;
    rs_element *element;
    rs_spec *spec; /* Its source is changed along with the element. */
    rs_monitor *monitor;
    uint64_t max_rows;
    size_t header_cells;   /* On the header's line, or on the first row's if there is none. */
    bool header_is_hashed; /* That line starts with #. */
} rs_finder;

/* The first rows of a file, titles and header too. */
typedef struct {
    rs_sampler sampler;
    rs_block block;
    const rs_layout *layout; /* NULL if the file could not be opened. */
    rs_cells *rows;
    size_t count;
} rs_first_rows;

rs_first_rows rs_first_rows_read(rs_finder *f);
void rs_first_rows_free(rs_first_rows *first);

/* Change a setting of the job's source. */
void rs_finder_set(rs_finder *f, const char *setting, const char *value);
void rs_finder_set_number(rs_finder *f, const char *setting, uint64_t number);

/* Whether its rows are lines of text that a separator parts. */
static inline bool rs_is_delimited(const rs_source_spec *source)
{
    return rs_source_has(source->type, RS_HAS_LINES) && !rs_source_has(source->type, RS_HAS_FIELDS);
}

/* Find the header, or that there is none. `first` has at least one row. */
void rs_find_header(rs_finder *f, const rs_first_rows *first);

/* Once the header is found, find the lines under it that are no ordinary rows. */
void rs_find_body(rs_finder *f);

/* Once a fixed-width source has been given fields, find the lines that do not suit them. */
void rs_check_fixed_lines(rs_finder *f, const rs_job *job);

#endif
