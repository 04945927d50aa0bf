/* Build the spec of a job's <source>. */
#include "job/spec/build.h"

static void split_nulls(rs_source_spec *source, rs_arena *arena, const char *nulls)
{
    char *rest = rs_arena_strdup(arena, nulls);
    while (rest) {
        source->nulls = rs_arena_append(arena, source->nulls, source->null_count, sizeof rest);
        source->nulls[source->null_count++] = strsep(&rest, "|");
    }
}

static rs_status build_row(rs_source_spec *source, rs_value *cells, const rs_element *row,
                           rs_error *err)
{
    size_t count = 0;
    for (const rs_element *cell = row->first; cell; cell = cell->next, count++)
        if (count < source->name_count)
            cells[count] = rs_value_string(rs_element_raw(cell, "value"));
    if (count == source->name_count)
        return RS_OK;
    return rs_fail(err, RS_EJOB, rs_element_where(row), "write <cell/> for a NULL",
                   "this row has %zu cells, but there are %zu fields", count, source->name_count);
}

static rs_status build_rows(rs_source_spec *source, const rs_element *element, rs_error *err)
{
    rs_arena *arena = &element->job->arena;
    source->path = element->job->path ? element->job->path : "job";
    source->names = rs_element_array(element, "field", sizeof *source->names);
    for (const rs_element *e = rs_element_child(element, "field"); e;
         e = rs_element_next(e, "field"))
        source->names[source->name_count++] = rs_element_raw(e, "name");
    if (source->name_count == 0)
        return rs_fail(err, RS_EJOB, source->where, NULL, "a rows source needs a <field>");
    uint64_t *lines = rs_element_array(element, "row", sizeof *lines);
    rs_value *cells = NULL;
    rs_status status = RS_OK;
    for (const rs_element *row = rs_element_child(element, "row"); row && status == RS_OK;
         row = rs_element_next(row, "row"), source->row_count++) {
        cells =
            rs_arena_append(arena, cells, source->row_count, source->name_count * sizeof *cells);
        lines[source->row_count] = row->line ? row->line : source->row_count + 1;
        status = build_row(source, cells + source->row_count * source->name_count, row, err);
    }
    source->cells = cells;
    source->lines = lines;
    return status;
}

rs_status rs_spec_build_source(rs_spec *spec, const rs_element *element, rs_error *err)
{
    rs_source_spec *source = &spec->source;
    *source = (rs_source_spec){
        .where = rs_element_where(element),
        .type = (rs_source_type)rs_element_rank(element, "type"),
        .path = rs_element_raw(element, "path"),
        .files = (rs_files)(rs_element_rank(element, "files") + 1),
        .is_replaced = element->job->source != NULL,
        .member = rs_element_raw(element, "member"),
        .once = rs_element_says(element, "once", "yes"),
        .archive = rs_element_raw(element, "archive"),
        .separator = rs_element_says(element, "separator", "tab")
                         ? "\t"
                         : rs_element_raw(element, "separator"),
        .quote = rs_element_says(element, "quote", "none") ? "" : rs_element_raw(element, "quote"),
        .header = rs_element_says(element, "header", "no")
                      ? RS_HEADER_NONE
                      : (int64_t)rs_element_number(element, "source", "header"),
        .encoding = rs_element_raw(element, "encoding"),
        .keep_spaces = rs_element_says(element, "trim", "no"),
        .ignore = rs_element_raw(element, "ignore"),
        .footer = rs_element_raw(element, "footer"),
        .columns = (size_t)rs_element_number(element, "source", "columns"),
        .pads_short_rows = rs_element_says(element, "short-rows", "pad"),
        .skips_repeated_header = rs_element_says(element, "repeated-header", "skip"),
        .sheet = rs_element_raw(element, "sheet"),
        .record = rs_element_raw(element, "record"),
        .table = rs_element_raw(element, "table"),
        .query = rs_element_raw(element, RS_CONTENT),
        .qualification = element->expr,
        .uses_queried = element->queried != 0,
    };
    if (rs_expr_uses(source->qualification) & ~(unsigned)RS_USES_COLUMN)
        return rs_fail(err, RS_EJOB, source->where, "put the rest in a <filter>",
                       "a source's qualification may use only the form's 'fields', constants and "
                       "variables");
    split_nulls(source, &element->job->arena, rs_element_raw(element, "null"));
    if (source->type == RS_SOURCE_ROWS)
        return build_rows(source, element, err);
    if (rs_source_has(source->type, RS_IS_FILE)) {
        const rs_status status = rs_spec_build_remote(source, element, err);
        const bool is_fixed = source->type == RS_SOURCE_FIXED;
        return status == RS_OK && is_fixed ? rs_spec_build_fixed(source, element, err) : status;
    }
    const char *name = rs_element_raw(element, "connection");
    if (source->type == RS_SOURCE_SQL &&
        !(source->connection = rs_spec_connection(spec, name ? name : "")))
        return rs_spec_no_connection(spec, name, source->where, err);
    return RS_OK;
}
