/* The reader of each format, and the files that are easily mistaken for one of them. */
#include "source/format.h"

#include <fnmatch.h>
#include <stdio.h>

#define READER(constant, type, ...) &rs_##type##_format,
static const rs_format *const formats[] = {RS_FORMATS(READER)};

const rs_format *rs_format_of(rs_source_type type)
{
    return formats[type];
}

/* Bits for the sources that can read a kind of file. */
enum { XLSX = 1U << RS_SOURCE_XLSX, XML = 1U << RS_SOURCE_XML, WITH_ENCODING = 1U << 16 };

static const char set_utf16[] = "set the source's encoding=\"UTF-16\", or save the file as UTF-8";

static const char unpack[] = "unpack it first; only gzip and zip are read";
static const char check_download[] =
    "if it was downloaded, it may be an error or a login page; otherwise export the data as CSV";

static const struct {
    const char *start;
    unsigned readers;
    const char *kind, *hint;
} signatures[] = {
    {"PK\3\4", XLSX, "a workbook or another zip archive",
     "use type=\"xlsx\" for a workbook; for a zip file, end its name in .zip or set the source's "
     "member"},
    {"\xd0\xcf\x11\xe0", XLSX, "an old .xls workbook, or an encrypted one",
     "save it as .xlsx, with no password, and use type=\"xlsx\""},
    {"\x1f\x8b", 0, "compressed with gzip", "end its name in .gz, or pipe it through gunzip"},
    {"BZh91AY&SY", 0, "compressed with bzip2", unpack},
    {"\xfd"
     "7zXZ",
     0, "compressed with xz", unpack},
    {"\x28\xb5\x2f\xfd", 0, "compressed with zstd", unpack},
    {"7z\xbc\xaf", 0, "a 7-Zip archive", unpack},
    {"Rar!\x1a\x07", 0, "a RAR archive", unpack},
    {"PAR1\x15", 0, "a Parquet file", "export the data as CSV"},
    {"<!DOCTYPE html", XML, "a web page", check_download},
    {"<!DOCTYPE HTML", XML, "a web page", check_download},
    {"<!doctype html", XML, "a web page", check_download},
    {"<html", XML, "a web page", check_download},
    {"<HTML", XML, "a web page", check_download},
    {"SQLite format 3", 0, "a SQLite database", "give it a <connection> and use type=\"sql\""},
    {"%PDF-", 0, "a PDF document", "export the data as CSV"},
    {"<?xml", XML, "XML", "use type=\"xml\", with the path of its records"},
    {"\xff\xfe", XML | WITH_ENCODING, "UTF-16 text", set_utf16},
    {"\xfe\xff", XML | WITH_ENCODING, "UTF-16 text", set_utf16},
};

/* Its first block has the name of a file, padded with NULs, and further on this mark. */
static bool is_tar(rs_text start)
{
    enum { NAME_BYTES = 100, MARK_AT = 257 };
    return start.length > MARK_AT + strlen("ustar") && memchr(start.bytes, '\0', NAME_BYTES) &&
           memcmp(start.bytes + MARK_AT, "ustar", strlen("ustar")) == 0;
}

/* The encoding's name if the file starts with its mark, or with two of its ASCII characters. */
static const char *utf32_name(rs_input *input)
{
    if (rs_input_starts_with(input, (rs_text){"\xff\xfe\0\0", 4}) ||
        rs_input_starts_with(input, (rs_text){"\0\0\xfe\xff", 4}))
        return "UTF-32";
    unsigned filled = 0; /* A bit for each of the first eight bytes that is not zero. */
    for (unsigned i = 0; input->window.length >= 8 && i < 8; i++)
        filled |= (unsigned)(input->window.bytes[i] != 0) << i;
    return filled == 0x11 ? "UTF-32LE" : filled == 0x88 ? "UTF-32BE" : NULL;
}

static rs_status check_utf32(rs_input *input, const rs_source_spec *spec, rs_error *err)
{
    const char *name = utf32_name(input);
    if (!name || (spec->encoding && fnmatch("@(utf?(-)32|ucs?(-)4)*", spec->encoding,
                                            FNM_CASEFOLD | FNM_EXTMATCH) == 0))
        return RS_OK;
    char hint[80] = "save the file as UTF-8";
    if (rs_source_has(spec->type, RS_HAS_ENCODING))
        snprintf(hint, sizeof hint, "set the source's encoding=\"%s\", or save the file as UTF-8",
                 name);
    return rs_fail(err, RS_EJOB, input->name, hint,
                   "the file is UTF-32 text, which this %s source cannot read",
                   rs_source_type_name(spec->type));
}

rs_status rs_format_check(rs_input *input, const rs_source_spec *spec, rs_error *err)
{
    const rs_status status = check_utf32(input, spec, err);
    if (status != RS_OK)
        return status;
    const unsigned reader = 1U << spec->type | (spec->encoding ? WITH_ENCODING : 0);
    for (size_t i = 0; i < RS_COUNT(signatures); i++) {
        const rs_text start = {signatures[i].start, strlen(signatures[i].start)};
        if (!(signatures[i].readers & reader) && rs_input_starts_with(input, start))
            return rs_fail(err, RS_EJOB, input->name, signatures[i].hint,
                           "the file is %s, which this %s source cannot read", signatures[i].kind,
                           rs_source_type_name(spec->type));
    }
    if (is_tar(input->window))
        return rs_fail(err, RS_EJOB, input->name, unpack,
                       "the file is a tar archive, which this %s source cannot read",
                       rs_source_type_name(spec->type));
    const bool has_nul = memchr(input->window.bytes, '\0', rs_min(input->window.length, 2));
    if (has_nul && !(reader & (XLSX | XML | WITH_ENCODING)))
        return rs_fail(err, RS_EJOB, input->name,
                       "if it is UTF-16, set the source's encoding to UTF-16LE or UTF-16BE",
                       "the file is not UTF-8 text");
    return RS_OK;
}
