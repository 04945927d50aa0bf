/* The input steps that read no file: a query, and rows kept in the pipeline. */
#include "advise/import/ktr.h"

#include "base/bounds.h"
#include "job/variables.h"

bool rs_ktr_in_name(char c)
{
    const char lower = rs_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

static bool follows_word(const char *sql, const char *at, const char *word)
{
    const rs_text before = rs_text_trim((rs_text){sql, (size_t)(at - sql)});
    const size_t length = strlen(word);
    return before.length >= length &&
           rs_text_alike((rs_text){before.bytes + before.length - length, length},
                         rs_text_of(word));
}

/* The length of the name at `at`, which may hold variables. */
static size_t name_length(const char *at)
{
    const char *end = at;
    while (rs_ktr_in_name(*end) || (strncmp(end, "${", 2) == 0 && strchr(end, '}')))
        end = rs_ktr_in_name(*end) ? end + 1 : strchr(end, '}') + 1;
    return (size_t)(end - at);
}

/* Kettle pastes a variable into the SQL, and a job keeps it a value: so one that is plainly a name
 * gets a name's quotes. */
static const char *quote_names(rs_ktr *ktr, const char *sql)
{
    rs_buffer out = {0};
    for (const char *at = sql; *at;) {
        const char *word = rs_arena_copy(&ktr->arena, at, rs_max(name_length(at), 1));
        const char *end = at + strlen(word);
        const bool bare = rs_has_variable(word) && !rs_sql_closer(sql, at);
        const bool is_name =
            bare && (*word != '$' || end[-1] != '}' || *end == '.' || follows_word(sql, at, ".") ||
                     follows_word(sql, at, "from") || follows_word(sql, at, "join"));
        if (bare && !is_name)
            rs_ktr_note(ktr, "%s is now one value in the query, and cannot hold SQL", word);
        rs_buffer_format(&out, is_name ? "\"%s\"" : "%s", word);
        at = end;
    }
    return rs_ktr_keep(ktr, &out);
}

void rs_ktr_table_input(rs_ktr *ktr, const xmlNode *step)
{
    const char *sql = rs_ktr_yes(ktr, step, "variables_active")
                          ? quote_names(ktr, rs_ktr_live(ktr, step, "sql"))
                          : rs_ktr_fixed(ktr, step, "sql");
    for (const char *mark = strchr(sql, '?'); mark && !ktr->step->refusal;
         mark = strchr(mark + 1, '?'))
        if (!rs_sql_closer(sql, mark))
            rs_ktr_refuse(ktr, "its query has ? parameters");
    rs_text query = rs_text_trim(rs_text_of(sql));
    query.length -= query.length && query.bytes[query.length - 1] == ';';
    sql = rs_arena_copy(&ktr->arena, query.bytes, query.length);
    ktr->stream = rs_ktr_selected(ktr, sql);
    ktr->open = ktr->stream.count == 0;
    const char *limit = rs_ktr_live(ktr, step, "limit");
    if (rs_has_variable(limit))
        rs_ktr_refuse(ktr, "its limit is a variable, which may mean no limit");
    if (rs_ktr_number(ktr, step, "limit") > 0)
        sql = rs_ktr_format(ktr, "SELECT * FROM (\n%s\n) AS limited LIMIT %ld", sql,
                            rs_ktr_number(ktr, step, "limit"));
    if (!query.length || *rs_ktr_text(ktr, step, "sql_from_file"))
        rs_ktr_refuse(ktr, "its query is not in the pipeline");
    rs_element *source = rs_element_add(rs_job_root(ktr->job), "source");
    rs_ktr_set(ktr, source, "type", "sql");
    rs_ktr_set(ktr, source, "connection",
               rs_ktr_connection(ktr, rs_ktr_text(ktr, step, "connection")));
    rs_ktr_set(ktr, source, RS_CONTENT, sql);
    rs_ktr_note(ktr, "the query is kept in the dialect that it was written in, and empty text from "
                     "it no longer becomes NULL");
}

static void add_grid_row(rs_ktr *ktr, rs_element *row, const xmlNode *fields, const xmlNode *line)
{
    const xmlNode *item = rs_ktr_find(line, "item");
    for (const xmlNode *field = fields; field; field = rs_ktr_next(field)) {
        rs_element *cell = rs_element_add(row, "cell");
        rs_error ignored;
        const char *text = rs_ktr_fixed(ktr, item, "");
        if (rs_ktr_yes(ktr, field, "set_empty_string") && !*text)
            rs_element_set(cell, "value", "", &ignored);
        else if (strcmp(text, rs_ktr_fixed(ktr, field, "field_null_if")) != 0)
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
        rs_ktr_set(ktr, rs_element_add(source, "field"), "name", rs_ktr_fixed(ktr, node, "name"));
        rs_ktr_type(ktr, &field, node);
        rs_ktr_add(ktr, field.name, field);
    }
    size_t cells = 0;
    for (const xmlNode *line = rs_ktr_find(step, "data/line"); line && !ktr->step->refusal;
         line = rs_ktr_next(line)) {
        add_grid_row(ktr, rs_element_add(source, "row"), fields, line);
        cells += ktr->stream.count;
        if (cells * strlen("<cell/>") > RS_MAX_JOB_BYTES)
            rs_ktr_refuse(ktr, "its rows would pass a job's limit of 4 MiB");
    }
}
