/* The list of formats, and the files that are easily mistaken for one of them. */
#include "source/format.h"

#include <fnmatch.h>
#include <stdio.h>

static const rs_format *const formats[] = {
    [RS_SOURCE_CSV] = &rs_csv_format,   [RS_SOURCE_XLSX] = &rs_xlsx_format,
    [RS_SOURCE_JSON] = &rs_json_format, [RS_SOURCE_XML] = &rs_xml_format,
    [RS_SOURCE_SQL] = &rs_sql_format,   [RS_SOURCE_ROWS] = &rs_rows_format,
};

const rs_format *rs_format_of(rs_source_type type)
{
    return formats[type];
}

rs_source_type rs_source_type_of(const char *path)
{
    for (size_t type = 0; type < RS_COUNT(formats); type++) {
        if (!formats[type]->suffixes)
            continue;
        char pattern[128];
        snprintf(pattern, sizeof pattern, "*.@(%s)?(.gz)", formats[type]->suffixes);
        if (fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return (rs_source_type)type;
    }
    return RS_SOURCE_CSV;
}

/* Bits for the sources that can read a kind of file. */
enum { XLSX = 1U << RS_SOURCE_XLSX, XML = 1U << RS_SOURCE_XML, WITH_ENCODING = 1U << 16 };

static const char set_utf16[] = "set the source's encoding=\"UTF-16\", or save the file as UTF-8";

static const struct {
    const char *start;
    unsigned readers;
    const char *kind, *hint;
} signatures[] = {
    {"PK\3\4", XLSX, "a workbook or another zip archive",
     "use type=\"xlsx\" for a workbook, and unpack any other archive"},
    {"\xd0\xcf\x11\xe0", XLSX, "an old .xls workbook, or an encrypted one",
     "save it as .xlsx, with no password, and use type=\"xlsx\""},
    {"\x1f\x8b", 0, "compressed with gzip", "end its name in .gz, or pipe it through gunzip"},
    {"SQLite format 3", 0, "a SQLite database", "give it a <connection> and use type=\"sql\""},
    {"%PDF-", 0, "a PDF document", "export the data as CSV"},
    {"<?xml", XML, "XML", "use type=\"xml\", with the path of its records"},
    {"\xff\xfe", XML | WITH_ENCODING, "UTF-16 text", set_utf16},
    {"\xfe\xff", XML | WITH_ENCODING, "UTF-16 text", set_utf16},
};

rs_status rs_format_check(rs_input *input, const rs_source_spec *spec, rs_error *err)
{
    const unsigned reader = 1U << spec->type | (spec->encoding ? WITH_ENCODING : 0);
    for (size_t i = 0; i < RS_COUNT(signatures); i++) {
        const rs_text start = {signatures[i].start, strlen(signatures[i].start)};
        if (!(signatures[i].readers & reader) && rs_input_starts_with(input, start))
            return rs_fail(err, RS_EJOB, input->name, signatures[i].hint,
                           "the file is %s, which this %s source cannot read", signatures[i].kind,
                           formats[spec->type]->type);
    }
    const bool has_nul = memchr(input->window.bytes, '\0', rs_min(input->window.length, 2));
    if (has_nul && !(reader & (XLSX | XML | WITH_ENCODING)))
        return rs_fail(err, RS_EJOB, input->name,
                       "if it is UTF-16, set the source's encoding to UTF-16LE or UTF-16BE",
                       "the file is not UTF-8 text");
    return RS_OK;
}
