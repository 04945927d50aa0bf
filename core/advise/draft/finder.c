/* Read a file's first rows, and change the job's source, in the search for its layout. */
#include "advise/draft/finder.h"

#include <inttypes.h>

enum { FIRST_ROWS = 1000 };

void rs_first_rows_free(rs_first_rows *first)
{
    rs_arena_free(&first->block.arena);
    rs_sampler_close(&first->sampler);
}

/* Whatever is wrong with the file is left for the profile to report. */
rs_first_rows rs_first_rows_read(rs_finder *f)
{
    rs_first_rows first = {0};
    rs_error unused;
    rs_source_spec *source = &f->spec->source;
    const int64_t header = source->header;
    source->header = RS_HEADER_NONE;
    rs_status status = rs_sampler_open(&first.sampler, f->spec,
                                       (rs_source_options){.monitor = f->monitor}, &unused);
    if (status == RS_OK) {
        first.layout = rs_source_describe(first.sampler.source)->origin->layout;
        status = rs_source_next(first.sampler.source, &first.block, FIRST_ROWS, &unused);
    }
    source->header = header;
    first.count = status == RS_OK ? first.block.count : 0;
    first.rows = rs_arena_array(&first.block.arena, first.count, sizeof *first.rows);
    for (size_t i = 0; i < first.count; i++)
        first.rows[i] = first.layout->format->row(&first.block.records[i], &first.block.arena);
    return first;
}

void rs_finder_set(rs_finder *f, const char *setting, const char *value)
{
    rs_draft_edit_set(f->edit, f->element, setting, value);
}

void rs_finder_set_number(rs_finder *f, const char *setting, uint64_t number)
{
    rs_finder_set(f, setting, rs_arena_format(&f->edit->arena, "%" PRIu64, number));
}
