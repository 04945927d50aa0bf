/* TableInput: a query as the job's source, or as the variables that fill another's ? marks. */
#include "advise/import/ktr.h"

#include "job/variables.h"

static const char *next_mark(const char *sql, const char *from)
{
    const char *mark = strchr(from, '?');
    while (mark && rs_sql_closer(sql, mark))
        mark = strchr(mark + 1, '?');
    return mark;
}

/* A variable for one column of the feeding query. It stops the run unless there is just one row. */
static const char *column_variable(rs_ktr *ktr, const rs_ktr_field *field, size_t width)
{
    rs_buffer columns = {0};
    for (size_t i = 1; i <= width; i++)
        rs_buffer_format(&columns, "%sp%zu", i > 1 ? ", " : "", i);
    const char *sql =
        rs_ktr_format(ktr, "WITH parameter_row (%s) AS (\n%s\n) SELECT p%zu FROM parameter_row",
                      rs_ktr_take_buffer(ktr, &columns), ktr->feeder.sql, field->column);
    rs_ktr_note(ktr, "variables fill its ? marks; the run stops if their query gives several rows, "
                     "no row or a NULL, "
                     "and after a run that stopped the next one uses the same values");
    return rs_ktr_query_variable(ktr, field->name, ktr->feeder.connection, sql);
}

/* SQL for any target that puts a date with leading zeros into ISO form; NULL if there is none. */
static const char *iso_date_sql(rs_ktr *ktr, const char *text, const char *format)
{
    const char *sql = strstr(format, "%S")   ? "'Y-m-d H:M:S'"
                      : strstr(format, "%M") ? "'Y-m-d H:M:00'"
                                             : "'Y-m-d'";
    if (!strstr(format, "%Y") || !strstr(format, "%m") || !strstr(format, "%d") ||
        !strstr(format, "%H") != !strstr(format, "%M"))
        return NULL;
    for (int start = 1; *format; format++) {
        if (*format != '%') {
            start++;
            continue;
        }
        if (!*++format || !strchr("YmdHMS", *format))
            return NULL;
        const int width = *format == 'Y' ? 4 : 2;
        sql = rs_ktr_format(ktr, "replace(%s, '%c', substr(%s, %d, %d))", sql, *format, text, start,
                            width);
        start += width;
    }
    return sql;
}

static const char *date_parameter(rs_ktr *ktr, const rs_ktr_field *field, const char *text)
{
    const char *format = field->format ? field->format : "%Y/%m/%d %H"; /* Kettle's default. */
    if (strcmp(format, "%Y-%m-%d") == 0 ||
        strncmp(format, "%Y-%m-%d %H", strlen("%Y-%m-%d %H")) == 0)
        return text;
    const char *sql = strncmp(format, "%Y/%m/%d %H", strlen("%Y/%m/%d %H")) == 0
                          ? rs_ktr_format(ktr, "replace(%s, '/', '-')", text)
                          : iso_date_sql(ktr, text, format);
    if (!sql) {
        rs_ktr_refuse(ktr, "its parameter \"%s\" is a date whose mask SQL cannot read",
                      field->name);
        return text;
    }
    rs_ktr_note(ktr, "the date \"%s\" must be given with its leading zeros", field->name);
    return rs_ktr_query_variable(ktr, rs_ktr_format(ktr, "%s ISO", field->name), "",
                                 rs_ktr_format(ktr, "SELECT %s", sql));
}

static const char *constant_parameter(rs_ktr *ktr, const rs_ktr_field *field)
{
    const char *text = field->constant_text;
    if (!*text)
        return "NULL";
    if (rs_ktr_is_date(field))
        return date_parameter(ktr, field, rs_ktr_quote(ktr, text, '\''));
    const bool is_number =
        rs_ktr_is_number(field) && (rs_ktr_is_variable(text) || !text[strspn(text, "0123456789")]);
    if (rs_ktr_is_number(field) && (field->decimal || field->grouping))
        rs_ktr_note(ktr, "the number \"%s\" must be given with a point and no grouping",
                    field->name);
    return is_number ? text : rs_ktr_quote(ktr, text, '\'');
}

/* The incoming fields in order. A query's columns count even where they have no known name. */
static rs_ktr_fields parameters(rs_ktr *ktr, size_t width)
{
    if (!ktr->has_unknown_fields)
        return ktr->fields;
    rs_ktr_fields all = {0};
    for (size_t column = 1; column <= width; column++)
        rs_ktr_append(
            ktr, &all,
            (rs_ktr_field){.name = rs_ktr_format(ktr, "parameter %zu", column), .column = column});
    return all;
}

static const rs_ktr_step *step_before(const rs_ktr *ktr, const rs_ktr_step *step)
{
    for (size_t i = 0; i < ktr->step_count; i++)
        if (ktr->steps[i].next == step)
            return &ktr->steps[i];
    return NULL;
}

static void check_feeders(rs_ktr *ktr, const xmlNode *step, size_t marks)
{
    const rs_ktr_step *feeder = step_before(ktr, ktr->step);
    while (feeder && feeder->conversion && feeder->conversion->role == RS_KTR_PASSES_ON)
        feeder = step_before(ktr, feeder);
    if (marks && (!feeder || !*rs_ktr_text(ktr, step, "lookup")))
        rs_ktr_refuse(ktr, "no step fills the ? marks of its query");
    else if (feeder && !marks && *rs_ktr_text(ktr, step, "lookup"))
        rs_ktr_refuse(ktr, "a step feeds it, but its query has no ? marks");
    else if (rs_element_child(rs_job_root(ktr->job), "source"))
        rs_ktr_refuse(ktr,
                      "its ? marks are filled from rows that are neither a query's nor variables");
    else if (ktr->filter || ktr->unique || ktr->sort)
        rs_ktr_refuse(ktr, "the rows that fill its ? marks are filtered or sorted");
    else if (feeder && ktr->has_unknown_fields && !rs_name_alike(feeder->type, "TableInput"))
        rs_ktr_refuse(ktr, "only the database knows which fields fill its ? marks; name them");
}

static const char *parameter_sql(rs_ktr *ktr, const rs_ktr_field *field, size_t width)
{
    if (field->constant_text)
        return constant_parameter(ktr, field);
    if (field->column && !field->format && !field->decimal && !field->grouping)
        return column_variable(ktr, field, width);
    rs_ktr_refuse(ktr, "its parameter \"%s\" is neither a query's column nor a variable",
                  field->name);
    return "NULL";
}

static const char *fill_marks(rs_ktr *ktr, const xmlNode *step, const char *sql)
{
    size_t marks = 0;
    for (const char *mark = next_mark(sql, sql); mark; mark = next_mark(sql, mark + 1))
        marks++;
    check_feeders(ktr, step, marks);
    if (!marks || ktr->step->refusal || ktr->after_refusal)
        return sql;
    const size_t width = ktr->feeder.width ? ktr->feeder.width : marks;
    const rs_ktr_fields fields = parameters(ktr, width);
    if (fields.count != marks) {
        rs_ktr_refuse(ktr, "its query has %zu ? marks, and each row that feeds it has %zu fields",
                      marks, fields.count);
        return sql;
    }
    rs_buffer filled = {0};
    const char *rest = sql;
    for (size_t i = 0; i < marks; i++) {
        const char *mark = next_mark(sql, rest);
        rs_buffer_add(&filled, rest, (size_t)(mark - rest));
        rs_buffer_text(&filled, parameter_sql(ktr, &fields.items[i], width));
        rest = mark + 1;
    }
    rs_buffer_text(&filled, rest);
    rs_ktr_note(ktr, "a date that fills a ? mark is written as quoted text in ISO form; cast it if "
                     "the database needs that");
    return rs_ktr_take_buffer(ktr, &filled);
}

static bool repeats_a_name(const rs_ktr *ktr)
{
    for (size_t i = 0; i < ktr->fields.count; i++)
        if (strcmp(ktr->fields.items[i].name, ktr->fields.items[i].source) != 0)
            return true;
    return false;
}

static const char *limit_rows(rs_ktr *ktr, const xmlNode *step, const char *connection,
                              const char *sql)
{
    const char *limit = rs_ktr_with_variables(ktr, step, "limit");
    const long rows = rs_ktr_number(ktr, step, "limit");
    if (!rs_has_variable(limit) && rows <= 0)
        return sql;
    if (!rs_has_variable(limit) && rs_ktr_takes_limit(ktr, connection) && !repeats_a_name(ktr))
        return rs_ktr_format(ktr, "SELECT * FROM (\n%s\n) AS limited LIMIT %ld", sql, rows);
    if (ktr->step->feeds_query) {
        rs_ktr_note(ktr, "its limit is left out, so the run stops if it gives several rows");
        return sql;
    }
    /* 0, or anything that is no number, means all rows. */
    ktr->row_limit =
        rs_has_variable(limit)
            ? rs_ktr_format(
                  ktr, "LINE() <= COALESCE(REGEXEXTRACT(%s, \"^0*([1-9][0-9]*)$\") + 0, LINE())",
                  rs_ktr_quote(ktr, limit, '"'))
            : rs_ktr_format(ktr, "LINE() <= %ld", rows);
    rs_ktr_declare_optional(ktr, limit, "0");
    rs_ktr_note(ktr, "the rows beyond its limit are read too, and count as skipped");
    return sql;
}

void rs_ktr_table_input(rs_ktr *ktr, const xmlNode *step)
{
    const char *sql =
        fill_marks(ktr, step, rs_ktr_sql(ktr, step, rs_ktr_yes(ktr, step, "variables_active")));
    if (!*sql || rs_ktr_is_variable(sql) || *rs_ktr_text(ktr, step, "sql_from_file"))
        rs_ktr_refuse(ktr, "its query is not in the pipeline");
    const size_t width = rs_ktr_read_select_list(ktr, sql);
    const char *connection = rs_ktr_connection(ktr, rs_ktr_text(ktr, step, "connection"));
    sql = limit_rows(ktr, step, connection, sql);
    if (ktr->step->feeds_query) {
        ktr->feeder = (rs_ktr_query){sql, connection, width};
        return;
    }
    rs_element *source = rs_element_add(rs_job_root(ktr->job), "source");
    rs_ktr_set(ktr, source, "type", "sql");
    rs_ktr_set(ktr, source, "connection", connection);
    rs_ktr_set(ktr, source, RS_CONTENT, sql);
    ktr->rows_before = "LINE() - 1";
    rs_ktr_note(ktr, "the query is kept in the dialect that it was written in, and empty text from "
                     "it stays empty text instead of NULL");
}
