/* The start of a CSV file: which line is its header, and what separates its cells. */
#include "base/bounds.h"
#include "base/text.h"
#include "source/cells.h"
#include "source/csv/csv.h"
#include "source/header.h"
#include "source/looks.h"

/* A title may open a quote that it never closes, so a header is not followed further than this. */
enum { LONGEST_HEADER = 1 << 20 };

static const struct {
    const char *text, *name;
} usual_separators[] = {{",", "comma"}, {";", "semicolon"}, {"\t", "tab"}, {"|", "bar"}};

/* A line read in one way. */
typedef struct {
    rs_cells row;
    const char *separator;
    size_t bytes;
    rs_place after;
} reading;

typedef struct {
    rs_reader *reader;
    const rs_source_spec *spec;
    const char *separators[1 + RS_COUNT(usual_separators)];
    size_t separator_count;
    rs_place at;
    uint64_t last_line; /* That may be the header. */
    rs_arena scratch;
} search;

/* Move to the next line that is neither blank nor ignored. RS_DONE if none is left to try. */
static rs_status find_line(rs_text *line, search *s, rs_error *err)
{
    rs_input *input = &s->reader->input;
    while (s->at.line <= s->last_line) {
        const rs_status status = rs_input_line(line, input, &s->at, err);
        if (status != RS_OK)
            return status;
        const bool too_early = (int64_t)s->at.line < s->spec->header;
        if (!too_early && rs_text_trim(*line).length && !rs_csv_ignores(s->spec, *line))
            return RS_OK;
        rs_input_pass(input, &s->at, line->length);
        /* With no header to find, any number of ignored lines may come before the first row. */
        s->last_line +=
            s->spec->header == RS_HEADER_NONE && s->spec->ignore && s->at.offset < LONGEST_HEADER;
        if (too_early) {
            rs_input_consume(input, s->at);
            s->at = input->start;
        }
    }
    return RS_DONE;
}

/* Read the record at the current line. One whose quotes do not close has no cells. A failure of
 * the input is left for whatever reads on to meet again. */
static reading read_as(search *s, const char *separator)
{
    rs_input *input = &s->reader->input;
    rs_csv *csv = s->reader->state;
    s->reader->layout.separator = separator;
    csv->dialect = rs_csv_dialect_for(&s->reader->layout);
    rs_text rest;
    rs_error unused;
    do {
        rest = rs_input_from(input, s->at);
        rs_cut(&csv->cuts, rest, &csv->dialect);
    } while (csv->cuts.length == rest.length && rest.length < LONGEST_HEADER &&
             rs_input_more(input, &unused) == RS_OK);

    reading result = {.row.line = s->at.line, .separator = separator, .after = s->at};
    if (csv->cuts.is_open || csv->cuts.ran_over)
        return result;
    const char *text = rs_input_from(input, s->at).bytes;
    text = rs_arena_copy(&s->scratch, text, csv->cuts.length);
    result.row = rs_csv_cells(csv, text, s->at.line, &s->scratch);
    result.bytes = csv->cuts.length;
    result.after.line += csv->cuts.breaks;
    rs_input_pass(input, &result.after, csv->cuts.length);
    return result;
}

/* The names that the line gives the columns. */
static rs_cells header_in(search *s, rs_cells row)
{
    if (s->spec->header != RS_HEADER_NONE || !rs_cells_extent(row))
        return row;
    const size_t stated = rs_min(s->spec->columns, RS_MAX_FIELDS);
    return rs_header_of_numbers(stated && row.count > 1 ? stated : row.count, &s->scratch);
}

static rs_status adopt(search *s, const reading *chosen, rs_error *err)
{
    rs_reader *reader = s->reader;
    rs_csv *csv = reader->state;
    reader->layout.separator = chosen->separator;
    csv->dialect = rs_csv_dialect_for(&reader->layout);
    csv->header_bytes = s->spec->header == RS_HEADER_NONE ? 0 : chosen->bytes;
    const rs_status status = rs_header_adopt(reader, header_in(s, chosen->row), err);
    if (s->spec->header != RS_HEADER_NONE)
        rs_input_consume(&reader->input, chosen->after);
    return status;
}

/* A file with no header may well have no rows either. */
static rs_status adopt_emptiness(search *s, rs_error *err)
{
    rs_reader *reader = s->reader;
    rs_header_search none = {.reader = reader};
    if (s->spec->header != RS_HEADER_NONE || !reader->shape)
        return rs_header_refuse(&none, err);
    reader->layout.separator = s->separators[0];
    ((rs_csv *)reader->state)->dialect = rs_csv_dialect_for(&reader->layout);
    return rs_header_adopt(reader, rs_header_of_numbers(RS_MAX_FIELDS, &s->scratch), err);
}

/* The first line, under the first separator, that holds the job's fields. */
static rs_status find_by_fields(search *s, rs_error *err)
{
    rs_header_search fields = {.reader = s->reader};
    rs_text line;
    rs_status status;
    while ((status = find_line(&line, s, err)) == RS_OK) {
        for (size_t i = 0; i < s->separator_count; i++) {
            const reading tried = read_as(s, s->separators[i]);
            if (rs_header_offer(&fields, header_in(s, tried.row)))
                return adopt(s, &tried, err);
        }
        rs_input_pass(&s->reader->input, &s->at, line.length);
    }
    /* With the header nearly found, what is wrong with it matters more than a later line. */
    if (status != RS_DONE && (status != RS_EDATA || !rs_header_is_near(&fields)))
        return status;
    return fields.score ? rs_header_refuse(&fields, err) : adopt_emptiness(s, err);
}

/* The first rows under one separator. */
typedef struct {
    reading readings[RS_HEADER_LINES];
    rs_cells rows[RS_HEADER_LINES];
    size_t count;
    size_t width, agreeing; /* The commonest number of cells above one, and its rows. */
} sample;

static void find_agreement(sample *some)
{
    for (size_t i = 0; i < some->count; i++) {
        const size_t width = some->rows[i].count;
        size_t agreeing = 0;
        for (size_t j = 0; j < some->count && width > 1; j++)
            agreeing += some->rows[j].count == width;
        if (agreeing > some->agreeing) {
            some->agreeing = agreeing;
            some->width = width;
        }
    }
}

static rs_status take_sample(sample *some, search *s, const char *separator, rs_error *err)
{
    rs_text line;
    rs_status status = RS_OK;
    s->at = s->reader->input.start;
    while (some->count < RS_HEADER_LINES && (status = find_line(&line, s, err)) == RS_OK) {
        const reading tried = read_as(s, separator);
        if (rs_cells_extent(tried.row)) {
            some->readings[some->count] = tried;
            some->rows[some->count++] = tried.row;
        }
        if (tried.row.count)
            s->at = tried.after;
        else
            rs_input_pass(&s->reader->input, &s->at, line.length);
    }
    find_agreement(some);
    return status == RS_DONE || (status == RS_EDATA && some->count) ? RS_OK : status;
}

/* Commas are common inside cells, as in 1,5, so they lose to another separator that parts as many
 * rows evenly. */
static bool is_likelier(const sample *some, const sample *best)
{
    if (some->agreeing != best->agreeing)
        return some->agreeing > best->agreeing;
    const bool beats_comma = some->agreeing > 1 && some->agreeing == some->count &&
                             *best->readings[0].separator == ',' && 2 * some->width > best->width;
    return beats_comma || some->width > best->width;
}

/* With no fields to go by, the separator is the one under which most rows have the same width. */
static rs_status find_by_looks(search *s, rs_error *err)
{
    sample *best = NULL;
    const uint64_t last_line = s->last_line + (s->spec->header > 0 ? RS_HEADER_LINES : 0);
    for (size_t i = 0; i < s->separator_count; i++) {
        s->last_line = last_line;
        sample *some = rs_arena_array(&s->scratch, 1, sizeof *some);
        const rs_status status = take_sample(some, s, s->separators[i], err);
        if (status != RS_OK)
            return status;
        if (!best || is_likelier(some, best))
            best = some;
    }
    const bool stated = s->spec->header > 0;
    if (!best || !best->count || (stated && (int64_t)best->rows[0].line != s->spec->header))
        return adopt_emptiness(s, err);
    return adopt(s, &best->readings[stated ? 0 : rs_looks_start(best->rows, best->count)], err);
}

static const char *describe(const rs_reader *reader)
{
    const rs_input *input = &reader->input;
    const char *separator = reader->layout.separator;
    for (size_t i = 0; i < RS_COUNT(usual_separators); i++)
        if (strcmp(reader->layout.separator, usual_separators[i].text) == 0)
            separator = usual_separators[i].name;
    const bool has_lf = memchr(input->buffer.bytes, '\n', input->buffer.length);
    const bool has_cr = memchr(input->buffer.bytes, '\r', input->buffer.length);
    const char *line_end = !has_cr ? "LF" : has_lf ? "CRLF" : "CR";
    return rs_arena_format(reader->arena, "%s, %s%s, %s", separator,
                           input->encoding ? input->encoding : "UTF-8",
                           input->had_bom ? " with BOM" : "", line_end);
}

/* Take a first line such as sep=; or "sep=;", which is Excel's, and give its character or NULL. */
static const char *take_sep_line(rs_reader *reader)
{
    rs_input *input = &reader->input;
    rs_place at = input->start;
    rs_text line;
    rs_error met_again_later;
    if (rs_input_line(&line, input, &at, &met_again_later) != RS_OK)
        return NULL;
    const size_t quoted = line.length && line.bytes[0] == '"', prefix = quoted + strlen("sep=");
    if (line.length <= prefix ||
        !rs_text_alike((rs_text){line.bytes + quoted, prefix - quoted}, rs_text_of("sep=")))
        return NULL;
    rs_text rest = {line.bytes + prefix, line.length - prefix};
    rs_text_next(&rest);
    const char *separator =
        rs_arena_copy(reader->arena, line.bytes + prefix, line.length - prefix - rest.length);
    for (size_t i = 0; i < rest.length; i++)
        if (!strchr("\",; \t", rest.bytes[i]))
            return NULL;
    if (!*separator || *separator == '"')
        return NULL;
    rs_input_pass(input, &at, line.length);
    rs_input_consume(input, at);
    return separator;
}

/* The job's fields can show a sep= line to be wrong, and looks cannot. */
static void list_separators(search *s, const char *announced)
{
    if (s->spec->separator || announced)
        s->separators[s->separator_count++] = s->spec->separator ? s->spec->separator : announced;
    if (s->spec->separator || (announced && !s->reader->shape))
        return;
    for (size_t i = 0; i < RS_COUNT(usual_separators); i++)
        s->separators[s->separator_count++] = usual_separators[i].text;
}

rs_status rs_csv_start(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    const char *announced = take_sep_line(reader);
    search s = {.reader = reader, .spec = spec, .at = reader->input.start};
    s.last_line = spec->header > 0 ? (uint64_t)spec->header : RS_HEADER_LINES;
    list_separators(&s, announced);
    const rs_status status = reader->shape ? find_by_fields(&s, err) : find_by_looks(&s, err);
    if (status == RS_OK) {
        rs_layout *layout = &reader->layout;
        layout->description = describe(reader);
        ((rs_csv *)reader->state)->last_heading = rs_text_of(layout->headings[layout->headed - 1]);
    }
    rs_arena_free(&s.scratch);
    return status;
}
