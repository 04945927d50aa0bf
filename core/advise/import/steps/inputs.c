/* The input steps whose rows are kept in the pipeline. */
#include "advise/import/ktr.h"

#include "base/bounds.h"

void rs_ktr_one_row(rs_ktr *ktr)
{
    if (ktr->step->feeds_query)
        return;
    rs_element *source = rs_element_add(rs_job_root(ktr->job), "source");
    rs_ktr_set(ktr, source, "type", "rows");
    rs_ktr_set(ktr, rs_element_add(source, "field"), "name", rs_ktr_source_field(ktr, "row").name);
    rs_ktr_set(ktr, rs_element_add(rs_element_add(source, "row"), "cell"), "value", "1");
}

void rs_ktr_generate_rows(rs_ktr *ktr, const xmlNode *step)
{
    if (!rs_ktr_is(ktr, step, "limit", "1") || rs_ktr_yes(ktr, step, "never_ending"))
        rs_ktr_refuse(ktr, "it makes other than one row");
    rs_ktr_one_row(ktr);
    rs_ktr_constants(ktr, step);
}

static void add_grid_row(rs_ktr *ktr, rs_element *row, const xmlNode *fields, const xmlNode *line)
{
    const xmlNode *item = rs_ktr_find(line, "item");
    for (const xmlNode *field = fields; field; field = rs_ktr_next(field)) {
        rs_element *cell = rs_element_add(row, "cell");
        rs_error ignored;
        const char *text = rs_ktr_literal(ktr, item, "");
        if (rs_ktr_yes(ktr, field, "set_empty_string") && !*text)
            rs_element_set(cell, "value", "", &ignored);
        else if (strcmp(text, rs_ktr_literal(ktr, field, "field_null_if")) != 0)
            rs_ktr_set(ktr, cell, "value", text);
        item = item ? rs_ktr_next(item) : NULL;
    }
}

void rs_ktr_data_grid(rs_ktr *ktr, const xmlNode *step)
{
    rs_element *source = rs_element_add(rs_job_root(ktr->job), "source");
    const xmlNode *fields = rs_ktr_find(step, "fields/field");
    rs_ktr_set(ktr, source, "type", "rows");
    for (const xmlNode *node = fields; node; node = rs_ktr_next(node)) {
        rs_ktr_field field = rs_ktr_source_field(ktr, rs_ktr_text(ktr, node, "name"));
        rs_ktr_set(ktr, rs_element_add(source, "field"), "name", rs_ktr_literal(ktr, node, "name"));
        rs_ktr_type(ktr, &field, node);
        rs_ktr_add(ktr, field.name, field);
    }
    size_t cells = 0;
    for (const xmlNode *line = rs_ktr_find(step, "data/line"); line && !ktr->step->refusal;
         line = rs_ktr_next(line)) {
        add_grid_row(ktr, rs_element_add(source, "row"), fields, line);
        cells += ktr->fields.count;
        if (cells * strlen("<cell/>") > RS_MAX_JOB_BYTES)
            rs_ktr_refuse(ktr, "its rows would pass a job's limit of 4 MiB");
    }
}
